package dev.galena.server.worker;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.Objects;
import java.util.stream.Stream;

/** Recognizes two errors by their text, because DuckDB's driver gives them no code or exception type of their own. */
final class DuckDbMessages {
    private DuckDbMessages() {}

    /** DuckDB reports its limit on spill as a lack of memory. */
    static boolean exceededSpillLimit(GalenaException fault) {
        return fault.code() == ErrorCode.LIMIT_EXCEEDED && mentions(fault, "max_temp_directory_size");
    }

    /** After a fatal error, a database refuses every statement. */
    static boolean databaseIsInvalidated(GalenaException fault) {
        return mentions(fault, "database has been invalidated because of a previous fatal error");
    }

    private static boolean mentions(Throwable fault, String text) {
        return Stream.iterate(fault, Objects::nonNull, Throwable::getCause)
                .anyMatch(cause -> String.valueOf(cause.getMessage()).contains(text));
    }
}
