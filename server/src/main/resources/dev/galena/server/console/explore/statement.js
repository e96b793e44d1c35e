import { add, bound, floor, parse } from "../base/calendar.js";
import { literal, quoteName } from "../base/sql.js";
import { timeOf } from "./view.js";

// Every total is computed by the statement, since distinct counts, averages and balances do not add up.

function key(cube, name, grain) {
  if (name !== timeOf(cube)) return quoteName(name);
  return `date_trunc('${grain}', ${cube.time_sql})::${grain === "hour" ? "TIMESTAMP" : "DATE"}`;
}

function membership(cube, { dimension, members, exclude }) {
  const column = quoteName(dimension);
  const { type } = cube.dimensions.find(({ name }) => name === dimension);
  const values = members.filter((member) => member !== null).map((member) => literal(member, type));
  if (values.length === 0) return `${column} IS ${exclude ? "NOT " : ""}NULL`;
  const test = `${column} ${exclude ? "NOT IN" : "IN"} (${values.join(", ")})`;
  // Both IN and NOT IN leave NULL out.
  return members.includes(null) === Boolean(exclude) ? test : `(${test} OR ${column} IS NULL)`;
}

function between(cube, from, to) {
  // An hour that a clock change repeats is one period. Compared as an instant, its start would mean only the second
  // occurrence, so the wall-clock time is compared.
  const mayRepeat = (edge) => edge.includes("T") && cube.dimensions[0].type.endsWith("TIME ZONE");
  const test = (operator, edge) =>
    `${mayRepeat(edge) ? key(cube, timeOf(cube), "hour") : cube.time_sql} ${operator} ${literal(edge.replace("T", " "))}`;
  return [from && test(">=", from), to && test("<", to)];
}

function picked(cube, { dimension, member }, grain) {
  if (dimension !== timeOf(cube)) return membership(cube, { dimension, members: [member] });
  if (member === null) return `${cube.time_sql} IS NULL`;
  const start = floor(parse(member), grain);
  return between(cube, bound(start, grain), bound(add(start, grain), grain));
}

function where(cube, view, ...more) {
  const conditions = [
    between(cube, view.from, view.to),
    view.filters.map((filter) => membership(cube, filter)),
    view.trail.map((step) => step.picks.map((pick) => picked(cube, pick, step.grain))),
    more,
  ]
    .flat(Infinity)
    .filter(Boolean);
  return conditions.length > 0 && `WHERE ${conditions.join("\n  AND ")}`;
}

const lines = (...clauses) => clauses.filter(Boolean).join("\n");

const measure = (name) => `measure(${quoteName(name)})`;

function parts(cube, view) {
  const dimensions = [...view.rows, view.column].filter(Boolean);
  const keys = dimensions.map((name) => key(cube, name, view.grain));
  const outputs = [
    ...keys.map((sql, at) =>
      dimensions[at] === timeOf(cube) ? `${sql} AS ${quoteName(`${dimensions[at]}_${view.grain}`)}` : sql,
    ),
    ...view.measures.map((name) => `${measure(name)} AS ${quoteName(name)}`),
  ];
  const direction = `${view.ascending ? "ASC" : "DESC"} NULLS LAST`;
  return { keys, outputs, direction, source: lines(`FROM ${quoteName(cube.name)}`, where(cube, view)) };
}

const ordinals = (items) => items.map((item, at) => at + 1);

/**
 * The pivot table with its totals. Its columns are the row keys, the column key, the measures, and a GROUPING mask over
 * the keys. Totals come before what they sum up, and a table row's cells together, so that truncation loses only the
 * last rows.
 */
export function pivotSql(cube, view) {
  const { keys, outputs, direction, source } = parts(cube, view);
  if (keys.length === 0) return lines(`SELECT ${outputs.join(",\n  ")}`, source);
  const rowKeys = keys.slice(0, view.rows.length).join(", ");
  const columnKey = view.column && keys.at(-1);
  const rowTotal = columnKey
    ? `first_value(${measure(view.sort)}) OVER (PARTITION BY GROUPING(${rowKeys}), ${rowKeys} ORDER BY GROUPING(${columnKey}) DESC)`
    : keys.length + view.measures.indexOf(view.sort) + 1;
  const order = [
    rowKeys && `GROUPING(${rowKeys}) DESC`,
    rowKeys && view.sort && `${rowTotal} ${direction}`,
    ...ordinals(keys),
  ];
  return lines(
    `SELECT ${[...outputs, `GROUPING(${keys.join(", ")}) AS "totalled"`].join(",\n  ")}`,
    source,
    `GROUP BY ${[rowKeys, columnKey]
      .filter(Boolean)
      .map((group) => `ROLLUP (${group})`)
      .join(", ")}`,
    `ORDER BY ${order.filter(Boolean).join(", ")}`,
  );
}

/** The same cells without totals, for downloading. */
export function plainSql(cube, view) {
  const { keys, outputs, source } = parts(cube, view);
  const all = ordinals(keys).join(", ");
  return lines(`SELECT ${outputs.join(",\n  ")}`, source, all && `GROUP BY ${all}`, all && `ORDER BY ${all}`);
}

/** A dimension's members under the view's other filters, with their numbers of records. */
export function membersSql(cube, view, dimension, search) {
  const others = { ...view, filters: view.filters.filter((filter) => filter.dimension !== dimension) };
  const column = quoteName(dimension);
  const matches = search && `contains(lower(${column}::VARCHAR), lower(${literal(search)}))`;
  return lines(
    `SELECT ${column}, count(*)`,
    `FROM ${quoteName(cube.name)}`,
    where(cube, others, matches),
    "GROUP BY 1",
    "ORDER BY 2 DESC, 1",
  );
}
