import { h } from "../base/dom.js";
import { cellText } from "../base/exact.js";
import { signedPercent } from "../base/format.js";
import { t } from "../base/texts.js";
import {
  dimensionHint,
  formatDifference,
  formatMeasure,
  measureOf,
  memberElement,
  memberLabel,
} from "../explore/labels.js";
import { filtered } from "../explore/view.js";
import { menuButton } from "../parts/overlays.js";
import { table } from "../parts/table.js";

/** A bar to the right of a middle line for an increase, and to the left for a decrease. */
const effectBar = (share) =>
  h(
    "span.effect",
    { "aria-hidden": true },
    h("span", { class: share < 0 ? "down" : "up", style: { width: `${Math.min(1, Math.abs(share)) * 50}%` } }),
  );

/** One dimension's members with the largest effects. `scale` is the effect that fills a bar. */
export function breakdown(cube, view, totals, { dimension, members, count, addsUp }, scale, change) {
  const { format } = measureOf(cube, view.why);
  const rest = totals.change - members.reduce((sum, { effect }) => sum + effect, 0);
  const hasRest = addsUp && count > members.length && Math.abs(rest) > scale * 1e-9;
  const name = ({ member }) =>
    member === undefined
      ? h("span.absent", t("why.rest", { n: count - members.length }))
      : menuButton("button.link.member", {}, memberElement(member, memberLabel(cube, dimension, member)), () =>
          [
            [t("explore.keepOnly"), filtered(view, dimension, [member])],
            [t("explore.exclude"), filtered(view, dimension, [member], true)],
          ].map(([label, next]) => next && { label, choose: () => change(next) }),
        );
  const figure = (key) => ({
    title: t(`why.${key}`),
    kind: "number",
    cell: ({ [key]: value }) =>
      value !== undefined && h("span", { title: cellText(value) }, formatMeasure(value, totals.type, format) ?? "–"),
  });
  const columns = [
    { title: t("why.value"), kind: "name", cell: name },
    figure("before"),
    figure("after"),
    {
      title: t("why.effect"),
      kind: "number",
      cell: ({ effect }) => (effect === null ? "–" : formatDifference(effect, format)),
    },
    { title: "", kind: "bar", cell: ({ effect }) => effectBar(effect / scale) },
    // Effects that do not add up to the change are no shares of it.
    addsUp && {
      title: t("why.share"),
      kind: "number",
      cell: ({ effect }) =>
        effect === null || totals.change === 0 ? "–" : signedPercent(effect / totals.change).replace("+", ""),
    },
  ].filter(Boolean);
  return h(
    "section.breakdown.stack.close",
    h("h3", { title: dimensionHint(cube, dimension) }, dimension),
    table(dimension, columns, hasRest ? [...members, { effect: rest }] : members),
  );
}
