package dev.galena.query.memory;

import dev.galena.engine.Cancellation;
import dev.galena.engine.ResultSpool;
import dev.galena.measure.DecodedSketch;
import dev.galena.sql.SqlType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Computes the result in Java, for a statement that only selects group keys and plain aggregates, with ORDER BY and
 * LIMIT.
 */
record JavaFinisher(
        CuboidProjection projection,
        List<Integer> groupColumns,
        List<Output> outputs,
        List<Order> orders,
        long offset,
        long limit)
        implements ResultFinisher {
    /** From about this many bytes, merging sketches is worth several threads. */
    private static final long PARALLEL_BYTES = 1 << 20;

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
     * @param inputs for a key, its position among the group columns; otherwise the indexes of its states
     */
    record Output(Kind kind, List<Integer> inputs, SqlType type) {}

    record Order(int output, boolean descending, boolean nullsFirst) {}

    /** A result column: for each group a number that sorts as its value does, or {@link InMemoryState#NULL}. */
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
            InMemoryAggregator aggregator, long maxRows, Cancellation cancellation) {
        if (groupColumns.isEmpty()) {
            aggregator.ensureOneGroup();
        }
        long wanted = Math.min(Math.min(limit, maxRows), aggregator.groupCount() - offset);
        if (wanted > ResultSpool.rowsInPage(0, outputs.size())
                || (long) aggregator.groupCount() * outputs.size() > InMemoryAggregator.MAX_VALUES) {
            return Optional.empty();
        }
        Column[] columns = new Column[outputs.size()];
        Arrays.setAll(columns, i -> column(outputs.get(i), aggregator, cancellation));
        Integer[] groups = new Integer[aggregator.groupCount()];
        Arrays.setAll(groups, group -> group);
        if (!orders.isEmpty()) {
            Arrays.sort(groups, (first, second) -> compare(columns, first, second));
        }
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (long place = offset; rows.size() < wanted; place++) {
            int group = groups[(int) place];
            List<@Nullable Object> row = new ArrayList<>(columns.length);
            for (Column column : columns) {
                row.add(column.sortKeys[group] == InMemoryState.NULL ? null : column.value.apply(group));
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
                boolean firstComesFirst = (first == InMemoryState.NULL || second == InMemoryState.NULL)
                        ? (first == InMemoryState.NULL) == order.nullsFirst()
                        : (first > second) == order.descending();
                return firstComesFirst ? -1 : 1;
            }
        }
        return 0;
    }

    private Column column(Output output, InMemoryAggregator aggregator, Cancellation cancellation) {
        int input = output.inputs().get(0);
        long[] keys = new long[aggregator.groupCount()];
        return switch (output.kind()) {
            case KEY -> {
                ColumnDictionary.Values values =
                        projection.dictionaries().get(groupColumns.get(input)).values();
                int[] codes = aggregator.codes(input);
                Arrays.setAll(keys, group -> codes[group] == 0 ? InMemoryState.NULL : values.ranks[codes[group]]);
                yield new Column(keys, group -> values.objects.get(codes[group]));
            }
            case COUNT -> {
                Arrays.setAll(keys, group -> Math.max(aggregator.totals(input)[group], 0));
                yield new Column(keys, group -> keys[group]);
            }
            case TOTAL ->
                output.type().equals(SqlType.DOUBLE)
                        ? doubles(
                                aggregator,
                                input,
                                group -> Double.longBitsToDouble(aggregator.totals(input)[group]))
                        : new Column(aggregator.totals(input), exact(aggregator.totals(input), output.type()));
            case AVERAGE ->
                average(aggregator, input, aggregator.totals(output.inputs().get(1)));
            case DISTINCT_COUNT ->
                distinctCounts(
                        aggregator.sketches(input),
                        projection.states().get(input).sketch(),
                        cancellation);
        };
    }

    private static IntFunction<@Nullable Object> exact(long[] totals, SqlType type) {
        int scale = type.scale();
        return switch (type.name()) {
            case "INTEGER" -> group -> (int) totals[group];
            case "BIGINT" -> group -> totals[group];
            case "HUGEINT" -> group -> BigInteger.valueOf(totals[group]);
            default -> group -> BigDecimal.valueOf(totals[group], scale);
        };
    }

    private Column average(InMemoryAggregator aggregator, int sum, long[] counts) {
        InMemoryState state = projection.states().get(sum);
        long[] sums = aggregator.totals(sum);
        double unit = BigInteger.TEN.pow(state.column().type().scale()).doubleValue();
        return doubles(
                aggregator,
                sum,
                group -> (state.kind() == InMemoryState.Kind.ADD
                                ? (double) sums[group]
                                : Double.longBitsToDouble(sums[group]))
                        / (counts[group] * unit));
    }

    private static Column doubles(InMemoryAggregator aggregator, int state, IntToDoubleFunction value) {
        long[] keys = new long[aggregator.groupCount()];
        Arrays.setAll(keys, group -> {
            // These bits sort as DuckDB sorts doubles, with NaN above all.
            long bits = Double.doubleToLongBits(value.applyAsDouble(group));
            return aggregator.totals(state)[group] == InMemoryState.NULL
                    ? InMemoryState.NULL
                    : bits ^ (bits >> 63 & Long.MAX_VALUE);
        });
        return new Column(keys, value::applyAsDouble);
    }

    private static Column distinctCounts(List<List<DecodedSketch>> sketches, String kind, Cancellation cancellation) {
        long bytes = sketches.stream()
                .flatMap(List::stream)
                .mapToLong(DecodedSketch::bytes)
                .sum();
        long[] counts = (bytes > PARALLEL_BYTES ? sketches.parallelStream() : sketches.stream())
                .mapToLong(states -> {
                    cancellation.check();
                    return DecodedSketch.count(kind, states);
                })
                .toArray();
        return new Column(counts, group -> counts[group]);
    }
}
