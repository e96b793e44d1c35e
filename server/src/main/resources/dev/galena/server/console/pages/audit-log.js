import { get, session } from "../base/api.js";
import { fill, h } from "../base/dom.js";
import { cellText } from "../base/exact.js";
import { moment } from "../base/format.js";
import { message } from "../base/messages.js";
import { latestOnly } from "../base/poll.js";
import { href, updateAddress } from "../base/route.js";
import { t, word } from "../base/texts.js";
import { empty, loaded } from "../parts/states.js";
import { table } from "../parts/table.js";
import { pageHeader, select } from "../parts/widgets.js";

const PAGE = 100;
const EVENTS = [
  "statement",
  "login",
  "logout",
  "refusal",
  "job_submitted",
  "job_cancelled",
  "job_retried",
  "job_removed",
  "token_created",
  "token_revoked",
  "user_added",
  "user_removed",
  "password_changed",
  "role_changed",
  "groups_changed",
  "model_changed",
  "model_refused",
];

const isEmpty = (value) => value === null || value.length === 0;

function fieldValue(name, value) {
  if (name === "sql") return h("code", value);
  return h("bdi", name === "message" ? message(value) : cellText(value));
}

/** The fields keep the names that they have in the log's files. */
const details = ({ time, event, user, ...fields }) =>
  h(
    "ul.fields",
    Object.entries(fields)
      .filter(([, value]) => !isEmpty(value))
      .map(([name, value]) => h("li", h("span.muted", name), " ", fieldValue(name, value))),
  );

export function auditLogPage({ parameters }, signal) {
  if (!session.canOperate()) return empty(t("fault.FORBIDDEN"), t("auditLog.operatorsOnly"));
  const filter = Object.fromEntries(["user", "event", "before"].map((name) => [name, parameters.get(name) ?? ""]));
  const list = h("div");
  const start = latestOnly(signal);
  const columns = [
    { title: t("column.when"), kind: "tight", cell: ({ time }) => h("span.muted", { title: time }, moment(time)) },
    { title: t("column.user"), kind: "tight", cell: (entry) => h("bdi", entry.user) },
    { title: t("auditLog.event"), kind: "tight", cell: (entry) => word("event", entry.event) },
    { title: t("auditLog.details"), kind: "wide", cell: details },
  ];

  function render({ entries }) {
    if (entries.length === 0) return empty(t("auditLog.none"), t("auditLog.noneHint"));
    const older = () => show({ before: entries[PAGE - 1].time });
    return h(
      "section.card",
      table(t("auditLog.title"), columns, entries.slice(0, PAGE), PAGE),
      entries.length > PAGE && h("div.more", h("button", { onclick: older }, t("jobs.older"))),
    );
  }

  function show(change) {
    const chosen = Object.fromEntries(Object.entries(Object.assign(filter, change)).filter(([, value]) => value));
    updateAddress(href("audit-log", chosen));
    const search = new URLSearchParams({ ...chosen, limit: PAGE + 1 });
    fill(
      list,
      loaded(() => get(`audit-log?${search}`, start()), render),
    );
  }

  const user = h("input", {
    name: "user",
    type: "search",
    value: filter.user,
    placeholder: t("column.user"),
    "aria-label": t("column.user"),
    autocapitalize: "none",
    onchange: () => show({ user: user.value.trim(), before: "" }),
  });
  const event = select(
    [["", t("auditLog.all")], ...EVENTS.map((each) => [each, t(`event.${each}`)])],
    filter.event,
    (chosen) => show({ event: chosen, before: "" }),
    { "aria-label": t("auditLog.event") },
  );
  const newest = h("button", { onclick: () => show({ before: "" }) }, t("auditLog.newest"));
  show({});
  return [pageHeader(t("auditLog.title"), t("auditLog.subtitle"), user, event, newest), list];
}
