import { coalesce, isDated, rangeText } from "../base/calendar.js";
import { h } from "../base/dom.js";
import { t } from "../base/texts.js";
import { notice } from "./states.js";
import { field } from "./widgets.js";

/**
 * These flags allow any range to be removed, even if the cube holds its only copy. The console sends them only in a dry
 * run. The job gets the ranges that the dry run showed, so it cannot remove what vanishes later.
 */
export const IRREVERSIBLE = ["force", "allow_deletes"];

/** The ranges that a dry run with such a flag would remove or replace. */
export const rangesAtRisk = (report) =>
  coalesce(
    [
      ...report.dropped,
      ...report.removed.filter(({ why }) => why === "vanished" || why === "model"),
      ...report.built.filter(({ why }) => why === "vanished"),
    ].map(({ from, to }) => ({ from, to })),
  );

/** A job's body, with these ranges in the place of its irreversible flags. */
export const confirming = (body, ranges) => ({
  ...Object.fromEntries(Object.entries(body).filter(([name]) => !IRREVERSIBLE.includes(name))),
  ...(ranges.length > 0 && {
    confirm: ranges.map((range) => (isDated(range) ? `${range.from}/${range.to}` : "undated")),
  }),
});

/** Shows the ranges, asks for the cube's name, and tells `allow` whether it has been typed. */
export function confirmByName(cubeName, ranges, allow) {
  const name = h("input", {
    name: "consent",
    autocomplete: "off",
    oninput: () => allow(name.value.trim() === cubeName),
  });
  return notice(
    "bad",
    ranges.length > 0 && h("p", h("strong", ranges.map(rangeText).join(t("app.comma")))),
    field(t("action.typeName", { cube: cubeName }), name),
  );
}
