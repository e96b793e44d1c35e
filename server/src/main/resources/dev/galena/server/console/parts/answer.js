import { h } from "../base/dom.js";
import { duration } from "../base/format.js";
import { message } from "../base/messages.js";
import { t } from "../base/texts.js";
import { badge } from "./widgets.js";

export const routeBadge = (route) => badge(route, t(`route.${route}`));

/** Where an answer came from, and how long it took. */
export const answerFacts = (answer) =>
  h(
    "span.row.facts",
    routeBadge(answer.route),
    answer.approximate && badge("approximate", t("answer.approximate")),
    h("span.muted", duration(answer.elapsed_ms), answer.from_memory && ` · ${t("answer.fromMemory")}`),
  );

/** Why no cube served the query, and the lines of galena.yaml that would fix that. */
export const missReason = ({ reason, advice }) => [
  reason && h("p.message", message(reason)),
  advice && [h("p.muted", t("plan.advice")), h("pre", message(advice))],
];
