import { get, session } from "../base/api.js";
import { fill, h } from "../base/dom.js";
import { beginSingleSignOn, singleSignOnFailure } from "../base/sso.js";
import { t } from "../base/texts.js";
import { errorNotice, notice, onError } from "../parts/states.js";
import { field } from "../parts/widgets.js";

export function loginPage(signal) {
  const user = h("input", {
    name: "user",
    autocomplete: "username",
    autocapitalize: "none",
    required: true,
    autofocus: true,
  });
  const password = h("input", { name: "password", type: "password", autocomplete: "current-password", required: true });
  const failure = singleSignOnFailure();
  const errorArea = h(
    "div",
    session.expired && notice("info", t("login.lapsed")),
    failure && h("div", { role: "alert" }, notice("bad", t(`sso.${failure}`))),
  );
  const submit = h("button.primary", t("login.in"));
  const hint = h("p.muted", t("login.hint"));

  get("login", signal).then(
    ({ single_sign_on }) => {
      if (!single_sign_on) return;
      errorArea.after(
        h("button.primary", { type: "button", onclick: beginSingleSignOn }, t("sso.logIn")),
        h("p.muted", t("sso.orPassword")),
      );
      submit.classList.remove("primary");
      hint.remove();
    },
    onError((error) => fill(errorArea, errorNotice(error))),
  );

  function onsubmit(event) {
    event.preventDefault();
    submit.disabled = true;
    session.logIn(user.value, password.value).catch(
      onError((error) => {
        fill(errorArea, errorNotice(error.code === "UNAUTHENTICATED" ? { code: error.code } : error));
        submit.disabled = false;
        password.select();
      }),
    );
  }

  return h(
    "form.card.login",
    { onsubmit },
    h("h1", t("login.in")),
    errorArea,
    field(t("login.user"), user),
    field(t("login.password"), password),
    submit,
    hint,
  );
}
