import { get } from "../base/api.js";
import { h } from "../base/dom.js";
import { count, duration } from "../base/format.js";
import { href, updateAddress } from "../base/route.js";
import { t } from "../base/texts.js";
import { advisor } from "../cube/advisor.js";
import { missReason, routeBadge } from "../parts/answer.js";
import { empty, loaded } from "../parts/states.js";
import { table } from "../parts/table.js";
import { card, pageHeader, tabs } from "../parts/widgets.js";

const USERS_NAMED = 3;

/** A shape has no values, so only a statement that the server still holds can be opened. */
const statement = ({ shape, sql }) =>
  sql
    ? h("a.shape", { href: href("sql", { sql }), title: t("explore.openInSql") }, h("code", shape))
    : h("div.shape", h("code", shape));

const userList = (users) =>
  h(
    "span",
    { title: users.join("\n") },
    [
      ...users.slice(0, USERS_NAMED),
      ...(users.length > USERS_NAMED ? [t("app.andMore", { n: users.length - USERS_NAMED })] : []),
    ].join(t("app.comma")) || "–",
  );

function shapes(tab, log) {
  if (log.logged === 0)
    return empty(
      t("queries.none"),
      t("queries.noneHint"),
      h("a.button", { href: href("explore") }, t("explore.title")),
    );
  if (log[tab].length === 0) return empty(t("queries.noneMissed"), t("queries.noneMissedHint"));
  const list = table(
    t(`queries.${tab}`),
    [
      {
        title: t("queries.shape"),
        kind: "wide",
        cell: (entry) => h("div.stack.close", statement(entry), !entry.cube && missReason({ reason: entry.reason })),
      },
      {
        title: t("queries.route"),
        kind: "tight",
        cell: (entry) => [routeBadge(entry.route), h("div.muted", entry.cube)],
      },
      { title: t("queries.users"), cell: ({ users }) => userList(users) },
      { title: t("queries.runs"), kind: "number", cell: (entry) => count(entry.count) },
      { title: t("queries.stopped"), kind: "number", cell: (entry) => (entry.stopped ? count(entry.stopped) : "–") },
      { title: t("queries.mean"), kind: "number", cell: (entry) => duration(entry.mean_ms) },
      { title: t("queries.most"), kind: "number", cell: (entry) => duration(entry.max_ms) },
      {
        title: t("plan.rowsRead"),
        kind: "number",
        cell: (entry) => (entry.cube && entry.rows_read !== null ? count(entry.rows_read) : "–"),
      },
    ],
    log[tab],
    8,
  );
  return [list, log[tab].some(({ sql }) => !sql) && h("p.muted", t("queries.noValues"))];
}

export function queriesPage({ parameters }, signal) {
  const lists = (log) =>
    tabs(
      ["slow", "missed"].map((tab) => [tab, t(`queries.${tab}`)]),
      parameters.get("tab"),
      (tab) => {
        updateAddress(href("queries", tab === "slow" ? {} : { tab }));
        return shapes(tab, log);
      },
    ).element;
  const advice = ({ cubes }) =>
    cubes.length === 0
      ? empty(t("overview.noCubes"), t("overview.noCubesHint"))
      : cubes[0].limited
        ? h("p.muted", t("advisor.limited"))
        : cubes.map((cube) => advisor(cube.name, signal));
  return [
    pageHeader(t("queries.title"), t("queries.subtitle")),
    h(
      "section.card",
      loaded(() => get("queries", signal), lists),
    ),
    card(
      t("advisor.title"),
      null,
      loaded(() => get("cubes", signal), advice),
    ),
  ];
}
