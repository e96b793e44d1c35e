package dev.galena.differential;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The joins, dimensions and measures from which models and queries are drawn. Each table has one alias throughout. */
final class TestSchema {
    /** A column with its table's alias. */
    static final Pattern COLUMN = Pattern.compile("\\b([fiasnp])\\.([a-z_]+)\\b");

    private static final String NAN = "'nan'::DOUBLE";

    /** A join; {@code using} names its columns if USING can express it. */
    record Join(String table, String alias, List<String> conditions, String using) {}

    /** A dimension and the constants that its values are drawn from. */
    record Dimension(String name, String sql, List<String> values) {
        Dimension(String name, String sql, String values) {
            this(name, sql, List.of(values.split(",")));
        }

        boolean isText() {
            return values.get(0).startsWith("'");
        }

        boolean isFloating() {
            return values.contains(NAN);
        }

        boolean isNumber() {
            return values.get(0).matches("[-.0-9]+");
        }
    }

    /**
     * A measure and the aggregates that follow from it.
     *
     * @param exact the aggregates whose values can be sorted and compared without rounding getting in the way
     */
    record Measure(String name, String sql, List<String> exact, List<String> rounded) {}

    static final List<Join> JOINS = List.of(
            new Join("items", "i", List.of("f.item_id = i.item_id"), "item_id"),
            new Join("families", "a", List.of("i.family_id = a.family_id"), "family_id"),
            new Join("stores", "s", List.of("f.country = s.country", "f.store = s.store"), "country, store"),
            new Join("tiers", "n", List.of("f.person = n.member", "CAST(f.ts AS DATE) = n.taken"), ""),
            new Join(
                    "people",
                    "p",
                    List.of("f.person = p.who", "f.ts >= p.valid_from", "(f.ts < p.valid_to OR p.valid_to IS NULL)"),
                    ""));

    static final List<Dimension> DIMENSIONS = List.of(
            new Dimension("channel", "f.channel", "'web','Web','app','','o''k','杭州'"),
            new Dimension("qty", "f.qty", "-2,0,1,2,10"),
            new Dimension("paid", "f.paid", "true,false"),
            new Dimension("country", "f.country", "'de','fr',''"),
            new Dimension("rate", "f.rate", "0.05,0.10,-1.50,2"),
            new Dimension("score", "f.score", List.of("0.5", "-1.25", "8", NAN, "'inf'::DOUBLE")),
            new Dimension("due", "f.due", "DATE '2024-05-31',DATE '2024-06-01',DATE '1969-12-31'"),
            new Dimension("odd", "f.odd", "0,1"),
            new Dimension("size", "(CASE WHEN f.amount >= 100 THEN 'large' ELSE 'small' END)", "'large','small'"),
            new Dimension("label", "i.label", "'bolt','nut','','Nut'"),
            new Dimension("weight", "i.weight", "1,2,-5"),
            new Dimension("family", "a.family", "'tools','toys',''"),
            new Dimension("city", "s.city", "'Lyon','Köln','a%b'"),
            new Dimension("tier", "n.tier", "1,2,3"),
            new Dimension("grade", "p.grade", "'gold','silver','new'"));

