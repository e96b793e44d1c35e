import { lastBefore, periodCount, rangeText, span } from "../base/calendar.js";
import { fill, h } from "../base/dom.js";
import { isNumeric } from "../base/exact.js";
import { periods } from "../base/format.js";
import { t } from "../base/texts.js";
import { changeText, startNote } from "../explore/comparison.js";
import { formatDifference, formatMeasure, measureHint, measureNote, measureOf } from "../explore/labels.js";
import { boundsOf, cutOff, dataStart } from "../explore/periods.js";
import { changed } from "../explore/view.js";
import { answerFacts } from "../parts/answer.js";
import { rangeFields } from "../parts/range.js";
import { empty, errorNotice, loading, notice, onError } from "../parts/states.js";
import { field, select, stat } from "../parts/widgets.js";
import { breakdown } from "./breakdown.js";
import { loadEffects, loadTotals, PERIODS } from "./effects.js";

const rangeIn = ([from, to]) => ({ from, to });

/** The controls for the measure and the two periods. Returns their element, and a function that shows a view in them. */
export function whyControls(cube, change) {
  let view;
  const measure = h("div.stack.close");
  const ranges = PERIODS.map((name) =>
    rangeFields(cube.grain, ({ start, end }, how) => {
      if (start !== null && end !== null) change(changed(view, { [name]: boundsOf({ start, end }, cube.grain) }), how);
    }),
  );
  const group = (name, at) => h("fieldset", { name }, h("legend", t(`why.${name}`)), ranges[at].element);
  return {
    element: h("div.stack.periods", measure, PERIODS.map(group)),
    show(next) {
      view = next;
      const options = cube.measures.map(({ name }) => [name, name, measureHint(cube, name)]);
      fill(
        measure,
        field(
          t("why.measure"),
          select(options, view.why, (why) => change(changed(view, { why })), { name: "why" }),
        ),
        measureNote(cube, view.why),
      );
      PERIODS.forEach((name, at) => ranges[at].set(span(rangeIn(view[name]))));
    },
  };
}

function headline(cube, view, totals) {
  const { format } = measureOf(cube, view.why);
  const total = (name) => {
    const range = rangeIn(view[name]);
    const value = formatMeasure(totals[name].value, totals.type, format) ?? "–";
    return stat(
      t(`why.${name}`),
      value,
      `${rangeText(range)} · ${periods(cube.grain, periodCount(span(range), cube.grain))}`,
    );
  };
  const end = PERIODS.map((name) => cutOff(cube, { ...view, ...rangeIn(view[name]) })).find(Boolean);
  const isKnown = PERIODS.every((name) => totals[name].value !== null);
  return [
    h(
      "div.stats.change",
      PERIODS.map(total),
      stat(
        t("compare.change"),
        isKnown ? formatDifference(totals.change, format) : "–",
        format !== "percent" && changeText(totals.after.value, totals.before.value),
      ),
    ),
    end && notice("warn", t("why.partial", { last: lastBefore(end) })),
    isKnown &&
      PERIODS.some((name) => span(rangeIn(view[name])).start < dataStart(cube)) &&
      notice("warn", startNote(cube)),
  ];
}

/** The facts of several answers as those of one. */
function together(answers) {
  const routes = new Set(answers.map(({ route }) => route));
  return {
    route: routes.size === 1 ? answers[0].route : "mixed",
    approximate: answers.some(({ approximate }) => approximate),
    from_memory: answers.every(({ from_memory }) => from_memory),
    elapsed_ms: answers.reduce((sum, { elapsed_ms }) => sum + elapsed_ms, 0),
  };
}

function ranking(cube, view, totals, found, change) {
  const ranked = found.filter(({ members }) => members.length > 0).sort((one, other) => other.focus - one.focus);
  const scale = Math.max(...ranked.flatMap(({ members }) => members.map(({ effect }) => Math.abs(effect))));
  return [
    ranked.length === 0 && empty(t("why.nothing"), t("why.nothingHint")),
    ranked.some(({ addsUp }) => !addsUp) && notice("info", t("why.notAdditive")),
    ranked.map((effects) => breakdown(cube, view, totals, effects, scale, change)),
    ranked.length > 0 && h("p.muted", t("why.method")),
    h("div.row", answerFacts(together([totals, ...found].flatMap(({ answers }) => answers)))),
  ];
}

/** Asks about one dimension after another, so that it takes no more of the server than one user's queries do. */
async function findCauses(cube, view, totals, show, change, signal) {
  const found = [];
  const failures = [];
  for (const { name } of cube.dimensions.slice(1)) {
    show(loading(t("why.working", { dimension: name })));
    const effects = await loadEffects(cube, view, name, totals, signal).catch(
      onError((error) => failures.push(h("section.stack.close", h("h3", name), errorNotice(error)))),
    );
    if (signal.aborted) return;
    if (effects) found.push(effects);
  }
  show([failures, ranking(cube, view, totals, found, change)]);
}

/** How a measure changed between two periods, and which members of which dimensions account for that. */
export async function explanation(cube, view, change, signal) {
  if (PERIODS.some((name) => view[name][0] >= view[name][1])) return notice("warn", t("range.backwards"));
  const totals = await loadTotals(cube, view, signal);
  if (!isNumeric(totals.type)) return empty(t("why.notNumeric"), t("why.notNumericHint"));
  const blank = PERIODS.find((name) => totals[name].records === 0 || totals[name].value === null);
  if (blank) {
    return [
      headline(cube, view, totals),
      empty(t("why.noRows", { range: rangeText(rangeIn(view[blank])) }), t("why.noRowsHint")),
    ];
  }
  const causes = h("div.stack.causes");
  findCauses(cube, view, totals, (content) => fill(causes, content), change, signal);
  return [headline(cube, view, totals), causes];
}
