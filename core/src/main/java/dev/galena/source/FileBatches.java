package dev.galena.source;

import dev.galena.engine.Engine;
import dev.galena.engine.RowReader;
import dev.galena.engine.Session;
import dev.galena.engine.SqlWithFiles;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Processes many files in each statement, and still finds the file that makes one fail. */
public final class FileBatches {
    private static final int SIZE = 500;

    private FileBatches() {}

    /** Runs the work on batches. One that fails is halved, until a single item is left to hand to {@code failed}. */
    public static <T> void run(List<T> items, Consumer<List<T>> work, BiConsumer<T, GalenaException> failed) {
        for (int start = 0; start < items.size(); start += SIZE) {
            attempt(items.subList(start, Math.min(items.size(), start + SIZE)), work, failed);
        }
    }

    private static <T> void attempt(List<T> items, Consumer<List<T>> work, BiConsumer<T, GalenaException> failed) {
        try {
            work.accept(items);
        } catch (GalenaException fault) {
            boolean tooMuchAtOnce = fault.code() == ErrorCode.LIMIT_EXCEEDED && items.size() > 1;
            if (!SourceErrors.mayComeFromData(fault) && !tooMuchAtOnce) {
                throw fault;
            }
            if (items.size() == 1) {
                failed.accept(items.get(0), fault);
            } else {
                attempt(items.subList(0, items.size() / 2), work, failed);
                attempt(items.subList(items.size() / 2, items.size()), work, failed);
            }
        }
    }

    /**
     * Runs a query that a bad file may fail. The result is stored first, because the driver loses the error of a result
     * that it streams.
     */
    public static <T> List<T> query(Engine engine, SqlWithFiles sql, RowReader<T> reader) {
        try (Session session = engine.session()) {
            session.materialize("answer", session.declare(sql));
            return session.list("FROM answer", reader);
        }
    }

    /** Groups in the order of first appearance, so that equal listings give equal SQL. */
    public static <T, K> Map<K, List<T>> group(Collection<T> items, Function<T, K> key) {
        return items.stream().collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()));
    }
}
