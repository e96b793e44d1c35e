package dev.galena.server.project;

import dev.galena.server.format.ErrorTranslator;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.PrintWriter;
import java.io.StringWriter;

/** Where the server says what happens to it. Thread-safe. */
@FunctionalInterface
public interface ServerLog {
    void write(String message);

    /** What to tell a client of something that was thrown. Galena's own faults are also logged, with their stack. */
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
