import { cubePath, get } from "../base/api.js";
import { rangeText } from "../base/calendar.js";
import { h } from "../base/dom.js";
import { cellText, isNumber } from "../base/exact.js";
import { grouped, moment } from "../base/format.js";
import { message } from "../base/messages.js";
import { t, word } from "../base/texts.js";
import { empty, loaded } from "../parts/states.js";
import { table } from "../parts/table.js";

const MAX_EVENTS = 2000;

function totalText(value) {
  if (value === undefined) return "–";
  return isNumber(value) ? grouped(String(value)) : cellText(value);
}

/** Each total, and for one that changed, what it was before. */
function totals({ before, after }) {
  const existed = Object.keys(before).length > 0;
  return h(
    "ul.totals",
    Object.keys({ ...before, ...after }).map((name) => {
      const [was, is] = [totalText(before[name]), totalText(after[name])];
      const label = h("span.muted", name === "source_rows" ? t("column.records") : name);
      const total = (tag, text) => h(tag, { title: text }, text.replace(/(\.0*\d{4})\d{3,}$/, "$1…"));
      return h(
        "li",
        label,
        " ",
        existed && was !== is ? [total("del", was), " → ", total("ins", is)] : total("span", is),
      );
    }),
  );
}

export const cubeHistory = (cube, signal) =>
  loaded(
    () => get(`${cubePath(cube.name)}/history?last=${MAX_EVENTS}`, signal),
    ({ history }) =>
      history.length === 0
        ? empty(t("history.none"), t("cube.unbuiltHint"))
        : [
            table(
              t("cube.history"),
              [
                { title: t("column.when"), kind: "tight", cell: (event) => h("span.muted", moment(event.at)) },
                { title: t("column.user"), kind: "tight", cell: (event) => word("submitter", event.user) },
                { title: t("column.change"), kind: "tight", cell: (event) => word("did", event.action) },
                { title: t("column.range"), kind: "tight", cell: rangeText },
                {
                  title: t("column.why"),
                  kind: "why",
                  cell: (event) => [word("cause", event.why), h("div.muted.cause", message(event.cause))],
                },
                { title: t("history.totals"), kind: "wide", cell: totals },
              ],
              history.toReversed(),
            ),
            history.length === MAX_EVENTS && h("p.muted", t("history.cut", { n: MAX_EVENTS })),
          ],
  );
