package dev.galena.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes the FROM and WHERE of an aggregate block, in one of the ways that people and BI tools write them. */
final class BlockGenerator {
    private final SeededRandom random;
    private final RandomCube cube;
    private final SqlTemplate template;
    private final boolean dashboardOnly;
    private final boolean onView;

    BlockGenerator(SeededRandom random, RandomCube cube, SqlTemplate template, boolean dashboardOnly, boolean onView) {
        this.random = random;
        this.cube = cube;
        this.template = template;
        this.dashboardOnly = dashboardOnly;
        this.onView = onView;
    }

    /** Returns the block as a slot of the template, so that an outer block does not rename its columns. */
    String write(String head, List<String> filters, String tail) {
        return write(head, "", filters, tail);
    }

    /** The same, with a join to a subquery at the end of FROM. */
    String write(String head, String joined, List<String> filters, String tail) {
        String sql = sql(head, joined, filters, tail);
        return template.slot(run -> sql);
    }

    private String sql(String head, String joined, List<String> filters, String tail) {
        if (onView) {
            return rename(head + " FROM " + cube.name() + joined + where(filters) + tail, "$2");
        }
        String spare = cube.joins().isEmpty() || random.chance(80)
                ? ""
                : random.pick(cube.joins()).alias() + ".key";
        List<TestSchema.Join> joins = TestSchema.joinsOf(head + joined + filters + tail + " " + spare);
        if (!cube.joins().containsAll(joins)) {
            template.addTrait(SqlTemplate.Trait.UNANSWERABLE);
        }
        int style = random.below(dashboardOnly ? 4 : 12);
        if (joined.isEmpty() && (style == 4 || style == 5)) {
            List<String> tables = new ArrayList<>(List.of("facts f"));
            List<String> all = new ArrayList<>(filters);
            joins.forEach(join -> tables.add(join.table() + " " + join.alias()));
            joins.forEach(join -> all.addAll(conditions(join)));
            return head + " FROM " + String.join(", ", random.sample(tables, tables.size()))
                    + where(random.sample(all, all.size())) + tail;
        }
        if (style == 6 || style == 7) {
            return overDerivedTable(head, joined, filters, tail, from(joins));
        }
        String sql = head + " FROM " + from(joins) + joined + where(filters) + tail;
        if (style == 8) {
            return TestSchema.COLUMN
                    .matcher(sql)
                    .replaceAll(column -> '"' + column.group(1).toUpperCase(Locale.ROOT) + "\".\""
                            + column.group(2).toUpperCase(Locale.ROOT) + '"')
                    .replace("facts f", random.pick("main.facts AS f", "\"Facts\" F"));
        }
        return joins.isEmpty() && random.chance(60)
                ? rename(sql, random.pick("$2", "$2", "facts.$2")).replace("facts f", "facts")
                : sql;
    }

    private String overDerivedTable(String head, String joined, List<String> filters, String tail, String from) {
        int inside = random.between(0, filters.size());
        String outer = head + " FROM @" + joined + where(filters.subList(inside, filters.size())) + tail;
        String items = Stream.concat(
                        TestSchema.COLUMN
                                .matcher(outer)
                                .results()
                                .map(column -> column.group() + " AS " + rename(column.group(), "$1_$2")),
                        Stream.of("f.id AS spare"))
                .distinct()
                .collect(Collectors.joining(", "));
        String inner = "(SELECT " + items + " FROM " + from + where(filters.subList(0, inside)) + ")";
        String renamed = rename(outer, random.pick("$1_$2", "x.$1_$2"));
        String name = "rows" + random.below(1_000_000);
        return random.chance(50)
                ? renamed.replace("@", inner + " x")
                : "WITH " + name + " AS " + inner + " " + renamed.replace("@", name + " x");
    }

    private String from(List<TestSchema.Join> joins) {
        boolean snowflake = joins.stream().anyMatch(join -> join.alias().equals("a"));
        StringBuilder from = new StringBuilder("facts f");
        boolean first = true;
        for (TestSchema.Join join : snowflake ? joins : random.sample(joins, joins.size())) {
            String table = join.table() + " " + join.alias();
            String on = !join.using().isEmpty() && random.chance(25)
                    ? " USING (" + join.using() + ")"
                    : " ON " + String.join(" AND ", conditions(join));
            if (first && !dashboardOnly && random.chance(20)) {
                from = new StringBuilder(table + random.pick(" JOIN", " RIGHT JOIN") + " facts f" + on);
            } else {
                from.append(random.pick(" JOIN ", " INNER JOIN ", " LEFT JOIN ", " LEFT OUTER JOIN "))
                        .append(table)
                        .append(on);
            }
            first = false;
        }
        return from.toString();
    }

    private List<String> conditions(TestSchema.Join join) {
        return random.sample(join.conditions(), join.conditions().size()).stream()
                .map(condition -> random.chance(50) ? condition.replaceFirst("(.*) = (.*)", "$2 = $1") : condition)
                .toList();
    }

    private static String where(List<String> filters) {
        return filters.isEmpty() ? "" : " WHERE " + String.join(" AND ", filters);
    }

    private static String rename(String sql, String replacement) {
        return TestSchema.COLUMN.matcher(sql).replaceAll(replacement);
    }
}
