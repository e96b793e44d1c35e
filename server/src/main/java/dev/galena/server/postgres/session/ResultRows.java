package dev.galena.server.postgres.session;

import dev.galena.query.Answer;
import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import dev.galena.sql.Field;
import dev.galena.sql.SqlType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of a command's result. The source of the rows is closed as soon as it ends or fails. */
final class ResultRows implements AutoCloseable {
    /** PostgreSQL counts columns in 16 bits, which some clients read with a sign. */
    private static final int MAX_COLUMNS = Short.MAX_VALUE;

    private final List<Field> columns;
    private final String verb;
    private final Supplier<List<List<@Nullable Object>>> batches;
    private final Runnable closer;
    private Iterator<List<@Nullable Object>> batch = Collections.emptyIterator();
    private boolean open = true;
    private long lastRead = System.nanoTime();

    /** Why the remaining rows were dropped. Later reads must fail, or the cursor would seem to have reached its end. */
    private Optional<String> abortReason = Optional.empty();

    ResultRows(List<Field> columns, String verb, Supplier<List<List<@Nullable Object>>> batches, Runnable closer) {
        if (columns.size() > MAX_COLUMNS) {
            closer.run();
            throw new PostgresException(
                    SqlState.LIMIT_EXCEEDED, "The answer has more than " + MAX_COLUMNS + " columns.");
        }
        this.columns = columns;
        this.verb = verb;
        this.batches = batches;
        this.closer = closer;
    }

    static ResultRows of(List<Field> columns, String verb, List<List<@Nullable Object>> rows) {
        return new ResultRows(columns, verb, Answer.Batches.of(rows)::next, () -> {});
    }

    static ResultRows ofTexts(List<String> names, String verb, Stream<List<String>> rows) {
        return of(
                names.stream().map(name -> new Field(name, SqlType.VARCHAR)).toList(),
                verb,
                rows.<List<@Nullable Object>>map(ArrayList::new).toList());
    }

    static ResultRows none(String tag) {
        ResultRows rows = of(List.of(), tag, List.of());
        rows.close();
        return rows;
    }

    List<Field> columns() {
        return columns;
    }

    String tag(long count) {
        return verb.equals("SELECT") || verb.equals("FETCH") ? verb + " " + count : verb;
    }

    boolean isOpen() {
        return open;
    }

    boolean hasNext() {
        if (abortReason.isPresent()) {
            throw new PostgresException(SqlState.WRONG_STATE, abortReason.get() + " Run its query again.");
        }
        if (open && !batch.hasNext()) {
            try {
                batch = batches.get().iterator();
            } catch (RuntimeException | Error fault) {
                abort("This result has failed.");
                throw fault;
            }
            if (!batch.hasNext()) {
                close();
            }
        }
        lastRead = System.nanoTime();
        return batch.hasNext();
    }

    /** Closes an idle result, because an open one holds memory and keeps replaced segments on disk. */
    void abortIfIdle(Duration timeout) {
        if (System.nanoTime() - lastRead > timeout.toNanos()) {
            abort("This result was closed after lying unread for " + timeout.toSeconds() + " s.");
        }
    }

    private void abort(String why) {
        abortReason = Optional.of(why);
        close();
    }

    List<@Nullable Object> next() {
        return batch.next();
    }

    @Override
    public void close() {
        if (open) {
            open = false;
            batch = Collections.emptyIterator();
            closer.run();
        }
    }
}
