import { add, bound, parse } from "../base/calendar.js";
import { h } from "../base/dom.js";
import { isNumber, isNumeric } from "../base/exact.js";
import { t } from "../base/texts.js";
import { chart, MAX_BARS, MAX_POINTS } from "../parts/chart.js";
import { select } from "../parts/widgets.js";
import { hasEarlier, shiftText } from "./comparison.js";
import { drillDown, drillTargets } from "./drill.js";
import { OTHERS, TOTAL } from "./grid.js";
import { formatMeasure, measureHint, measureOf, measureNote, memberLabel } from "./labels.js";
import { shiftOf } from "./periods.js";
import { changed, timeOf } from "./view.js";

/** The largest top, and the rest. */
const MAX_MEMBERS = MAX_BARS + 1;

/** Whether the values of the rest are so large that those of the top members would look flat beside them. */
function dwarfs(rest, top) {
  const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value) || 0), 0);
  return largest(rest) > 3 * largest(top);
}

/** Adds the periods without rows, so that the time axis is even. Not for hours, because of clock changes. */
function withEmptyPeriods(periods, grain) {
  const all = [];
  for (const period of periods) {
    if (all.length > 0 && grain !== "hour") {
      for (let at = add(parse(all.at(-1)), grain); at < parse(period); at = add(at, grain)) {
        // Gives up if one outlying date would add too many empty periods.
        if (all.push(bound(at)) > MAX_POINTS) return periods;
      }
    }
    all.push(period);
  }
  return all;
}

/**
 * Which of the table's two dimensions runs `along` the axis, and which is `across` it, with a series for each member.
 * Time always takes the axis, so that no period has to be left out. `cell` gives the figures for a member of each.
 */
function axesOf(cube, view, grid) {
  const nodes = new Map([[TOTAL, grid.root], ...grid.root.children.map((node) => [node.members[0], node])]);
  const rows = { dimension: view.rows[0], members: [...nodes.keys()].slice(1) };
  const columns = { dimension: view.column, members: grid.columns };
  const cell = (row, column) => nodes.get(row)?.cells.get(column);
  return view.column === timeOf(cube) || view.rows.length === 0
    ? { along: columns, across: rows, cell: (column, row) => cell(row, column) }
    : { along: rows, across: columns, cell };
}

/** One measure along time or the outermost row dimension. Clicking a row's point drills into it. */
export function pivotChart(cube, view, grid, change, signal) {
  const drawable = view.measures.filter((name, at) => isNumeric(grid.types[at]));
  const { along, across, cell } = axesOf(cube, view, grid);
  if (drawable.length === 0 || along.members.length === 0) return null;
  const measure = drawable.includes(view.plot) ? view.plot : drawable[0];
  const at = view.measures.indexOf(measure);
  const { format } = measureOf(cube, measure);
  const byRow = along.dimension === view.rows[0];
  const overTime = along.dimension === timeOf(cube) && along.members.length > 2;
  // A line leaves out the rows without a time, which would look like one more period at the end.
  const all = overTime ? along.members.filter((member) => member !== null).sort() : along.members;
  const drawn = all.slice(0, overTime ? MAX_POINTS : MAX_MEMBERS);
  const totals = (members) => members.map((member) => cell(member, TOTAL)?.[at]);
  const hidesBar = drawn.at(-1) === OTHERS && dwarfs(totals([OTHERS]), totals(drawn.slice(0, -1)));
  const points = overTime ? withEmptyPeriods(drawn, view.grain) : drawn.slice(0, hidesBar ? -1 : undefined);
  const isSplit = across.members.length > 0 && across.members.length <= MAX_MEMBERS;
  const seriesOf = (name, minor, valueAt) => {
    const values = points.map((point) => valueAt(point) ?? null);
    return {
      name,
      minor,
      values: values.map((value) => (isNumber(value) ? Number(value) : null)),
      texts: values.map((value) => formatMeasure(value, grid.types[at], format) ?? "–"),
    };
  };
  const shift = shiftOf(cube, view);
  const earlier = (point) =>
    hasEarlier(cube, view, byRow ? [point] : [], byRow ? TOTAL : point)
      ? cell(point, TOTAL)?.[view.measures.length + at]
      : null;
  const series = isSplit
    ? across.members.map((member) =>
        seriesOf(
          memberLabel(cube, across.dimension, member, view.grain),
          member === OTHERS,
          (point) => cell(point, member)?.[at],
        ),
      )
    : [
        seriesOf(measure, false, (point) => cell(point, TOTAL)?.[at]),
        ...(shift ? [seriesOf(shiftText(shift), true, earlier)] : []),
      ];
  const rest = isSplit && across.members.at(-1) === OTHERS && series.at(-1);
  if (rest)
    rest.hidden = dwarfs(
      rest.values,
      series.slice(0, -1).flatMap(({ values }) => values),
    );
  const [target] = byRow ? drillTargets(cube, view, 1) : [];
  const drawing = {
    kind: overTime ? "line" : "bar",
    labels: points.map((point) => memberLabel(cube, along.dimension, point, view.grain)),
    series,
    format,
    description: t("chart.description", { what: measure, by: along.dimension }),
    pick: target && ((index) => points[index] !== OTHERS && change(drillDown(view, [points[index]], target))),
  };
  return h(
    "div.stack.close",
    h(
      "div.row",
      drawable.length > 1 &&
        select(
          drawable.map((name) => [name, name, measureHint(cube, name)]),
          measure,
          (plot) => change(changed(view, { plot })),
          { "aria-label": t("explore.plot") },
        ),
      measureNote(cube, measure),
    ),
    chart(drawing, signal),
    (hidesBar || rest.hidden) && h("p.muted", t("top.notDrawn")),
    all.length < along.members.length && h("p.muted", t("chart.undated")),
    drawn.length < all.length && h("p.muted", t("chart.firstLabels", { n: drawn.length })),
    across.members.length > MAX_MEMBERS && h("p.muted", t("chart.totalOnly", { dimension: across.dimension })),
  );
}
