import { get, post, query } from "../base/api.js";
import { fill, h } from "../base/dom.js";
import { latestOnly } from "../base/poll.js";
import { href, updateAddress } from "../base/route.js";
import { t } from "../base/texts.js";
import { answerFacts, routeBadge } from "../parts/answer.js";
import { downloadButton } from "../parts/download.js";
import { empty, errorNotice, loaded, loading, notice, onError } from "../parts/states.js";
import { card, pageHeader, tabs } from "../parts/widgets.js";
import { sourceCheck } from "../sql/check.js";
import { nameInSql } from "../sql/completion.js";
import { loadEditor, sqlEditor } from "../sql/editor.js";
import { planView } from "../sql/plan.js";
import { resultChart, resultTable } from "../sql/results.js";
import { schemaList } from "../sql/schema.js";

const MAX_ROWS = 10_000;
const MAX_SQL_IN_ADDRESS = 8000;
const DRAFT = "galena.sql";

function example([first]) {
  if (!first) return "";
  if (!first.cube || first.columns.length === 0) return `SELECT *\nFROM ${nameInSql(first.name)}\nLIMIT 100`;
  const measures = first.measures.slice(0, 2).map((name) => `measure(${nameInSql(name)}) AS ${nameInSql(name)}`);
  const outputs = [nameInSql(first.columns[0].name), ...measures];
  return `SELECT ${outputs.join(", ")}\nFROM ${nameInSql(first.name)}\nGROUP BY ALL\nORDER BY 1`;
}

function workbench(tables, parameters, signal) {
  const nextRun = latestOnly(signal);
  const output = h("div.stack.output", h("section.card", empty(t("sql.ready"), t("sql.readyHint"))));
  const stop = h("button", { hidden: true, onclick: cancel }, t("sql.stop"));
  const editor = sqlEditor({
    text: parameters.get("sql") ?? sessionStorage.getItem(DRAFT) ?? example(tables),
    tables,
    run,
    edited(text) {
      sessionStorage.setItem(DRAFT, text);
      // Clears the address, or a reload would replace the edited text with the statement that last ran.
      updateAddress(href("sql"));
    },
  });
  let tab;

  function finish(content) {
    if (document.activeElement === stop) editor.focus();
    stop.hidden = true;
    fill(output, content);
  }

  function cancel() {
    nextRun.cancel();
    finish(notice("info", t("sql.stopped")));
  }

  function submit(ask, view) {
    const sql = editor.statement();
    if (!sql) return;
    const running = nextRun();
    stop.hidden = false;
    fill(output, h("section.card", loading(t("sql.running"))));
    // Saves the whole text, or a reload would keep only the selection that was run.
    if (editor.text().length <= MAX_SQL_IN_ADDRESS) updateAddress(href("sql", { sql: editor.text() }));
    ask(sql, running).then(
      (reply) => finish(view(reply, running)),
      onError((error) => finish(errorNotice(error))),
    );
  }

  function answerView(answer, running) {
    const views = tabs(
      [
        ["table", t("sql.results")],
        ["chart", t("sql.chart")],
      ],
      tab,
      (chosen) => {
        tab = chosen;
        return tab === "chart" ? resultChart(answer, running) : resultTable(answer);
      },
    );
    const rows = answer.truncated ? t("sql.cut", { n: MAX_ROWS }) : t("sql.rows", { n: answer.rows.length });
    return h(
      "div.answer",
      h(
        "section.card",
        views.element,
        h("div.row", h("span.muted.grow", rows), downloadButton(answer.sql, "galena", running)),
      ),
      card(
        t("plan.title"),
        answerFacts(answer),
        planView(answer.plan, running),
        answer.route !== "source" && sourceCheck(answer, MAX_ROWS, running),
      ),
    );
  }

  function run() {
    submit((sql, running) => query(sql, { limit: MAX_ROWS, signal: running }), answerView);
  }

  function explain() {
    submit(
      (sql, running) => post("explain", { sql }, running),
      (reply, running) => card(t("plan.title"), routeBadge(reply.route), planView(reply.plan, running)),
    );
  }

  const buttons = h(
    "div.row",
    h("button.primary", { onclick: run }, t("sql.run")),
    h("button", { onclick: explain }, t("sql.explain")),
    stop,
    h("span.muted.keys", t("sql.keys")),
  );
  return h("div.workbench", h("section.card", editor.element, buttons), output, schemaList(tables, editor.insert));
}

export function sqlPage({ parameters }, signal) {
  const cubesFirst = (tables) => tables.toSorted((one, other) => other.cube - one.cube);
  return [
    pageHeader("SQL", t("sql.subtitle")),
    loaded(
      () => Promise.all([get("tables", signal), loadEditor()]),
      ([{ tables }]) => workbench(cubesFirst(tables), parameters, signal),
    ),
  ];
}
