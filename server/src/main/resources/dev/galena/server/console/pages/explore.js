import { cubePath, get } from "../base/api.js";
import { fill, h } from "../base/dom.js";
import { latestOnly } from "../base/poll.js";
import { href, updateAddress } from "../base/route.js";
import { t } from "../base/texts.js";
import { readView, viewHref, viewParameters } from "../explore/address.js";
import { comparisonButtons } from "../explore/comparison.js";
import { explaining } from "../explore/periods.js";
import { loadPivot, pivotResult, statementCard, trail } from "../explore/result.js";
import { browseViews, saveView } from "../explore/saved.js";
import { shelves } from "../explore/shelves.js";
import { topFields } from "../explore/top.js";
import { changed } from "../explore/view.js";
import { empty, errorNotice, loaded, loading, notice, onError, toastError } from "../parts/states.js";
import { field, pageHeader, select, tabList } from "../parts/widgets.js";
import { explanation, whyControls } from "../why/panel.js";

/** `shown` is called with each view that comes on the page. */
function explorer(cube, parameters, shown, signal) {
  const nextQuery = latestOnly(signal);
  const nextDrawing = latestOnly(signal);
  const warning = h("div");
  const modes = h("div");
  const settings = h("div.stack.close");
  const result = h("div.stack.result", loading());
  const statement = h("div");
  const controls = shelves(cube, change, signal);
  const periods = whyControls(cube, change);

  let lastEdit;

  /** Changes that are parts of one `edit`, such as the digits of a date, are undone together. */
  function change(view, { edit = {} } = {}) {
    const address = viewHref(cube, view);
    if (address !== location.hash) {
      updateAddress(address, { step: edit !== lastEdit });
      lastEdit = edit;
    }
    fill(warning);
    show(view);
  }

  function finish(content) {
    result.ariaBusy = false;
    fill(result, content);
  }

  async function pivot(view, querySignal) {
    if (view.measures.length === 0) return empty(t("explore.noMeasures"), t("explore.noMeasuresHint"));
    if (view.from && view.to && view.from >= view.to) return empty(t("range.backwards"), t("explore.backwardsHint"));
    const figures = await loadPivot(cube, view, (sql) => fill(statement, statementCard(sql)), querySignal);
    return pivotResult(cube, view, figures, change, nextDrawing());
  }

  function showControls(view) {
    const measure = view.plot || view.measures[0] || cube.measures[0]?.name;
    const open = (at) =>
      change(
        at === 0
          ? changed(view, { why: "", before: null, after: null })
          : view.why
            ? view
            : explaining(cube, view, measure),
      );
    fill(modes, measure && tabList([t("explore.pivot"), t("why.title")], view.why ? 1 : 0, open));
    controls.show(view);
    periods.element.hidden = !view.why;
    if (view.why) periods.show(view);
    fill(
      settings,
      !view.why && [
        trail(cube, view, change),
        h("div.row.settings", comparisonButtons(cube, view, change), topFields(cube, view, change)),
      ],
    );
  }

  function show(view) {
    shown(viewParameters(cube, view));
    showControls(view);
    fill(statement);
    result.ariaBusy = true;
    const querySignal = nextQuery();
    (view.why ? explanation(cube, view, change, querySignal) : pivot(view, querySignal)).then(
      (content) => querySignal.aborted || finish(content),
      onError((error) => finish(errorNotice(error, () => show(view)))),
    );
  }

  const { view: read, damaged } = readView(cube, parameters);
  const view = read.why && !(read.before && read.after) ? explaining(cube, read, read.why) : read;
  if (damaged) fill(warning, notice("warn", t("explore.damaged")));
  else updateAddress(viewHref(cube, view));
  show(view);
  controls.element.prepend(periods.element);
  const main = h("section.card", modes, settings, result);
  return h("div.beside", controls.element, h("div.stack", warning, main, statement));
}

export function explorePage({ parameters }, signal) {
  const picker = h("div");
  const save = h("button", { disabled: true }, t("views.saveTitle"));
  const browse = h("button", { onclick: () => browseViews(signal) }, t("views.title"));
  const offerToSave = (cube) => (address) => {
    save.disabled = false;
    save.onclick = () => saveView(cube.name, address, signal).catch(toastError);
  };

  async function load() {
    const views = (await get("tables", signal)).tables.filter((table) => table.cube);
    const names = views.map((view) => view.name);
    const name = parameters.get("cube") ?? names[0];
    const options = [...new Set([...names, name])].map((each) => [
      each,
      each,
      views.find((view) => view.name === each)?.description,
    ]);
    if (options.length > 1)
      fill(
        picker,
        field(
          t("explore.cube"),
          select(options, name, (cube) => location.assign(href("explore", { cube }))),
        ),
      );
    if (name === undefined) return null;
    const cube = await get(cubePath(name), signal);
    // Hides dimensions that are not columns of the cube's view, such as an expression that is a derived dimension's
    // key.
    const columns = views.find((view) => view.name === cube.name).columns.map((column) => column.name.toLowerCase());
    return {
      ...cube,
      dimensions: cube.dimensions.filter((each, at) => at === 0 || columns.includes(each.name.toLowerCase())),
    };
  }

  return [
    pageHeader(t("explore.title"), t("explore.subtitle"), picker, browse, save),
    loaded(load, (cube) =>
      cube
        ? explorer(cube, parameters, offerToSave(cube), signal)
        : empty(t("overview.noCubes"), t("overview.noCubesHint")),
    ),
  ];
}
