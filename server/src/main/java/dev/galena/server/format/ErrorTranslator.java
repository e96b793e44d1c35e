package dev.galena.server.format;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.UncheckedIOException;

/** Turns any throwable into an exception with an error code and a message for users. */
public final class ErrorTranslator {
    private ErrorTranslator() {}

    public static GalenaException translate(Throwable thrown) {
        if (thrown instanceof GalenaException fault) {
            return fault;
        }
        if (thrown instanceof OutOfMemoryError) {
            return new GalenaException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "Java ran out of memory. Give it more, as with GALENA_OPTS=-Xmx4g.",
                    thrown);
        }
        if (thrown instanceof UncheckedIOException fault) {
            return new GalenaException(ErrorCode.STORAGE, "A file cannot be used: " + fault.getCause(), thrown);
        }
        return new GalenaException(ErrorCode.INTERNAL, "This is a fault in Galena: " + thrown, thrown);
    }
}
