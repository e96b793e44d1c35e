import { add, bound, floor, parse } from "../base/calendar.js";
import { literal, quoteName } from "../base/sql.js";
import { cutOff, shiftOf } from "./periods.js";
import { keysOf, timeOf } from "./view.js";

// Every total is computed by the statement, since distinct counts, averages and balances do not add up.

function key(cube, name, grain) {
  if (name !== timeOf(cube)) return quoteName(name);
  return `date_trunc('${grain}', ${cube.time_sql})::${grain === "hour" ? "TIMESTAMP" : "DATE"}`;
}

export function membership(cube, { dimension, members, exclude }) {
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

export function where(cube, view, ...more) {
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

export const lines = (...clauses) => clauses.filter(Boolean).join("\n");

export const measure = (name) => `measure(${quoteName(name)})`;

const AGES = { hour: "h", day: "d", week: "w", month: "mo", quarter: "mo", year: "y" };

/** The measures, and if the view is compared with an earlier time, the same measures then. */
function figures(cube, view) {
  const now = view.measures.map((name) => `${measure(name)} AS ${quoteName(name)}`);
  const shift = shiftOf(cube, view);
  if (!shift) return now;
  const age = `${shift.amount * (shift.unit === "quarter" ? 3 : 1)}${AGES[shift.unit]}`;
  const [, untilNewest] = between(cube, "", cutOff(cube, view));
  const earlier = (name) =>
    `measure(${quoteName(name)}, shift := '${age}')${untilNewest && ` FILTER (WHERE ${untilNewest})`} AS ${quoteName(`${name}_${age}_earlier`)}`;
  return [...now, ...view.measures.map(earlier)];
}

/**
 * How a dimension is grouped: by its `sql`, and if only its top members are shown, also by whether a row is `other`.
 * That is a key of its own, since NULL may be one of those members.
 */
function grouping(cube, view, dimension, members) {
  const sql = key(cube, dimension, view.grain);
  if (dimension === timeOf(cube)) return { sql, output: `${sql} AS ${quoteName(`${dimension}_${view.grain}`)}` };
  if (!members) return { sql, output: sql };
  const test = membership(cube, { dimension, members });
  // The list of members may be long, so later clauses name these keys by their aliases.
  const [member, other] = ["top", "other"].map((kind) => quoteName(`${dimension} (${kind})`));
  return {
    sql: member,
    output: `CASE WHEN ${test} THEN ${sql} END AS ${member}`,
    other,
    flag: `CASE WHEN ${test} THEN false ELSE true END AS ${other}`,
  };
}

const source = (cube, view) => lines(`FROM ${quoteName(cube.name)}`, where(cube, view));

const ordinals = (items) => items.map((item, at) => at + 1);

const sqlOf = (keys) => keys.map(({ sql }) => sql).join(", ");

const rollup = (keys) => `ROLLUP (${keys.map(({ sql, other }) => (other ? `(${sql}, ${other})` : sql)).join(", ")})`;

/**
 * The pivot table with its totals. Its columns are the row keys, the column key, the figures, a flag for each dimension
 * in `tops`, and a GROUPING mask over the keys. Totals come before what they sum up, and a table row's cells together,
 * so that truncation loses only the last rows.
 */
export function pivotSql(cube, view, tops) {
  const keys = keysOf(view).map((dimension) => grouping(cube, view, dimension, tops.get(dimension)));
  const values = figures(cube, view);
  if (keys.length === 0) return lines(`SELECT ${values.join(",\n  ")}`, source(cube, view));
  const [rows, columns] = [keys.slice(0, view.rows.length), keys.slice(view.rows.length)];
  const limited = keys.filter(({ flag }) => flag);
  const identity = rows.flatMap(({ sql, other }) => (other ? [sql, other] : [sql])).join(", ");
  const rowTotal = view.column
    ? `first_value(${measure(view.sort)}) OVER (PARTITION BY GROUPING(${sqlOf(rows)}), ${identity} ORDER BY GROUPING(${sqlOf(columns)}) DESC)`
    : keys.length + view.measures.indexOf(view.sort) + 1;
  const order = [
    rows.length > 0 && `GROUPING(${sqlOf(rows)}) DESC`,
    rows.length > 0 && view.sort && `${rowTotal} ${view.ascending ? "ASC" : "DESC"} NULLS LAST`,
    ...keys.flatMap((each, at) => [at + 1, each.flag && keys.length + values.length + limited.indexOf(each) + 1]),
  ];
  const outputs = [...keys.map(({ output }) => output), ...values, ...limited.map(({ flag }) => flag)];
  return lines(
    `SELECT ${[...outputs, `GROUPING(${sqlOf(keys)}) AS "totalled"`].join(",\n  ")}`,
    source(cube, view),
    `GROUP BY ${[rows, columns]
      .filter((group) => group.length > 0)
      .map(rollup)
      .join(", ")}`,
    `ORDER BY ${order.filter(Boolean).join(", ")}`,
  );
}

/** A dimension's first members by a measure. */
export const rankingSql = (cube, view, dimension, name, limit) =>
  lines(
    `SELECT ${quoteName(dimension)}, ${measure(name)}`,
    source(cube, view),
    "GROUP BY 1",
    "ORDER BY 2 DESC NULLS LAST, 1",
    `LIMIT ${limit}`,
  );

/** The cells of all members, without totals, for downloading. */
export function plainSql(cube, view) {
  const keys = keysOf(view).map((dimension) => grouping(cube, view, dimension).output);
  const all = ordinals(keys).join(", ");
  return lines(
    `SELECT ${[...keys, ...figures(cube, view)].join(",\n  ")}`,
    source(cube, view),
    all && `GROUP BY ${all}`,
    all && `ORDER BY ${all}`,
  );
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
