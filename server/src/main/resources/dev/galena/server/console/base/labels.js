import { t } from "./texts.js";

const INVISIBLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]|(?! )\p{Zs}/gu;
const KEPT_AT_START = 6;
const KEPT_BEFORE_DIFFERENCE = 4;

const escaped = (character) => `\\u{${character.codePointAt(0).toString(16)}}`;

/**
 * A value as text that no other value has. A text that would look like NULL, like one of the console's own words, or
 * like another text without its outer blanks, is quoted.
 */
export function valueLabel(text, reserved = []) {
  if (text === null) return "NULL";
  if (text === "") return t("table.emptyText");
  const looksLikeOurs = ["NULL", t("table.emptyText"), ...reserved].includes(text.replace(/^"+/, "").split('"')[0]);
  const hasOuterBlanks = [text.at(0), text.at(-1)].some((end) => /[\s\p{Cc}\p{Cf}]/u.test(end));
  if (!looksLikeOurs && !hasOuterBlanks) return text;
  return `"${text.replace(INVISIBLE, escaped).replace(/(?<= ) | (?= )|^ | $/g, "␣")}"`;
}

function withoutMiddle(text, length) {
  const characters = [...text];
  if (characters.length <= length) return text;
  const tail = Math.floor(length / 3);
  return `${characters.slice(0, length - tail - 1).join("")}…${characters.slice(-tail).join("")}`;
}

/** Keeps the part of each text at which they begin to differ. */
function aroundDifference(texts, length) {
  const all = texts.map((text) => [...text]);
  let shared = 0;
  while (shared < all[0].length && all.every((characters) => characters[shared] === all[0][shared])) shared++;
  const start = Math.max(KEPT_AT_START, shared - KEPT_BEFORE_DIFFERENCE);
  return all.map((characters) =>
    [characters.slice(0, KEPT_AT_START), "…", characters.slice(start, start + length - KEPT_AT_START - 2), "…"]
      .flat()
      .join(""),
  );
}

/** Shortens texts to about a length, so that those that differ still do. */
export function shortLabels(texts, length) {
  const labels = new Map();
  const uses = new Map();
  for (const [cut, group] of Map.groupBy(new Set(texts), (text) => withoutMiddle(text, length))) {
    (group.length === 1 ? [cut] : aroundDifference(group, length)).forEach((label, at) => {
      uses.set(label, (uses.get(label) ?? 0) + 1);
      labels.set(group[at], uses.get(label) === 1 ? label : `${label} (${uses.get(label)})`);
    });
  }
  return texts.map((text) => labels.get(text));
}
