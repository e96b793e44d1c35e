import { parse } from "../base/calendar.js";
import { t } from "../base/texts.js";
import { drillDown, drillTargets } from "./drill.js";
import { OTHERS } from "./grid.js";
import { dimensionHint, dimensionLabel } from "./labels.js";
import { explaining, periodAt } from "./periods.js";
import { filtered, timeOf } from "./view.js";

/** What can be done with a row of the pivot table. */
export function memberMenu(cube, view, grid, members, change) {
  const dimension = view.rows[members.length - 1];
  const member = members.at(-1);
  const entry = (label, next) => next && { label, choose: () => change(next) };
  if (member === OTHERS) return [entry(t("top.showOthers"), filtered(view, dimension, grid.tops.get(dimension), true))];
  // A drill-down picks single members.
  const isSingle = !members.includes(OTHERS);
  const targets = isSingle ? drillTargets(cube, view, members.length) : [];
  const time = members[view.rows.indexOf(timeOf(cube))];
  const period = /^\d{4}-/.test(time) && periodAt(parse(time), view.grain);
  const narrowed = isSingle && {
    ...drillDown(view, members, { dimension, grain: view.grain }),
    rows: view.rows,
    column: view.column,
  };
  return [
    isSingle && (targets.length > 0 ? t("explore.drillBy") : t("explore.finest")),
    ...targets.map((target) => ({
      ...entry(dimensionLabel(cube, target.dimension, target.grain), drillDown(view, members, target)),
      hint: dimensionHint(cube, target.dimension),
    })),
    ...(dimension === timeOf(cube)
      ? []
      : [
          t("explore.filters"),
          entry(t("explore.keepOnly"), filtered(view, dimension, [member])),
          entry(t("explore.exclude"), filtered(view, dimension, [member], true)),
        ]),
    ...(period && narrowed
      ? [
          t("why.title"),
          ...view.measures.map((name) =>
            entry(t("why.of", { measure: name }), {
              ...explaining(cube, narrowed, name, period),
              from: view.from,
              to: view.to,
            }),
          ),
        ]
      : []),
  ];
}
