import { bound, parse } from "../base/calendar.js";
import { fill, h } from "../base/dom.js";
import { shortLabels, valueLabel } from "../base/labels.js";
import { t } from "../base/texts.js";
import { menuButton } from "../parts/overlays.js";
import { rangeFields } from "../parts/range.js";
import { checkbox, field, select } from "../parts/widgets.js";
import { editFilter } from "./filter.js";
import { dimensionHint, measureHint, measureNote, memberElement } from "./labels.js";
import { changed, grainsOf, timeOf } from "./view.js";

const MEMBERS_SHOWN = 6;
const MEMBER_CHARACTERS = 40;

const shelf = (title, ...content) =>
  h("div.field", { role: "group", "aria-label": title }, h("span.label", title), content);

const chip = (content, name, remove) =>
  h("span.chip", content, h("button", { "aria-label": t("explore.remove", { name }), onclick: remove }, "×"));

const adder = (cube, label, names, choose) =>
  names.length > 0 &&
  menuButton("button.add", { "aria-label": label }, t("explore.add"), () =>
    names.map((name) => ({ label: name, hint: dimensionHint(cube, name), choose: () => choose(name) })),
  );

function filterButton({ dimension, members, exclude }, edit) {
  const labels = members.map((member) => valueLabel(member));
  const shown = shortLabels(labels, MEMBER_CHARACTERS).slice(0, MEMBERS_SHOWN);
  return h(
    "button.filter",
    { title: labels.join("\n"), onclick: edit },
    h("span.muted", `${dimension} ${exclude ? "≠" : "="}`),
    shown.map((label, at) => [" ", memberElement(members[at], label)]),
    labels.length > shown.length && [" ", h("span.muted", t("app.andMore", { n: labels.length - shown.length }))],
  );
}

/**
 * The shelves, which are the controls for a view's rows, columns, measures and filters. Returns their element, and a
 * function that shows a view in them.
 */
export function shelves(cube, change, signal) {
  let view;
  const set = (changes, how) => change(changed(view, changes), how);
  const dimensions = cube.dimensions.map(({ name }) => name);
  const edit = (dimension) => editFilter(cube, view, dimension, change, signal);
  const choices = h("div.choices");
  const filters = h("div.row");
  const end = (time) => (time === null ? "" : bound(time, cube.grain));
  const range = rangeFields(cube.grain, (interval, how) =>
    set({ from: end(interval.start), to: end(interval.end) }, how),
  );

  const toggle = (measure) => (checked) =>
    set({
      measures: cube.measures
        .map(({ name }) => name)
        .filter((name) => (name === measure ? checked : view.measures.includes(name))),
    });

  function show(next) {
    view = next;
    const unused = dimensions.filter((name) => !view.rows.includes(name));
    const rowChip = (name) =>
      chip(h("span", { title: dimensionHint(cube, name) }, name), name, () =>
        set({ rows: view.rows.filter((each) => each !== name) }),
      );
    fill(
      choices,
      shelf(
        t("explore.rows"),
        h(
          "div.row",
          view.rows.map(rowChip),
          adder(cube, t("explore.addRow"), unused, (name) => set({ rows: [...view.rows, name] })),
        ),
      ),
      field(
        t("explore.columns"),
        select(
          [["", t("explore.noColumn")], ...unused.map((name) => [name, name, dimensionHint(cube, name)])],
          view.column,
          (column) => set({ column }),
          { name: "column" },
        ),
      ),
      field(
        t("explore.grain"),
        select(
          grainsOf(cube).map((grain) => [grain, t(`grain.${grain}`)]),
          view.grain,
          (grain) =>
            set({
              grain,
              rows: [...view.rows, view.column].includes(timeOf(cube)) ? view.rows : [timeOf(cube), ...view.rows],
            }),
          { name: "grain" },
        ),
      ),
      shelf(
        t("explore.measures"),
        h(
          "div.checks",
          cube.measures.map(({ name }) => [
            checkbox(h("span", { title: measureHint(cube, name) }, name), view.measures.includes(name), toggle(name)),
            view.measures.includes(name) && measureNote(cube, name),
          ]),
        ),
      ),
    );
    const filterChip = (filter) =>
      chip(
        filterButton(filter, () => edit(filter.dimension)),
        filter.dimension,
        () => set({ filters: view.filters.filter((each) => each !== filter) }),
      );
    fill(filters, view.filters.map(filterChip), adder(cube, t("explore.addFilter"), dimensions.slice(1), edit));
    // The explanation of a change has its own measure and periods.
    choices.hidden = range.element.hidden = Boolean(view.why);
    range.set({ start: view.from ? parse(view.from) : null, end: view.to ? parse(view.to) : null });
  }

  return { element: h("aside.card.shelves", choices, shelf(t("explore.filters"), filters), range.element), show };
}
