import { add, floor, overlap, rangeOf, rangeText } from "../base/calendar.js";
import { fill, h, onWidth } from "../base/dom.js";
import { t } from "../base/texts.js";
import { lanesFor, ticksFor } from "./lanes.js";
import { extent, markAt } from "./marks.js";

const PERIOD_PIXELS_TO_SELECT = 3;
const PERIOD_PIXELS_TO_READ = 0.8;

function place(interval, lane) {
  const share = (time) =>
    (100 * (Math.min(Math.max(time, lane.start), lane.end) - lane.start)) / (lane.end - lane.start);
  return { left: `${share(interval.start)}%`, width: `${share(interval.end) - share(interval.start)}%` };
}

const track = (marks, lane) =>
  h(
    "div.track",
    marks
      .filter((mark) => overlap(mark, lane))
      .map((mark) => h("span.mark", { "data-kind": mark.kind, style: place(mark, lane) })),
  );

export const legend = (kinds) =>
  h(
    "ul.legend",
    kinds.map((kind) => h("li", h("span.swatch", h("span.mark", { "data-kind": kind })), t(`state.${kind}`))),
  );

/** A whole timeline as one thin line that is not interactive. */
export const strip = (marks) => h("div.strip", { "aria-hidden": true }, track(marks, extent(marks)));

/**
 * Shows marks on a calendar, to inspect with the pointer or the arrow keys. With `onSelect`, a range can be selected.
 */
export class Timeline {
  #marks = [];
  #lanes = [];
  #grain = "day";
  #selection = null;
  #cursor = null;
  #anchor = null;
  #dragged = false;
  #onSelect;
  #laneArea;
  #readout = h("p.readout", { "aria-live": "polite" });

