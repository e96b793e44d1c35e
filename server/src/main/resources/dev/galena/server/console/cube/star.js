import { h } from "../base/dom.js";
import { moment } from "../base/format.js";
import { t, word } from "../base/texts.js";
import { hint, measureKind } from "../parts/descriptions.js";
import { table } from "../parts/table.js";
import { badge } from "../parts/widgets.js";
import { diagram } from "./diagram.js";

function tableBox(cube, { alias, table: name, description, parents, condition }) {
  const isFact = alias === cube.tables[0].alias;
  const own = cube.dimensions.filter(({ aliases }) => aliases.includes(alias) || (isFact && aliases.length === 0));
  const note = (dimension) =>
    dimension === cube.dimensions[0] ? t("star.time") : dimension.derived ? t("star.derived") : dimension.type;
  const line = (text, detail, item) => h("li", { title: hint(item) }, h("span", text), h("span.muted", detail));
  return h(
    isFact ? "div.box.star.fact" : "div.box.star",
    h(
      "header",
      { title: description },
      h("strong", name),
      h("span.muted", isFact ? `${alias} · ${t("star.fact")}` : alias),
    ),
    h(
      "ul",
      own.map((dimension) => line(dimension.name, note(dimension), dimension)),
      isFact && cube.measures.map((measure) => line(`Σ ${measure.name}`, measureKind(measure), measure)),
    ),
    condition && h("code", condition),
  );
}

/**
 * Draws the fact table in the middle. Joined tables alternate above and below it, and their own joins go further out on
 * the same side.
 */
function starDiagram(cube) {
  const [fact, ...joins] = cube.tables;
  const levels = new Map([[fact.alias, 0]]);
  let side = 1;
  for (const join of joins) {
    const outermost = join.parents
      .map((parent) => levels.get(parent))
      .reduce((far, level) => (Math.abs(level) > Math.abs(far) ? level : far), 0);
    levels.set(join.alias, outermost === 0 ? (side = -side) : outermost + Math.sign(outermost));
  }
  const boxes = new Map(cube.tables.map((each) => [each.alias, tableBox(cube, each)]));
  const tiers = [...Map.groupBy(boxes.keys(), (alias) => levels.get(alias))]
    .sort(([one], [other]) => one - other)
    .map(([, aliases]) => aliases.map((alias) => boxes.get(alias)));
  const edges = joins.flatMap((join) => join.parents.map((parent) => [boxes.get(parent), boxes.get(join.alias)]));
  return diagram(t("cube.model"), tiers, edges);
}

export function starSchema(cube) {
  const definition = (item) => [
    h("code", item.sql),
    item.kind === "computed" && [" ", badge("plain", t("star.computed"))],
    item.format && [" ", badge("plain", t(`format.${item.format}`))],
    item.description && h("p.muted.message.description", item.description),
  ];
  const definitions = (title, items) =>
    table(
      title,
      [
        { title, kind: "tight", cell: (item) => item.name },
        { title: t("star.definition"), cell: definition },
      ],
      items,
    );
  return [
    starDiagram(cube),
    h(
      "div.pair",
      definitions(t("star.dimensions"), cube.dimensions),
      definitions(t("explore.measures"), cube.measures),
    ),
    cube.schedule.length > 0 &&
      table(
        t("star.schedule"),
        [
          { title: t("star.schedule"), cell: (entry) => word("job", entry.task) },
          { title: "cron", cell: (entry) => h("code", entry.cron) },
          { title: t("star.next"), cell: (entry) => entry.next && moment(entry.next) },
        ],
        cube.schedule,
      ),
  ];
}
