package dev.galena.query;

import dev.galena.sql.Field;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** An answer whose rows are read in batches, so that it need not fit in the heap. For one thread; close it. */
public final class Answer implements AutoCloseable {
    private final List<Field> columns;
    private final QueryPlan plan;
    private final Batches batches;
    private final long startedAt;
    private final boolean fromMemory;

    /** Supplies an answer's rows. An empty batch marks the end. */
    public interface Batches extends AutoCloseable {
        List<List<@Nullable Object>> next();

        default OptionalLong rowCount() {
            return OptionalLong.empty();
        }

        @Override
        default void close() {}

        static Batches of(List<List<@Nullable Object>> rows) {
            Iterator<List<List<@Nullable Object>>> once = List.of(rows).iterator();
            return new Batches() {
                @Override
                public List<List<@Nullable Object>> next() {
                    return once.hasNext() ? once.next() : List.of();
                }

                @Override
                public OptionalLong rowCount() {
                    return OptionalLong.of(rows.size());
                }
            };
        }
    }

    /** {@code startedAt} is a value of {@link System#nanoTime}. */
    public Answer(List<Field> columns, QueryPlan plan, Batches batches, long startedAt, boolean fromMemory) {
        this.columns = columns;
        this.plan = plan;
        this.batches = batches;
        this.startedAt = startedAt;
        this.fromMemory = fromMemory;
    }

    public List<Field> columns() {
        return columns;
    }

    public QueryPlan plan() {
        return plan;
    }

    /** Whether it was computed from cuboids in memory, as most queries are when serving. */
    public boolean fromMemory() {
        return fromMemory;
    }

    /** The same rows, with another plan. Use only one of the two answers. */
    public Answer withPlan(QueryPlan shown) {
        return new Answer(columns, shown, batches, startedAt, fromMemory);
    }

    /** How many rows it has in all. */
    public long rowCount() {
        return batches.rowCount().orElseThrow();
    }

    /** The time since the query was submitted. */
    public Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - startedAt);
    }

    /** The next rows; empty at the end. See {@link QueryResult} for the values. */
    public List<List<@Nullable Object>> nextRows() {
        return batches.next();
    }

    /** All remaining rows. */
    public QueryResult toResult() {
        List<List<@Nullable Object>> all = new ArrayList<>();
        for (var rows = nextRows(); !rows.isEmpty(); rows = nextRows()) {
            all.addAll(rows);
        }
        return new QueryResult(columns, Collections.unmodifiableList(all), plan, elapsed(), fromMemory);
    }

    @Override
    public void close() {
        batches.close();
    }
}
