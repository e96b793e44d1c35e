import { h } from "../base/dom.js";
import { message } from "../base/messages.js";
import { t } from "../base/texts.js";
import { hint, measureKind } from "../parts/descriptions.js";
import { badge } from "../parts/widgets.js";
import { nameInSql } from "./completion.js";

/** The cubes and tables with their columns. Choosing a name puts it into the editor. */
export function schemaList(tables, insert) {
  const entry = (label, sql, detail, title) =>
    h("li", h("button.quiet", { title, onclick: () => insert(sql) }, h("span", label), h("span.muted", detail)));
  const branch = (table, at) =>
    h(
      "details",
      { open: at === 0 },
      h("summary", h("span", table.name), table.cube && badge("plain", "Cube")),
      table.description && h("p.muted.message.description", table.description),
      table.error && h("p.muted.message", message(table.error.message)),
      h(
        "ul",
        table.measure_details.map((measure) =>
          entry(`Σ ${measure.name}`, `measure(${nameInSql(measure.name)})`, measureKind(measure), hint(measure)),
        ),
        table.columns.map((column) => entry(column.name, nameInSql(column.name), column.type, column.description)),
      ),
    );
  return h("aside.card.schema", h("h2", t("sql.tables")), h("div", tables.map(branch)));
}
