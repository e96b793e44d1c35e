import { h } from "../base/dom.js";
import { href } from "../base/route.js";
import { t } from "../base/texts.js";
import { answerFacts, missReason } from "../parts/answer.js";
import { downloadButton } from "../parts/download.js";
import { empty, notice } from "../parts/states.js";
import { dataValue } from "../parts/table.js";
import { card, copyButton } from "../parts/widgets.js";
import { toGrid } from "./grid.js";
import { memberLabel } from "./labels.js";
import { pivotTable } from "./pivot.js";
import { pivotChart } from "./plot.js";
import { plainSql } from "./statement.js";
import { rollUp } from "./view.js";

/** The drill-downs so far. Choosing an earlier one rolls up to it. */
export function trail(cube, view, change) {
  const picks = (step) =>
    step.picks.map(({ dimension, member }) => [
      h("span.muted", dimension),
      " ",
      dataValue(memberLabel(cube, dimension, member, step.grain)),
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

export function pivotResult(cube, view, answer, change, signal) {
  const grid = toGrid(view, answer);
  const hasKeys = view.rows.length > 0 || view.column;
  const isEmpty = hasKeys && !answer.truncated && grid.root.children.length + grid.columns.length === 0;
  const [block] = answer.plan;
  return [
    isEmpty
      ? empty(t("explore.noRows"), t("explore.noRowsHint"))
      : [pivotChart(cube, view, grid, change, signal), pivotTable(cube, view, grid, change)],
    answer.truncated && notice("warn", t("explore.cut")),
    block?.reason && notice("info", missReason(block)),
    h("div.row", h("span.grow", answerFacts(answer)), downloadButton(plainSql(cube, view), cube.name, signal)),
  ];
}
