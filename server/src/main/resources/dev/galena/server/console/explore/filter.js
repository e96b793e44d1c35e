import { query } from "../base/api.js";
import { fill, h } from "../base/dom.js";
import { cellText } from "../base/exact.js";
import { count } from "../base/format.js";
import { latestOnly } from "../base/poll.js";
import { t } from "../base/texts.js";
import { dialog } from "../parts/overlays.js";
import { errorNotice, loading, onError } from "../parts/states.js";
import { dataValue } from "../parts/table.js";
import { checkbox, select } from "../parts/widgets.js";
import { membersSql } from "./statement.js";
import { changed } from "./view.js";

const MAX_MEMBERS = 200;
const TYPING_MILLISECONDS = 200;

/** A dialog in which to choose the members of a dimension to keep or to leave out. */
export function editFilter(cube, view, dimension, change, signal) {
  const earlier = view.filters.find((filter) => filter.dimension === dimension);
  const chosen = new Set(earlier?.members);
  let exclude = Boolean(earlier?.exclude);
  let typing;
  const nextSearch = latestOnly(signal);
  const members = h("div.members");
  const counter = h("span.muted.grow");
  const updateCounter = () => fill(counter, t("filter.chosen", { n: chosen.size }));

  const choice = (member, records) =>
    checkbox([h("span.grow", dataValue(member)), h("span.muted", records)], chosen.has(member), (checked) => {
      chosen[checked ? "add" : "delete"](member);
      updateCounter();
    });

  function list(answer) {
    const found = new Map(answer.rows.map(([member, records]) => [cellText(member), count(records)]));
    const unlisted = search.value ? [] : [...chosen].filter((member) => !found.has(member));
    fill(
      members,
      [...unlisted, ...found.keys()].map((member) => choice(member, found.get(member))),
      found.size === 0 && h("p.muted", t("filter.none")),
      answer.truncated && h("p.muted", t("filter.cut", { n: MAX_MEMBERS })),
    );
  }

  function refresh() {
    if (members.children.length === 0) fill(members, loading());
    query(membersSql(cube, view, dimension, search.value), { limit: MAX_MEMBERS, signal: nextSearch() }).then(
      list,
      onError((error) => fill(members, errorNotice(error, refresh))),
    );
  }

  function apply() {
    element.close();
    const filter = chosen.size > 0 ? [{ dimension, members: [...chosen], ...(exclude && { exclude }) }] : [];
    change(changed(view, { filters: [...view.filters.filter((each) => each !== earlier), ...filter] }));
  }

  const search = h("input.grow", {
    type: "search",
    autofocus: true,
    placeholder: t("filter.search"),
    "aria-label": t("filter.search"),
    oninput() {
      clearTimeout(typing);
      typing = setTimeout(refresh, TYPING_MILLISECONDS);
    },
  });
  const mode = select(
    [
      ["keep", t("filter.keep")],
      ["exclude", t("filter.exclude")],
    ],
    exclude ? "exclude" : "keep",
    (value) => (exclude = value === "exclude"),
    { "aria-label": t("explore.filters") },
  );
  const element = dialog(
    dimension,
    h("div.row", mode, search),
    members,
    h(
      "footer",
      counter,
      h("button", { onclick: () => element.close() }, t("app.cancel")),
      h("button.primary", { onclick: apply }, t("filter.apply")),
    ),
  );
  element.addEventListener("close", nextSearch.cancel);
  updateCounter();
  refresh();
}
