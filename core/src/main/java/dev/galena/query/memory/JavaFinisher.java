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

/** Finishes a statement that only lists its groups and plain aggregates, orders them and limits them. It needs no SQL. */
record JavaFinisher(
        CuboidProjection projection,
        List<Integer> grouped,
        List<Output> outputs,
        List<Order> orders,
        long offset,
        long limit)
        implements ResultFinisher {
    /** Uniting bitmaps is worth several threads from about this many bytes. */
    private static final long PARALLEL_BYTES = 1 << 20;

    /** The types whose Java values are made here. */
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
     * @param inputs its place among the grouped axes, or its states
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
            InMemoryAggregator scan, long maxRows, Cancellation cancellation) {
        if (grouped.isEmpty()) {
            scan.requireOneGroup();
        }
        long wanted = Math.min(Math.min(limit, maxRows), scan.groupCount() - offset);
        if (wanted > ResultSpool.rowsInPage(0, outputs.size())
                || (long) scan.groupCount() * outputs.size() > InMemoryAggregator.MOST_VALUES) {
            return Optional.empty();
        }
        Column[] columns = new Column[outputs.size()];
        Arrays.setAll(columns, i -> column(outputs.get(i), scan, cancellation));
        Integer[] groups = new Integer[scan.groupCount()];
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

    private Column column(Output output, InMemoryAggregator scan, Cancellation cancellation) {
        int input = output.inputs().get(0);
        long[] keys = new long[scan.groupCount()];
        return switch (output.kind()) {
            case KEY -> {
                ColumnDictionary.Values values =
                        projection.axes().get(grouped.get(input)).values();
                int[] codes = scan.codes(input);
                Arrays.setAll(keys, group -> codes[group] == 0 ? InMemoryState.NULL : values.ranks[codes[group]]);
                yield new Column(keys, group -> values.objects.get(codes[group]));
            }
            case COUNT -> {
                Arrays.setAll(keys, group -> Math.max(scan.totals(input)[group], 0));
                yield new Column(keys, group -> keys[group]);
            }
            case TOTAL ->
                output.type().equals(SqlType.DOUBLE)
                        ? doubles(scan, input, group -> Double.longBitsToDouble(scan.totals(input)[group]))
                        : new Column(scan.totals(input), exact(scan.totals(input), output.type()));
            case AVERAGE -> average(scan, input, scan.totals(output.inputs().get(1)));
            case DISTINCT_COUNT ->
                distinctCounts(
                        scan.sketches(input), projection.states().get(input).sketch(), cancellation);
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

    private Column average(InMemoryAggregator scan, int sum, long[] counts) {
        InMemoryState state = projection.states().get(sum);
        long[] sums = scan.totals(sum);
        double unit = BigInteger.TEN.pow(state.column().type().scale()).doubleValue();
        return doubles(
                scan,
                sum,
                group -> (state.kind() == InMemoryState.Kind.ADD
                                ? (double) sums[group]
                                : Double.longBitsToDouble(sums[group]))
                        / (counts[group] * unit));
    }

    private static Column doubles(InMemoryAggregator scan, int state, IntToDoubleFunction value) {
        long[] keys = new long[scan.groupCount()];
        Arrays.setAll(keys, group -> {
            // These bits sort as DuckDB sorts doubles, with NaN above all.
            long bits = Double.doubleToLongBits(value.applyAsDouble(group));
            return scan.totals(state)[group] == InMemoryState.NULL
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
