import { lastBefore } from "../base/calendar.js";
import { h } from "../base/dom.js";
import { bytes, compact, duration, percent, periods } from "../base/format.js";
import { t } from "../base/texts.js";
import { badge, stat } from "../parts/widgets.js";

export function healthBadge(cube, activeJobs) {
  if (cube.error) return badge("bad", t("health.unreadable"));
  if (cube.damaged_periods > 0) return badge("damaged", t("state.damaged"));
  if (activeJobs.some((job) => job.type === "sync" || job.type === "build"))
    return badge("running", t("health.working"));
  if (cube.segments.length === 0) return badge("gap", t("health.unbuilt"));
  if (cube.stale_periods + cube.unbuilt_periods > 0) return badge("stale", t("health.behind"));
  if (cube.segments.some((segment) => segment.ignored.length > 0)) return badge("stale", t("health.ignoring"));
  return badge("fresh", t("health.fresh"));
}

function freshness(cube) {
  const behind = cube.stale_periods + cube.unbuilt_periods;
  if (cube.lag_seconds > 0) return t("health.lag", { time: duration(cube.lag_seconds * 1000) });
  if (behind > 0) return t("health.toBuild", { periods: periods(cube.grain, behind) });
  if (cube.damaged_periods > 0) return t("health.toRepair", { periods: periods(cube.grain, cube.damaged_periods) });
  if (cube.segments.some((segment) => segment.ignored.length > 0)) return t("health.ignoring");
  return cube.source_until ? t("health.inStep") : t("health.noSource");
}

/** Freshness, size against the source, and hit rate. A reader under access rules is told only the first. */
export function healthStats(cube) {
  const built = stat(t("health.builtThrough"), cube.built_until ? lastBefore(cube.built_until) : "–", freshness(cube));
  if (cube.limited) return h("div.stats", built);
  const asked = cube.hits + cube.misses;
  return h(
    "div.stats",
    built,
    stat(
      t("health.size"),
      bytes(cube.bytes),
      cube.source_bytes > 0 &&
        t("health.ofSource", { share: percent(cube.bytes / cube.source_bytes), size: bytes(cube.source_bytes) }),
    ),
    stat(
      t("health.hitRate"),
      asked > 0 ? percent(cube.hits / asked) : "–",
      asked > 0 ? t("health.hits", { hits: cube.hits, n: asked }) : t("health.noQueries"),
    ),
    stat(t("column.records"), compact(cube.source_rows), t("health.segments", { n: cube.segments.length })),
  );
}
