import { session } from "../base/api.js";
import { periodCount, rangeOf } from "../base/calendar.js";
import { fill, h } from "../base/dom.js";
import { periods } from "../base/format.js";
import { t, word } from "../base/texts.js";
import { rangeFields } from "../parts/range.js";

const RANGE_JOBS = ["build", "merge", "audit", "seal", "unseal", "drop"];

/** Two fields for the selected range and, for an operator, the buttons that start jobs on it. */
export function rangeToolbar(grain, { select, propose }) {
  let selection = null;
  const summary = h("span.muted");
  const fields = rangeFields(grain, ({ start, end }) => {
    const complete = start !== null && end !== null;
    select(complete && start < end ? { start, end } : null, { typed: true });
    if (complete && start >= end) fill(summary, t("range.backwards"));
  });
  const clear = h("button.quiet", { onclick: () => select(null) }, t("range.clear"));
  const buttons = (session.canOperate() ? RANGE_JOBS : []).map((type) =>
    h(
      "button",
      { class: { build: "primary", drop: "risky" }[type], onclick: () => propose(type, rangeOf(selection, grain)) },
      word("job", type),
    ),
  );
  return {
    element: h("div.toolbar", fields.element, h("div.row.grow", summary, clear), h("div.row", buttons)),
    set(interval, { typed = false } = {}) {
      selection = interval;
      if (!typed) fields.set(interval);
      fill(summary, interval && periods(grain, periodCount(interval, grain)));
      clear.hidden = !interval;
      buttons.forEach((button) => (button.disabled = !interval));
    },
  };
}
