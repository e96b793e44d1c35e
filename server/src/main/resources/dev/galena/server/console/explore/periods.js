import { add, bound, floor, isDated, parse, periodCount, span, typicalLength } from "../base/calendar.js";
import { changed, filtered, keysOf, timeOf } from "./view.js";

// Which times a view covers, and which earlier times it is compared with. Intervals are in the calendar's milliseconds.

const YEAR = { amount: 1, unit: "year" };

/** The end of the newest data, or NaN if there is none. A sealed period may be newer than the source. */
export const dataEnd = (cube) => parse([cube.source_until ?? "", cube.built_until ?? ""].sort()[1]);

const datedRanges = (cube) => [...cube.segments, ...cube.gaps, ...cube.expired].filter(isDated).map(span);

export const dataStart = (cube) => datedRanges(cube).reduce((first, { start }) => Math.min(first, start), Infinity);

/** Where the latest period is looked for. A mistyped date in the future must not make that an empty one. */
function recentEnd(cube) {
  const ends = datedRanges(cube)
    .filter(({ start }) => start <= Date.now())
    .map(({ end }) => end);
  return dataEnd(cube) > Date.now() && ends.length > 0
    ? Math.min(
        dataEnd(cube),
        ends.reduce((last, end) => Math.max(last, end)),
      )
    : dataEnd(cube);
}

/** An interval moved back as a measure's `shift` does it: a day that the earlier month lacks becomes its last. */
export function shiftedBack({ start, end }, { amount, unit }) {
  const back = (time) => add(time, unit, -amount);
  const lacksDay = (time) =>
    typicalLength(unit) > typicalLength("week") && new Date(back(time)).getUTCDate() !== new Date(time).getUTCDate();
  return {
    start: lacksDay(start) ? add(floor(back(start), "month"), "day", -1) : back(start),
    end: lacksDay(end) ? floor(back(end), "month") : back(end),
  };
}

export const periodAt = (time, grain) => ({ start: floor(time, grain), end: add(floor(time, grain), grain) });

export const boundsOf = ({ start, end }, grain) =>
  [start, end].map((time) => (Number.isFinite(time) ? bound(time, grain) : ""));

/** The view's range, narrowed by the periods that were drilled into. An open end is infinite. */
export function covered(cube, view) {
  const picked = view.trail.flatMap(({ picks, grain }) =>
    picks
      .filter(({ dimension, member }) => dimension === timeOf(cube) && member !== null)
      .map(({ member }) => periodAt(parse(member), grain)),
  );
  return {
    start: Math.max(view.from ? parse(view.from) : -Infinity, ...picked.map(({ start }) => start)),
    end: Math.min(view.to ? parse(view.to) : Infinity, ...picked.map(({ end }) => end)),
  };
}

/** The length of an interval, in whole months if it is made of them. */
function lengthOf({ start, end }, grain) {
  const unit =
    ["month", "day", grain].find((each) => [start, end].every((time) => floor(time, each) === time)) ?? "day";
  return { amount: periodCount({ start, end }, unit), unit };
}

/**
 * How far back the figures lie that a view is compared with, as an `amount` of a `unit`. The previous period is one
 * step of the grain if the table is by time, and otherwise the length of the range. Null if there is no comparison.
 */
export function shiftOf(cube, view) {
  if (!view.compare) return null;
  const byTime = keysOf(view).includes(timeOf(cube));
  const { start, end } = covered(cube, view);
  if (!byTime && start === -Infinity) return null;
  if (view.compare === "year") return YEAR;
  if (byTime) return { amount: 1, unit: view.grain };
  const interval = { start, end: end === Infinity ? dataEnd(cube) : end };
  return interval.start < interval.end ? lengthOf(interval, cube.grain) : null;
}

/** The end of the newest data, if the view reaches past it. Earlier figures stop at the same point of their period. */
export const cutOff = (cube, view) => (covered(cube, view).end > dataEnd(cube) ? bound(dataEnd(cube), cube.grain) : "");

/** Turns a comparison on or off. All of time has no time before it, so such a view is narrowed to its latest period. */
export function comparing(cube, view, compare) {
  const next = changed(view, { compare });
  const latest = Math.min(covered(cube, view).end, recentEnd(cube)) - 1;
  if (!compare || shiftOf(cube, next) || Number.isNaN(latest)) return next;
  const [from, to] = boundsOf(periodAt(latest, view.grain), cube.grain);
  return changed(next, { from, to: view.to || to });
}

/**
 * The view that explains a measure's change from an earlier period to this one, or by default to the latest whole one.
 * The drill-downs become filters, so that all that narrows the figures can be seen and removed.
 */
export function explaining(cube, view, measure, period) {
  const range = covered(cube, view);
  const newest = dataEnd(cube) || Date.now();
  const isWhole = Number.isFinite(range.end - range.start) && !keysOf(view).includes(timeOf(cube));
  const last = Math.min(range.end, recentEnd(cube) || newest);
  const lastWhole = periodAt(floor(last, view.grain) - 1, view.grain);
  const latest = lastWhole.end > range.start ? lastWhole : periodAt(last - 1, view.grain);
  const chosen = period ?? (isWhole && range.start < range.end ? range : latest);
  // As in the table, a period counts only as far as the range and the data reach, and so does the earlier one.
  const part = { start: Math.max(chosen.start, range.start), end: Math.min(chosen.end, range.end, newest) };
  const after = part.start < part.end ? part : chosen;
  const before = shiftedBack(after, view.compare === "year" ? YEAR : lengthOf(chosen, cube.grain));
  const bounds = (interval) => boundsOf(interval, cube.grain);
  const [from, to] = boundsOf(range, cube.grain);
  return view.trail
    .flatMap((step) => step.picks)
    .filter(({ dimension }) => dimension !== timeOf(cube))
    .reduce(
      (next, { dimension, member }) => filtered(next, dimension, [member]),
      changed(view, { from, to, trail: [], why: measure, before: bounds(before), after: bounds(after) }),
    );
}
