package dev.galena.server.worker;

import dev.galena.engine.Cancellation;
import dev.galena.engine.Engine;
import dev.galena.engine.Session;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;

/** The most bytes that one DuckDB spills. */
public record SpillLimit(long bytes) {
    public void applyTo(Engine engine) {
        try (Session session = engine.session(new Cancellation())) {
            session.execute("SET GLOBAL max_temp_directory_size = '" + bytes + "B'");
        }
    }

    /** Replaces DuckDB's error for this limit with one that names the server's option. Other errors pass through. */
    public GalenaException translate(GalenaException fault, String advice) {
        return DuckDbMessages.exceededSpillLimit(fault) ? exceeded(advice) : fault;
    }

    GalenaException exceeded(String advice) {
        return new GalenaException(
                ErrorCode.LIMIT_EXCEEDED,
                "Requests need more than " + (bytes >> 20) + " MiB of disk, which is the server's limit. " + advice
                        + ", or raise --max-spill.");
    }
}
