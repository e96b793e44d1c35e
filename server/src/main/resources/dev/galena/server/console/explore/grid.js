import { cellText } from "../base/exact.js";
import { keysOf } from "./view.js";

/** The key of the cell that totals a row over all columns. A column's own key is its member. */
export const TOTAL = Symbol("total");

/** The member that stands for all those beyond a dimension's top ones. */
export const OTHERS = Object.freeze({ others: true });

/** Puts the rest last and, unless their order is to be kept, the top members in the order of their rank. */
function inRankOrder(items, memberOf, top, keepOrder) {
  const rank = (member) => (member === OTHERS ? top.length : keepOrder ? 0 : top.indexOf(member));
  return top ? items.toSorted((one, other) => rank(memberOf(one)) - rank(memberOf(other))) : items;
}

/**
 * Arranges the answer to `pivotSql` as a tree. A node has the `members` of its row, its `cells` by column, and its
 * `children`; the root is the grand total. A cell lists the measures, and after them any earlier figures. `columns` are
 * the members of the column dimension.
 */
export function toGrid(view, answer, tops) {
  const keys = keysOf(view);
  const limited = keys.filter((dimension) => tops.has(dimension));
  const firstFlag = answer.columns.length - limited.length - Math.min(1, keys.length);
  const root = { members: [], cells: new Map(), children: [] };
  const nodes = new Map([["[]", root]]);
  const parentOf = (members) => nodes.get(JSON.stringify(members.slice(0, -1)));
  let last = root;
  for (const row of answer.rows) {
    const present = keys.map((dimension, at) => {
      if ((Number(row.at(-1)) >> (keys.length - 1 - at)) & 1) return TOTAL;
      return tops.has(dimension) && row[firstFlag + limited.indexOf(dimension)] ? OTHERS : cellText(row[at]);
    });
    const members = present.slice(0, view.rows.length).filter((member) => member !== TOTAL);
    const id = JSON.stringify(members);
    if (!nodes.has(id)) {
      nodes.set(id, { members, cells: new Map(), children: [] });
      parentOf(members).children.push(nodes.get(id));
    }
    last = nodes.get(id);
    last.cells.set(view.column ? present.at(-1) : TOTAL, row.slice(keys.length, firstFlag));
  }
  // Drops the last row of a truncated answer, since its missing cells would look empty.
  if (answer.truncated && view.column && last !== root) parentOf(last.members).children.pop();
  for (const node of nodes.values()) {
    const top = tops.get(view.rows[node.members.length]);
    node.children = inRankOrder(node.children, (child) => child.members.at(-1), top, view.sort);
  }
  const columns = [...root.cells.keys()].filter((member) => member !== TOTAL);
  return {
    root,
    tops,
    columns: inRankOrder(columns, (member) => member, tops.get(view.column)),
    types: answer.columns.slice(keys.length).map((column) => column.type),
  };
}

export const descendants = (node) => node.children.flatMap((child) => [child, ...descendants(child)]);
