import { loadMessages } from "./messages.js";
import { language } from "./preferences.js";

let texts = new Map();

export const locale = () => document.documentElement.lang;

export async function loadTexts() {
  const name = language();
  const [own] = await Promise.all([
    fetch(`console/texts/${name}.json`).then((reply) => reply.json()),
    loadMessages(name),
  ]);
  texts = new Map(Object.entries(own));
  document.documentElement.lang = name === "zh" ? "zh-CN" : "en";
}

/** A text with its {placeholders} filled. A text of the form "one|other" is chosen by the value `n`. */
export function t(key, values = {}) {
  if (!texts.has(key)) throw new Error(`No text for ${key}`);
  const forms = texts.get(key).split("|");
  return (values.n === 1 ? forms[0] : forms.at(-1)).replace(/\{(\w+)\}/g, (match, name) =>
    typeof values[name] === "number" ? values[name].toLocaleString(locale()) : values[name],
  );
}

/** Translates a word from the API, such as a job's type. An unknown word is returned as it is. */
export const word = (group, name) => texts.get(`${group}.${name}`) ?? name;
