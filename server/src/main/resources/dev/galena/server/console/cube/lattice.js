import { h } from "../base/dom.js";
import { bytes, compact, count, list } from "../base/format.js";
import { t } from "../base/texts.js";
import { empty } from "../parts/states.js";
import { table } from "../parts/table.js";
import { meter } from "../parts/widgets.js";
import { diagram } from "./diagram.js";

const MAX_PER_TIER = 7;

export const cuboidName = (dimensions) => (dimensions.length === 0 ? t("lattice.apex") : list(dimensions));

const byUse = (one, other) => other.hits - one.hits || other.bytes - one.bytes;

const rollsUpTo = (parent, child) =>
  parent.dimensions.length > child.dimensions.length &&
  child.dimensions.every((name) => parent.dimensions.includes(name));

function cuboidBox(cuboid, largest) {
  return h(
    cuboid.hits > 0 ? "div.box.cuboid.used" : "div.box.cuboid",
    h("strong", cuboidName(cuboid.dimensions)),
    meter(cuboid.bytes / largest),
    h("span.muted", `${bytes(cuboid.bytes)} · ${t("lattice.rows", { n: compact(cuboid.rows) })}`),
    h("span.hits", t("lattice.hits", { n: cuboid.hits })),
  );
}

/** The base cuboid at the top, and a line from each cuboid down to the nearest that can be rolled up from it. */
export function lattice(cube) {
  if (cube.cuboids.length === 0) return empty(t("lattice.none"), t("cube.unbuiltHint"));
  const tiers = [...Map.groupBy(cube.cuboids, (cuboid) => cuboid.dimensions.length)]
    .sort(([one], [other]) => other - one)
    .map(([, cuboids]) => {
      const kept = cuboids.toSorted(byUse).slice(0, MAX_PER_TIER);
      return cuboids.filter((cuboid) => kept.includes(cuboid));
    });
  const drawn = tiers.flat();
  const largest = cube.cuboids.reduce((most, cuboid) => Math.max(most, cuboid.bytes), 1);
  const boxes = new Map(drawn.map((cuboid) => [cuboid, cuboidBox(cuboid, largest)]));
  const edges = drawn.flatMap((parent) => {
    const below = drawn.filter((child) => rollsUpTo(parent, child));
    return below
      .filter((child) => !below.some((between) => rollsUpTo(between, child)))
      .map((child) => [boxes.get(parent), boxes.get(child)]);
  });
  return [
    h(
      "p.muted",
      t("lattice.hint"),
      " ",
      drawn.length < cube.cuboids.length && t("lattice.partial", { drawn: drawn.length, all: cube.cuboids.length }),
    ),
    diagram(
      t("cube.cuboids"),
      tiers.map((cuboids) => cuboids.map((cuboid) => boxes.get(cuboid))),
      edges,
    ),
    table(
      t("cube.cuboids"),
      [
        { title: t("star.dimensions"), kind: "wide", cell: (cuboid) => cuboidName(cuboid.dimensions) },
        { title: t("column.rows"), kind: "number", cell: (cuboid) => count(cuboid.rows) },
        { title: t("health.size"), kind: "number", cell: (cuboid) => bytes(cuboid.bytes) },
        { title: t("column.hits"), kind: "number", cell: (cuboid) => count(cuboid.hits) },
      ],
      cube.cuboids.toSorted(byUse),
      10,
    ),
  ];
}
