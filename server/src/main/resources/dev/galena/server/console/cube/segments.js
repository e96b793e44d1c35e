import { coalesce, isDated, overlap, rangeText, span } from "../base/calendar.js";
import { h } from "../base/dom.js";
import { bytes, count } from "../base/format.js";
import { message } from "../base/messages.js";
import { t, word } from "../base/texts.js";
import { empty } from "../parts/states.js";
import { table } from "../parts/table.js";
import { badge } from "../parts/widgets.js";
import { ignoredText } from "./marks.js";

const RUNS_NAMED = 3;

const damageText = ({ repairable }) => (repairable ? t("segments.damaged") : t("segments.lost"));

function notes(row) {
  if (row.state === "gap") return t("segments.gap");
  if (row.state === "expired") return t("segments.expired");
  const runs = [
    ...coalesce(row.damaged.map((run) => ({ ...run, why: run.repairable }))).map((run) =>
      h("div", { title: message(run.cause) }, `${rangeText(run)} · ${damageText(run)}`),
    ),
    ...coalesce(row.ignored).map((run) =>
      h("div", { title: message(run.cause) }, `${rangeText(run)} · ${ignoredText(run)}`),
    ),
    ...coalesce(row.stale).map((run) =>
      h("div", { title: message(run.cause) }, `${rangeText(run)} · ${word("cause", run.why)}`),
    ),
    ...(row.state === "sealed" ? [] : row.sealed).map((run) => h("div", `${rangeText(run)} · ${t("state.sealed")}`)),
    ...row.frozen.map((run) => h("div", `${rangeText(run)} · ${t("segments.frozen")}`)),
  ];
  return [runs.slice(0, RUNS_NAMED), runs.length > RUNS_NAMED && t("app.andMore", { n: runs.length - RUNS_NAMED })];
}

/** The segments and what lies between them, the newest first; with a selection, only those that it touches. */
export function segmentList(cube, selection, select) {
  const rows = [
    ...cube.segments,
    ...cube.gaps.map((range) => ({ ...range, state: "gap" })),
    ...cube.expired.map((range) => ({ ...range, state: "expired" })),
  ]
    .filter((row) => !selection || (isDated(row) && overlap(span(row), selection)))
    .sort((one, other) => (other.from ?? "").localeCompare(one.from ?? ""));
  if (rows.length === 0)
    return empty(t("segments.none"), selection ? t("segments.noneSelected") : t("cube.noRowsHint"));
  const range = (row) =>
    isDated(row) ? h("button.link", { onclick: () => select(span(row)) }, rangeText(row)) : rangeText(row);
  const sizes = [
    { title: t("column.records"), kind: "number", cell: (row) => ("bytes" in row ? count(row.source_rows) : "–") },
    { title: t("health.size"), kind: "number", cell: (row) => ("bytes" in row ? bytes(row.bytes) : "–") },
  ];
  return [
    selection && h("p.muted", t("segments.filtered")),
    table(
      t("cube.segments"),
      [
        { title: t("column.range"), kind: "tight", cell: range },
        { title: t("column.state"), kind: "tight", cell: (row) => badge(row.state, t(`state.${row.state}`)) },
        ...(cube.limited ? [] : sizes),
        { title: t("column.notes"), kind: "wide", cell: (row) => h("div.muted", notes(row)) },
      ],
      rows,
    ),
  ];
}
