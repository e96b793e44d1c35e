import { h } from "../base/dom.js";
import { cellText, isNumeric } from "../base/exact.js";
import { t } from "../base/texts.js";
import { empty } from "../parts/states.js";
import { dataValue, table } from "../parts/table.js";

const ROWS_AT_FIRST = 200;

export function resultTable({ columns, rows }) {
  const described = columns.map(({ name, type }, at) => ({
    title: [name, h("small", type)],
    kind: isNumeric(type) ? "number" : "datum",
    cell: (row) => dataValue(cellText(row[at])),
  }));
  return h(
    "div.scrolling",
    table(t("sql.results"), described, rows, ROWS_AT_FIRST),
    rows.length === 0 && empty(t("sql.noRows"), t("sql.noRowsHint")),
  );
}