    /** In these, {@code $C} is a condition over dimensions and {@code $N} a number. */
    static final List<Measure> MEASURES = List.of(
            new Measure(
                    "total",
                    "sum(f.amount)",
                    List.of(
                            "sum(f.amount)",
                            "{sum;SUM}(f.amount)",
                            "count(f.amount)",
                            "sum(f.amount) FILTER (WHERE $C)",
                            "sum(CASE WHEN $C THEN f.amount {;ELSE 0 ;ELSE $N }END)",
                            "coalesce(sum(f.amount), $N)",
                            "sum(CAST(f.amount AS DECIMAL(38, 4)))",
                            "{max;min;sum}(CASE WHEN f.amount IS {;NOT }NULL THEN 1 ELSE 0 END)",
                            "count(*) FILTER (WHERE f.amount IS NULL AND $C)",
                            "sum(if($C, f.amount, 0))"),
                    List.of(
                            "avg(f.amount)",
                            "avg(CASE WHEN $C THEN f.amount {;ELSE $N }END)",
                            "sum(f.amount) / nullif(count(*), 0)",
                            "CASE WHEN count(*) < 0 THEN error('negative') ELSE sum(f.amount) END")),
            new Measure(
                    "huge",
                    "sum(f.big)",
                    List.of("sum(f.big)", "sum(CASE WHEN $C THEN f.big ELSE $N END)"),
                    List.of("avg(f.big)")),
            new Measure(
                    "mean",
                    "avg(f.ratio)",
                    List.of("count(f.ratio)"),
                    List.of("{avg;sum;mean}(f.ratio)", "sum(f.ratio) FILTER ($C)")),
            new Measure("peak", "max(f.ratio)", List.of("max(f.ratio)", "max(f.ratio) FILTER ($C)"), List.of()),
            new Measure("trough", "min(f.ratio)", List.of("min(f.ratio)"), List.of()),
            new Measure("ratios", "count(DISTINCT f.ratio)", List.of("count(DISTINCT f.ratio)"), List.of()),
            new Measure(
                    "high",
                    "count(*) FILTER (WHERE f.ratio > 200)",
                    List.of("count(*) FILTER (WHERE f.ratio > 200)"),
                    List.of()),
            new Measure(
                    "scatter", "stddev(f.ratio)", List.of(), List.of("{stddev;stddev_pop;variance;var_pop}(f.ratio)")),
            new Measure(
                    "lowest",
                    "min(f.amount)",
                    List.of("min(f.amount)", "min(CASE WHEN $C THEN f.amount {;ELSE $N }END)"),
                    List.of()),
            new Measure("latest", "max(f.ts)", List.of("max(f.ts)", "max(f.ts) FILTER (WHERE $C)"), List.of()),
            new Measure("last_name", "max(f.person)", List.of("max(f.person)"), List.of()),
            new Measure(
                    "named",
                    "count(f.person)",
                    List.of("count(f.person)", "count(CASE WHEN $C THEN f.person END)"),
                    List.of()),
            new Measure(
                    "persons",
                    "count(DISTINCT f.person)",
                    List.of(
                            "count(DISTINCT f.person)",
                            "count(DISTINCT f.person) FILTER (WHERE $C)",
                            "(count(DISTINCT f.person) + max(CASE WHEN f.person IS NULL THEN 1 ELSE 0 END))",
                            "count(DISTINCT CASE WHEN $C THEN f.person END)"),
                    List.of()),
            new Measure("bigs", "count(DISTINCT f.big)", List.of("count(DISTINCT f.big)"), List.of()),
            new Measure(
                    "kinds",
                    "count(DISTINCT f.item_id)",
                    List.of("count(DISTINCT f.item_id)", "count(DISTINCT CAST(f.item_id AS HUGEINT))"),
                    List.of()),
            new Measure(
                    "pairs",
                    "count(DISTINCT f.person, f.store)",
                    List.of("<<count(DISTINCT f.person, f.store)~~count(DISTINCT f.person || '/' || f.store)>>"),
                    List.of()),
            // With so few values, the sketch counts exactly.
            new Measure(
                    "rough",
                    "approx_count_distinct(f.person)",
                    List.of("<<approx_count_distinct(f.person)~~count(DISTINCT f.person)>>"),
                    List.of()),
            new Measure(
                    "spread",
                    "stddev(f.amount)",
                    List.of(),
                    List.of(
                            "{stddev;stddev_samp;stddev_pop;variance;var_pop}(f.amount)",
                            "var_samp(f.amount) FILTER (WHERE $C)")),
            new Measure(
                    "revenue",
                    "sum(f.amount * f.qty)",
                    List.of("sum({f.amount * f.qty;f.qty * f.amount})"),
                    List.of("avg(f.amount * f.qty)")),
            new Measure("net_total", "sum(f.net)", List.of("sum({f.net;f.amount - f.qty})"), List.of()),
            new Measure("freight", "sum(f.id * i.weight)", List.of("sum(f.id * i.weight)"), List.of()),
            new Measure(
                    "large",
                    "sum(f.id) FILTER (WHERE f.amount > 50)",
                    List.of(
                            "sum(f.id) FILTER (WHERE f.amount > $L{; AND $C})",
                            "sum(CASE WHEN $L < f.amount THEN f.id END)"),
                    List.of()),
            new Measure("middle", "approx_quantile(f.amount, 0.5)", List.of(), List.of()),
            new Measure("closing", "sum(f.id)", List.of("sum(f.id)"), List.of()),
            new Measure("opening", "count(DISTINCT f.store)", List.of("count(DISTINCT f.store)"), List.of()));

    /** The semi-additive measures, with their {@code over_time}. */
    static final Map<String, String> OVER_TIME = Map.of("closing", "last", "opening", "first");

    private TestSchema() {}

    static Dimension dimension(String name) {
        return DIMENSIONS.stream()
                .filter(dimension -> dimension.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** The joins that some SQL needs, in order. */
    static List<Join> joinsOf(String sql) {
        Set<String> aliases =
                COLUMN.matcher(sql).results().map(column -> column.group(1)).collect(Collectors.toSet());
        return JOINS.stream()
                .filter(join -> aliases.contains(join.alias()) || (join.alias().equals("i") && aliases.contains("a")))
                .toList();
    }
}
