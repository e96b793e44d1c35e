package dev.galena.differential;

import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One generated statement. Its order is total wherever order matters, so that it has one right answer. */
final class RandomQuery {
    /** The share of a group's rows by which approx_quantile may be off. */
    private static final double RANK_ERROR = 0.01;

    private final SeededRandom random;
    private final TimeSpan span;
    private final RandomCube cube;
    private final SqlTemplate template = new SqlTemplate();
    private final Kind kind;
    private final ExpressionGenerator expressions;
    private final BlockGenerator blocks;
    private final String text;

    enum Kind {
        DASHBOARD,
        GROUPED,
        DISTINCT,
        GROUPING_SETS,
        WINDOW,
        NESTED,
        SET_OPERATION,
        JOINED,
        SUBQUERY,
        TOP_SERIES,
        NOT_NULL,
        REPEATED_KEY,
        SEMI_ADDITIVE,
        INTERSECT_COUNT,
        QUANTILE,
        UNSERVED
    }

    RandomQuery(SeededRandom random, TimeSpan span, RandomCube cube) {
        this.random = random;
        this.span = span;
        this.cube = cube;
        Kind drawn = random.chance(45)
                ? random.pick(List.of(Kind.DASHBOARD, Kind.DASHBOARD, Kind.GROUPED))
                : random.pick(List.of(Kind.values()));
        boolean possible = switch (drawn) {
            case SEMI_ADDITIVE -> cube.has("closing") || cube.has("opening");
            case INTERSECT_COUNT, NOT_NULL -> cube.has("persons");
            case QUANTILE -> cube.has("middle");
            default -> true;
        };
        kind = possible ? drawn : Kind.GROUPED;
        boolean onView = kind == Kind.SEMI_ADDITIVE || (kind != Kind.UNSERVED && random.chance(12));
        expressions = new ExpressionGenerator(random, span, cube, template, kind == Kind.DASHBOARD, onView);
        blocks = new BlockGenerator(random, cube, template, kind == Kind.DASHBOARD, onView);
        text = switch (kind) {
            case DASHBOARD, GROUPED -> grouped();
            case DISTINCT ->
                blocks.write(
                        "SELECT DISTINCT " + String.join(", ", expressions.keys(1, 3)),
                        expressions.filters(),
                        random.chance(50) ? "" : ordered("ALL"));
            case GROUPING_SETS -> groupingSets();
            case WINDOW -> window();
            case NESTED -> nested();
            case SET_OPERATION -> setOperation();
            case JOINED -> joined();
            case SUBQUERY -> subquery();
            case TOP_SERIES -> topSeries();
            case NOT_NULL -> notNull();
            case REPEATED_KEY -> repeatedKey();
            case SEMI_ADDITIVE -> semiAdditive();
            case INTERSECT_COUNT -> intersectCount();
            case QUANTILE -> quantile();
            case UNSERVED -> unserved();
        };
    }

    Kind kind() {
        return kind;
    }

    /** The statement with newly drawn constants. */
    SqlTemplate.Statements next() {
        return template.fill(text, random);
    }

    private String grouped() {
        List<String> keys = expressions.keys(0, 3);
        List<String> aggregates = new ArrayList<>(List.of(expressions.exactAggregate()));
        Stream.generate(expressions::aggregate).limit(random.below(3)).forEach(aggregates::add);
        // Without an alias, a column is named by its text, which must be the same for both.
        boolean aliased = aggregates.toString().contains("<<") || random.chance(70);
        List<String> items = new ArrayList<>(aliased ? named(keys, "k") : keys);
        items.addAll(aliased ? named(aggregates, "v") : aggregates);
        String tail = groupBy(keys, aliased);
        if (random.chance(kind == Kind.DASHBOARD ? 5 : 25)) {
            tail += " HAVING "
                    + random.pick(
                            expressions.count() + " > " + small(),
                            (aliased ? "v0" : aggregates.get(0)) + " IS NOT NULL");
        }
        if (random.chance(65)) {
            List<String> order = new ArrayList<>();
            if (keys.isEmpty() || random.chance(50)) {
                order.add(random.pick(
                        "" + (keys.size() + 1),
                        aliased ? "v0" : aggregates.get(0),
                        aggregates.get(0),
                        expressions.count()));
            }
            IntStream.range(0, keys.size())
                    .forEach(i -> order.add(random.pick("" + (i + 1), aliased ? "k" + i : keys.get(i), keys.get(i))));
            tail += ordered(Sql.list(
                    order, term -> term + random.expand("{;; DESC; DESC; ASC; NULLS FIRST; DESC NULLS FIRST}")));
        }
        return blocks.write("SELECT " + String.join(", ", items), expressions.filters(), tail);
    }

