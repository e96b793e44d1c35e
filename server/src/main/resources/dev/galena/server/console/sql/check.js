import { query } from "../base/api.js";
import { fill, h } from "../base/dom.js";
import { duration, rounded } from "../base/format.js";
import { latestOnly } from "../base/poll.js";
import { t } from "../base/texts.js";
import { errorNotice, loading, notice, onError } from "../parts/states.js";
import { meter } from "../parts/widgets.js";
import { compareAnswers } from "./comparison.js";

const TONES = {
  same: "good",
  reordered: "good",
  sameStart: "good",
  unknown: "warn",
  floating: "warn",
  approximate: "info",
  different: "bad",
};

function outcome(answer, source) {
  const { verdict, rows } = compareAnswers(answer, source);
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
    query(answer.sql, { limit, source: true, signal: nextRun() }).then(
      (source) => finish(outcome(answer, source)),
      onError((error) => finish(errorNotice(error))),
    );
  }

  return h("div.stack.close", button, result);
}
