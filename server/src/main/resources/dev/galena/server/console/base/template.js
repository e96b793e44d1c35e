import { mask } from "./prose.js";

// A template is a message in English with slots. A slot's kind says what it holds, and so what may be done to it:
//   {0}         the user's own name, value, path or SQL, which is copied
//   {0:text}    another message or phrase, which is translated
//   {0:names}   names, among which only phrases such as "and 3 more" are translated
//   {0:range}   ranges of time
//   {0:number}  a number, which is copied
//   {0:option}  an option of a command, which the console leaves out

const SLOT = /\{(\d)(?::(\w+))?\}/;
const BOUND = String.raw`\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d)?`;
export const RANGE = new RegExp(String.raw`\[(${BOUND}), (${BOUND})\)`, "g");

const ONE_RANGE = String.raw`(?:\[${BOUND}, ${BOUND}\)|undated)`;

// These have a bounded length, so searching for them takes linear time. The query log replaces numbers with "?".
const PATTERNS = {
  range: String.raw`${ONE_RANGE}(?:, ${ONE_RANGE}){0,9}(?: and \d{1,9} more)?`,
  number: String.raw`-?\d(?:[\d,.]{0,30}\d)?|\?`,
};

const escape = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

export class Template {
  /** The patterns that stand before, between and after the slots that may hold anything. */
  #fixed;
  #freeKinds = [];
  #longestLiteral;

  constructor(english) {
    const parts = english.split(SLOT);
    const literals = parts.filter((part, at) => at % 3 === 0);
    this.kinds = parts.filter((part, at) => at % 3 === 2).map((kind) => kind ?? "value");
    const fixed = [`^${escape(literals[0])}`];
    this.kinds.forEach((kind, at) => {
      if (kind in PATTERNS) {
        fixed[fixed.length - 1] += `(${PATTERNS[kind]})${escape(literals[at + 1])}`;
      } else {
        this.#freeKinds.push(kind);
        fixed.push(escape(literals[at + 1]));
      }
    });
    this.startsWithSlot = fixed[0] === "^";
    this.endsWithValue = fixed.at(-1) === "" && this.kinds.at(-1) !== "text";
    fixed[fixed.length - 1] += "$";
    this.#fixed = fixed.map((source) => new RegExp(source, "g"));
    this.#longestLiteral = literals.reduce((one, other) => (other.length > one.length ? other : one));
    this.letters = literals.join("").replace(/[^a-z]/gi, "").length;
    this.specificity = literals.join("").length + this.kinds.filter((kind) => kind in PATTERNS).length;
  }

  /** The values of the slots, or null. Each slot ends at the first place that it can, so nothing is tried twice. */
  match(text) {
    if (!text.includes(this.#longestLiteral)) return null;
    const first = find(this.#fixed[0], text, 0);
    if (!first) return null;
    const values = first.slice(1);
    let start = first[0].length;
    for (const [at, kind] of this.#freeKinds.entries()) {
      const rest = text.slice(start);
      const masked = mask(rest);
      const next = findOutsideQuotes(this.#fixed[at + 1], rest, masked);
      if (!next || !this.#mayHold(at, kind, masked.slice(0, next.index))) return null;
      values.push(rest.slice(0, next.index), ...next.slice(1));
      start += next.index + next[0].length;
    }
    return values;
  }

  /** Keeps a slot from swallowing the message before it, or the one that this message is nested in. */
  #mayHold(at, kind, masked) {
    if (kind === "names" && masked.includes("; ")) return false;
    if (at === 0 && this.startsWithSlot) return !/[:.] |\n/.test(masked);
    return kind === "text" || (this.endsWithValue && at === this.#freeKinds.length - 1) || !masked.includes(": ");
  }
}

function find(pattern, text, from) {
  pattern.lastIndex = from;
  return pattern.exec(text);
}

function findOutsideQuotes(pattern, text, masked) {
  let found = find(pattern, text, 0);
  while (found && (masked[found.index] === "\0" || masked[found.index - 1] === "\0")) {
    found = find(pattern, text, found.index + 1);
  }
  return found;
}
