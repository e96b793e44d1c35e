import { coalesce, isDated, overlap, rangeText, span } from "../base/calendar.js";
import { bytes, count } from "../base/format.js";
import { t, word } from "../base/texts.js";

// A mark is an interval on a timeline. It has a `start`, an `end`, a `kind` that selects its style, and a `text`. Later
// marks are drawn over earlier ones.

export const STATES = ["fresh", "stale", "damaged", "sealed", "expired", "building", "gap"];

export const marksOf = (kind, ranges, detail = () => null) =>
  ranges.filter(isDated).map((range) => ({
    ...span(range),
    kind,
    text: [rangeText(range), t(`state.${kind}`), detail(range)].filter(Boolean).join(" · "),
  }));

export const ignoredText = ({ why }) => t("segments.ignored", { why: word("cause", why) });

/** The marks for a cube's segments and gaps, and for the ranges that its active jobs will build. */
export function cubeMarks(cube, activeJobs = []) {
  const size = (segment) =>
    cube.limited ? undefined : `${t("cube.records", { n: count(segment.source_rows) })} · ${bytes(segment.bytes)}`;
  const intact = cube.error ? "unchecked" : "fresh";
  const partlySealed = cube.segments.filter((segment) => segment.state !== "sealed");
  const stale = coalesce(cube.segments.flatMap((segment) => segment.stale));
  const behind = [...marksOf("gap", cube.gaps), ...marksOf("stale", stale, (range) => word("cause", range.why))];
  return [
    ...marksOf("expired", cube.expired),
    ...cube.segments.flatMap((segment) => marksOf(segment.state === "sealed" ? "sealed" : intact, [segment], size)),
    ...marksOf(
      "sealed",
      partlySealed.flatMap((segment) => segment.sealed),
    ),
    ...marksOf("sealed", coalesce(cube.segments.flatMap((segment) => segment.ignored)), ignoredText),
    ...behind,
    ...marksOf("damaged", coalesce(cube.segments.flatMap((segment) => segment.damaged))),
    ...activeJobs.flatMap((job) => buildingMarks(job, behind)),
  ];
}

function buildingMarks(job, behind) {
  if (job.type === "build" || job.type === "merge") return marksOf("building", [job], () => word("job", job.type));
  if (job.type !== "sync") return [];
  return behind.map((mark) => ({ ...mark, kind: "building", text: `${mark.text} · ${t("state.building")}` }));
}

/** The uppermost mark at a time. */
export const markAt = (marks, time) => marks.findLast((mark) => overlap(mark, { start: time, end: time + 1 }));

export const extent = (marks) => ({
  start: marks.reduce((least, mark) => Math.min(least, mark.start), Infinity),
  end: marks.reduce((most, mark) => Math.max(most, mark.end), -Infinity),
});
