package dev.galena.query;

import java.time.ZoneId;
import java.util.Map;

/**
 * The meaning that a client expects of its SQL. A statement is translated into DuckDB's before it is matched with cubes.
 *
 * @param zone the session's time zone, as a {@link ZoneId}'s id; empty for the model's
 * @param sessionValues what the functions that describe the session return, such as {@code current_user}
 */
public record ClientDialect(Kind kind, String zone, Map<String, String> sessionValues) {
    public static final ClientDialect DUCKDB = new ClientDialect(Kind.DUCKDB, "", Map.of());
    public static final ClientDialect KYLIN = new ClientDialect(Kind.KYLIN, "", Map.of());

    /** Whose SQL it is. */
    public enum Kind {
        DUCKDB,
        KYLIN,
        POSTGRES
    }

    public ZoneId zoneOr(ZoneId model) {
        return zone.isEmpty() ? model : ZoneId.of(zone);
    }

    public static ClientDialect postgres(ZoneId zone, Map<String, String> sessionValues) {
        return new ClientDialect(Kind.POSTGRES, zone.getId(), Map.copyOf(sessionValues));
    }
}
