import { cubePath, post } from "../base/api.js";
import { coalesce, isDated, overlap, periodCount, rangeOf, rangesText, rangeText, span } from "../base/calendar.js";
import { fill, h } from "../base/dom.js";
import { bytes, count, periods } from "../base/format.js";
import { latestOnly } from "../base/poll.js";
import { t, word } from "../base/texts.js";
import { confirming, IRREVERSIBLE, confirmByName, rangesAtRisk } from "../parts/confirmation.js";
import { startJob } from "../parts/jobs.js";
import { dialog } from "../parts/overlays.js";
import { destroys, reportItems, reportTable } from "../parts/report.js";
import { errorNotice, loading, notice, onError } from "../parts/states.js";
import { checkbox } from "../parts/widgets.js";
import { extent } from "./marks.js";

/** The flag that overrides each error. It is offered only after the server has returned that error. */
const OVERRIDES = {
  sync: { SOURCE_VANISHED: "allow_deletes" },
  build: { SOURCE_VANISHED: "allow_deletes", SOURCE_MISSING: "allow_empty" },
  drop: { SEALED: "force" },
};

const segmentsIn = (cube, range) =>
  cube.segments.filter((segment) => isDated(segment) && overlap(span(segment), span(range)));

/** The range, widened to cover each segment that it touches, or null if it covers them already. */
function widened(cube, range) {
  const whole = extent([range, ...segmentsIn(cube, range)].map(span));
  const { start, end } = span(range);
  return whole.start < start || whole.end > end ? whole : null;
}

/** An audit has no dry run: it checks what is built in the range. */
function auditPreview(cube, range) {
  const { start, end } = span(range);
  const within = segmentsIn(cube, range).map(span);
  const total = within.reduce(
    (sum, segment) =>
      sum + periodCount({ start: Math.max(start, segment.start), end: Math.min(end, segment.end) }, cube.grain),
    0,
  );
  const text = t("action.auditScope", { periods: periods(cube.grain, total), n: within.length });
  return { possible: total > 0, content: notice("info", total > 0 ? text : t("action.nothingBuilt")) };
}

/** A seal has no start: it covers everything before a bound. */
const bodyOf = (type, range) => (type === "seal" ? { before: range.to } : range);

/** Queries lose these periods' rows once they are unsealed, since they then follow the source. */
const frozenIn = (cube, range) =>
  cube.segments
    .flatMap((segment) => segment.frozen)
    .filter((frozen) => isDated(frozen) && overlap(span(frozen), span(range)));

async function dryRun(cube, type, body, signal) {
  const report = await post(`${cubePath(cube.name)}/${type}`, { ...body, dry_run: true }, signal);
  const lost = type === "drop" && !body.force && report.failures.find(({ code }) => code === "SOURCE_VANISHED");
  if (lost) {
    // The user asked to drop this range, so preview it with force. That needs the stronger confirmation.
    const forced = await dryRun(cube, type, { ...body, force: true }, signal);
    return { ...forced, content: [forced.content, notice("warn", t("action.noSource"))] };
  }
  const items = reportItems(report);
  const frozen = type === "unseal" ? coalesce(frozenIn(cube, body)) : [];
  const dropped = cube.segments.filter((segment) =>
    report.dropped.some(({ from, to }) => from === segment.from && to === segment.to),
  );
  const total = (key) => dropped.reduce((sum, segment) => sum + segment[key], 0);
  return {
    possible: items.some((item) => item.action !== "ignored"),
    consent:
      frozen.length > 0
        ? t("action.unsealFrozen", { ranges: rangesText(frozen) })
        : destroys(report) && t("action.consent"),
    atRisk: IRREVERSIBLE.some((flag) => body[flag]) ? rangesAtRisk(report) : [],
    errors: report.failures,
    content: [
      items.length > 0 && reportTable(items, "will"),
      items.length + report.failures.length === 0 && notice("info", t("action.nothingToDo")),
      report.source_rows_read > 0 && h("p.muted", t("action.willRead", { n: count(report.source_rows_read) })),
      dropped.length > 0 &&
        dropped.length === report.dropped.length &&
        h(
          "p.muted",
          t("action.willFree", { n: dropped.length, records: total("source_rows"), size: bytes(total("bytes")) }),
        ),
    ],
  };
}

/**
 * Previews a job, and starts it if the user agrees. A sync has no range. If a merge's range cuts through a segment, a
 * wider one is offered, and `widen` is called if the user accepts it.
 */
export function proposeJob({ cube, type, range, started, widen, signal }) {
  const flags = {};
  let shownAtRisk = [];
  const nextPreview = latestOnly(signal);
  const preview = h("div.stack");
  const options = h("div.stack");
  const confirmation = h("div");
  const start = h("button", { disabled: true, onclick: submit }, word("job", type));
  const element = dialog(
    `${word("job", type)} ${cube.name}`,
    h(
      "p",
      range && h("strong", rangeText(type === "seal" ? { to: range.to } : range)),
      " ",
      h("span.muted", t(`explain.${type}`)),
    ),
    preview,
    options,
    confirmation,
    h("footer", h("button", { autofocus: true, onclick: () => element.close() }, t("app.cancel")), start),
  );
  element.addEventListener("close", nextPreview.cancel);

  function offer(flag) {
    if (!flag || flag in flags) return;
    flags[flag] = false;
    options.append(
      checkbox(t(`flag.${flag}`), false, (checked) => {
        flags[flag] = checked;
        refresh();
      }),
    );
  }

  function show({ possible, consent, atRisk = [], errors = [], content }) {
    shownAtRisk = atRisk;
    errors.forEach((error) => offer(OVERRIDES[type]?.[error.code]));
    fill(
      preview,
      content,
      errors.map((error) => errorNotice(error)),
    );
    const irreversible = atRisk.length > 0;
    const allow = (agreed) => (start.disabled = !agreed);
    start.className = consent || irreversible ? "danger" : "primary";
    allow(possible && !consent && !irreversible);
    if (possible && irreversible) {
      fill(confirmation, confirmByName(cube.name, atRisk, allow));
    } else if (possible && consent) {
      fill(confirmation, notice("warn", checkbox(consent, false, allow)));
    }
  }

  function offerWhole(whole) {
    const onclick = () => {
      element.close();
      widen(whole);
    };
    const label = t("action.widen", { range: rangeText(rangeOf(whole, cube.grain)) });
    fill(preview, notice("warn", t("action.cutsSegment")), h("div.row", h("button", { onclick }, label)));
  }

  function refresh() {
    start.disabled = true;
    fill(confirmation);
    if (type === "audit") return show(auditPreview(cube, range));
    const whole = type === "merge" && widened(cube, range);
    if (whole) return offerWhole(whole);
    fill(preview, loading(t("action.planning")));
    dryRun(cube, type, { ...bodyOf(type, range), ...flags }, nextPreview()).then(
      show,
      onError((error) => show({ errors: [error] })),
    );
  }

  function submit() {
    start.disabled = true;
    startJob(cube.name, type, confirming({ ...bodyOf(type, range), ...flags }, shownAtRisk)).then(
      (job) => {
        element.close();
        started(job);
      },
      onError((error) => fill(preview, errorNotice(error, refresh))),
    );
  }

  if (type === "audit") offer("repair");
  refresh();
}
