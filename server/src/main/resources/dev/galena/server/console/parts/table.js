import { fill, h } from "../base/dom.js";
import { valueLabel } from "../base/labels.js";
import { t } from "../base/texts.js";

/** A table that shows its first rows, and more when asked. `rowOf` makes the <tr> of an item. */
export function growingTable({ head, items, rowOf, step, label }) {
  const body = h("tbody");
  const footer = h("div.more");
  const grow = (amount) => {
    body.append(...items.slice(body.rows.length, body.rows.length + amount).map(rowOf));
    const shown = body.rows.length;
    fill(
      footer,
      shown < items.length && [
        h("span.muted", t("table.shown", { shown, all: items.length })),
        h("button", { onclick: () => grow(Math.max(step, shown)) }, t("table.more")),
      ],
    );
  };
  grow(step);
  const frame = h("div.table-frame", { tabindex: 0, role: "region", "aria-label": label });
  return h("div.table", fill(frame, h("table", h("thead", head), body)), footer);
}

/** Each column has a `title`, a function `cell` of an item, and perhaps a `kind`: "number", "tight" or "wide". */
export function table(label, columns, items, step = 25) {
  const dataCell =
    (item) =>
    ({ title, cell, kind }) =>
      h("td", { class: kind, "data-title": kind === "number" && typeof title === "string" && title }, cell(item));
  return growingTable({
    label,
    items,
    step,
    head: h(
      "tr",
      columns.map(({ title, kind }) => h("th", { scope: "col", class: kind }, title)),
    ),
    rowOf: (item) => h("tr", columns.map(dataCell(item))),
  });
}

/** Shows a value from the data. NULL and empty text are styled so that they differ from any other text. */
export const dataValue = (text) => h(text === null || text === "" ? "span.absent" : "bdi", valueLabel(text));
