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
 * The part of a cuboid that a query needs in memory: its states, grouped by key columns. Those are the expressions that
 * the query filters and groups on. Queries with an equal {@link Definition} share one projection, and the tables loaded
 * for it.
 */
final class CuboidProjection {
    private static final Duration RETRY_AFTER = Duration.ofMinutes(10);
    private final Definition definition;
    private final List<ColumnDictionary> dictionaries;
    private final AtomicLong bytesEvicted = new AtomicLong();
    private volatile long disabledUntil = System.nanoTime();

    /**
     * What a projection holds.
     *
     * @param keys the key columns, the filtered ones first. Each is named by its SQL over the columns of the cuboid and
     *     of lookup tables.
     * @param from the FROM and WHERE clauses, in which {@link #ROWS} names the cuboid's rows
     * @param lookups the version of each lookup table
     */
    record Definition(
            String cube, List<Field> keys, List<InMemoryState> states, String from, Map<String, String> lookups) {
        static final String ROWS = "galena_scan";
    }

    CuboidProjection(Definition definition, Engine engine, LongConsumer reserve) {
        this.definition = definition;
        dictionaries = definition.keys().stream()
                .map(key -> new ColumnDictionary(engine, key.type(), reserve))
                .toList();
    }

    List<ColumnDictionary> dictionaries() {
        return dictionaries;
    }

    List<InMemoryState> states() {
        return definition.states();
    }

    /** Whether its queries run on the files for now, because it is too large or cannot be loaded. */
    boolean isDisabled() {
        return System.nanoTime() - disabledUntil < 0;
    }

    /** Disables it for a while. It is tried again later, when there may be room. */
    void disable() {
        disabledUntil = System.nanoTime() + RETRY_AFTER.toNanos();
        bytesEvicted.set(0);
    }

    /** Records that one of its tables was evicted, and returns the total bytes evicted so far. */
    long addEvictedBytes(long bytes) {
        return bytesEvicted.addAndGet(bytes);
    }

    /** The column types of {@link #loadSql}, exact enough to estimate the width of a row. */
    List<SqlType> selectedTypes() {
        List<SqlType> types = new ArrayList<>(List.of(SqlType.INTEGER));
        dictionaries.forEach(dictionary -> types.add(SqlType.VARCHAR));
        states().forEach(state ->
                types.add(state.kind() == InMemoryState.Kind.SKETCH ? SqlType.VARCHAR : SqlType.BIGINT));
        return types;
    }

    /** The query that loads a table from one scan. It selects the period, each key as text, and each state. */
    String loadSql(String scanSql, boolean byPeriod) {
        List<String> keys = new ArrayList<>(
                List.of(byPeriod ? Sql.name(CuboidRows.ALIAS, StoredColumn.PERIOD.name()) : "CAST(0 AS INTEGER)"));
        definition.keys().forEach(key -> keys.add(key.name()));
        List<Integer> numbers = IntStream.range(0, keys.size()).boxed().toList();
        List<String> inner = new ArrayList<>(
                numbers.stream().map(i -> keys.get(i) + " AS galena_key" + i).toList());
        List<String> outer = new ArrayList<>(numbers.stream()
                .map(i -> i == 0 ? "galena_key0" : Sql.cast("galena_key" + i, SqlType.VARCHAR))
                .toList());
        for (InMemoryState state : states()) {
            inner.add(state.loadSql() + " AS galena_state" + inner.size());
            outer.add("galena_state" + outer.size());
        }
        return "WITH " + Definition.ROWS + " AS (" + scanSql + ") SELECT " + String.join(", ", outer) + " FROM (SELECT "
                + String.join(", ", inner) + " " + definition.from() + " GROUP BY "
                + Sql.list(numbers, i -> Integer.toString(i + 1)) + ") ORDER BY "
                + Sql.list(numbers, i -> "galena_key" + i);
    }
}
