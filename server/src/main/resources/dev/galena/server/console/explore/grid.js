import { cellText } from "../base/exact.js";

/** The key of the cell that totals a row over all columns. A column's own key is its member. */
export const TOTAL = Symbol("total");

/**
 * Arranges the answer to `pivotSql` as a tree. A node has the `members` of its row, its `cells` by column, and its
 * `children`; the root is the grand total. `columns` are the members of the column dimension.
 */
export function toGrid(view, answer) {
  const keyCount = view.rows.length + (view.column ? 1 : 0);
  const root = { members: [], cells: new Map(), children: [] };
  const nodes = new Map([["[]", root]]);
  const parentOf = (members) => nodes.get(JSON.stringify(members.slice(0, -1)));
  let last = root;
  for (const row of answer.rows) {
    const mask = keyCount > 0 ? Number(row.at(-1)) : 0;
    const present = row
      .slice(0, keyCount)
      .map((cell, at) => ((mask >> (keyCount - 1 - at)) & 1 ? TOTAL : cellText(cell)));
    const members = present.slice(0, view.rows.length).filter((member) => member !== TOTAL);
    const id = JSON.stringify(members);
    if (!nodes.has(id)) {
      nodes.set(id, { members, cells: new Map(), children: [] });
      parentOf(members).children.push(nodes.get(id));
    }
    last = nodes.get(id);
    last.cells.set(view.column ? present.at(-1) : TOTAL, row.slice(keyCount, keyCount + view.measures.length));
  }
  // Drops the last row of a truncated answer, since its missing cells would look empty.
  if (answer.truncated && view.column && last !== root) parentOf(last.members).children.pop();
  return {
    root,
    columns: [...root.cells.keys()].filter((member) => member !== TOTAL),
    types: answer.columns.slice(keyCount).map((column) => column.type),
  };
}

export const descendants = (node) => node.children.flatMap((child) => [child, ...descendants(child)]);