    private String groupingSets() {
        List<String> keys = expressions.keys(1, 3);
        String all = String.join(", ", keys);
        String sets = random.pick(
                "ROLLUP (" + all + ")",
                "CUBE (" + all + ")",
                "GROUPING SETS ((" + all + "), (" + keys.get(0) + ")" + random.pick(")", ", ())"));
        return blocks.write(
                select(keys, "grouping(" + all + ")", expressions.aggregate(), expressions.aggregate()),
                expressions.filters(),
                " GROUP BY " + sets);
    }

    private String window() {
        List<String> keys = expressions.windowKeys(1, 2);
        String count = expressions.count();
        String over = " OVER (" + (random.chance(50) ? "PARTITION BY " + keys.get(0) : "") + " ORDER BY ";
        if (random.chance(50)) {
            return blocks.write(
                    select(
                            keys,
                            random.expand("{rank;dense_rank}()") + over + expressions.exactAggregate() + " DESC)",
                            expressions.aggregate()),
                    expressions.filters(),
                    groupByKeys(keys) + random.pick("", " QUALIFY v0 <= " + small()));
        }
        return blocks.write(
                select(
                        keys,
                        random.expand("{sum;lag;max}(") + count + ")" + over + String.join(", ", keys) + ")",
                        count + " / sum(count(*)) OVER ()"),
                expressions.filters(),
                groupByKeys(keys));
    }

    private String nested() {
        String inner = simple(expressions.keys(1, 2), expressions.filters());
        String outer = random.pick(
                "SELECT k0, max(v0), sum(v1), count(*) FROM @ GROUP BY k0",
                "SELECT * FROM @ WHERE v1 > " + small(),
                "SELECT median(v1), count(DISTINCT v0) FROM @",
                "SELECT k0, v1 - avg(v1) OVER (PARTITION BY k0) AS lead FROM @");
        return random.chance(50)
                ? outer.replace("@", "(" + inner + ") inside")
                : "WITH inside AS (" + inner + ") " + outer.replace("@", "inside");
    }

    private String setOperation() {
        List<String> keys = expressions.keys(0, 2);
        String head = select(keys, expressions.exactAggregate());
        return "(" + blocks.write(head, expressions.filters(), groupBy(keys, true))
                + random.expand(") {UNION ALL;UNION ALL;UNION;EXCEPT;INTERSECT} (")
                + blocks.write(head, expressions.filters(), groupBy(keys, true)) + ")";
    }

    private String joined() {
        List<String> keys = expressions.keys(1, 1);
        return "SELECT * FROM (" + simple(keys, expressions.filters()) + random.expand(") one {;LEFT ;FULL }JOIN (")
                + simple(keys, expressions.filters())
                + random.pick(") two USING (k0)", ") two ON one.k0 IS NOT DISTINCT FROM two.k0");
    }

    private String subquery() {
        List<String> keys = expressions.keys(0, 2);
        TestSchema.Dimension dimension = expressions.dimension();
        String value = dimension.sql();
        List<String> filters = expressions.filters();
        switch (random.below(4)) {
            case 0 ->
                filters.add(value + random.expand(" {=;<} (")
                        + blocks.write("SELECT max(" + value + ")", expressions.filters(), "") + ")");
            case 1 ->
                filters.add(value + random.expand(" {;NOT }IN (")
                        + blocks.write(
                                "SELECT " + value, expressions.filters(), " GROUP BY 1 HAVING count(*) > " + small())
                        + ")");
            case 2 -> {
                expressions.answerableOnlyIf(!dimension.isFloating());
                filters.add("CAST(" + value
                        + " AS VARCHAR) NOT IN (SELECT label FROM items WHERE label IS NOT NULL AND item_id < "
                        + small() + ")");
            }
            default -> {
                return blocks.write(
                        select(
                                keys,
                                "count(*) / nullif((" + blocks.write("SELECT count(*)", expressions.filters(), "")
                                        + "), 0)"),
                        filters,
                        groupByKeys(keys));
            }
        }
        return simple(keys, filters);
    }

