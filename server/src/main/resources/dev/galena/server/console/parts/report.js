import { coalesce, rangeText } from "../base/calendar.js";
import { h } from "../base/dom.js";
import { message } from "../base/messages.js";
import { t, word } from "../base/texts.js";
import { table } from "./table.js";
import { badge } from "./widgets.js";

const DESTRUCTIVE = ["dropped", "removed", "expired"];
const ACTIONS = [...DESTRUCTIVE, "built", "merged", "reshaped", "sealed", "unsealed", "ignored"];
const FINDINGS = ["mismatches", "repaired", "unverifiable", "stale"];

export const destroys = (report) => DESTRUCTIVE.some((action) => report[action]?.length > 0);

/** The lines of an update's report, or of an audit's. */
export const reportItems = (report) =>
  [...ACTIONS, ...FINDINGS].flatMap((action) => {
    const ranges = report[action] ?? [];
    return (action === "built" ? coalesce(ranges) : ranges).map((range) => ({ ...range, action }));
  });

/** The tense is "will" for a preview and "did" for what has happened. */
export const reportTable = (items, tense) =>
  table(
    t("report.title"),
    [
      {
        title: t("column.change"),
        kind: "tight",
        cell: ({ action }) =>
          badge([...DESTRUCTIVE, "mismatches"].includes(action) ? "bad" : "plain", word(tense, action)),
      },
      { title: t("column.range"), kind: "tight", cell: rangeText },
      { title: t("column.why"), cell: (item) => h("span.muted", message(item.detail) ?? word("cause", item.why)) },
    ],
    items,
    8,
  );
