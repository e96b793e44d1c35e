package dev.galena.simulation;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A query whose answer can also be computed in Java.
 *
 * @param features the dimensions to group by and the measures to ask for, besides a count and a sum
 * @param range the days to select. If it is empty, all rows are selected, undated ones too.
 * @param sourceOnly whether to bypass the cubes
 */
record SimulatedQuery(
        OrdersTable table, Set<CubeFeature> features, boolean byDay, NavigableSet<Integer> range, boolean sourceOnly) {
    /** A query for everything that a cube has, at the finest grain. */
    static SimulatedQuery everything(ExpectedCube cube) {
        return new SimulatedQuery(cube.table(), cube.spec().features(), true, new TreeSet<>(), false);
    }

    static SimulatedQuery total(OrdersTable table) {
        return new SimulatedQuery(table, Set.of(), false, new TreeSet<>(), false);
    }

    static SimulatedQuery random(ExpectedCube cube, HistorySettings settings, SimulatedSource source, Random random) {
        OrdersTable table = settings.has(EventKind.SHARED_FILES) && random.nextBoolean()
                ? OrdersTable.values()[random.nextInt(OrdersTable.values().length)]
                : cube.table();
        Set<CubeFeature> features = EnumSet.of(CubeFeature.CHANNEL);
        features.addAll(settings.features());
        features.removeIf(feature -> random.nextInt(cube.spec().features().contains(feature) ? 2 : 16) > 0);
        if (table == OrdersTable.JOINED) {
            return new SimulatedQuery(
                    table,
                    random.nextBoolean() ? Set.of(CubeFeature.CHANNEL) : Set.of(),
                    false,
                    new TreeSet<>(),
                    false);
        }
        int from = source.randomDay();
        return new SimulatedQuery(
                table,
                features,
                random.nextBoolean(),
                Days.between(from, random.nextInt(3) == 0 ? from + 1 + random.nextInt(20) : from),
                random.nextInt(15) == 0);
    }

    boolean selects(int day) {
        return range.isEmpty() || range.contains(day);
    }

    String sql() {
        Stream<String> values = Stream.of(
                        byDay ? Stream.of("o.dt") : Stream.<String>empty(),
                        dimensions().map(feature -> feature.sql),
                        Stream.of("count(*)", "sum(o.amount)"),
                        measures().map(feature -> feature.sql))
                .flatMap(some -> some);
        return "SELECT " + values.collect(Collectors.joining(", ")) + " FROM " + table.from + " "
                + dimensions().map(feature -> feature.join).collect(Collectors.joining(" "))
                + (range.isEmpty()
                        ? ""
                        : " WHERE o.dt BETWEEN " + Days.literal(range.first()) + " AND " + Days.literal(range.last()))
                + " GROUP BY ALL";
    }

    /** Computes the result over these rows. A derived dimension always has its current value. */
    List<List<Object>> answer(Collection<JoinedOrder> input, SimulatedSource source) {
        Map<List<Object>, List<Order>> groups = new HashMap<>();
        input.forEach(row -> groups.computeIfAbsent(key(row, source), key -> new ArrayList<>())
                .add(row.order()));
        if (!byDay && dimensions().findAny().isEmpty()) {
            groups.putIfAbsent(List.of(), List.of());
        }
        List<List<Object>> rows = new ArrayList<>();
        groups.forEach((key, orders) -> {
            List<Long> amounts =
                    orders.stream().map(Order::amount).filter(Objects::nonNull).toList();
            List<Object> row = new ArrayList<>(key);
            row.add((long) orders.size());
            row.add(amounts.stream().reduce(Long::sum).map(BigInteger::valueOf).orElse(null));
            if (features.contains(CubeFeature.BUYERS)) {
                row.add(orders.stream()
                        .map(Order::buyer)
                        .filter(Objects::nonNull)
                        .distinct()
                        .count());
            }
            if (features.contains(CubeFeature.CHEAPEST)) {
                row.add(amounts.stream().min(Long::compare).orElse(null));
            }
            rows.add(row);
        });
        return rows;
    }

    private List<Object> key(JoinedOrder row, SimulatedSource source) {
        List<Object> key = new ArrayList<>();
        if (byDay) {
            key.add(Days.date(row.order().day()));
        }
        dimensions()
                .forEach(dimension -> key.add(
                        switch (dimension) {
                            case CHANNEL -> row.order().channel();
                            case PRODUCT -> source.find(dimension, row.order()).orElse(null);
                            default -> row.joined().get(dimension);
                        }));
        return key;
    }

    private Stream<CubeFeature> dimensions() {
        return features.stream().filter(feature -> !feature.isMeasure()).sorted();
    }

    private Stream<CubeFeature> measures() {
        return features.stream().filter(CubeFeature::isMeasure).sorted();
    }
}