    /** The facts, joined to the commonest values of a dimension. */
    private String topSeries() {
        String value = expressions.dimension().sql();
        String top = blocks.write(
                "SELECT " + value + " AS top_key, " + expressions.count() + " AS top_count",
                expressions.filters(),
                " GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT " + small());
        List<String> keys = new ArrayList<>(expressions.keys(0, 2));
        keys.add(random.pick(value, "top_count"));
        return blocks.write(
                select(keys, expressions.aggregate()),
                random.expand(" {;LEFT }JOIN (") + top + ") series ON " + value
                        + random.expand(" {=;IS NOT DISTINCT FROM} top_key"),
                expressions.filters(),
                groupBy(keys, true));
    }

    private String notNull() {
        List<String> keys = expressions.keys(0, 3);
        List<String> filters = expressions.filters();
        filters.add("f.person IS NOT NULL");
        String other = random.pick("count(*)", "max(" + expressions.dimension().sql() + ")");

        return blocks.write(select(keys, "count(DISTINCT f.person)", other), filters, groupBy(keys, true));
    }

    /** Grouping sets over two names for one dimension. */
    private String repeatedKey() {
        String value = expressions.dimension().sql();
        String sets = random.expand(" GROUP BY {CUBE;ROLLUP;GROUPING SETS} (k0, k1)");
        List<String> keys = List.of(value, value);
        return random.chance(50)
                ? blocks.write(select(keys, "grouping(k1)", expressions.aggregate()), expressions.filters(), sets)
                : "SELECT k0, k1, grouping(k1), count(*) FROM (" + blocks.write(select(keys), expressions.filters(), "")
                        + ")" + sets;
    }

    private String semiAdditive() {
        TestSchema.Measure measure = random.pick(cube.measures().stream()
                .filter(own -> TestSchema.OVER_TIME.containsKey(own.name()))
                .toList());
        List<String> keys = expressions.windowKeys(0, 2);
        List<String> filters = expressions.filters();
        String period =
                "date_trunc('" + span.grain() + "', CAST(" + span.column().temporal() + " AS TIMESTAMP))";
        String edge = (TestSchema.OVER_TIME.get(measure.name()).equals("last") ? "max(" : "min(") + period + ") OVER ("
                + (keys.isEmpty() ? "" : "PARTITION BY " + String.join(", ", keys)) + ")";
        String rows = blocks.write(select(keys, period + " = " + edge) + ", f.id, f.store", filters, "");
        return either(
                blocks.write(select(keys, "measure(" + measure.name() + ")"), filters, groupBy(keys, true)),
                "SELECT " + aliases(keys) + measure.sql() + " FILTER (WHERE v0) AS v0 FROM (" + rows
                        + ") f GROUP BY ALL");
    }

    private String intersectCount() {
        List<String> keys = expressions.keys(0, 1);
        TestSchema.Dimension dimension = expressions.dimension();
        boolean byTime = !span.column().isInstant() && random.chance(50);
        String column = byTime ? "f.t" : dimension.sql();
        List<String> values = Stream.generate(() -> byTime
                        ? template.slot(run -> span.column().literal(span.anyTime(run)))
                        : expressions.value(dimension, false))
                .limit(random.between(1, 3))
                .toList();
        String seen = values.stream()
                .map(value -> "bool_or(" + column + " = " + value + ")")
                .collect(Collectors.joining(" AND "));
        // One block holds both Galena's SQL and DuckDB's, so that they join the same tables in the same way.
        String marked = blocks.write(
                select(keys, "<<intersect_count(f.person, " + column + ", " + values + ")~~" + seen + ">>")
                        + "<<~~, f.person AS member>>",
                expressions.filters(),
                " GROUP BY ALL");
        return "<<~~SELECT " + aliases(keys) + "count(member) FILTER (WHERE v0) AS v0 FROM (>>" + marked
                + "<<~~) GROUP BY ALL>>";
    }