  constructor(label, onSelect) {
    this.#onSelect = onSelect;
    this.#laneArea = h("div.lanes", {
      tabindex: 0,
      role: "application",
      "aria-label": `${label}. ${t("timeline.keys")}`,
      onpointerdown: (event) => this.#press(event),
      onpointermove: (event) => this.#move(event),
      onpointerup: (event) => this.#release(event),
      // The browser has turned the drag into scrolling. Select what was drawn so far, so that the two agree.
      onpointercancel: () => this.#choose(this.#selection),
      onpointerleave: () => this.#point(null),
      onkeydown: (event) => this.#onKey(event),
      onblur: () => this.#point(null),
    });
    this.#laneArea.classList.toggle("selectable", Boolean(onSelect));
    this.element = h("div.timeline", this.#laneArea, this.#readout);
    onWidth(this.#laneArea, () => this.#draw());
  }

  show(marks, grain) {
    this.#marks = marks;
    this.#grain = grain;
    this.#draw();
  }

  select(interval) {
    this.#selection = interval;
    this.#overlay();
  }

  #draw() {
    const width = this.#laneArea.clientWidth;
    const pixels = this.#onSelect ? PERIOD_PIXELS_TO_SELECT : PERIOD_PIXELS_TO_READ;
    this.#lanes = width > 0 && this.#marks.length > 0 ? lanesFor(this.#marks, this.#grain, width, pixels) : [];
    const tick =
      (lane) =>
      ({ time, label }) =>
        h("span", { style: { left: place({ start: time, end: time }, lane).left } }, label);
    fill(
      this.#laneArea,
      this.#lanes.map((lane) =>
        h("div.lane", h("div.ticks", ticksFor(lane, this.#grain, width).map(tick(lane))), track(this.#marks, lane)),
      ),
    );
    this.#point(this.#cursor);
  }

  #overlay() {
    this.#laneArea.querySelectorAll(".selection, .cursor").forEach((old) => old.remove());
    const cursor = this.#cursor === null ? null : this.#periods(this.#cursor, this.#cursor);
    this.#laneArea.querySelectorAll(".track").forEach((element, at) => {
      const lane = this.#lanes[at];
      for (const [selector, interval] of [
        ["span.selection", this.#selection],
        ["span.cursor", cursor],
      ]) {
        if (interval && overlap(interval, lane)) element.append(h(selector, { style: place(interval, lane) }));
      }
    });
  }

  #periods(one, other) {
    return { start: Math.min(one, other), end: add(Math.max(one, other), this.#grain) };
  }

  #point(time) {
    this.#cursor = time;
    this.#overlay();
    if (time === null) {
      fill(this.#readout, this.#onSelect ? t("timeline.hint") : t("timeline.readHint"));
    } else {
      const period = rangeText(rangeOf(this.#periods(time, time), this.#grain));
      const text = markAt(this.#marks, time)?.text ?? t("timeline.noRows");
      fill(this.#readout, h("strong", period), " ", text.replace(`${period} · `, ""));
    }
  }

  #choose(interval) {
    if (!this.#onSelect) return;
    this.select(interval);
    this.#onSelect(interval);
  }

  #chooseMark() {
    const { start, end } = markAt(this.#marks, this.#cursor) ?? this.#periods(this.#cursor, this.#cursor);
    this.#anchor = start;
    this.#choose({ start, end });
  }

  #timeAt({ clientX, clientY }) {
    const boxes = [...this.#laneArea.children].map((lane) => lane.getBoundingClientRect());
    const at = Math.max(
      0,
      boxes.findLastIndex((box) => box.top <= clientY),
    );
    const { start, end } = this.#lanes[at];
    const time = start + ((clientX - boxes[at].left) / boxes[at].width) * (end - start);
    return floor(Math.min(Math.max(time, start), end - 1), this.#grain);
  }

  #press(event) {
    if (event.button !== 0 || this.#lanes.length === 0) return;
    this.#laneArea.setPointerCapture(event.pointerId);
    this.#dragged = event.shiftKey && this.#anchor !== null;
    if (!this.#dragged) this.#anchor = this.#timeAt(event);
    this.#move(event);
  }

  #move(event) {
    if (this.#lanes.length === 0) return;
    const time = this.#timeAt(event);
    if (time !== this.#cursor) this.#point(time);
    if (!this.#laneArea.hasPointerCapture(event.pointerId)) return;
    this.#dragged ||= time !== this.#anchor;
    if (this.#dragged && this.#onSelect) this.select(this.#periods(this.#anchor, time));
  }

  #release(event) {
    if (!this.#laneArea.hasPointerCapture(event.pointerId)) return;
    this.#point(this.#timeAt(event));
    if (this.#dragged) this.#choose(this.#periods(this.#anchor, this.#cursor));
    else this.#chooseMark();
  }

  #onKey(event) {
    if (this.#lanes.length === 0) return;
    const whole = extent(this.#marks);
    const last = add(whole.end, this.#grain, -1);
    const from = this.#cursor ?? this.#selection?.start ?? last;
    const target = this.#target(event.key, from, whole);
    if (target !== undefined) {
      if (!event.shiftKey || this.#anchor === null) this.#anchor = event.shiftKey ? from : null;
      this.#point(floor(Math.min(Math.max(target, whole.start), last), this.#grain));
      if (event.shiftKey) this.#choose(this.#periods(this.#anchor, this.#cursor));
    } else if (event.key === "Enter") {
      this.#point(from);
      this.#chooseMark();
    } else if (event.key === " ") {
      this.#anchor = from;
      this.#choose(this.#periods(from, from));
    } else if (event.key === "Escape") {
      this.#choose(null);
    } else {
      return;
    }
    event.preventDefault();
  }

  #target(key, from, whole) {
    const at = Math.max(
      0,
      this.#lanes.findLastIndex((lane) => lane.start <= from),
    );
    const inLane = (lane) => (lane ? Math.min(lane.start + from - this.#lanes[at].start, lane.end - 1) : from);
    const starts = this.#marks.map((mark) => mark.start).sort((one, other) => one - other);
    return {
      ArrowLeft: add(from, this.#grain, -1),
      ArrowRight: add(from, this.#grain),
      ArrowUp: inLane(this.#lanes[at - 1]),
      ArrowDown: inLane(this.#lanes[at + 1]),
      PageUp: starts.findLast((start) => start < from) ?? from,
      PageDown: starts.find((start) => start > from) ?? from,
      Home: whole.start,
      End: whole.end,
    }[key];
  }
}
