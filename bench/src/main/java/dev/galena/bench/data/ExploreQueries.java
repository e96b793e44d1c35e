package dev.galena.bench.data;

import dev.galena.bench.data.ExploreStatement.Family;
import dev.galena.bench.data.ExploreStatement.Filter;
import dev.galena.bench.harness.RandomLiterals;
import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Generates the statements of a user who explores the orders. Each differs from all earlier ones of its family in its
 * groups, its measures, or the columns and operators of its conditions. Literals and order do not count as a
 * difference.
 */
public final class ExploreQueries {
    /** The statements of a family take these sizes in turn, so that any six in a row are a fair sample. */
    private static final List<Size> SIZES =
            List.of(new Size(1, 0), new Size(1, 1), new Size(2, 0), new Size(2, 1), new Size(1, 2), new Size(3, 1));

    public static final int CYCLE = SIZES.size();
    static final String USERS = "count(DISTINCT user_id)";
    private static final int MAX_GROUPS = 2_000;
    private static final int MIN_DAYS = 20;
    private static final int ATTEMPTS = 1_000;
    private static final List<String> DIMENSIONS = List.copyOf(OrdersData.VALUES.keySet());
    private static final List<Group> TIME_GROUPS = List.of(
            new Group("dt", "dt", OrdersData.DAYS),
            new Group("week", "CAST(date_trunc('week', dt) AS DATE) AS week", 15),
            new Group("month", "CAST(date_trunc('month', dt) AS DATE) AS month", 4));

    private final RandomLiterals random = RandomLiterals.varied(1);
    private final Map<Family, Integer> counts = new EnumMap<>(Family.class);
    private final Set<List<?>> seen = new HashSet<>();

    /**
     * The days that statements may select.
     *
     * @param complete whether the table has no later day, so that a statement needs no upper bound
     */
    public record Days(int count, boolean complete) {}

    private record Size(int groups, int filters) {}

    private record Group(String name, String select, int values) {}

    private record TimeFilter(List<String> sql, int firstDay, int endDay) {}