    private String quantile() {
        template.addTrait(SqlTemplate.Trait.BANDED);
        List<String> keys = expressions.keys(0, 2);
        String fraction = template.slot(run -> run.pick("0.0", "0.1", "0.5", "0.75", "0.99", "1.0"));
        String sorted = "list_sort(list(f.amount) FILTER (WHERE f.amount IS NOT NULL))";
        String band = sorted + "[greatest(1, floor((" + fraction + " - " + RANK_ERROR
                + ") * count(f.amount)))::BIGINT] AS low, " + sorted + "[least(count(f.amount), ceil((" + fraction
                + " + " + RANK_ERROR + ") * count(f.amount)) + 1)::BIGINT] AS high";
        return blocks.write(
                select(
                                keys,
                                "<<" + random.pick("approx_quantile", "percentile_approx")
                                        + "~~approx_quantile>>(f.amount, " + fraction + ")")
                        + "<<~~, " + band + ">>",
                expressions.filters(),
                groupBy(keys, true)
                        + (keys.isEmpty() ? "" : ordered(aliases(keys).replaceFirst(", $", ""))));
    }

    /** A statement that no cube serves, though it is much like one that a cube does serve. */
    private String unserved() {
        expressions.answerableOnlyIf(false);
        List<String> keys = expressions.keys(0, 2);
        List<String> filters = expressions.filters();
        return switch (random.below(6)) {
            case 0 ->
                blocks.write(
                        "SELECT f.id, f.amount, " + expressions.dimension().sql() + " AS k0", filters, ordered("1"));
            case 1 ->
                blocks.write(
                        select(
                                keys,
                                random.pick(
                                        "median(f.qty)",
                                        "sum(DISTINCT f.amount)",
                                        "bit_xor(f.qty)",
                                        "list_sort(list(f.channel))")),
                        filters,
                        groupBy(keys, true));
            case 2 ->
                "SELECT count(*), sum(o.amount) FROM facts o WHERE "
                        + random.pick(
                                "EXISTS (FROM items WHERE items.weight = o.qty)",
                                "o.amount > (SELECT avg(amount) FROM facts WHERE channel = o.channel)");
            case 3 ->
                random.expand(
                        "SELECT label, count(*), sum(amount) FROM items {LEFT;FULL} JOIN facts USING (item_id) GROUP BY 1");
            case 4 ->
                random.expand(
                        "SELECT channel, count(*), sum(amount) FROM facts {JOIN;LEFT JOIN} items ON qty {=;<} weight GROUP BY 1");
            default ->
                "SELECT channel, count(*) FROM ("
                        + random.pick(
                                "SELECT DISTINCT channel, store FROM facts", "FROM facts ORDER BY id LIMIT " + small())
                        + ") GROUP BY 1";
        };
    }

    private String simple(List<String> keys, List<String> filters) {
        return blocks.write(
                select(keys, expressions.exactAggregate(), expressions.count()), filters, groupBy(keys, true));
    }

    private static String either(String ours, String plain) {
        return "<<" + ours + "~~" + plain + ">>";
    }

    private String groupBy(List<String> keys, boolean aliased) {
        if (keys.isEmpty()) {
            return "";
        }
        return random.chance(15)
                ? " GROUP BY ALL"
                : " GROUP BY "
                        + Sql.list(
                                IntStream.range(0, keys.size()).boxed().toList(),
                                i -> random.pick("" + (i + 1), aliased ? "k" + i : keys.get(i), keys.get(i)));
    }

    private String ordered(String order) {
        template.addTrait(SqlTemplate.Trait.ORDERED);
        return " ORDER BY " + order
                + (random.chance(50) ? "" : " LIMIT " + small() + (random.chance(20) ? " OFFSET " + small() : ""));
    }

    private String small() {
        return template.slot(run -> "" + run.below(7));
    }

    private static String groupByKeys(List<String> keys) {
        return keys.isEmpty() ? "" : " GROUP BY " + String.join(", ", keys);
    }

    private static String select(List<String> keys, String... values) {
        return "SELECT "
                + String.join(
                        ", ",
                        Stream.concat(named(keys, "k").stream(), named(List.of(values), "v").stream())
                                .toList());
    }

    private static List<String> named(List<String> items, String prefix) {
        return IntStream.range(0, items.size())
                .mapToObj(i -> items.get(i) + " AS " + prefix + i)
                .toList();
    }

    private static String aliases(List<String> keys) {
        return IntStream.range(0, keys.size()).mapToObj(i -> "k" + i + ", ").collect(Collectors.joining());
    }
}
