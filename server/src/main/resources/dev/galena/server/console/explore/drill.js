import { changed, grainsOf, timeOf } from "./view.js";

/**
 * The ways to drill into a row, each with a `dimension` and a `grain`. The dimensions that the model lists after the
 * row's own come first, since hierarchies are written from coarse to fine.
 */
export function drillTargets(cube, view, depth) {
  const time = timeOf(cube);
  const picked = view.rows.slice(0, depth);
  const pinned = view.trail.flatMap((step) => step.picks.map((pick) => pick.dimension));
  const all = cube.dimensions.map(({ name }) => name);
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
