import { fill, h } from "../base/dom.js";
import { cellText, isNumber, isNumeric, isTemporal } from "../base/exact.js";
import { latestOnly } from "../base/poll.js";
import { t } from "../base/texts.js";
import { chart, MAX_BARS, MAX_POINTS, MAX_SERIES } from "../parts/chart.js";
import { empty } from "../parts/states.js";
import { dataValue, table } from "../parts/table.js";
import { field, select } from "../parts/widgets.js";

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

/** Draws the rows as they are, one point each. Nothing is added up. */
export function resultChart({ columns, rows }, signal) {
  const all = columns.map((column, at) => at);
  const numbers = all.filter((at) => isNumeric(columns[at].type));
  if (numbers.length === 0 || rows.length === 0) return empty(t("chart.none"), t("chart.noneHint"));
  const x = all.find((at) => !numbers.includes(at)) ?? 0;
  const choice = {
    x: String(x),
    y: String(numbers.find((at) => at !== x) ?? x),
    kind: isTemporal(columns[x].type) ? "line" : "bar",
  };
  const nextDrawing = latestOnly(signal);
  const drawing = h("div");

  function draw() {
    const drawn = rows.slice(0, choice.kind === "line" ? MAX_POINTS : MAX_BARS);
    const chosen = choice.y ? [Number(choice.y)] : numbers.filter((at) => at !== Number(choice.x)).slice(0, MAX_SERIES);
    const texts = (at) => drawn.map((row) => cellText(row[at]) ?? "NULL");
    const series = chosen.map((at) => ({
      name: columns[at].name,
      values: drawn.map((row) => (isNumber(row[at]) ? Number(row[at]) : null)),
      texts: texts(at),
    }));
    const description = t("chart.description", {
      what: series.map(({ name }) => name).join(),
      by: columns[choice.x].name,
    });
    fill(
      drawing,
      chart({ kind: choice.kind, labels: texts(choice.x), series, description }, nextDrawing()),
      drawn.length < rows.length && h("p.muted", t("chart.firstRows", { n: drawn.length })),
    );
  }

  const named = (places) => places.map((at) => [String(at), columns[at].name]);
  const chooser = (key, options) =>
    field(
      t(`chart.${key}`),
      select(options, choice[key], (value) => {
        choice[key] = value;
        draw();
      }),
    );
  draw();
  return [
    h(
      "div.row",
      chooser("kind", [
        ["bar", t("chart.bar")],
        ["line", t("chart.line")],
      ]),
      chooser("x", named(all)),
      chooser("y", [...named(numbers), ...(numbers.length > 1 ? [["", t("chart.allNumbers")]] : [])]),
    ),
    drawing,
  ];
}
