package dev.galena.query.memory;

import dev.galena.engine.Engine;
import dev.galena.measure.StoredColumn;
import dev.galena.query.rewrite.CuboidRows;
import dev.galena.sql.Field;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/**
 * The summary of a cuboid that some shape of query needs: its states, by the expressions that the query filters and
 * groups on. Queries with an equal {@link Definition} share one, and the tables loaded for it.
 */
final class CuboidProjection {
    private static final Duration RETRY_AFTER = Duration.ofMinutes(10);
    private final Definition definition;
    private final List<ColumnDictionary> axes;
    private final AtomicLong bytesEvicted = new AtomicLong();
    private volatile long unfitUntil = System.nanoTime();

    /**
     * What a projection holds.
     *
     * @param axes SQL over the cuboid's columns and those of looked-up tables, with the filtered ones first
     * @param from the FROM and WHERE clauses, in which {@link #ROWS} names the cuboid's rows
     * @param lookups the version of each looked-up table
     */
    record Definition(
            String cube, List<Field> axes, List<InMemoryState> states, String from, Map<String, String> lookups) {
        static final String ROWS = "galena_leg";
    }

    CuboidProjection(Definition definition, Engine engine, LongConsumer reserve) {
        this.definition = definition;
        axes = definition.axes().stream()
                .map(axis -> new ColumnDictionary(engine, axis.type(), reserve))
                .toList();
    }

    List<ColumnDictionary> axes() {
        return axes;
    }

    List<InMemoryState> states() {
        return definition.states();
    }

    /** Whether its queries are better run on the files: it is too large, or cannot be loaded. */
    boolean isUnfit() {
        return System.nanoTime() - unfitUntil < 0;
    }

    /** It gets another try later, when other queries may have made room. */
    void markUnfit() {
        unfitUntil = System.nanoTime() + RETRY_AFTER.toNanos();
        bytesEvicted.set(0);
    }

    /** Notes that one of its tables was evicted, and returns the bytes of all such so far. */
    long evicted(long bytes) {
        return bytesEvicted.addAndGet(bytes);
    }

    /** The types in {@link #select}, as far as the width of its rows goes. */
    List<SqlType> selectedTypes() {
        List<SqlType> types = new ArrayList<>(List.of(SqlType.INTEGER));
        axes.forEach(columnDictionary -> types.add(SqlType.VARCHAR));
        states().forEach(state ->
                types.add(state.kind() == InMemoryState.Kind.SKETCH ? SqlType.VARCHAR : SqlType.BIGINT));
        return types;
    }

    /** A query for the period, the text of each axis and each state, over a leg's rows. */
    String select(String leg, boolean byPeriod) {
        List<String> keys = new ArrayList<>(
                List.of(byPeriod ? Sql.name(CuboidRows.ALIAS, StoredColumn.PERIOD.name()) : "CAST(0 AS INTEGER)"));
        definition.axes().forEach(axis -> keys.add(axis.name()));
        List<Integer> numbers = IntStream.range(0, keys.size()).boxed().toList();
        List<String> inner = new ArrayList<>(
                numbers.stream().map(i -> keys.get(i) + " AS galena_key" + i).toList());
        List<String> outer = new ArrayList<>(numbers.stream()
                .map(i -> i == 0 ? "galena_key0" : Sql.cast("galena_key" + i, SqlType.VARCHAR))
                .toList());
        for (InMemoryState state : states()) {
            inner.add(state.load() + " AS galena_state" + inner.size());
            outer.add("galena_state" + outer.size());
        }
        return "WITH " + Definition.ROWS + " AS (" + leg + ") SELECT " + String.join(", ", outer) + " FROM (SELECT "
                + String.join(", ", inner) + " " + definition.from() + " GROUP BY "
                + Sql.list(numbers, i -> Integer.toString(i + 1)) + ") ORDER BY "
                + Sql.list(numbers, i -> "galena_key" + i);
    }
}
