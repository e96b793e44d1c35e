import { fill, h } from "../base/dom.js";
import { cellText } from "../base/exact.js";
import { shortLabels } from "../base/labels.js";
import { t } from "../base/texts.js";
import { menuButton } from "../parts/overlays.js";
import { dataValue, growingTable } from "../parts/table.js";
import { changeText, hasEarlier, shiftText } from "./comparison.js";
import { descendants, TOTAL } from "./grid.js";
import { dimensionLabel, formatMeasure, measureHint, measureOf, memberElement, memberLabel } from "./labels.js";
import { memberMenu } from "./menu.js";
import { shiftOf } from "./periods.js";
import { changed } from "./view.js";

const MAX_COLUMNS = 60;
const ROWS_AT_FIRST = 100;
const COLUMN_CHARACTERS = 48;

function header(cube, view, columns, change) {
  const shift = shiftOf(cube, view);
  const sorter = (name) => {
    const isSorted = view.sort === name;
    // Largest first, then smallest first, then the members' own order again.
    const next = isSorted
      ? { sort: view.ascending ? "" : name, ascending: !view.ascending }
      : { sort: name, ascending: false };
    const direction = isSorted ? (view.ascending ? "ascending" : "descending") : null;
    return h(
      "th.number",
      { scope: "col", title: measureHint(cube, name), "aria-sort": direction },
      h("button.sort", { onclick: () => change(changed(view, next)) }, name),
    );
  };
  const title = view.rows.map((name) => dimensionLabel(cube, name, view.grain)).join(" › ");
  const measures = columns.map((column) =>
    view.measures.map((name) => [
      column === TOTAL && view.rows.length > 0
        ? sorter(name)
        : h("th.number", { scope: "col", title: measureHint(cube, name) }, name),
      shift && [shiftText(shift), t("compare.change")].map((text) => h("th.number.earlier", { scope: "col" }, text)),
    ]),
  );
  const labels = columns.map((column) =>
    column === TOTAL ? t("explore.total") : memberLabel(cube, view.column, column, view.grain),
  );
  const groups = shortLabels(labels, COLUMN_CHARACTERS).map((label, at) =>
    h(
      "th.group",
      { scope: "colgroup", colspan: view.measures.length * (shift ? 3 : 1), title: labels[at] },
      memberElement(columns[at], label),
    ),
  );
  return [
    view.column && h("tr", h("th.lead.muted", dimensionLabel(cube, view.column, view.grain)), groups),
    h("tr", h("th.lead", { scope: "col" }, title), measures),
  ];
}

function tableOf(cube, view, grid, columns, change) {
  const isCompared = Boolean(shiftOf(cube, view));
  const lead = ({ members }) => {
    if (members.length === 0) return t("explore.total");
    const label = memberLabel(cube, view.rows[members.length - 1], members.at(-1), view.grain);
    const indent = { marginInlineStart: `${(members.length - 1) * 18}px` };
    return menuButton("button.link.member", { style: indent }, memberElement(members.at(-1), label), () =>
      memberMenu(cube, view, grid, members, change),
    );
  };
  const formats = view.measures.map((name) => measureOf(cube, name).format);
  const figure = (selector, value, at) =>
    value === undefined
      ? h(selector)
      : h(selector, { title: cellText(value) }, dataValue(formatMeasure(value, grid.types[at], formats[at])));
  const cells = (node, column) => {
    const values = node.cells.get(column) ?? [];
    const earlier = isCompared && hasEarlier(cube, view, node.members, column) ? values.slice(formats.length) : [];
    return formats.map((format, at) => [
      figure("td.number", values[at], at),
      isCompared && [
        figure("td.number.earlier", earlier[at], at),
        h("td.number.earlier", earlier.length > 0 && changeText(values[at], earlier[at], format)),
      ],
    ]);
  };
  const rowOf = (node) =>
    h(
      "tr",
      { class: node === grid.root ? "total" : node.members.length < view.rows.length && "subtotal" },
      h("th.lead", { scope: "row" }, lead(node)),
      columns.map((column) => cells(node, column)),
    );
  return growingTable({
    label: t("explore.pivot"),
    head: header(cube, view, columns, change),
    items: [grid.root, ...descendants(grid.root)],
    rowOf,
    step: ROWS_AT_FIRST,
  });
}

/**
 * The grand total comes first, and each subtotal above its parts. Choosing a member drills into it. Only time can have
 * too many columns to show at once, and those are shown a page at a time.
 */
export function pivotTable(cube, view, grid, change) {
  const element = h("div.pivot.scrolling.stack");
  const all = grid.columns.length;
  const showFrom = (first) =>
    fill(
      element,
      tableOf(cube, view, grid, [TOTAL, ...grid.columns.slice(first, first + MAX_COLUMNS)], change),
      all > MAX_COLUMNS &&
        h(
          "div.row",
          h(
            "span.muted.grow",
            t("explore.columnPage", { first: first + 1, last: Math.min(all, first + MAX_COLUMNS), all }),
          ),
          h("button", { disabled: first === 0, onclick: () => showFrom(first - MAX_COLUMNS) }, t("explore.earlier")),
          h(
            "button",
            { disabled: first + MAX_COLUMNS >= all, onclick: () => showFrom(first + MAX_COLUMNS) },
            t("explore.later"),
          ),
        ),
    );
  return showFrom(0);
}
