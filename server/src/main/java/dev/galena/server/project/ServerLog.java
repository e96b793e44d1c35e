package dev.galena.server.project;

import dev.galena.server.format.ErrorTranslator;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.PrintWriter;
import java.io.StringWriter;

/** The server's log. Thread-safe. */
@FunctionalInterface
public interface ServerLog {
    void write(String message);

    /** Turns a throwable into an error for the client. An internal error is also logged, with its stack trace. */
    default GalenaException translate(Throwable thrown) {
        GalenaException fault = ErrorTranslator.translate(thrown);
        if (fault.code() == ErrorCode.INTERNAL) {
            StringWriter trace = new StringWriter();
            fault.printStackTrace(new PrintWriter(trace));
            write(trace.toString().replace("\t", "    "));
        }
        return fault;
    }
}
