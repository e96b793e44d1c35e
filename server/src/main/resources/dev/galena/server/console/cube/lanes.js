import { add, bound, floor, typicalLength } from "../base/calendar.js";
import { locale } from "../base/texts.js";
import { extent } from "./marks.js";

// A long timeline wraps like text, so that one period stays wide enough to see. Each line is a lane, and covers one
// calendar unit.

const UNITS = ["hour", "day", "week", "month", "quarter", "half", "year", "decade"];
const MIN_TICK_PIXELS = 52;
const MAX_LANES = 14;

/** The lanes, each with a `start` and an `end`. Lanes without marks are left out. */
export function lanesFor(marks, grain, width, periodPixels) {
  const whole = extent(marks);
  const fits = (length) => (width * typicalLength(grain)) / length >= periodPixels;
  if (fits(whole.end - whole.start)) return [whole];
  const units = UNITS.slice(UNITS.indexOf(grain) + 1);
  const longestThatFits = units.findLastIndex((unit) => fits(typicalLength(unit)));
  for (const unit of units.slice(Math.max(0, longestThatFits))) {
    const starts = new Set();
    for (const mark of marks) {
      for (let at = floor(mark.start, unit); at < mark.end && starts.size <= MAX_LANES; at = add(at, unit))
        starts.add(at);
    }
    if (starts.size <= MAX_LANES) {
      return [...starts].sort((one, other) => one - other).map((start) => ({ start, end: add(start, unit) }));
    }
  }
  return [whole];
}

/** The times to label along a lane. The first label is a whole date or month, so that the rest can be short. */
export function ticksFor(lane, grain, width) {
  const pixels = (length) => (width * length) / (lane.end - lane.start);
  const units = UNITS.slice(UNITS.indexOf(grain));
  const unit = units.find((each) => pixels(typicalLength(each)) >= MIN_TICK_PIXELS) ?? "decade";
  const byMonth = typicalLength(unit) >= typicalLength("month");
  const format = (options) => new Intl.DateTimeFormat(locale(), { ...options, timeZone: "UTC" }).format;
  const long = format({ year: "numeric", month: "short", day: byMonth ? undefined : "numeric" });
  const short = format({ month: "short", day: byMonth ? undefined : "numeric" });
  const ticks = [{ time: lane.start, label: long(lane.start) }];
  for (let time = add(floor(lane.start, unit), unit); time < lane.end; time = add(time, unit)) {
    const room = (ticks.length > 1 ? 0.9 : byMonth ? 1.3 : 1.7) * MIN_TICK_PIXELS;
    if (pixels(time - ticks.at(-1).time) < room || pixels(lane.end - time) < 0.7 * MIN_TICK_PIXELS) continue;
    const newYear = byMonth && floor(time, "year") === time;
    const withinDay = floor(time, "day") !== time;
    ticks.push({
      time,
      label: withinDay ? bound(time, "hour").slice(11, 16) : newYear ? bound(time).slice(0, 4) : short(time),
    });
  }
  return ticks;
}
