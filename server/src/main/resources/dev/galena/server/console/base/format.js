import { locale, t } from "./texts.js";

const number = (value, options) => new Intl.NumberFormat(locale(), options).format(value);

export const count = (value) => number(String(value));

export const compact = (value) => number(value, { notation: "compact", maximumSignificantDigits: 3 });

export const percent = (share) => number(share, { style: "percent", maximumFractionDigits: share < 0.1 ? 1 : 0 });

/** To two decimals, or for a small number to two digits that are not zero. */
export const rounded = (value, leastDecimals = 0) =>
  +value !== 0 && Math.abs(value) < 0.1
    ? number(+value, { maximumSignificantDigits: 2, notation: Math.abs(value) < 1e-6 ? "scientific" : "standard" })
    : number(+value, { minimumFractionDigits: leastDecimals, maximumFractionDigits: 2 });

const MEASURE_FORMATS = {
  percent: { style: "percent", minimumFractionDigits: 1, maximumFractionDigits: 1 },
  integer: { maximumFractionDigits: 0 },
  decimal: { minimumFractionDigits: 2, maximumFractionDigits: 2 },
};

/** A number in one of the formats that a model may give a measure. Passing it as text loses no digits. */
export const inFormat = (value, format) =>
  number(String(value), { ...MEASURE_FORMATS[format], signDisplay: "negative" });

/** A share of a change, with its sign. */
export const signedPercent = (share) =>
  number(share, { style: "percent", signDisplay: "exceptZero", minimumFractionDigits: 1, maximumFractionDigits: 1 });

/** A mark on a chart's axis, with as few digits as it needs. */
export const axisMark = (value, format) =>
  format === "percent" ? number(value, { style: "percent", maximumSignificantDigits: 6 }) : compact(value);

/** Adds thousands separators to a number's text. Working on the text loses no digits. */
export const grouped = (digits) => digits.replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));

export function bytes(size) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, size)) / 3));
  return `${number(size / 1000 ** power, { maximumSignificantDigits: 3 })}\u00A0${["B", "kB", "MB", "GB", "TB"][power]}`;
}

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
  ["millisecond", 1],
];

const unitFor = (milliseconds) => UNITS.find(([, size]) => milliseconds >= size) ?? UNITS.at(-1);

export function duration(milliseconds) {
  const [unit, size] = unitFor(milliseconds);
  const amount = milliseconds / size;
  return number(amount, { style: "unit", unit, maximumFractionDigits: amount < 10 ? 1 : 0 });
}

/** An instant, in the browser's zone. */
export const moment = (iso) => new Date(iso).toLocaleString("sv-SE");

export const clock = (iso) => new Date(iso).toLocaleTimeString("sv-SE");

export const periods = (grain, n) => t(`periods.${grain}`, { n });

export const list = (names) => names.join(", ");
