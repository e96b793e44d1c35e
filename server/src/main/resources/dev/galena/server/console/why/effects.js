import { query } from "../base/api.js";
import { cellText, isNumber } from "../base/exact.js";
import { candidatesSql, totalSql, withoutEachSql } from "./statement.js";

// A member's effect is how much of a change would be gone without its rows. For a sum that is its own change. The same
// definition serves averages, ratios and distinct counts, whose members' changes do not add up.

export const PERIODS = ["before", "after"];

const MEMBERS_SHOWN = 5;
const MAX_ROWS = 100;
const TOLERANCE = 1e-9;

const agree = (one, other) => Math.abs(one - other) <= TOLERANCE * Math.max(Math.abs(one), Math.abs(other));

/** The measure's `value` and the number of `records` in each period, and the answers that gave them. */
export async function loadTotals(cube, view, signal) {
  const answers = await Promise.all(
    PERIODS.map((name) => query(totalSql(cube, view, view[name]), { limit: 1, signal })),
  );
  const [before, after] = answers.map(({ rows: [[value, records]] }) => ({ value, records: Number(records) }));
  return { before, after, change: after.value - before.value, type: answers[0].columns[0].type, answers };
}

/**
 * The `members` of a dimension with the largest effects, or null if it has only one. `addsUp` says whether the effects
 * of all its members add up to the change. `focus` is the largest effect beyond what a member's size would explain.
 */
export async function loadEffects(cube, view, dimension, totals, signal) {
  const ask = (sql) => query(sql, { limit: MAX_ROWS, signal });
  const answers = [await ask(candidatesSql(cube, view, dimension, totals))];
  const { rows } = answers[0];
  const [, , , sumBefore, sumAfter, count] = rows[0] ?? [];
  if (!(count > 1)) return null;
  const addsUp = agree(sumBefore, totals.before.value) && agree(sumAfter, totals.after.value);
  const candidates = rows.map(([member, before, after]) => ({
    member: cellText(member),
    before,
    after,
    effect: after - before,
  }));
  if (!addsUp) {
    const members = candidates.map(({ member }) => member);
    for (const name of PERIODS) answers.push(await ask(withoutEachSql(cube, view, view[name], dimension, members)));
    candidates.forEach((candidate, at) => {
      const [before, after] = answers.slice(1).map((answer) => answer.rows[0][at]);
      const isKnown = isNumber(before) && isNumber(after);
      candidate.effect = !isKnown ? null : agree(totals.change, after - before) ? 0 : totals.change - (after - before);
    });
  }
  const expected = ({ before }) => (addsUp && Number(sumBefore) !== 0 ? (totals.change * before) / sumBefore : 0);
  const members = candidates
    .filter(({ effect }) => effect !== 0)
    .sort((one, other) => Math.abs(other.effect) - Math.abs(one.effect))
    .slice(0, MEMBERS_SHOWN);
  const focus = Math.max(0, ...members.map((member) => Math.abs(member.effect - expected(member))));
  return { dimension, members, count: Number(count), addsUp, focus, answers };
}
