import { h, onWidth } from "../base/dom.js";
import { library } from "../base/libraries.js";
import { t } from "../base/texts.js";
import { completions, KEYWORDS } from "./completion.js";

/** When to offer completions. Not after a single letter or after AS, where Enter would replace an alias. */
const NAME_BEGUN = /((?<!\bas\s+|[\p{L}\p{N}_])[\p{L}_][\p{L}\p{N}_]+|[\p{L}_]\d*\.|measure\()$/iu;

export async function loadEditor() {
  await library("codemirror");
  await Promise.all(["sql-mode", "show-hint", "match-brackets"].map(library));
}

/** Offers nothing for a complete word unless the user asked, so that Enter still starts a new line. */
function complete(editor, tables, asked) {
  const hint = () => {
    const to = editor.getCursor();
    const { length, offers, isWhole } = completions(editor.getValue(), editor.indexFromPos(to), tables);
    const list = offers.map(({ text, detail }) => ({
      text,
      render: (item) => item.append(h("span", text), h("span.muted", detail)),
    }));
    return { list: isWhole && !asked ? [] : list, from: { line: to.line, ch: to.ch - length }, to };
  };
  editor.showHint({ hint, completeSingle: false });
}

/** CodeMirror, set up for DuckDB's SQL. Tab is left to the browser, so that the keyboard can leave the editor. */
export function sqlEditor({ text, tables, run, edited }) {
  const element = h("div.editor");
  const submit = () => {
    editor.closeHint();
    run();
  };
  const editor = CodeMirror(element, {
    value: text,
    mode: {
      ...CodeMirror.resolveMode("text/x-sql"),
      keywords: Object.fromEntries(KEYWORDS.map((keyword) => [keyword, true])),
      backslashStringEscapes: false,
    },
    theme: "galena",
    lineNumbers: true,
    lineWrapping: true,
    matchBrackets: true,
    screenReaderLabel: t("sql.editor"),
    extraKeys: {
      "Ctrl-Enter": submit,
      "Cmd-Enter": submit,
      "Ctrl-Space": () => complete(editor, tables, true),
      // Chinese input methods take Ctrl+Space for themselves.
      "Alt-/": () => complete(editor, tables, true),
      Tab: false,
      "Shift-Tab": false,
    },
  });
  editor.execCommand("goDocEnd");
  editor.on("change", () => edited(editor.getValue()));
  editor.on("inputRead", (same, { origin }) => {
    const cursor = editor.getCursor();
    const typedName = NAME_BEGUN.test(editor.getRange({ line: cursor.line, ch: Math.max(0, cursor.ch - 100) }, cursor));
    const inText = /string|comment/.test(editor.getTokenTypeAt(cursor) ?? "");
    if (origin === "+input" && typedName && !inText && !editor.state.completionActive) complete(editor, tables, false);
  });
  onWidth(element, () => {
    editor.refresh();
    if (document.activeElement.matches("main") && matchMedia("(pointer: fine)").matches) editor.focus();
  });
  return {
    element,
    text: () => editor.getValue(),
    focus: () => editor.focus(),
    statement: () => (editor.getSelection().trim() || editor.getValue()).trim(),
    insert(words) {
      editor.replaceSelection(words);
      editor.focus();
    },
  };
}