    public ExploreStatement next(Family family, Days days) {
        int index = counts.merge(family, 1, Integer::sum) - 1;
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Size size = SIZES.get(index % CYCLE);
            boolean distinct = family == Family.DISTINCT;
            List<Group> groups =
                    distinct ? List.of(group(DIMENSIONS.get(index % DIMENSIONS.size()))) : groups(size.groups());
            List<Filter> filters = random.sample(distinct ? index % 3 / 2 : size.filters(), DIMENSIONS).stream()
                    .map(this::filter)
                    .toList();
            TimeFilter time = timeFilter(days);
            List<String> measures = distinct ? distinctMeasures() : measures();
            List<String> conditions = Stream.concat(
                            time.sql().stream(), filters.stream().map(Filter::sql))
                    .toList();
            List<String> names = groups.stream().map(Group::name).toList();
            if (seen.add(List.of(family, Set.copyOf(names), shapes(measures), shapes(conditions)))) {
                Block block = new Block(groups, measures, conditions);
                return new ExploreStatement(family, sql(family, block), names, filters, time.firstDay(), time.endDay());
            }
        }
        throw new IllegalStateException("No new shape is left among " + family.title() + ".");
    }

    private static Set<String> shapes(List<String> parts) {
        return parts.stream().map(ExploreStatement::shape).collect(Collectors.toSet());
    }

    private static Group group(String dimension) {
        return new Group(dimension, dimension, OrdersData.values(dimension).size());
    }

    private List<Group> groups(int count) {
        List<Group> choices = Stream.concat(
                        DIMENSIONS.stream().map(ExploreQueries::group), Stream.of(random.pick(TIME_GROUPS)))
                .toList();
        List<Group> groups = random.sample(count, choices);
        return groups.stream().mapToInt(Group::values).reduce(1, Math::multiplyExact) <= MAX_GROUPS
                ? groups
                : groups(count);
    }

    private Filter filter(String column) {
        List<String> values = OrdersData.values(column);
        List<String> chosen = random.sample(random.pick(List.of(1, 1, 2, 3)), values);
        boolean negated = random.between(0, 3) == 0;
        String list = Sql.list(chosen, Sql::text);
        String test =
                chosen.size() == 1 ? (negated ? " <> " : " = ") + list : (negated ? " NOT IN (" : " IN (") + list + ")";
        return new Filter(
                column,
                column + test,
                values.stream()
                        .filter(value -> chosen.contains(value) != negated)
                        .collect(Collectors.toSet()));
    }

    private TimeFilter timeFilter(Days days) {
        int length = random.between(MIN_DAYS, days.count());
        int first = random.between(0, days.count() - length);
        int end = first + length;
        return switch (random.between(0, days.complete() ? 3 : 1)) {
            case 0 -> new TimeFilter(List.of("dt >= " + date(first), "dt < " + date(end)), first, end);
            case 1 -> new TimeFilter(List.of("dt BETWEEN " + date(first) + " AND " + date(end - 1)), first, end);
            case 2 -> new TimeFilter(List.of("dt >= " + date(first)), first, days.count());
            default -> new TimeFilter(List.of(), 0, days.count());
        };
    }

    private static String date(int day) {
        return "DATE '" + OrdersData.date(day) + "'";
    }

    private List<String> measures() {
        List<String> measures = new ArrayList<>(random.sample(
                random.between(1, 3),
                List.of(
                        "count(*) AS orders",
                        "sum(amount) AS gmv",
                        "avg(amount) AS basket",
                        "sum(amount) * 0.0" + random.between(1, 9) + " AS fees",
                        "count(*) / sum(amount) AS orders_per_unit")));
        if (random.between(0, 7) == 0) {
            measures.add("sum(CASE WHEN " + filter(random.pick(DIMENSIONS)).sql() + " THEN amount END) AS part");
        }
        return measures;
    }

    private List<String> distinctMeasures() {
        List<String> measures = new ArrayList<>(List.of(USERS + " AS users"));
        measures.addAll(random.sample(
                random.between(0, 3),
                List.of(
                        "count(*) AS orders",
                        "sum(amount) AS gmv",
                        "avg(amount) AS basket",
                        "sum(amount) / " + USERS + " AS gmv_per_user",
                        "count(*) / " + USERS + " AS orders_per_user")));
        return measures;
    }

    /** The parts of one aggregating SELECT. */
    private record Block(List<Group> groups, List<String> measures, List<String> conditions) {
        String keys() {
            return Sql.list(groups, Group::name);
        }

        Block withMeasure(String measure) {
            return new Block(groups, append(measures, measure), conditions);
        }

        Block withCondition(String condition) {
            return new Block(groups, measures, append(conditions, condition));
        }

        private static List<String> append(List<String> list, String last) {
            return Stream.concat(list.stream(), Stream.of(last)).toList();
        }

        String from() {
            return " FROM orders" + (conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions));
        }

        String ungrouped() {
            return "SELECT " + Sql.list(groups, Group::select) + ", " + String.join(", ", measures) + from();
        }

        String grouped() {
            return ungrouped() + " GROUP BY " + keys();
        }
    }

    private String sql(Family family, Block block) {
        // Only exact values are ranked, so that a limit keeps the same rows on every engine.
        String total = random.pick(List.of("sum(amount)", "count(*)"));
        return switch (family) {
            case GROUP_BY -> block.grouped() + order(block, total);
            case SHARE -> block.withMeasure(share(block, total)).grouped() + order(block, total);
            case TOP_N -> random.between(0, 1) == 0 ? withinTopValues(block, total) : topOfEachGroup(block, total);
            case ROLLUP -> block.ungrouped() + " GROUP BY ROLLUP (" + block.keys() + ") ORDER BY " + block.keys();
            case DISTINCT -> block.grouped() + order(block, "users");
        };
    }

    private String order(Block block, String total) {
        return switch (random.between(0, 2)) {
            case 0 -> " ORDER BY " + block.keys();
            case 1 -> " ORDER BY " + total + " DESC, " + block.keys();
            default -> " ORDER BY " + total + " DESC, " + block.keys() + " LIMIT " + random.between(5, 50);
        };
    }

    /** A group's share of the whole or of its first column's value, or the running share of the largest groups. */
    private String share(Block block, String total) {
        String partition = random.between(0, 2) == 0 ? "" : partition(block);
        String part = random.between(0, 2) == 0
                ? "sum(" + total + ") OVER (" + partition + "ORDER BY " + total + " DESC, " + block.keys() + ")"
                : total;
        return part + " / sum(" + total + ") OVER (" + partition.strip() + ") AS share";
    }

    private static String partition(Block block) {
        return block.groups().size() == 1
                ? ""
                : "PARTITION BY " + block.groups().get(0).name() + " ";
    }

    /** The groups within the largest values of a dimension. Two blocks read the orders. */
    private String withinTopValues(Block block, String total) {
        String column = block.groups().stream()
                .map(Group::name)
                .filter(DIMENSIONS::contains)
                .findFirst()
                .orElseGet(() -> random.pick(DIMENSIONS));
        int limit = random.between(2, Math.min(10, OrdersData.values(column).size() - 1));
        String top = "SELECT " + column + block.from() + " GROUP BY " + column + " ORDER BY " + total + " DESC, "
                + column + " LIMIT " + limit;
        return block.withCondition(column + " IN (" + top + ")").grouped() + " ORDER BY " + block.keys();
    }

    private String topOfEachGroup(Block block, String total) {
        String place = random.pick(List.of("row_number", "rank")) + "() OVER (" + partition(block) + "ORDER BY " + total
                + " DESC, " + block.keys() + ") AS place";
        return "SELECT * FROM (" + block.withMeasure(place).grouped() + ") WHERE place <= " + random.between(2, 5)
                + " ORDER BY " + block.keys();
    }
}
