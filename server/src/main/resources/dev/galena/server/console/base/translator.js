import { rangeText } from "./calendar.js";
import { changeProse, outsideQuotes, sentences } from "./prose.js";
import { RANGE, Template } from "./template.js";
import { word } from "./texts.js";

const MAX_DEPTH = 8;

/** How many sentences one template may cover, since its values can hold full stops. */
const MAX_SPAN = 4;

/** With fewer letters than these, a template says too little to be trusted alone. */
const MIN_LETTERS_AROUND_TEXT = 4;
const MIN_LETTERS_BEFORE_VALUE = 8;

/** A slot, or the key of a control's text, such as {job.sync}. */
const PLACEHOLDER = /\{(\d|[a-z]+\.\w+)(?::\w+)?\}/;

const HAN = /\p{Script=Han}/u;
const CHINESE_PUNCTUATION = /[，。：；？！、（）“”]/;

const compile = (catalogue) =>
  Object.entries(catalogue)
    .map(([english, wording]) => ({ template: new Template(english), parts: wording.split(PLACEHOLDER) }))
    .sort((one, other) => other.template.specificity - one.template.specificity);

const withRanges = (text) => text.replace(RANGE, (all, from, to) => rangeText({ from, to }));

/** Chinese has a space between its characters and Latin ones, and none elsewhere. */
function spaced(left, right) {
  const [last, first] = [left.at(-1) ?? "", right[0] ?? ""];
  const isTight = !last || !first || CHINESE_PUNCTUATION.test(last + first) || (HAN.test(last) && HAN.test(first));
  return left + (isTight ? "" : " ") + right;
}

/** Rewords messages by a catalogue, which maps each English template to its wording. */
export class Translator {
  #entries;
  #nameEntries;
  #fullStop;

  /** What was found for the parts of the current message. Several templates may ask about the same part. */
  #found = new Map();

  constructor(catalogue, phrasesAmongNames, fullStop) {
    this.#entries = compile(catalogue);
    this.#nameEntries = compile(phrasesAmongNames);
    this.#fullStop = fullStop;
  }

  translate(text) {
    this.#found.clear();
    return changeProse(text, (prose) => this.#prose(prose, 0).text);
  }

  /** Goes sentence by sentence. Of an unknown one, only the ranges change. */
  #prose(text, depth) {
    const all = sentences(text);
    const result = { text: "", isKnown: false };
    let hasChineseEnd = false;
    for (let at = 0, end = 0; at < all.length; at++) {
      const start = all[at].start;
      const gap = text.slice(end, start);
      const known = this.#fromSentence(text, all.slice(at, at + MAX_SPAN), depth);
      at += known?.further ?? 0;
      end = all[at].end;
      const wording = known?.text ?? outsideQuotes(text.slice(start, end), withRanges);
      result.text += (gap === " " && hasChineseEnd ? "" : gap) + wording;
      result.isKnown ||= known != null;
      hasChineseEnd = known != null && CHINESE_PUNCTUATION.test(wording.at(-1));
    }
    return result;
  }

  /** Matches the first of these sentences, with as few further ones as it takes. */
  #fromSentence(text, following, depth) {
    for (const [further, { start, end }] of following.entries()) {
      if (further > 0 && text.slice(following[further - 1].end, start) !== " ") break;
      const known = this.#sentence(text.slice(following[0].start, end), depth);
      if (!known || (known.template.endsWithValue && text[end] === " ")) continue;
      const alone = further > 0 ? this.#sentence(text.slice(start, end), depth) : null;
      if (!alone || alone.template.specificity < known.template.specificity) return { ...known, further };
    }
    return null;
  }

  #sentence(text, depth) {
    if (text === "" || depth > MAX_DEPTH) return null;
    const key = `${Math.min(depth, 1)}${text}`;
    if (!this.#found.has(key)) {
      this.#found.set(
        key,
        this.#best(this.#entries, text, depth) ?? (depth > 0 ? this.#repunctuated(text, depth) : null),
      );
    }
    return this.#found.get(key);
  }

  /** A nested message may have lost its full stop to the one around it, or gained one. */
  #repunctuated(text, depth) {
    if (!text.endsWith(".")) {
      const known = this.#best(this.#entries, `${text}.`, depth);
      return known && { ...known, text: known.text.replace(/[.。]$/, "") };
    }
    const known = this.#best(this.#entries, text.slice(0, -1), depth);
    if (!known || known.template.startsWithSlot) return null;
    return { ...known, text: known.text.replace(/[.。]?$/, this.#fullStop) };
  }

  #best(entries, text, depth) {
    for (const { template, parts } of entries) {
      const values = template.match(text);
      if (!values) continue;
      if (template.endsWithValue && template.letters < MIN_LETTERS_BEFORE_VALUE && text.endsWith(".")) continue;
      const slots = values.map((value, at) => this.#slot(template.kinds[at], value, depth + 1));
      const nested = slots.filter((slot) => "isKnown" in slot);
      const isGlue = template.letters < MIN_LETTERS_AROUND_TEXT && nested.length > 0;
      if (!isGlue || nested.some((slot) => slot.isKnown)) return { template, text: fill(parts, slots) };
    }
    return null;
  }

  #slot(kind, value, depth) {
    if (kind === "text") return this.#prose(value, depth);
    if (kind === "range") {
      const ranges = withRanges(value).replace("undated", rangeText({}).toLowerCase());
      return { text: this.#slot("names", ranges, depth).text, isKnown: true };
    }
    if (kind !== "names") return { text: value };
    const known = depth > MAX_DEPTH ? null : this.#best(this.#nameEntries, value, depth);
    return { text: known?.text ?? value, isKnown: known != null };
  }
}

/** The parts are literals and placeholders in turn. Only the literals' own spaces are ever changed. */
function fill(parts, slots) {
  let text = parts[0];
  for (let at = 1; at < parts.length; at += 2) {
    const slot = slots[parts[at]] ?? { text: word(...parts[at].split(".")) };
    const [before, after] = [parts[at - 1].trimEnd(), parts[at + 1].trimStart()];
    const isNested = "isKnown" in slot;
    text = isNested && HAN.test(before.at(-1)) ? spaced(text.trimEnd(), slot.text) : text + slot.text;
    text = isNested && HAN.test(after[0]) ? spaced(text, after) : text + parts[at + 1];
  }
  return text;
}
