import { h, onWidth } from "../base/dom.js";
import { library } from "../base/libraries.js";
import { t } from "../base/texts.js";
import { completions, KEYWORDS } from "./completion.js";

/** When to offer completions. Not after a single letter, nor for the alias after AS. */
const NAME_BEGUN = /((?<!\bas\s+|[\p{L}\p{N}_])[\p{L}_][\p{L}\p{N}_]+|[\p{L}_]\d*\.|measure\()$/iu;

export async function loadEditor() {
  await library("codemirror");
  await Promise.all(["sql-mode", "show-hint", "match-brackets"].map(library));
}

/**
 * Opens the list of completions. If the user did not ask for it, nothing in it is chosen until an arrow key is pressed,
 * and until then Enter starts a new line.
 */
function complete(editor, tables, asked) {
  let chosen;
  const setChosen = (value) => {
    chosen = value;
    document.querySelector(".CodeMirror-hints")?.classList.toggle("unchosen", !chosen);
  };
  const hint = () => {
    const to = editor.getCursor();
    const { length, offers, isWhole } = completions(editor.getValue(), editor.indexFromPos(to), tables);
    const list = offers.map(({ text, detail }) => ({
      text,
      render: (item) => item.append(h("span", text), h("span.muted", detail)),
    }));
    // Each key that is typed makes a new list, which is on the page once this has returned.
    queueMicrotask(() => setChosen(asked));
    return { list: isWhole && !asked ? [] : list, from: { line: to.line, ch: to.ch - length }, to };
  };
  const move = (step) => (same, menu) => {
    if (chosen || step < 0) menu.moveFocus(step);
    setChosen(true);
  };
  const customKeys = {
    Up: move(-1),
    Down: move(1),
    Tab: (same, menu) => menu.pick(),
    Esc: (same, menu) => menu.close(),
    Enter(same, menu) {
      if (chosen) return menu.pick();
      menu.close();
      return CodeMirror.Pass;
    },
  };
  editor.showHint({ hint, customKeys, completeSingle: false });
}

/** Underlines the word at a line and column, as the server counts them. The next edit removes the mark. */
function markError(editor, { line, column }) {
  const text = editor.getLine(line - 1) ?? "";
  const start = [...text].slice(0, column - 1).join("").length;
  const [word] = text.slice(start).match(/^[\p{L}\p{N}_]+|^.?/u);
  // At the end of a line, the character before it is marked.
  const from = { line: line - 1, ch: word ? start : start - 1 };
  editor.markText(from, { line: line - 1, ch: start + word.length }, { className: "syntax-error" });
  editor.addLineClass(line - 1, "gutter", "error-line");
  editor.scrollIntoView(from);
}

function clearErrors(editor) {
  editor
    .getAllMarks()
    .filter((mark) => mark.className === "syntax-error")
    .forEach((mark) => mark.clear());
  editor.eachLine((line) => void editor.removeLineClass(line, "gutter", "error-line"));
}

/** The selection, or else everything. Blanks stand for the text before it, so that errors have the editor's positions. */
function statementIn(editor) {
  if (!editor.getSelection().trim()) return editor.getValue().trimEnd();
  const [from, to] = [editor.getCursor("from"), editor.getCursor("to")];
  const indent = [...editor.getLine(from.line).slice(0, from.ch)].length;
  return "\n".repeat(from.line) + " ".repeat(indent) + editor.getRange(from, to).trimEnd();
}

/** CodeMirror, set up for DuckDB's SQL. Unless it completes a word, Tab is left to the browser, so that the keyboard can leave the editor. */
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
  editor.on("change", () => {
    clearErrors(editor);
    edited(editor.getValue());
  });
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
    statement: () => statementIn(editor),
    markError: (error) => markError(editor, error),
    clearErrors: () => clearErrors(editor),
    insert(words) {
      editor.replaceSelection(words);
      editor.focus();
    },
  };
}
