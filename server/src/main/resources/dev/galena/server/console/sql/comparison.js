import { cellText, isFloating, isNumber } from "../base/exact.js";

/** Sums of floating-point numbers depend on the order in which they are added. */
const TOLERANCE = 1e-9;

function sameCell(one, other, floating) {
  if (floating && isNumber(one) && isNumber(other)) {
    return Math.abs(one - other) <= TOLERANCE * Math.max(Math.abs(one), Math.abs(other));
  }
  return cellText(one) === cellText(other);
}

function sorted(rows, floating) {
  const order = (one, other) => (one < other ? -1 : one > other ? 1 : 0);
  const keyed = rows.map((row) => ({
    row,
    exact: JSON.stringify(row.filter((cell, at) => !floating[at])),
    loose: row.filter((cell, at) => floating[at]).map((cell) => (isNumber(cell) ? Number(cell) : -Infinity)),
  }));
  keyed.sort(
    (one, other) =>
      order(one.exact, other.exact) || (one.loose.map((cell, at) => order(cell, other.loose[at])).find(Boolean) ?? 0),
  );
  return keyed.map(({ row }) => row);
}

/** The first row of an answer that another lacks, counting a repeated row each time. */
export function firstMissingRow(part, whole) {
  const floating = part.columns.map((column) => isFloating(column.type));
  const exactCells = (row) => JSON.stringify(row.filter((cell, at) => !floating[at]));
  const unused = Map.groupBy(whole.rows, exactCells);
  return part.rows.find((row) => {
    const candidates = unused.get(exactCells(row)) ?? [];
    const found = candidates.findIndex((other) => row.every((cell, at) => sameCell(cell, other[at], floating[at])));
    if (found >= 0) candidates.splice(found, 1);
    return found < 0;
  });
}

/**
 * Compares two answers digit for digit. The `verdict` is "same", "reordered", "sameStart" (both were cut), "unknown"
 * (they were cut, and may hold different parts of one result), "approximate", "floating" (only such numbers differ) or
 * "different". `rows` is a pair that differs.
 */
export function compareAnswers(one, other) {
  if (JSON.stringify(one.columns) !== JSON.stringify(other.columns)) return { verdict: "different" };
  if (one.truncated !== other.truncated || one.rows.length !== other.rows.length) return { verdict: "different" };
  const floating = one.columns.map((column) => isFloating(column.type));
  const firstDifference = (ours, theirs) => {
    const at = ours.findIndex((row, index) =>
      row.some((cell, column) => !sameCell(cell, theirs[index][column], floating[column])),
    );
    return at < 0 ? null : [ours[at], theirs[at]];
  };
  if (!firstDifference(one.rows, other.rows)) return { verdict: one.truncated ? "sameStart" : "same" };
  if (one.truncated) return { verdict: "unknown" };
  const rows = firstDifference(sorted(one.rows, floating), sorted(other.rows, floating));
  if (!rows) return { verdict: "reordered" };
  if (one.approximate) return { verdict: "approximate", rows };
  const [ours, theirs] = [one, other].map((answer) =>
    sorted(answer.rows, floating).map((row) => row.map((cell, at) => (floating[at] && isNumber(cell) ? 0 : cell))),
  );
  return { verdict: firstDifference(ours, theirs) ? "different" : "floating", rows };
}
