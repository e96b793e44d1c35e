import { query } from "../base/api.js";
import { cellText } from "../base/exact.js";
import { t } from "../base/texts.js";
import { MAX_BARS, MAX_SERIES } from "../parts/chart.js";
import { field, select } from "../parts/widgets.js";
import { measureHint } from "./labels.js";
import { rankingSql } from "./statement.js";
import { changed, keysOf, timeOf, TOP_SIZES } from "./view.js";

// A dimension with many members shows the first few by some measure, and the rest as one. Time always shows all.

const limitable = (cube, view) => keysOf(view).filter((name) => name !== timeOf(cube));

export const rankOf = (view) => view.rank || view.sort || view.plot || view.measures[0];

/** How many members of a dimension are shown, or 0 for all. By default it is as many as the chart can draw. */
function sizeOf(cube, view, dimension) {
  const chosen = view.tops.find((top) => top.dimension === dimension)?.size;
  if (dimension === view.column) return chosen || MAX_SERIES;
  // Whoever sorts the smallest first wants to see them.
  if (dimension !== view.rows[0] || view.ascending) return chosen ?? 0;
  return chosen ?? (view.column === timeOf(cube) ? MAX_SERIES : MAX_BARS);
}

/** The members to show, largest first, for each dimension that has more. */
export async function topMembers(cube, view, signal) {
  const tops = new Map();
  for (const dimension of limitable(cube, view)) {
    const size = sizeOf(cube, view, dimension);
    const answer =
      size > 0 && (await query(rankingSql(cube, view, dimension, rankOf(view), size + 1), { limit: size, signal }));
    if (answer.truncated)
      tops.set(
        dimension,
        answer.rows.map(([member]) => cellText(member)),
      );
  }
  return tops;
}

/** The controls for how many members each dimension shows, and by which measure. */
export function topFields(cube, view, change) {
  const sizeField = (dimension) =>
    field(
      dimension,
      select(
        [
          ...TOP_SIZES.map((size) => [size, t("top.size", { n: size })]),
          ...(dimension === view.column ? [] : [[0, t("top.all")]]),
        ],
        sizeOf(cube, view, dimension),
        (size) => {
          const others = view.tops.filter((top) => top.dimension !== dimension);
          change(changed(view, { tops: [...others, { dimension, size: Number(size) }] }));
        },
        { name: "top" },
      ),
    );
  const dimensions = limitable(cube, view);
  return [
    dimensions.map(sizeField),
    dimensions.some((dimension) => sizeOf(cube, view, dimension) > 0) &&
      field(
        t("top.by"),
        select(
          cube.measures.map(({ name }) => [name, name, measureHint(cube, name)]),
          rankOf(view),
          (rank) => change(changed(view, { rank })),
          { name: "rank" },
        ),
      ),
  ];
}
