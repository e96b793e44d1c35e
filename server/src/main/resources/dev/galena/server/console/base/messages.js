import { Translator } from "./translator.js";

// The server's messages are English. They are stored, and the API and the commands show them as they are, so the
// console translates them by their templates. template.js describes those, and MessagesTest keeps them complete.

/** The first holds the phrases that may stand among names. */
const SUBJECTS = ["names", "assembled", "libraries", "model", "queries", "server", "sources", "updates"];

let translator = new Translator({}, {}, ".");
let chinese;

const read = async (name) => (await fetch(`console/messages/${name}.json`)).json();

/** Loads the catalogue of a language, "en" or "zh". */
export async function loadMessages(language) {
  // English needs the templates too, to find the nested messages and to tell ranges from users' values.
  const [files, overrides] = await Promise.all([
    chinese ?? Promise.all(SUBJECTS.map((subject) => read(`zh-${subject}`))),
    language === "zh" ? null : read("en"),
  ]);
  chinese = files;
  const inLanguage = (file) =>
    overrides ? Object.fromEntries(Object.keys(file).map((english) => [english, overrides[english] ?? english])) : file;
  const [names, ...others] = files.map(inLanguage);
  translator = new Translator(Object.assign({}, ...others), names, overrides ? "." : "。");
}

/** A message of the server's in the console's language, naming its controls and writing ranges as it does. */
export const message = (text) => (text == null ? text : translator.translate(text));
