import { bound, floor, parse } from "../base/calendar.js";
import { href } from "../base/route.js";

// A view is all that Explore shows, as a plain value that lives in the address:
//   rows, column, measures   names; the time dimension stands for its periods at `grain`
//   from, to                 a half-open range of time, either end of which may be empty
//   filters                  [{dimension, members, exclude}], where a member is text, or null for NULL
//   trail                    the drill-downs so far: [{rows, grain, picks}], each with the rows and grain before it
//   sort                     a measure, or "" for the members' own order; `ascending` turns it round
//   plot                     the measure that is charted

const GRAINS = ["year", "quarter", "month", "week", "day", "hour"];

export const timeOf = (cube) => cube.dimensions[0].name;

/** The grains that the cube serves, the coarsest first. */
export const grainsOf = (cube) => GRAINS.slice(0, GRAINS.indexOf(cube.grain) + 1);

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
    : [...new Set(keep(parameters.getAll("measure"), (name) => names(cube.measures).includes(name)))];
  const [from, to] = ["from", "to"]
    .map((key) => one(key, isBound))
    .map((text) => text && bound(floor(parse(text), "hour"), cube.grain));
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
  };
  return { view, damaged };
}

export function viewHref(cube, view) {
  const pairs = [
    ["cube", cube.name],
    ...view.rows.map((name) => ["row", name]),
    ...view.measures.map((name) => ["measure", name]),
    ...["column", "grain", "from", "to", "sort", "ascending", "plot"]
      .filter((key) => view[key])
      .map((key) => [key, view[key]]),
    ...view.filters.map((filter) => ["filter", JSON.stringify(filter)]),
    ...view.trail.map((step) => ["drill", JSON.stringify(step)]),
  ];
  return href("explore", pairs);
}

/** Applies changes to a view, and clears the settings that no longer apply. */
export function changed(view, changes) {
  const next = { ...view, ...changes };
  const ifChosen = (measure) => (next.measures.includes(measure) ? measure : "");
  return {
    ...next,
    column: next.rows.includes(next.column) ? "" : next.column,
    sort: ifChosen(next.sort),
    plot: ifChosen(next.plot),
  };
}

/**
 * The ways to drill into a row, each with a `dimension` and a `grain`. The dimensions that the model lists after the
 * row's own come first, since hierarchies are written from coarse to fine.
 */
export function drillTargets(cube, view, depth) {
  const time = timeOf(cube);
  const picked = view.rows.slice(0, depth);
  const pinned = view.trail.flatMap((step) => step.picks.map((pick) => pick.dimension));
  const all = names(cube.dimensions);
  const own = all.indexOf(picked.at(-1));
  const others = [...all.slice(own + 1), ...all.slice(0, own)]
    .filter((name) => name !== time && name !== view.column && !picked.includes(name) && !pinned.includes(name))
    .map((dimension) => ({ dimension, grain: view.grain }));
  const grains = grainsOf(cube);
  const narrowest = picked.includes(time)
    ? view.grain
    : view.trail.findLast((step) => step.picks.some((pick) => pick.dimension === time))?.grain;
  // Weeks do not nest in months, so days are offered before them.
  const finer = narrowest
    ? grains.slice(grains.indexOf(narrowest) + 1).sort((one, other) => (one === "week") - (other === "week"))
    : [view.grain];
  const times = view.column === time ? [] : finer.map((grain) => ({ dimension: time, grain }));
  return own === 0 ? [...times, ...others] : [...others, ...times];
}

/** Narrows the view to a row's members, and splits that by the target. */
export const drillDown = (view, members, { dimension, grain }) =>
  changed(view, {
    rows: [dimension],
    grain,
    trail: [
      ...view.trail,
      {
        rows: view.rows,
        grain: view.grain,
        picks: members.map((member, at) => ({ dimension: view.rows[at], member })),
      },
    ],
  });

/** Goes back to the view before a step of the trail. */
export const rollUp = (view, step) =>
  changed(view, { rows: view.trail[step].rows, grain: view.trail[step].grain, trail: view.trail.slice(0, step) });
