import { literal, quoteName } from "../base/sql.js";
import { lines, measure, membership, where } from "../explore/statement.js";

/** How many of a dimension's members are looked at, by each of two signs that they matter. */
const CANDIDATES = 8;

const during = (cube, view, [from, to], outputs, ...more) =>
  lines(`SELECT ${outputs.join(",\n  ")}`, `FROM ${quoteName(cube.name)}`, where(cube, { ...view, from, to }), ...more);

/** The measure in one period. */
export const totalSql = (cube, view, period) => during(cube, view, period, [measure(view.why), "count(*)"]);

/** The measure in one period, without each of some members in turn. */
export const withoutEachSql = (cube, view, period, dimension, members) =>
  during(
    cube,
    view,
    period,
    members.map(
      (member) =>
        `${measure(view.why)} FILTER (WHERE ${membership(cube, { dimension, members: [member], exclude: true })})`,
    ),
  );

/**
 * The members that are likeliest to account for a change: those whose own value changed most, and those whose pull on
 * an average did. Its columns are the member, its two values, the sums of all members' values, and how many there are.
 */
export function candidatesSql(cube, view, dimension, totals) {
  const outputs = [`${quoteName(dimension)} AS member`, `${measure(view.why)} AS value`, "count(*) AS records"];
  const side = (name) => `(${during(cube, view, view[name], outputs, "GROUP BY 1")}) AS "${name}"`;
  const value = (name) => `"${name}".value::DOUBLE`;
  const pull = (name) =>
    `coalesce("${name}".records * (${value(name)} - ${literal(String(Number(totals[name].value)))}::DOUBLE) / ${Math.max(1, totals[name].records)}, 0)`;
  const isAmongFirst = (score) =>
    `row_number() OVER (ORDER BY abs(${score}) DESC, coalesce("after".member, "before".member)) <= ${CANDIDATES}`;
  return lines(
    `SELECT coalesce("after".member, "before".member), "before".value, "after".value,`,
    `  sum(${value("before")}) OVER (), sum(${value("after")}) OVER (), count(*) OVER ()`,
    `FROM ${side("before")}`,
    `FULL JOIN ${side("after")} ON "before".member IS NOT DISTINCT FROM "after".member`,
    `QUALIFY ${isAmongFirst(`coalesce(${value("after")}, 0) - coalesce(${value("before")}, 0)`)}`,
    `  OR ${isAmongFirst(`${pull("after")} - ${pull("before")}`)}`,
    "ORDER BY 1",
  );
}
