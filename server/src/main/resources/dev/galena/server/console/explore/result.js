import { query } from "../base/api.js";
import { h } from "../base/dom.js";
import { href } from "../base/route.js";
import { t } from "../base/texts.js";
import { answerFacts, missReason } from "../parts/answer.js";
import { MAX_POINTS, MAX_SERIES } from "../parts/chart.js";
import { downloadButtons } from "../parts/download.js";
import { empty, notice } from "../parts/states.js";
import { card, copyButton } from "../parts/widgets.js";
import { comparisonNote } from "./comparison.js";
import { rollUp } from "./drill.js";
import { toGrid } from "./grid.js";
import { memberElement, memberLabel } from "./labels.js";
import { pivotTable } from "./pivot.js";
import { pivotChart } from "./plot.js";
import { pivotSql, plainSql } from "./statement.js";
import { topMembers } from "./top.js";
import { keysOf, timeOf } from "./view.js";

const MAX_ROWS = 20_000;

/** The drill-downs so far. Choosing an earlier one rolls up to it. */
export function trail(cube, view, change) {
  const picks = (step) =>
    step.picks.map(({ dimension, member }) => [
      h("span.muted", dimension),
      " ",
      memberElement(member, memberLabel(cube, dimension, member, step.grain)),
      " ",
    ]);
  const crumbs = [t("explore.everything"), ...view.trail.map(picks)].map((label, at) =>
    h(
      "li",
      at < view.trail.length
        ? h("button.link", { onclick: () => change(rollUp(view, at)) }, label)
        : h("strong", label),
    ),
  );
  return h(
    "div.row.grow",
    h("ol.trail", { "aria-label": t("explore.trail") }, crumbs),
    view.trail.length > 0
      ? h("button", { onclick: () => change(rollUp(view, view.trail.length - 1)) }, t("explore.rollUp"))
      : h("span.muted", t("explore.drillHint")),
  );
}

export const statementCard = (sql) =>
  card(
    "SQL",
    [copyButton(sql), h("a.button", { href: href("sql", { sql }) }, t("explore.openInSql"))],
    h("pre.statement", sql),
  );

/** Finds the top members, and then the figures. `asked` is called with the statement for those. */
export async function loadPivot(cube, view, asked, signal) {
  const tops = await topMembers(cube, view, signal);
  const sql = pivotSql(cube, view, tops);
  asked(sql);
  // Each period of the chart takes a row for each series, the rest and the total, and none of those must be cut off.
  const series = Math.max(...[...tops.values()].map((members) => members.length), MAX_SERIES) + 2;
  const limit = view.column && keysOf(view).includes(timeOf(cube)) ? MAX_POINTS * series : MAX_ROWS;
  return { tops, answer: await query(sql, { limit, signal }) };
}

export function pivotResult(cube, view, { tops, answer }, change, signal) {
  const grid = toGrid(view, answer, tops);
  const hasKeys = view.rows.length > 0 || view.column;
  const isEmpty = hasKeys && !answer.truncated && grid.root.children.length + grid.columns.length === 0;
  const block = answer.plan.find(({ reason }) => reason);
  return [
    isEmpty
      ? empty(t("explore.noRows"), t("explore.noRowsHint"))
      : [
          pivotChart(cube, view, grid, change, signal),
          pivotTable(cube, view, grid, change),
          comparisonNote(cube, view),
        ],
    answer.truncated && notice("warn", t("explore.cut")),
    block && notice("info", missReason(block)),
    h("div.row", h("span.lead", answerFacts(answer)), downloadButtons(plainSql(cube, view), cube.name)),
  ];
}
