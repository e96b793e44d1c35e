import { ApiError } from "../base/api.js";
import { fill, h } from "../base/dom.js";
import { message } from "../base/messages.js";
import { poll } from "../base/poll.js";
import { t, word } from "../base/texts.js";

const TOAST_MILLISECONDS = 8000;

export const loading = (text = t("app.loading")) => h("div.state.loading", { role: "status" }, h("span.spinner"), text);

export const empty = (title, hint, ...actions) =>
  h("div.state", h("strong", title), h("p", hint), actions.length > 0 && h("div.row", actions));

/** The tone is "info", "good", "warn" or "bad". */
export const notice = (tone, ...content) => h(`div.notice.${tone}`, h("div", content));

/** Shows the kind of error in the user's language, and then the server's message. */
export function errorNotice(error, retry) {
  const title = word("fault", error.code);
  return h(
    "div.notice.bad",
    { role: "alert" },
    h(
      "div",
      h("strong", title),
      error.line && [
        " ",
        h("span.position", t("sql.position", { line: String(error.line), column: String(error.column) })),
      ],
      error.message && h("p.message", message(error.message)),
    ),
    retry && h("button", { onclick: retry }, t("app.retry")),
  );
}

/** Makes a handler for a failed request. It ignores an abort, and rethrows errors that are bugs in the console. */
export const onError = (handle) => (error) => {
  if (error instanceof ApiError) handle(error);
  else if (error.name !== "AbortError") throw error;
};

export function toast(content) {
  const element = h("div.toast", content);
  document.getElementById("toasts").append(element);
  setTimeout(() => element.remove(), TOAST_MILLISECONDS);
}

export const toastError = onError((error) => toast(errorNotice(error)));

/** Loads data once, and renders it. */
export function loaded(load, render) {
  const element = h("div.stack");
  const start = () => {
    fill(element, loading());
    load().then(
      (data) => fill(element, render(data)),
      onError((error) => fill(element, errorNotice(error, start))),
    );
  };
  start();
  return element;
}

/** Renders data that is polled. While loading fails, the last data stays on the page below an error. */
export function live({ load, render, isBusy, signal }) {
  const errorArea = h("div");
  const body = h("div.stack", loading());
  let shown = [];
  let lastError;
  const refresh = poll({
    load,
    isBusy,
    signal,
    show(data) {
      const children = [render(data)].flat(Infinity);
      // A page that updates its parts in place keeps its focus, selection and scrolling.
      if (children.length !== shown.length || children.some((child, at) => child !== shown[at])) fill(body, children);
      shown = children;
    },
    fail(error) {
      if (error && shown.length === 0) fill(body);
      if (error?.message !== lastError?.message) fill(errorArea, error && errorNotice(error, refresh));
      lastError = error;
    },
  });
  return { element: h("div.stack", errorArea, body), refresh };
}
