// Finds the parts of a server's message: its sentences, and the quoted text and SQL that must stay as they are.

const ENCLOSED = /(?<!\w)(?:"[^"]*"|'[^']*')(?!\w)|`[^`\n]*`|\([^()\n]*\)/g;

/** A line with a caret below it, as DuckDB quotes the statement. */
const EXCERPT = /(^.*\n *\^+$)/m;

const SENTENCE_GAP = /(?<=\.|"\?) +|\n\s*/g;

/** Blanks what is inside quotes and parentheses, and keeps every position. */
export const mask = (text) => text.replace(ENCLOSED, (all) => all[0] + "\0".repeat(all.length - 2) + all.at(-1));

/** Applies a change to all of a text but its quoted values. */
export const outsideQuotes = (text, change) =>
  text
    .split(/((?<!\w)(?:"[^"]*"|'[^']*')(?!\w)|`[^`\n]*`)/)
    .map((part, at) => (at % 2 === 0 ? change(part) : part))
    .join("");

/** Applies a change to the prose of a message. Of YAML, which starts with a comment, that is only the comments. */
export function changeProse(text, change) {
  if (text.startsWith("# ")) return text.replace(/(?<=^# ).*/gm, (comment) => change(comment));
  return text
    .split(EXCERPT)
    .map((part, at) => (at % 2 === 0 ? change(part) : part))
    .join("");
}

/** Where each sentence starts and ends. A full stop in a value, as in St. Louis, also ends one. */
export function sentences(text) {
  const found = [];
  let start = 0;
  for (const gap of mask(text).matchAll(SENTENCE_GAP)) {
    found.push({ start, end: gap.index });
    start = gap.index + gap[0].length;
  }
  return [...found, { start, end: text.length }];
}
