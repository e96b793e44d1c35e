import { h } from "../base/dom.js";
import { cellText, isFloating, isNumber } from "../base/exact.js";
import { grouped, inFormat, rounded } from "../base/format.js";
import { valueLabel } from "../base/labels.js";
import { t } from "../base/texts.js";
import { hint } from "../parts/descriptions.js";
import { badge } from "../parts/widgets.js";
import { OTHERS } from "./grid.js";
import { timeOf } from "./view.js";

export const dimensionLabel = (cube, name, grain) =>
  name === timeOf(cube) ? `${name} · ${t(`grain.${grain}`)}` : name;

/** A member as text that no other has. A period's label has only the precision of its grain. */
export function memberLabel(cube, dimension, member, grain) {
  if (member === OTHERS) return t("top.others");
  if (dimension !== timeOf(cube) || !/^\d{4}-/.test(member))
    return valueLabel(member, [t("top.others"), t("explore.total")]);
  return {
    year: member.slice(0, 4),
    quarter: `${member.slice(0, 4)} Q${Math.ceil(member.slice(5, 7) / 3)}`,
    month: member.slice(0, 7),
    week: t("grain.weekOf", { day: member }),
    day: member,
    hour: `${member.slice(0, 10)} ${member.slice(11, 16)}`,
  }[grain];
}

/** Styles a member's label, so that the console's own words stand out from the data's. */
export const memberElement = (member, label) => h(member === OTHERS || !member ? "span.absent" : "bdi", label);

export const measureOf = (cube, name) => cube.measures.find((measure) => measure.name === name);

export const measureHint = (cube, name) => hint(measureOf(cube, name));

/** A measure's description and format, if the model gives them. */
export function measureNote(cube, name) {
  const { description, format } = measureOf(cube, name);
  return (
    (description || format) &&
    h("span.muted.note.grow", description, format && [" ", badge("plain", t(`format.${format}`))])
  );
}

export const dimensionHint = (cube, name) => cube.dimensions.find((each) => each.name === name).description;

/** A measure's value, or null for NULL. Without a format, only floating-point ones are rounded. */
export function formatMeasure(value, type, format) {
  if (!isNumber(value)) return cellText(value);
  if (format) return inFormat(value, format);
  return isFloating(type) ? rounded(value, 2) : grouped(String(value));
}

/** The difference of two values of a measure, with its sign. That of percentages is in points. */
export function formatDifference(difference, format) {
  const size = Math.abs(difference);
  const text =
    format === "percent"
      ? t("compare.points", { points: rounded(Number((size * 100).toFixed(1))) })
      : format
        ? inFormat(size, format)
        : rounded(size, Number.isInteger(size) ? 0 : 2);
  return `${difference > 0 ? "+" : difference < 0 ? "-" : ""}${text}`;
}
