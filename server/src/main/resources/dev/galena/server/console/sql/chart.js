import { fill, h } from "../base/dom.js";
import { cellText, isNumber, isNumeric, isTemporal } from "../base/exact.js";
import { valueLabel } from "../base/labels.js";
import { latestOnly } from "../base/poll.js";
import { t } from "../base/texts.js";
import { chart, MAX_BARS, MAX_POINTS, MAX_SERIES } from "../parts/chart.js";
import { empty } from "../parts/states.js";
import { field, select } from "../parts/widgets.js";
import { clausesOf } from "./clauses.js";

// A choice has the `kind` of chart, and lists of column numbers: `x` for the labels, `y` for the values, and `split`
// for the columns whose values each get a series.

const labelOf = (row, places) => places.map((at) => valueLabel(cellText(row[at]))).join(" · ");

/** Takes for keys the columns that are not numbers, and as many of the first numbers as it takes to tell rows apart. */
function firstChoice({ columns, rows }, numbers) {
  const keys = columns.map((column, at) => at).filter((at) => !numbers.includes(at));
  const values = [...numbers];
  const repeats = (places) => new Set(rows.map((row) => labelOf(row, places))).size < rows.length;
  while (values.length > 1 && (keys.length === 0 || repeats(keys))) keys.push(values.shift());
  const x = keys.find((at) => isTemporal(columns[at].type)) ?? keys.toSorted((one, other) => one - other)[0] ?? 0;
  return {
    kind: isTemporal(columns[x].type) ? "line" : "bar",
    x: [x],
    y: [values[0]],
    split: repeats([x]) ? keys.filter((at) => at !== x) : [],
  };
}

/** A line runs along its axis. Bars keep the statement's own order, if it has one. */
function inAxisOrder({ sql, columns, rows }, { kind, x: [x] }) {
  const { type } = columns[x];
  if (clausesOf(sql).ordered && !(kind === "line" && (isTemporal(type) || isNumeric(type)))) return rows;
  const asInstant = (cell) => (type.endsWith("TIME ZONE") ? Date.parse(cell) : cellText(cell));
  const rank = (cell) => (isNumber(cell) ? Number(cell) : asInstant(cell));
  return rows.toSorted(({ [x]: one }, { [x]: other }) =>
    one === null || other === null
      ? (one === null) - (other === null)
      : (rank(one) > rank(other)) - (rank(one) < rank(other)),
  );
}

/** Gives each row a place on the axis. Rows of one series never share a place, since nothing is added up. */
function arrange(rows, { x, split }) {
  const places = new Map();
  const groups = new Map();
  const seen = new Map();
  for (const row of rows) {
    const [label, name] = [labelOf(row, x), labelOf(row, split)];
    const pair = JSON.stringify([label, name]);
    seen.set(pair, (seen.get(pair) ?? 0) + 1);
    const place = `${seen.get(pair)} ${label}`;
    places.set(place, label);
    groups.set(name, (groups.get(name) ?? new Map()).set(place, row));
  }
  return { places: [...places], groups: [...groups] };
}

function drawing(answer, choice, signal) {
  const { places, groups } = arrange(inAxisOrder(answer, choice), choice);
  const drawn = places.slice(0, choice.kind === "line" ? MAX_POINTS : MAX_BARS);
  const names = choice.y.map((at) => answer.columns[at].name);
  const all = groups.flatMap(([name, rows]) =>
    choice.y.map((at, index) => ({
      name: [name, (!name || names.length > 1) && names[index]].filter(Boolean).join(" · "),
      cell: (place) => rows.get(place)?.[at],
      size: [...rows.values()].reduce((sum, row) => sum + (Math.abs(row[at]) || 0), 0),
    })),
  );
  const kept = all.length > MAX_SERIES ? all.toSorted((one, other) => other.size - one.size).slice(0, MAX_SERIES) : all;
  const series = kept.map(({ name, cell }) => {
    const cells = drawn.map(([place]) => cell(place));
    return {
      name,
      values: cells.map((value) => (isNumber(value) ? Number(value) : null)),
      texts: cells.map((value) => (value === undefined ? "–" : valueLabel(cellText(value)))),
    };
  });
  const description = t("chart.description", { what: names.join(), by: answer.columns[choice.x[0]].name });
  return [
    chart({ kind: choice.kind, labels: drawn.map(([, label]) => label), series, description }, signal),
    drawn.length < places.length && h("p.muted", t("chart.firstLabels", { n: drawn.length })),
    kept.length < all.length && h("p.muted", t("chart.largestSeries", { n: MAX_SERIES, all: all.length })),
    answer.truncated && h("p.muted", t("chart.firstRows", { n: answer.rows.length })),
  ];
}

/** Draws the rows as they are, one point each. What the user chooses is kept in `choice`, which starts empty. */
export function resultChart(answer, choice, signal) {
  const all = answer.columns.map((column, at) => at);
  const numbers = all.filter((at) => isNumeric(answer.columns[at].type));
  if (numbers.length === 0 || answer.rows.length === 0) return empty(t("chart.none"), t("chart.noneHint"));
  const first = firstChoice(answer, numbers);
  if (!choice.kind) Object.assign(choice, first);
  const nextDrawing = latestOnly(signal);
  const area = h("div.stack.close");

  function choose(changes) {
    Object.assign(choice, changes);
    const apartFromX = (places) => places.filter((at) => at !== choice.x[0]);
    const y = choice.y.length > 1 ? apartFromX(choice.y) : choice.y;
    fill(area, drawing(answer, { ...choice, y, split: apartFromX(choice.split) }, nextDrawing()));
  }

  const option = (places, label) => [
    JSON.stringify(places),
    label ?? places.map((at) => answer.columns[at].name).join(" · "),
  ];
  const each = (places) => places.map((at) => option([at]));
  const chooser = (key, options) =>
    field(
      t(`chart.${key}`),
      select(options, JSON.stringify(choice[key]), (value) => choose({ [key]: JSON.parse(value) }), { name: key }),
    );
  choose({});
  return [
    h(
      "div.row",
      chooser("kind", [option("bar", t("chart.bar")), option("line", t("chart.line"))]),
      chooser("x", each(all)),
      chooser("y", [...each(numbers), ...(numbers.length > 1 ? [option(numbers, t("chart.allNumbers"))] : [])]),
      chooser("split", [
        option([], t("explore.noColumn")),
        ...each(all),
        ...(first.split.length > 1 ? [option(first.split)] : []),
      ]),
    ),
    area,
  ];
}
