import { bound, lastBefore } from "../base/calendar.js";
import { h } from "../base/dom.js";
import { isNumber } from "../base/exact.js";
import { signedPercent } from "../base/format.js";
import { t } from "../base/texts.js";
import { TOTAL } from "./grid.js";
import { formatDifference } from "./labels.js";
import { comparing, covered, cutOff, dataStart, shiftedBack, shiftOf } from "./periods.js";
import { timeOf } from "./view.js";

/** Words such as "1 month earlier". */
export const shiftText = ({ amount, unit }) => t("compare.earlier", { time: t(`periods.${unit}`, { n: amount }) });

/** Two buttons, each of which turns its comparison on or off. */
export const comparisonButtons = (cube, view, change) =>
  h(
    "div.field",
    { role: "group", "aria-label": t("compare.title") },
    h("span.label", t("compare.title")),
    h(
      "div.row",
      ["period", "year"].map((name) =>
        h(
          "button",
          {
            "aria-pressed": view.compare === name,
            onclick: () => change(comparing(cube, view, view.compare === name ? "" : name)),
          },
          t(`compare.${name}`),
        ),
      ),
    ),
  );

/** Whether a cell has an earlier time to be compared with. A total over all of time has none. */
export function hasEarlier(cube, view, members, column) {
  const time = view.column === timeOf(cube) ? column : members[view.rows.indexOf(timeOf(cube))];
  return time === undefined || time === TOTAL ? covered(cube, view).start > -Infinity : time !== null;
}

/** The change as a share of the earlier value, or for a percentage in points. */
export function changeText(now, earlier, format) {
  if (!isNumber(now) || !isNumber(earlier)) return "–";
  if (format === "percent") return formatDifference(now - earlier, format);
  return Number(earlier) === 0 ? "–" : signedPercent((now - earlier) / Math.abs(earlier));
}

export const startNote = (cube) => t("compare.beforeData", { first: bound(dataStart(cube), "day") });

function reachesBefore(cube, view, shift) {
  const start = Math.max(covered(cube, view).start, dataStart(cube));
  return shiftedBack({ start, end: start }, shift).start < dataStart(cube);
}

/** Says what the figures are compared with, or why they cannot be. */
export function comparisonNote(cube, view) {
  if (!view.compare) return null;
  const shift = shiftOf(cube, view);
  const end = cutOff(cube, view);
  return h(
    "p.muted.comparison",
    shift
      ? [
          t("compare.note", { earlier: shiftText(shift) }),
          end && [
            " ",
            cube.grain === "month" ? t("compare.wholeMonths") : t("compare.partial", { last: lastBefore(end) }),
          ],
          reachesBefore(cube, view, shift) && [" ", startNote(cube)],
        ]
      : t("compare.needsStart"),
  );
}
