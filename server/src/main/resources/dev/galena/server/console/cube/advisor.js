import { cubePath, get, session } from "../base/api.js";
import { h } from "../base/dom.js";
import { bytes, count, rounded } from "../base/format.js";
import { message } from "../base/messages.js";
import { cubeHref, jobHref } from "../base/route.js";
import { t, word } from "../base/texts.js";
import { startJob } from "../parts/jobs.js";
import { dialog } from "../parts/overlays.js";
import { loaded, notice, toastError } from "../parts/states.js";
import { table } from "../parts/table.js";
import { badge } from "../parts/widgets.js";
import { cuboidName } from "./lattice.js";

const changeBadge = (change) =>
  change === "add"
    ? badge("add", t("advisor.add"))
    : change === "drop"
      ? badge("remove", t("advisor.drop"))
      : h("span.muted", t("advisor.keep"));

const sizeAndQueries = () => [
  { title: t("health.size"), kind: "number", cell: (item) => bytes(item.bytes) },
  { title: t("queries.title"), kind: "number", cell: (item) => count(item.queries) },
];

const cuboidTable = (advice) =>
  advice.add.length + advice.drop.length > 0 &&
  table(
    t("advisor.title"),
    [
      {
        title: t("column.change"),
        kind: "tight",
        cell: (item) => changeBadge(advice.add.includes(item) ? "add" : "drop"),
      },
      {
        title: t("plan.cuboid"),
        kind: "wide",
        cell: (item) => [cuboidName(item.dimensions), item.sketches && h("span.muted", ` · ${t("advisor.sketches")}`)],
      },
      ...sizeAndQueries(),
    ],
    [...advice.add, ...advice.drop],
    8,
  );

const narrowTable = (cubes) =>
  cubes.length > 0 &&
  table(
    t("advisor.narrow"),
    [
      { title: t("column.change"), kind: "tight", cell: (cube) => changeBadge(cube.change) },
      {
        title: t("advisor.narrow"),
        kind: "wide",
        cell: (cube) =>
          h(
            "div.stack.close",
            h("span", cube.name),
            h("code", [word("grain", cube.grain), ...cube.dimensions].join(", ")),
            cube.measures.length > 0 && h("code.muted", cube.measures.join(", ")),
            cube.yaml && h("details", h("summary", "YAML"), h("pre", cube.yaml)),
          ),
      },
      ...sizeAndQueries(),
      {
        title: t("advisor.fewerRows"),
        kind: "number",
        cell: (cube) => (cube.expected_gain ? `${rounded(cube.expected_gain)}×` : "–"),
      },
    ],
    cubes,
    20,
  );

function confirm(advice) {
  // The id makes the job build what this dialog shows, whatever has been asked since.
  const apply = () => {
    element.close();
    startJob(advice.cube, "advise", { id: advice.id }).then((job) => location.assign(jobHref(job)), toastError);
  };
  const element = dialog(
    `${t("advisor.apply")} · ${advice.cube}`,
    h("p.muted", t("advisor.explain")),
    cuboidTable(advice),
    narrowTable(advice.narrow_cubes.filter((cube) => cube.change !== "keep")),
    h(
      "footer",
      h("button", { autofocus: true, onclick: () => element.close() }, t("app.cancel")),
      h("button.primary", { onclick: apply }, t("advisor.apply")),
    ),
  );
}

const MISSING_SHOWN = 5;

function adviceBody(advice) {
  const verdict =
    advice.missing.length > 0 || advice.narrow_cubes.length > 0
      ? t("advisor.nothing")
      : advice.queries === 0
        ? t("advisor.noQueries")
        : t("advisor.content", { n: advice.queries });
  return [
    cuboidTable(advice),
    narrowTable(advice.narrow_cubes),
    advice.id
      ? h(
          "div.row",
          h(
            "span.muted.grow",
            advice.expected_gain > 1 && [
              t("advisor.basis", { n: advice.queries }),
              " ",
              t("advisor.gain", { times: rounded(advice.expected_gain) }),
            ],
          ),
          session.canOperate() && h("button.primary", { onclick: () => confirm(advice) }, t("advisor.apply")),
        )
      : h("p.muted", verdict),
    advice.missing
      .slice(0, MISSING_SHOWN)
      .map((missing) =>
        notice("info", t("advisor.missing", { n: missing.queries }), [
          h("pre", missing.example),
          h("p", message(missing.advice)),
        ]),
      ),
    advice.merges_due.length > 0 && notice("info", t("advisor.merges", { n: advice.merges_due.length })),
  ];
}

/** What the query log suggests for a cube. */
export const advisor = (name, signal) =>
  h(
    "div.stack.advice",
    h("h3", h("a", { href: cubeHref(name) }, name)),
    loaded(() => get(`${cubePath(name)}/advice`, signal), adviceBody),
  );
