import { fill, h } from "../base/dom.js";
import { axisMark } from "../base/format.js";
import { shortLabels } from "../base/labels.js";
import { library } from "../base/libraries.js";
import { locale } from "../base/texts.js";
import { errorNotice, onError } from "./states.js";

export const MAX_SERIES = 8;
export const MAX_BARS = 40;
export const MAX_POINTS = 5000;

const MAX_DOTS = 60;
const LABEL_CHARACTERS = 26;
const CHARACTER_PIXELS = 8;
/** Labels with more characters in all are turned, and need room. */
const MAX_LEVEL_CHARACTERS = 120;
const MAX_TITLE_LINES = 6;
const MAX_SERIES_IN_TOOLTIP = 13;
const DASHES = [[], [], [], [], [6, 3], [2, 3], [10, 3], [6, 3, 2, 3]];

/** Each bar needs room for its label, since a skipped one would seem to belong to its neighbour. */
const BAR_PIXELS = 18;
const AXIS_PIXELS = 70;

/** Hues that are this far apart never come close to repeating. */
const GOLDEN_ANGLE = 137.5;

/** A point without neighbours has no line, so it needs a dot. */
const isAlone = (values, at) => values[at - 1] == null && values[at + 1] == null;

/** A canvas does not wrap text. */
const wrapped = (text, length) => text.match(new RegExp(`.{1,${length}}`, "gsu"));

/**
 * A "line" or "bar" chart, which lives until the signal aborts. Each series has a `name`, `values` to draw, and `texts`
 * that give those values exactly. One that is `minor` is grey, and one that is `hidden` waits for a click in the legend. All of it is drawn on a canvas, so no label can be read as markup.
 * The axis follows `format`, if the values are those of a measure that has one.
 */
export function chart({ kind, labels, series, description, format, pick }, signal) {
  const canvas = h("canvas", { role: "img", "aria-label": description });
  const element = h("div.chart", canvas);
  const names = series.map(({ name }) => name);
  const [shortNames, ticks] = [names, labels].map((texts) => shortLabels(texts, LABEL_CHARACTERS));
  const lineLength = () => Math.max(LABEL_CHARACTERS, Math.floor(element.clientWidth / CHARACTER_PIXELS) - 8);
  let drawn;

  function draw() {
    if (signal.aborted) return;
    drawn?.destroy();
    const style = getComputedStyle(document.documentElement);
    const colour = (name) => style.getPropertyValue(name).trim();
    const seriesColour = (at) =>
      series[at].minor
        ? colour("--series-minor")
        : colour(`--series-${at}`) || `hsl(${(at * GOLDEN_ANGLE) % 360}, 50%, 55%)`;
    Object.assign(Chart.defaults, { color: colour("--muted"), locale: locale() });
    Chart.defaults.font.family = style.fontFamily;
    drawn = new Chart(canvas, {
      type: kind,
      data: {
        labels,
        datasets: series.map(({ values, minor, hidden }, at) => ({
          hidden,
          label: shortNames[at],
          data: values,
          borderColor: seriesColour(at),
          backgroundColor: seriesColour(at),
          ...(kind === "line"
            ? {
                borderWidth: 2,
                borderDash: minor ? [4, 3] : DASHES[at % DASHES.length],
                pointRadius: ({ dataIndex }) => (labels.length <= MAX_DOTS || isAlone(values, dataIndex) ? 2.5 : 0),
              }
            : { borderRadius: 3, maxBarThickness: 56 }),
        })),
      },
      options: {
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: series.length > MAX_SERIES_IN_TOOLTIP ? "nearest" : "index", intersect: false },
        onClick: (event, [hit]) => hit && drawn.isPointInArea(event) && setTimeout(() => pick?.(hit.index)),
        scales: {
          x: {
            grid: { display: false },
            border: { color: colour("--line") },
            ticks: {
              callback: (at) => ticks[at],
              ...(kind === "line" ? { maxRotation: 0, autoSkipPadding: 24 } : { maxRotation: 90, autoSkip: false }),
            },
          },
          y: {
            beginAtZero: true,
            grace: "4%",
            grid: { color: colour("--line") },
            border: { display: false },
            ticks: {
              callback: (value) => axisMark(value, format),
              maxTicksLimit: 6,
              ...(format === "integer" && { precision: 0 }),
            },
          },
        },
        plugins: {
          legend: {
            position: "bottom",
            labels:
              kind === "line"
                ? { usePointStyle: true, pointStyle: "line", pointStyleWidth: 24 }
                : { boxWidth: 10, boxHeight: 10 },
          },
          tooltip: {
            callbacks: {
              title: ([{ dataIndex }]) =>
                wrapped(shortLabels(labels, MAX_TITLE_LINES * lineLength())[dataIndex], lineLength()),
              label: ({ datasetIndex, dataIndex }) =>
                `${shortLabels(names, Math.max(LABEL_CHARACTERS, lineLength() - 20))[datasetIndex]}: ${series[datasetIndex].texts[dataIndex]}`,
            },
          },
        },
      },
    });
  }

  element.classList.toggle(
    "tall",
    series.length > MAX_SERIES + 1 || (kind === "bar" && ticks.join("").length > MAX_LEVEL_CHARACTERS),
  );
  element.classList.toggle("pickable", Boolean(pick));
  library("chart").then(
    () => {
      draw();
      addEventListener("galena:theme", draw, { signal });
      signal.addEventListener("abort", () => drawn?.destroy());
    },
    onError((error) => fill(element, errorNotice(error))),
  );
  if (kind === "bar") element.style.minWidth = `${AXIS_PIXELS + labels.length * BAR_PIXELS}px`;
  return h("div.chart-frame", element);
}
