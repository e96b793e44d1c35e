package dev.galena.server.worker;

import dev.galena.engine.Cancellation;
import dev.galena.engine.Engine;
import dev.galena.engine.Session;
import dev.galena.server.format.ErrorTranslator;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;

/** The most bytes that one DuckDB spills. */
public record SpillLimit(long bytes) {
    public void applyTo(Engine engine) {
        try (Session session = engine.session(new Cancellation())) {
            session.execute("SET GLOBAL max_temp_directory_size = '" + bytes + "B'");
        }
    }

    /** DuckDB reports the limit as a lack of memory. */
    public GalenaException explain(GalenaException fault, String advice) {
        return fault.code() == ErrorCode.LIMIT_EXCEEDED && ErrorTranslator.mentions(fault, "max_temp_directory_size")
                ? exceeded(advice)
                : fault;
    }

    GalenaException exceeded(String advice) {
        return new GalenaException(
                ErrorCode.LIMIT_EXCEEDED,
                "Requests need more than " + (bytes >> 20) + " MiB of disk, which is the server's limit. " + advice
                        + ", or raise --max-spill.");
    }
}
