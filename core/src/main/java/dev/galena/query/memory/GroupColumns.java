package dev.galena.query.memory;

import dev.galena.engine.Cancellation;
import dev.galena.measure.SketchUnion;
import dev.galena.sql.SqlType;
import java.math.BigInteger;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Turns a block's groups into the rows that its SELECT sees: a column for each group key, and then one for each
 * aggregate.
 *
 * @param keys how many of the groups' keys are the statement's own. The others are its aggregates' conditions.
 * @param sets the grouping sets, as indexes of keys
 */
record GroupColumns(int keys, List<List<Integer>> sets, List<Aggregate> aggregates) {
    /** From this many sketches, merging them is worth several threads. */
    private static final int PARALLEL_SKETCHES = 64;

    /** How an aggregate's value comes from its states. */
    enum Kind {
        COUNT,
        TOTAL,
        AVERAGE,
        DISTINCT_COUNT
    }

    /** @param conditions the keys of the groups that must be true for their states to count */
    record Aggregate(Kind kind, List<Integer> states, List<Integer> conditions) {}

    ColumnBatch of(Groups groups, Cancellation cancellation) {
        List<ColumnBatch> parts = new ArrayList<>();
        sets.forEach(set -> parts.add(of(groups, set, cancellation)));
        if (parts.size() == 1) {
            return parts.get(0);
        }
        int size = parts.stream().mapToInt(ColumnBatch::size).sum();
        List<long[]> columns = new ArrayList<>();
        for (int column = 0; column < keys + aggregates.size(); column++) {
            LongBuffer values = LongBuffer.allocate(size);
            for (ColumnBatch part : parts) {
                values.put(part.columns().get(column));
            }
            columns.add(values.array());
        }
        return new ColumnBatch(size, columns);
    }

    private ColumnBatch of(Groups all, List<Integer> set, Cancellation cancellation) {
        cancellation.check();
        Groups groups = all.regroup(set, List.of());
        List<long[]> columns = new ArrayList<>();
        for (int key = 0; key < keys; key++) {
            long[] column = new long[groups.count()];
            Arrays.fill(column, ColumnEncoding.NULL);
            if (set.contains(key)) {
                List<@Nullable Object> values = all.keys().get(key).ranking().orElseThrow().valuesByRank;
                int[] ranks = groups.codes(set.indexOf(key));
                Arrays.setAll(column, group -> values.get(ranks[group]) == null ? ColumnEncoding.NULL : ranks[group]);
            }
            columns.add(column);
        }
        for (Aggregate aggregate : aggregates) {
            columns.add(values(
                    aggregate,
                    aggregate.conditions().isEmpty() ? groups : all.regroup(set, aggregate.conditions()),
                    cancellation));
        }
        return new ColumnBatch(groups.count(), columns);
    }

    private static long[] values(Aggregate aggregate, Groups groups, Cancellation cancellation) {
        int state = aggregate.states().get(0);
        long[] values = Arrays.copyOf(groups.totals(state), groups.count());
        switch (aggregate.kind()) {
            case COUNT -> Arrays.setAll(values, group -> values[group] == ColumnEncoding.NULL ? 0 : values[group]);
            case TOTAL -> {
                if (!groups.fitsLongs(state)) {
                    throw new ArithmeticException("A sum has passed a long.");
                }
            }
            case AVERAGE -> {
                SqlType type = groups.states().get(state).type();
                double unit = BigInteger.TEN.pow(type.scale()).doubleValue();
                IntToDoubleFunction sum = type.isExactNumber()
                        ? group -> groups.exact(state, group, 0).doubleValue()
                        : group -> ColumnEncoding.decode(values[group]);
                long[] counts = groups.totals(aggregate.states().get(1));
                Arrays.setAll(
                        values,
                        group -> values[group] == ColumnEncoding.NULL
                                ? ColumnEncoding.NULL
                                : ColumnEncoding.encode(sum.applyAsDouble(group) / ((double) counts[group] * unit)));
            }
            case DISTINCT_COUNT -> {
                return distinctCounts(
                        groups.unions(state), groups.states().get(state).prefix(), cancellation);
            }
        }
        return values;
    }

    private static long[] distinctCounts(List<SketchUnion> unions, String kind, Cancellation cancellation) {
        boolean parallel = unions.stream().mapToLong(SketchUnion::parts).sum() >= PARALLEL_SKETCHES;
        return (parallel ? unions.parallelStream() : unions.stream())
                .mapToLong(union -> {
                    cancellation.check();
                    return union.count(kind);
                })
                .toArray();
    }
}
