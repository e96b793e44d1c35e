import { get, post, remove, session } from "../base/api.js";
import { fill, h } from "../base/dom.js";
import { moment } from "../base/format.js";
import { t } from "../base/texts.js";
import { dialog } from "../parts/overlays.js";
import { empty, errorNotice, live, notice, onError, toastError } from "../parts/states.js";
import { table } from "../parts/table.js";
import { badge, copyButton, field, pageHeader } from "../parts/widgets.js";

const BADGES = { active: "finished", suspended: "pending", expired: "cancelled" };

const closeButton = (label) =>
  h("button", { type: "button", onclick: ({ target }) => target.closest("dialog").close() }, label);

function showSecret({ user, name, token }) {
  dialog(
    t("tokens.madeTitle", { name }),
    notice("warn", t("tokens.shownOnce")),
    h("code.secret", token),
    h("p.muted", t("tokens.use", { user })),
    h("footer", copyButton(token), closeButton(t("app.close"))),
  );
}

function askForToken(made) {
  const name = h("input", { name: "name", required: true, autofocus: true, autocomplete: "off", maxlength: 100 });
  const days = h("input", { name: "days", type: "number", required: true, min: 1, max: 366, value: 90 });
  const errorArea = h("div");
  const submit = h("button.primary", t("tokens.make"));
  function onsubmit(event) {
    event.preventDefault();
    submit.disabled = true;
    post("tokens", { name: name.value, days: days.valueAsNumber }).then(
      (token) => {
        element.close();
        showSecret(token);
        made();
      },
      onError((error) => {
        fill(errorArea, errorNotice(error));
        submit.disabled = false;
      }),
    );
  }
  const element = dialog(
    t("tokens.new"),
    h(
      "form.stack",
      { onsubmit },
      field(t("tokens.name"), name),
      field(t("tokens.days"), days),
      errorArea,
      h("footer", closeButton(t("app.cancel")), submit),
    ),
  );
}

function confirmRevoke(token, revoked) {
  const onclick = () => {
    element.close();
    remove(`tokens/${encodeURIComponent(token.id)}`).then(revoked, toastError);
  };
  const element = dialog(
    t("tokens.revokeTitle", token),
    h("p", t("tokens.revokeHint")),
    h("footer", closeButton(t("app.cancel")), h("button.danger", { onclick }, t("tokens.revoke"))),
  );
}

const nameCell = (token) => [
  h("bdi", token.name),
  token.login_needed_by &&
    token.status !== "expired" &&
    h(
      "div.muted",
      token.status === "active" ? t("tokens.loginBy", { time: moment(token.login_needed_by) }) : t("tokens.loginAgain"),
    ),
];

/** The user's own tokens, or for an operator everyone's. */
export function tokensPage(route, signal) {
  const columns = [
    {
      title: t("column.state"),
      kind: "tight",
      cell: (token) => badge(BADGES[token.status], t(`tokenStatus.${token.status}`)),
    },
    { title: t("tokens.name"), kind: "wide", cell: nameCell },
    session.canOperate() && { title: t("column.user"), kind: "tight", cell: (token) => token.user },
    { title: t("tokens.created"), kind: "tight", cell: (token) => h("span.muted", moment(token.created_at)) },
    { title: t("tokens.expires"), kind: "tight", cell: (token) => moment(token.expires_at) },
    {
      title: "",
      kind: "tight",
      cell: (token) => h("button", { onclick: () => confirmRevoke(token, page.refresh) }, t("tokens.revoke")),
    },
  ].filter(Boolean);
  const page = live({
    load: () => get("tokens", signal),
    render: ({ tokens }) =>
      tokens.length === 0
        ? empty(t("tokens.none"), t("tokens.noneHint"))
        : h("section.card", table(t("tokens.title"), columns, tokens)),
    signal,
  });
  const add = h("button.primary", { onclick: () => askForToken(page.refresh) }, t("tokens.new"));
  return [pageHeader(t("tokens.title"), t("tokens.subtitle"), add), page.element];
}
