import { bound, floor, parse } from "../base/calendar.js";
import { href } from "../base/route.js";
import { grainsOf, timeOf, TOP_SIZES } from "./view.js";

const names = (items) => items.map((item) => item.name);

function defaultGrain(cube) {
  const days = (parse(cube.source_until ?? "") - parse((cube.segments[0] ?? cube.gaps[0])?.from ?? "")) / 86_400_000;
  return days > 92 || cube.grain === "month" ? "month" : "day";
}

function parsedAll(parameters, key) {
  return parameters.getAll(key).flatMap((text) => {
    try {
      return [JSON.parse(text) ?? {}];
    } catch {
      return [{}];
    }
  });
}

/**
 * Reads the view from an address. `damaged` is set if part of the address was ignored, because it was truncated or
 * names something that the cube does not have.
 */
export function readView(cube, parameters) {
  let damaged = false;
  const keep = (items, test) => {
    damaged ||= !items.every(test);
    return items.filter(test);
  };
  const one = (key, test) => keep(parameters.getAll(key), test)[0] ?? "";
  const every = (items, test) => Array.isArray(items) && items.every(test);
  const isDimension = (name) => names(cube.dimensions).includes(name);
  const isMeasure = (name) => names(cube.measures).includes(name);
  const isGrain = (grain) => grainsOf(cube).includes(grain);
  const isMember = (member) => member === null || typeof member === "string";
  const isBound = (text) => /^\d{4}-/.test(text) && !Number.isNaN(parse(text));
  const isPick = (pick) =>
    isDimension(pick?.dimension) &&
    isMember(pick.member) &&
    (pick.dimension !== timeOf(cube) || pick.member === null || isBound(pick.member));
  const fresh = !["grain", "row", "column", "measure"].some((key) => parameters.has(key));
  const rows = fresh ? [timeOf(cube)] : [...new Set(keep(parameters.getAll("row"), isDimension))];
  const measures = fresh
    ? names(cube.measures).slice(0, 3)
    : [...new Set(keep(parameters.getAll("measure"), isMeasure))];
  const atGrain = (text) => text && bound(floor(parse(text), "hour"), cube.grain);
  const [from, to] = ["from", "to"].map((key) => atGrain(one(key, isBound)));
  const period = (key) => {
    const bounds = one(key, (text) => text.split("/").length === 2 && text.split("/").every(isBound));
    return bounds ? bounds.split("/").map(atGrain) : null;
  };
  const view = {
    rows,
    column: one("column", (name) => isDimension(name) && !rows.includes(name)),
    measures,
    grain: one("grain", isGrain) || defaultGrain(cube),
    from,
    to,
    filters: keep(
      parsedAll(parameters, "filter"),
      (filter) => isDimension(filter.dimension) && every(filter.members, isMember) && filter.members.length > 0,
    ),
    trail: keep(
      parsedAll(parameters, "drill"),
      (step) => every(step.rows, isDimension) && isGrain(step.grain) && every(step.picks, isPick),
    ),
    sort: one("sort", (name) => measures.includes(name)),
    ascending: parameters.has("ascending"),
    plot: one("plot", (name) => measures.includes(name)),
    tops: keep(
      parsedAll(parameters, "top"),
      (top) => isDimension(top.dimension) && [0, ...TOP_SIZES].includes(top.size),
    ),
    rank: one("rank", isMeasure),
    compare: one("compare", (name) => name === "period" || name === "year"),
    why: one("why", isMeasure),
    before: period("before"),
    after: period("after"),
  };
  return { view, damaged };
}

export function viewParameters(cube, view) {
  const pairs = [
    ["cube", cube.name],
    ...view.rows.map((name) => ["row", name]),
    ...view.measures.map((name) => ["measure", name]),
    ...["column", "grain", "from", "to", "sort", "ascending", "plot", "rank", "compare", "why"]
      .filter((key) => view[key])
      .map((key) => [key, view[key]]),
    ...["before", "after"].filter((key) => view[key]).map((key) => [key, view[key].join("/")]),
    ...view.tops.map((top) => ["top", JSON.stringify(top)]),
    ...view.filters.map((filter) => ["filter", JSON.stringify(filter)]),
    ...view.trail.map((step) => ["drill", JSON.stringify(step)]),
  ];
  return new URLSearchParams(pairs).toString();
}

export const viewHref = (cube, view) => href("explore", viewParameters(cube, view));
