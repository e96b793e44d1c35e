import { quoteName } from "../base/sql.js";
import { t } from "../base/texts.js";

const words = (text) => text.trim().split(/\s+/);

export const KEYWORDS = words(`
  all analyze and any array as asc asof between both by case cast check collate column constraint create cross cube
  default desc describe distinct do else end except exclude exists false fetch filter first for foreign from full group
  grouping having ilike in inner intersect interval into is join last lateral leading left like limit not null nulls
  offset on only or order outer over partition pivot primary qualify recursive references right rollup select sets show
  some summarize table tables then to trailing true union unique unpivot using values when where window with`);

const FUNCTIONS = words(`
  abs approx_count_distinct approx_quantile avg coalesce count count_if date_diff date_part date_trunc dayofweek
  dense_rank greatest intersect_count lag lead least lower max measure min month nullif rank round row_number stddev
  strftime strptime sum upper variance year`);

const MAX_OFFERED = 60;

export const nameInSql = (name) =>
  /^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) && !KEYWORDS.includes(name.toLowerCase()) ? name : quoteName(name);

const NAME = String.raw`(?:[\p{L}\p{N}_]+|"(?:[^"]|"")*")`;

const unquoted = (name) => (name.startsWith('"') ? name.slice(1, -1).replaceAll('""', '"') : name).toLowerCase();

/** The tables that a statement names, each with the word after it, which may be its alias. */
function mentions(sql, tables) {
  const names = [...sql.matchAll(new RegExp(NAME, "gu"))]
    .map(([name]) => unquoted(name))
    .filter((name) => name !== "as");
  const byName = new Map(tables.map((table) => [table.name.toLowerCase(), table]));
  return names.flatMap((name, at) =>
    byName.has(name) ? [{ table: byName.get(name), names: [name, names[at + 1]] }] : [],
  );
}

const offer = (name, detail) => ({ name, text: nameInSql(name), detail });

const columnsOf = (table) => table.columns.map((column) => offer(column.name, column.type));

function candidates(sql, before, tables) {
  const named = mentions(sql, tables);
  const qualifier = before.match(new RegExp(`(${NAME})\\.$`, "u"))?.[1];
  if (qualifier)
    return named.filter(({ names }) => names.includes(unquoted(qualifier))).flatMap(({ table }) => columnsOf(table));
  const allTables = tables.map((table) => offer(table.name, table.cube ? "Cube" : t("sql.table")));
  if (/\b(from|join)\s+$/i.test(before)) return allTables;
  const inScope = named.length > 0 ? named.map(({ table }) => table) : tables;
  if (/\bmeasure\(\s*$/i.test(before))
    return inScope.flatMap((table) => table.measures.map((name) => offer(name, table.name)));
  return [
    ...inScope.flatMap(columnsOf),
    ...allTables,
    ...FUNCTIONS.map((name) => ({ name, text: `${name}(`, detail: "" })),
    ...KEYWORDS.map((name) => ({ name, text: name.toUpperCase(), detail: "" })),
  ];
}

/** What may complete the word that ends at an offset, and the length of what has been typed of it. */
export function completions(sql, offset, tables) {
  const recent = sql.slice(Math.max(0, offset - 200), offset);
  const [typed] = recent.match(/(?:(?<![\p{L}\p{N}_])")?[\p{L}\p{N}_]*$/u);
  const start = typed.replace('"', "").toLowerCase();
  const matching = candidates(sql, recent.slice(0, recent.length - typed.length), tables).filter(({ name }) =>
    name.toLowerCase().startsWith(start),
  );
  const offers = [...new Map(matching.map((each) => [each.text, each])).values()].slice(0, MAX_OFFERED);
  return { length: typed.length, offers, isWhole: offers.some(({ name }) => name.toLowerCase() === start) };
}
