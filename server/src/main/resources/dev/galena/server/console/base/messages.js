import { rangeText } from "./calendar.js";

const BOUND = String.raw`\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d)?`;
const RANGE = new RegExp(String.raw`\[(${BOUND}), (${BOUND})\)`, "g");

/** Loads the catalogue of a language, "en" or "zh". */
export async function loadMessages() {}

/** A text of the server's, as the console words it. */
export const message = (text) =>
  text == null ? text : text.replace(RANGE, (all, from, to) => rangeText({ from, to }));
