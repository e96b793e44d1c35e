import { get, post, remove, session } from "../base/api.js";
import { fill, h } from "../base/dom.js";
import { moment } from "../base/format.js";
import { href } from "../base/route.js";
import { t } from "../base/texts.js";
import { dialog } from "../parts/overlays.js";
import { empty, errorNotice, loaded, notice, onError, toast, toastError } from "../parts/states.js";
import { table } from "../parts/table.js";
import { field } from "../parts/widgets.js";

const MAX_NAME_LENGTH = 100;

const isOwn = (view) => view.owner === session.current().user;

const closeButton = (label) =>
  h("button", { type: "button", onclick: ({ target }) => target.closest("dialog").close() }, label);

/** Asks for a name, and saves a view's parameters under it. It says so if that replaces one of the user's views. */
export async function saveView(cube, parameters, signal) {
  const taken = (await get("views", signal)).views.filter(isOwn).map((view) => view.name);
  const notes = h("div");
  const save = h("button.primary", t("views.save"));
  const name = h("input", {
    name: "name",
    required: true,
    autofocus: true,
    autocomplete: "off",
    maxlength: MAX_NAME_LENGTH,
    oninput() {
      const replaces = taken.includes(name.value.trim());
      fill(notes, replaces && notice("warn", t("views.replaces")));
      fill(save, replaces ? t("views.replace") : t("views.save"));
    },
  });
  function onsubmit(event) {
    event.preventDefault();
    post("views", { name: name.value, cube, parameters }).then(
      (view) => {
        element.close();
        toast(notice("good", t("views.saved", { name: view.name })));
      },
      onError((error) => fill(notes, errorNotice(error))),
    );
  }
  const element = dialog(
    t("views.saveTitle"),
    h(
      "form.stack",
      { onsubmit },
      field(t("views.name"), name),
      h("p.muted", t("views.shared")),
      notes,
      h("footer", closeButton(t("app.cancel")), save),
    ),
  );
}

function confirmDelete(view, deleted) {
  const onclick = () => {
    element.close();
    remove(`views/${encodeURIComponent(view.id)}`).then(deleted, toastError);
  };
  const element = dialog(
    t("views.deleteTitle", { name: view.name }),
    h("footer", closeButton(t("app.cancel")), h("button.danger", { onclick }, t("views.delete"))),
  );
}

/** Lists everyone's saved views, the user's own first. */
export function browseViews(signal) {
  const list = h("div");
  const columns = [
    {
      title: t("views.name"),
      kind: "name",
      cell: (view) => [
        h("a", { href: href("explore", view.parameters), onclick: () => element.close() }, view.name),
        h("div.muted", `${view.cube} · ${view.owner} · ${moment(view.saved_at)}`),
      ],
    },
    {
      title: "",
      kind: "tight",
      cell: (view) =>
        (isOwn(view) || session.canOperate()) &&
        h("button", { onclick: () => confirmDelete(view, refresh) }, t("views.delete")),
    },
  ];
  const render = ({ views }) =>
    views.length === 0
      ? empty(t("views.none"), t("views.noneHint"))
      : table(
          t("views.title"),
          columns,
          views.toSorted((one, other) => isOwn(other) - isOwn(one)),
        );
  const refresh = () =>
    fill(
      list,
      loaded(() => get("views", signal), render),
    );
  const element = dialog(t("views.title"), refresh(), h("footer", closeButton(t("app.close"))));
}
