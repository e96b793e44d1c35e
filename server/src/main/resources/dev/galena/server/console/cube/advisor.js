import { cubePath, get, session } from "../base/api.js";
import { h } from "../base/dom.js";
import { bytes, count, rounded } from "../base/format.js";
import { cubeHref, jobHref } from "../base/route.js";
import { t } from "../base/texts.js";
import { dialog } from "../parts/overlays.js";
import { loaded, notice, toastError } from "../parts/states.js";
import { table } from "../parts/table.js";
import { badge } from "../parts/widgets.js";
import { startJob } from "./actions.js";
import { cuboidName } from "./lattice.js";

const proposals = (advice) =>
  table(
    t("advisor.title"),
    [
      {
        title: t("column.change"),
        kind: "tight",
        cell: (item) =>
          advice.add.includes(item) ? badge("add", t("advisor.add")) : badge("remove", t("advisor.drop")),
      },
      {
        title: t("plan.cuboid"),
        kind: "wide",
        cell: (item) => [cuboidName(item.dimensions), item.sketches && h("span.muted", ` · ${t("advisor.sketches")}`)],
      },
      { title: t("health.size"), kind: "number", cell: (item) => bytes(item.bytes) },
      { title: t("queries.title"), kind: "number", cell: (item) => count(item.queries) },
    ],
    [...advice.add, ...advice.drop],
    8,
  );

function confirm(advice) {
  const apply = () => {
    element.close();
    startJob(advice.cube, "advise", {}).then((job) => location.assign(jobHref(job)), toastError);
  };
  const element = dialog(
    `${t("advisor.apply")} · ${advice.cube}`,
    h("p.muted", t("advisor.explain")),
    proposals(advice),
    h(
      "footer",
      h("button", { autofocus: true, onclick: () => element.close() }, t("app.cancel")),
      h("button.primary", { onclick: apply }, t("advisor.apply")),
    ),
  );
}

function adviceBody(advice) {
  const hasProposals = advice.add.length + advice.drop.length > 0;
  const verdict = advice.queries === 0 ? t("advisor.noQueries") : t("advisor.content", { n: advice.queries });
  return [
    hasProposals
      ? [
          proposals(advice),
          h(
            "div.row",
            h(
              "span.muted.grow",
              t("advisor.basis", { n: advice.queries }),
              " ",
              advice.expected_gain > 1 && t("advisor.gain", { times: rounded(advice.expected_gain) }),
            ),
            session.canOperate() && h("button.primary", { onclick: () => confirm(advice) }, t("advisor.apply")),
          ),
        ]
      : h("p.muted", verdict),
    advice.missing.map((missing) =>
      notice("info", t("advisor.missing", { n: missing.queries }), h("pre", missing.advice)),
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
