import { t } from "./texts.js";

// The server's bounds are wall-clock times in the model's zone. Here they are milliseconds as if that zone were UTC, so
// the browser's own zone never moves them.

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const MONDAY = 4 * DAY;
const FIXED = { hour: HOUR, day: DAY, week: 7 * DAY };
const MONTHS = { month: 1, quarter: 3, half: 6, year: 12, decade: 120 };

export const parse = (bound) => Date.parse(bound.includes("T") ? `${bound}Z` : bound);

export const bound = (time, grain) => new Date(time).toISOString().slice(0, grain === "hour" ? 19 : 10);

export const typicalLength = (unit) => FIXED[unit] ?? MONTHS[unit] * 30.5 * DAY;

export function floor(time, unit) {
  if (unit in FIXED) return Math.floor((time - MONDAY) / FIXED[unit]) * FIXED[unit] + MONDAY;
  const date = new Date(time);
  const months = date.getUTCFullYear() * 12 + date.getUTCMonth();
  return new Date(0).setUTCFullYear(0, months - (months % MONTHS[unit]));
}

/** Moves the start of a unit by so many units. */
export function add(time, unit, steps = 1) {
  if (unit in FIXED) return time + steps * FIXED[unit];
  const date = new Date(time);
  return date.setUTCMonth(date.getUTCMonth() + steps * MONTHS[unit]);
}

export const isDated = (range) => range.from != null && range.to != null;

export const span = (range) => ({ start: parse(range.from), end: parse(range.to) });

export const rangeOf = ({ start, end }, grain) => ({ from: bound(start, grain), to: bound(end, grain) });

export const overlap = (one, other) => one.start < other.end && other.start < one.end;

export const periodCount = ({ start, end }, grain) =>
  grain === "month" ? monthNumber(end) - monthNumber(start) : Math.round((end - start) / FIXED[grain]);

const monthNumber = (time) => new Date(time).getUTCFullYear() * 12 + new Date(time).getUTCMonth();

const minute = (time) => bound(time, "hour").slice(0, 16).replace("T", " ");

/** The last day, or the last minute, before an end that is not included. */
export const lastBefore = (end) => (end.includes("T") ? minute(parse(end) - 1) : bound(parse(end) - 1));

/** Shows a half-open range by its first and last day, since people read a range as including both ends. */
export function rangeText({ from, to }) {
  if (from == null) return to == null ? t("range.undated") : t("range.through", { last: lastBefore(to) });
  const first = from.includes("T") ? minute(parse(from)) : from;
  const last = lastBefore(to);
  if (first === last) return first;
  return `${first} – ${last.startsWith(first.slice(0, 11)) ? last.slice(11) : last}`;
}

const RANGES_NAMED = 3;

/** The first few of some ranges, and how many more there are. */
export const rangesText = (ranges) =>
  [
    ...ranges.slice(0, RANGES_NAMED).map(rangeText),
    ...(ranges.length > RANGES_NAMED ? [t("app.andMore", { n: ranges.length - RANGES_NAMED })] : []),
  ].join(t("app.comma"));

/** Joins adjacent ranges that have the same `why`. */
export function coalesce(ranges) {
  const runs = [];
  for (const range of ranges) {
    const last = runs.at(-1);
    if (last && isDated(last) && last.to === range.from && last.why === range.why) last.to = range.to;
    else runs.push({ ...range });
  }
  return runs;
}
