// A view is all that Explore shows, as a plain value that lives in the address:
//   rows, column, measures   names; the time dimension stands for its periods at `grain`
//   from, to                 a half-open range of time, either end of which may be empty
//   filters                  [{dimension, members, exclude}], where a member is text, or null for NULL
//   trail                    the drill-downs so far: [{rows, grain, picks}], each with the rows and grain before it
//   sort                     a measure, or "" for the members' own order; `ascending` turns it round
//   plot                     the measure that is charted
//   tops                     [{dimension, size}]: how many members to show before the rest become one; 0 for all
//   rank                     the measure that chooses those members
//   compare                  "period" or "year", to show each figure beside an earlier one
//   why, before, after       a measure whose change is explained instead, between two periods given as [from, to]

const GRAINS = ["year", "quarter", "month", "week", "day", "hour"];

export const TOP_SIZES = [3, 5, 8, 12, 20, 40];

export const timeOf = (cube) => cube.dimensions[0].name;

/** The grains that the cube serves, the coarsest first. */
export const grainsOf = (cube) => GRAINS.slice(0, GRAINS.indexOf(cube.grain) + 1);

/** The dimensions of the table: those of the rows, and then that of the columns. */
export const keysOf = (view) => [...view.rows, view.column].filter(Boolean);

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

/** The view with only these members of a dimension, or with `exclude`, without them. Its earlier filter still holds. */
export function filtered(view, dimension, members, exclude = false) {
  const earlier = view.filters.find((filter) => filter.dimension === dimension);
  const without =
    earlier && !earlier.exclude
      ? { members: earlier.members.filter((member) => !members.includes(member)) }
      : { members: [...(earlier?.members ?? []), ...members], exclude };
  const filter = { dimension, ...(exclude ? without : { members }) };
  return (
    filter.members.length > 0 &&
    changed(view, { filters: [...view.filters.filter((each) => each !== earlier), filter] })
  );
}
