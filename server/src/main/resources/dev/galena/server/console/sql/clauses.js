const TOKEN =
  /--.*|\/\*[^]*?\*\/|\$(\w*)\$[^]*?\$\1\$|\be'(?:[^'\\]|\\[^]|'')*'|'[^']*'|"[^"]*"|\.?[\p{L}\p{N}_]+|[()]/giu;
const LIMITS = ["limit", "offset", "fetch"];

/**
 * Reads how a valid statement orders and limits its rows. `ordered` says whether the whole has an ORDER BY. `unlimited`
 * is its text without a final LIMIT, if it has one. `arbitrary` says whether a subquery takes some rows in no order.
 * `untied` gives the text of one with both clauses, also ordered by each of its columns.
 */
export function clausesOf(sql) {
  const levels = [{}];
  const subqueries = [];
  let previous;
  for (const { 0: token, index } of sql.matchAll(TOKEN)) {
    const word = token.toLowerCase();
    const level = levels.at(-1);
    if (word === "(") levels.push({});
    else if (word === ")" && levels.length > 1) subqueries.push(levels.pop());
    else if (word === "by" && previous === "order") level.ordered = true;
    else if (word === "all" && previous === "by" && level.ordered) level.total = true;
    else if (LIMITS.includes(word) && previous !== "as") level.limitAt ??= index;
    if (!/^(--|\/\*)/.test(word)) previous = word;
  }
  const [{ ordered = false, total, limitAt }] = levels;
  const untied = (columns) =>
    `${sql.slice(0, limitAt)}\n${total ? "" : columns.map((column, at) => `, ${at + 1}`).join("")} ${sql.slice(limitAt)}`;
  const arbitrary = subqueries.some((level) => "limitAt" in level && !level.ordered);
  return { ordered, arbitrary, untied, unlimited: limitAt === undefined ? null : sql.slice(0, limitAt) };
}
