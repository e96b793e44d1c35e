import { add, bound, floor, parse } from "../base/calendar.js";
import { h } from "../base/dom.js";
import { t } from "../base/texts.js";
import { field } from "./widgets.js";

/**
 * Two fields for a range's first and last period. `change` gets the half-open `start` and `end`, each null while its
 * field is empty. Typing a date changes it with each key, so the changes until the focus moves on share one `edit`.
 */
export function rangeFields(grain, change) {
  const hourly = grain === "hour";
  const limit = (day) => (hourly ? `${day}T00:00` : day);
  const read = (input) => (input.value && input.checkValidity() ? floor(parse(input.value), grain) : null);
  const interval = () => ({ start: read(first), end: read(last) === null ? null : add(read(last), grain) });
  let edit = null;
  // The minimum also makes a half-typed year invalid, so it is ignored.
  const attributes = {
    type: hourly ? "datetime-local" : "date",
    min: limit("1000-01-01"),
    max: limit("9998-12-31"),
    onchange() {
      change(interval(), { edit: (edit ??= {}) });
    },
    // A typed value selects its whole month or hour. The field shows that once it loses the focus.
    onblur({ target }) {
      if (edit && read(target) !== null) target.value = texts(interval())[target.name];
      edit = null;
    },
  };
  const first = h("input", { ...attributes, name: "from" });
  const last = h("input", { ...attributes, name: "through" });
  const text = (time) => (time == null ? "" : bound(time, grain).slice(0, 16));
  const texts = ({ start, end }) => ({
    from: text(start),
    through: text(end == null ? null : add(end, hourly ? "hour" : "day", -1)),
  });
  return {
    element: h("div.range", field(t("range.from"), first), field(t("range.to"), last)),
    set(shown) {
      for (const input of [first, last]) {
        if (input !== document.activeElement) input.value = texts(shown ?? {})[input.name];
      }
    },
  };
}
