package dev.galena.query.memory;

import dev.galena.engine.Cancellation;
import dev.galena.engine.ResultSpool;
import dev.galena.measure.SketchUnion;
import dev.galena.sql.SqlType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Computes the result in Java, for a statement that only selects group keys and plain aggregates, with ORDER BY and
 * LIMIT.
 */
record JavaFinisher(List<Output> outputs, List<Order> orders, long offset, long limit) implements ResultFinisher {
    /** Limits the groups times the result's columns, and so the heap that sorting takes. */
    private static final int MAX_VALUES = 1 << 22;

    /** From this many sketches, merging them is worth several threads. */
    private static final int PARALLEL_SKETCHES = 64;

    /** The result types of aggregates that this class can produce. */
    static final Pattern NUMBER_TYPES = Pattern.compile("INTEGER|BIGINT|HUGEINT|DOUBLE|DECIMAL\\(\\d+,\\d+\\)");

    /** What a result column holds. */
    enum Kind {
        KEY,
        COUNT,
        TOTAL,
        AVERAGE,
        DISTINCT_COUNT
    }

    /**
     * One result column.
     *
     * @param inputs for a key, its position among the keys; otherwise the indexes of its states
     */
    record Output(Kind kind, List<Integer> inputs, SqlType type) {}

    record Order(int output, boolean descending, boolean nullsFirst) {}

    /** A result column: for each group a number that sorts as its value does, or {@link ColumnEncoding#NULL}. */
    private static final class Column {
        private final long[] sortKeys;
        private final IntFunction<@Nullable Object> value;

        Column(long[] sortKeys, IntFunction<@Nullable Object> value) {
            this.sortKeys = sortKeys;
            this.value = value;
        }
    }

    @Override
    public Optional<List<List<@Nullable Object>>> rows(
            List<Groups> blocks, long maxRows, boolean repeated, Cancellation cancellation) {
        Groups block = blocks.get(0);
        if (block.keys().isEmpty()) {
            // An aggregate without GROUP BY returns one row even for no input.
            block.assignSlots(new long[1], 1, new int[1]);
        }
        long wanted = Math.min(Math.min(limit, maxRows), block.count() - offset);
        if (wanted > ResultSpool.rowsInPage(0, outputs.size()) || (long) block.count() * outputs.size() > MAX_VALUES) {
            return Optional.empty();
        }
        Column[] columns = new Column[outputs.size()];
        Arrays.setAll(columns, i -> column(outputs.get(i), block, cancellation));
        Integer[] groups = new Integer[block.count()];
        Arrays.setAll(groups, group -> group);
        if (!orders.isEmpty()) {
            Arrays.sort(groups, (first, second) -> compare(columns, first, second));
        }
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (long place = offset; rows.size() < wanted; place++) {
            int group = groups[(int) place];
            List<@Nullable Object> row = new ArrayList<>(columns.length);
            for (Column column : columns) {
                row.add(column.sortKeys[group] == ColumnEncoding.NULL ? null : column.value.apply(group));
            }
            rows.add(Collections.unmodifiableList(row));
        }
        return Optional.of(rows);
    }

    private int compare(Column[] columns, int firstGroup, int secondGroup) {
        for (int i = 0; i < orders.size(); i++) {
            Order order = orders.get(i);
            long first = columns[order.output()].sortKeys[firstGroup];
            long second = columns[order.output()].sortKeys[secondGroup];
            if (first != second) {
                boolean firstComesFirst = (first == ColumnEncoding.NULL || second == ColumnEncoding.NULL)
                        ? (first == ColumnEncoding.NULL) == order.nullsFirst()
                        : (first > second) == order.descending();
                return firstComesFirst ? -1 : 1;
            }
        }
        return 0;
    }

    private static Column column(Output output, Groups groups, Cancellation cancellation) {
        int input = output.inputs().get(0);
        long[] keys = new long[groups.count()];
        return switch (output.kind()) {
            case KEY -> {
                List<@Nullable Object> values =
                        groups.keys().get(input).ranking().orElseThrow().valuesByRank;
                int[] ranks = groups.codes(input);
                Arrays.setAll(keys, group -> values.get(ranks[group]) == null ? ColumnEncoding.NULL : ranks[group]);
                yield new Column(keys, group -> values.get(ranks[group]));
            }
            case COUNT -> {
                Arrays.setAll(keys, group -> Math.max(groups.totals(input)[group], 0));
                yield new Column(keys, group -> keys[group]);
            }
            case TOTAL ->
                output.type().equals(SqlType.DOUBLE)
                        ? doubles(groups.totals(input))
                        : new Column(exactSortKeys(groups, input), exact(groups, input, output.type()));
            case AVERAGE -> average(groups, input, groups.totals(output.inputs().get(1)));
            case DISTINCT_COUNT ->
                distinctCounts(groups.unions(input), groups.states().get(input).prefix(), cancellation);
        };
    }

    private static long[] exactSortKeys(Groups groups, int state) {
        long[] totals = groups.totals(state);
        if (groups.fitsLongs(state)) {
            return totals;
        }
        List<BigDecimal> sorted = IntStream.range(0, groups.count())
                .mapToObj(group -> groups.exact(state, group, 0))
                .sorted()
                .toList();
        long[] ranks = new long[groups.count()];
        Arrays.setAll(
                ranks,
                group -> totals[group] == ColumnEncoding.NULL
                        ? ColumnEncoding.NULL
                        : Collections.binarySearch(sorted, groups.exact(state, group, 0)));
        return ranks;
    }

    private static IntFunction<@Nullable Object> exact(Groups groups, int state, SqlType type) {
        int scale = type.scale();
        return switch (type.name()) {
            case "INTEGER" -> group -> groups.exact(state, group, 0).intValueExact();
            case "BIGINT" -> group -> groups.exact(state, group, 0).longValueExact();
            case "HUGEINT" -> group -> groups.exact(state, group, 0).toBigInteger();
            default -> group -> groups.exact(state, group, scale);
        };
    }

    private static Column average(Groups groups, int sum, long[] counts) {
        SqlType type = groups.states().get(sum).type();
        boolean exact = type.isExactNumber();
        long[] sums = groups.totals(sum);
        double unit = BigInteger.TEN.pow(type.scale()).doubleValue();
        long[] averages = new long[groups.count()];
        Arrays.setAll(
                averages,
                group -> sums[group] == ColumnEncoding.NULL
                        ? ColumnEncoding.NULL
                        : ColumnEncoding.encode(
                                (exact ? groups.exact(sum, group, 0).doubleValue() : ColumnEncoding.decode(sums[group]))
                                        / (counts[group] * unit)));
        return doubles(averages);
    }

    private static Column doubles(long[] encoded) {
        // DuckDB ties the two zeros.
        long minusZero = ColumnEncoding.encode(-0.0);
        long[] keys =
                Arrays.stream(encoded).map(key -> key == minusZero ? 0 : key).toArray();
        return new Column(keys, group -> ColumnEncoding.decode(encoded[group]));
    }

    private static Column distinctCounts(List<SketchUnion> unions, String kind, Cancellation cancellation) {
        boolean parallel = unions.stream().mapToLong(SketchUnion::parts).sum() >= PARALLEL_SKETCHES;
        long[] counts = (parallel ? unions.parallelStream() : unions.stream())
                .mapToLong(union -> {
                    cancellation.check();
                    return union.count(kind);
                })
                .toArray();
        return new Column(counts, group -> counts[group]);
    }
}
