import { get, post, query } from "../base/api.js";
import { fill, h } from "../base/dom.js";
import { latestOnly } from "../base/poll.js";
import { href, updateAddress } from "../base/route.js";
import { t } from "../base/texts.js";
import { answerFacts, routeBadge } from "../parts/answer.js";
import { downloadButtons } from "../parts/download.js";
import { empty, errorNotice, loaded, loading, notice, onError } from "../parts/states.js";
import { card, pageHeader, tabs } from "../parts/widgets.js";
import { resultChart } from "../sql/chart.js";
import { sourceCheck } from "../sql/check.js";
import { nameInSql } from "../sql/completion.js";
import { loadEditor, sqlEditor } from "../sql/editor.js";
import { planView } from "../sql/plan.js";
import { resultTable } from "../sql/results.js";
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

/** The visit holds the last run, with the open tab and the chart's settings, so that a change of language keeps them. */
function workbench(tables, parameters, signal, visit) {
  const nextRun = (visit.nextRun ??= latestOnly(visit.signal));
  const nextDrawing = latestOnly(signal);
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

  function finish(content) {
    if (document.activeElement === stop) editor.focus();
    stop.hidden = true;
    fill(output, content);
  }

  function cancel() {
    nextRun.cancel();
    visit.run = null;
    finish(notice("info", t("sql.stopped")));
  }

  function show({ text, reply }) {
    const drawing = nextDrawing();
    stop.hidden = false;
    editor.clearErrors();
    fill(output, h("section.card", loading(t("sql.running"))));
    reply.then(
      (result) => drawing.aborted || finish((result.rows ? answerView : explanationView)(result, drawing)),
      onError((error) => {
        if (error.line && editor.text() === text) editor.markError(error);
        finish(errorNotice(error));
      }),
    );
  }

  function submit(ask) {
    const sql = editor.statement();
    if (!sql) return;
    // Saves the whole text, or a reload would keep only the selection that was run.
    if (editor.text().length <= MAX_SQL_IN_ADDRESS) updateAddress(href("sql", { sql: editor.text() }));
    visit.run = { text: editor.text(), reply: ask(sql, nextRun()), chart: {} };
    show(visit.run);
  }

  const explanationView = ({ route, plan }, running) =>
    card(t("plan.title"), routeBadge(route), planView(plan, running));

  function answerView(answer, running) {
    const views = tabs(
      [
        ["table", t("sql.results")],
        ["chart", t("sql.chart")],
      ],
      visit.tab,
      (tab) => {
        visit.tab = tab;
        return tab === "chart" ? resultChart(answer, visit.run.chart, running) : resultTable(answer);
      },
    );
    const rows = answer.truncated ? t("sql.cut", { n: MAX_ROWS }) : t("sql.rows", { n: answer.rows.length });
    return h(
      "div.answer",
      h("section.card", views.element, h("div.row", h("span.muted.grow", rows), downloadButtons(answer.sql, "galena"))),
      card(
        t("plan.title"),
        answerFacts(answer),
        planView(answer.plan, running),
        answer.route !== "source" && sourceCheck(answer, MAX_ROWS, running),
      ),
    );
  }

  function run() {
    submit((sql, running) => query(sql, { limit: MAX_ROWS, signal: running }));
  }

  function explain() {
    submit((sql, running) => post("explain", { sql }, running));
  }

  const buttons = h(
    "div.row",
    h("button.primary", { onclick: run }, t("sql.run")),
    h("button", { onclick: explain }, t("sql.explain")),
    stop,
    h("span.muted.keys", t("sql.keys")),
  );
  if (visit.run) show(visit.run);
  return h("div.workbench", h("section.card", editor.element, buttons), output, schemaList(tables, editor.insert));
}

export function sqlPage({ parameters }, signal, visit) {
  const cubesFirst = (tables) => tables.toSorted((one, other) => other.cube - one.cube);
  return [
    pageHeader("SQL", t("sql.subtitle")),
    loaded(
      () => Promise.all([get("tables", signal), loadEditor()]),
      ([{ tables }]) => workbench(cubesFirst(tables), parameters, signal, visit),
    ),
  ];
}
