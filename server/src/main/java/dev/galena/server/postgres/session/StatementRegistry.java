package dev.galena.server.postgres.session;

import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import dev.galena.server.project.ServerLimits;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A connection's prepared statements and portals, by name. A new unnamed one replaces the previous unnamed one. */
final class StatementRegistry {
    private static final int MAX_PER_KIND = 1000;
    private static final int MAX_OPEN_RESULTS = 16;
    private static final int MESSAGES_HELD = 8;

    private final Map<String, ParsedStatement> statements = new HashMap<>();
    private final Map<String, Portal> portals = new HashMap<>();
    private final long maxBytes;
    private long bytes;

    StatementRegistry(ServerLimits limits) {
        maxBytes = (long) MESSAGES_HELD * limits.requestBytes();
    }

    void addStatement(String name, ParsedStatement statement) {
        if (name.isEmpty()) {
            closeStatement(name);
        } else if (statements.containsKey(name)) {
            throw new PostgresException(
                    SqlState.DUPLICATE_STATEMENT, "There is a prepared statement \"" + name + "\" already.");
        }
        reserve(statements, name, statement.size());
        statements.put(name, statement);
    }

    ParsedStatement statement(String name) {
        return Optional.ofNullable(statements.get(name))
                .orElseThrow(() -> new PostgresException(
                        SqlState.UNKNOWN_STATEMENT, "There is no prepared statement \"" + name + "\"."));
    }

    boolean isStatement(String name, ParsedStatement statement) {
        return statement.equals(statements.get(name));
    }

    void closeStatement(String name) {
        ParsedStatement statement = statements.remove(name);
        bytes -= statement == null ? 0 : statement.size();
    }

    void closeStatements() {
        List.copyOf(statements.keySet()).forEach(this::closeStatement);
    }

    void addPortal(String name, Portal portal) {
        if (name.isEmpty()) {
            closePortal(name);
        } else if (portals.containsKey(name)) {
            throw new PostgresException(SqlState.DUPLICATE_PORTAL, "There is a cursor \"" + name + "\" already.");
        }
        reserve(portals, name, portal.size());
        portals.put(name, portal);
    }

    Portal portal(String name) {
        return Optional.ofNullable(portals.get(name))
                .orElseThrow(
                        () -> new PostgresException(SqlState.UNKNOWN_PORTAL, "There is no cursor \"" + name + "\"."));
    }

    /** Finds a portal for FETCH. It must be a query's, since portals that fetch from each other could loop. */
    Portal cursor(String name) {
        if (!portal(name).isQuery()) {
            throw new PostgresException(SqlState.WRONG_STATE, "\"" + name + "\" is not a query's cursor.");
        }
        return portal(name);
    }

    void closePortal(String name) {
        Portal portal = portals.remove(name);
        if (portal != null) {
            bytes -= portal.size();
            portal.close();
        }
    }

    void closePortals(Predicate<Portal> which) {
        Map.copyOf(portals).forEach((name, portal) -> {
            if (which.test(portal)) {
                closePortal(name);
            }
        });
    }

    void abortIdleResults(Duration timeout) {
        openResults().forEach(rows -> rows.abortIfIdle(timeout));
    }

    private Stream<ResultRows> openResults() {
        return portals.values().stream().flatMap(portal -> portal.openResult().stream());
    }

    void requireRoomForResult() {
        if (portals.size() > MAX_OPEN_RESULTS && openResults().count() >= MAX_OPEN_RESULTS) {
            throw new PostgresException(
                    SqlState.LIMIT_EXCEEDED,
                    "The connection has " + MAX_OPEN_RESULTS + " unfinished results, which is the limit. Close some.");
        }
    }

    /** The unnamed one is exempt from the limits. Otherwise a full connection could not run DEALLOCATE or CLOSE. */
    private void reserve(Map<String, ?> kind, String name, int size) {
        if (!name.isEmpty() && (kind.size() >= MAX_PER_KIND || bytes + size > maxBytes)) {
            throw new PostgresException(
                    SqlState.LIMIT_EXCEEDED,
                    "A connection may hold " + MAX_PER_KIND + " prepared statements and as many cursors, of " + maxBytes
                            + " bytes in all. Close some.");
        }
        bytes += size;
    }
}
