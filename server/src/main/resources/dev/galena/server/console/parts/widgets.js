import { fill, h } from "../base/dom.js";
import { t } from "../base/texts.js";

export const pageHeader = (title, subtitle, ...actions) =>
  h("header.page-header", h("div", h("h1", title), subtitle && h("p.muted", subtitle)), h("div.row", actions));

export const card = (title, actions, ...content) =>
  h("section.card", h("header", h("h2", title), h("div.row", actions)), content);

/** A word with a sign and a colour, which the style sheet chooses by its kind. */
export const badge = (kind, text) => h("span.badge", { "data-kind": kind }, text);

export const stat = (label, value, detail) =>
  h("div.stat", h("span.label", label), h("strong", value), h("span.muted", detail));

export const meter = (share) =>
  h("span.meter", { "aria-hidden": true }, h("span", { style: { width: `${Math.min(1, share) * 100}%` } }));

export const field = (label, control) => h("label.field", h("span.label", label), control);

export const checkbox = (label, checked, change) =>
  h("label.check", h("input", { type: "checkbox", checked, onchange: (event) => change(event.target.checked) }), label);

/** Each option has a value, its label, and perhaps a tooltip. */
export const select = (options, chosen, change, attributes = {}) =>
  h(
    "select",
    { ...attributes, onchange: (event) => change(event.target.value) },
    options.map(([value, label, title]) => h("option", { value, title, selected: value === chosen }, label)),
  );

/** A row of tabs that the arrow keys move between. `open` is called with a tab's number, and is to draw the row anew. */
export function tabList(labels, chosen, open) {
  const onkeydown = ({ key, currentTarget }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!step) return;
    const next = (chosen + step + labels.length) % labels.length;
    currentTarget.children[next].focus();
    open(next);
  };
  const tab = (label, at) =>
    h(
      "button",
      { role: "tab", "aria-selected": at === chosen, tabindex: at === chosen ? 0 : -1, onclick: () => open(at) },
      label,
    );
  return h("div.tabs", { role: "tablist", onkeydown }, labels.map(tab));
}

/** Tabs with their panel. `choose` is called with the first choice too, and returns the panel's content. */
export function tabs(options, first, choose) {
  const row = h("div");
  const panel = h("div.stack", { role: "tabpanel" });
  let chosen = Math.max(
    0,
    options.findIndex(([value]) => value === first),
  );
  const redraw = () => fill(panel, choose(options[chosen][0]));
  const open = (at) => {
    chosen = at;
    fill(
      row,
      tabList(
        options.map(([, label]) => label),
        chosen,
        open,
      ),
    );
    panel.ariaLabel = options[chosen][1];
    redraw();
  };
  open(chosen);
  return { element: h("div.stack", row, panel), redraw };
}

export function copyButton(text) {
  // Browsers offer the clipboard only over HTTPS and on localhost.
  if (!navigator.clipboard) return null;
  const button = h("button", t("app.copy"));
  button.onclick = async () => {
    const [{ status }] = await Promise.allSettled([navigator.clipboard.writeText(text)]);
    button.textContent = status === "fulfilled" ? t("app.copied") : t("app.copyRefused");
  };
  return button;
}
