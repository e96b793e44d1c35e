import { query } from "../base/api.js";
import { fill, h } from "../base/dom.js";
import { duration, rounded } from "../base/format.js";
import { latestOnly } from "../base/poll.js";
import { t } from "../base/texts.js";
import { errorNotice, loading, notice, onError } from "../parts/states.js";
import { meter } from "../parts/widgets.js";
import { clausesOf } from "./clauses.js";
import { compareAnswers, firstMissingRow } from "./comparison.js";

const TONES = {
  same: "good",
  reordered: "good",
  sameStart: "good",
  limited: "good",
  tied: "good",
  open: "info",
  unknown: "warn",
  floating: "warn",
  approximate: "info",
  different: "bad",
};

/**
 * A LIMIT may leave open which rows are returned. If answers differ, one without ORDER BY is checked against all rows,
 * and one with it is asked of both sides again, in an order that has no ties.
 */
async function judge(answer, source, ask) {
  const found = compareAnswers(answer, source);
  if (!found.rows) return found;
  const { ordered, arbitrary, untied, unlimited } = clausesOf(answer.sql);
  if (arbitrary) return { verdict: "open" };
  if (!unlimited || found.verdict === "approximate") return found;
  if (ordered) {
    const sql = untied(answer.columns);
    return compareAnswers(await ask(sql, false), await ask(sql, true)).verdict === "same" ? { verdict: "tied" } : found;
  }
  const all = await ask(unlimited, true);
  if (!firstMissingRow(answer, all)) return { verdict: "limited" };
  return all.truncated ? { verdict: "open" } : found;
}

function outcome(answer, source, { verdict, rows }) {
  const [ours, theirs] = [answer, source].map((each) => Math.max(0.1, each.elapsed_ms));
  const sides = [t(`route.${answer.route}`), t("route.source")];
  const bar = (time, at) => [
    h("span", sides[at]),
    meter(time / Math.max(ours, theirs)),
    h("span.number", duration(time)),
  ];
  return [
    notice(
      TONES[verdict],
      t(`verdict.${verdict}`, { n: answer.rows.length }),
      rows &&
        h(
          "pre",
          rows.map((row, at) => `${sides[at]}: ${JSON.stringify(row)}\n`),
        ),
    ),
    h("div.race", [ours, theirs].map(bar)),
    h("p.muted", t("check.ratio", { times: rounded(Number((theirs / ours).toPrecision(2))) })),
  ];
}

/** A button that runs an answer's statement on the source too, and then compares rows and time. */
export function sourceCheck(answer, limit, signal) {
  const nextRun = latestOnly(signal);
  const result = h("div.stack.close.check-result", { role: "status" });
  const button = h("button", { onclick: () => (running ? stop() : run()) }, t("check.run"));
  let running = false;

  function finish(content) {
    running = false;
    fill(button, t("check.run"));
    fill(result, content);
  }

  function stop() {
    nextRun.cancel();
    finish(null);
  }

  function run() {
    running = true;
    fill(button, t("sql.stop"));
    fill(result, loading(t("check.running")));
    const thisRun = nextRun();
    const ask = (sql, source) => query(sql, { limit, source, signal: thisRun });
    ask(answer.sql, true)
      .then(async (source) => finish(outcome(answer, source, await judge(answer, source, ask))))
      .catch(onError((error) => finish(errorNotice(error))));
  }

  return h("div.stack.close", button, result);
}
