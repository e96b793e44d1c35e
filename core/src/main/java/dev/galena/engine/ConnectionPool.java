package dev.galena.engine;

import dev.galena.sql.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneId;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;

/** One in-memory DuckDB database and its idle connections. */
final class ConnectionPool implements AutoCloseable {
    private static final int MAX_PREPARED_STATEMENTS = 128;

    private final DuckDBConnection root;
    private final ZoneId zone;
    private final Deque<Entry> idle = new ConcurrentLinkedDeque<>();

    /** A connection, the text of each of its views by name, and its prepared statements by text. */
    record Entry(Connection connection, Map<String, String> views, Map<String, PreparedStatement> statements) {
        PreparedStatement prepared(String sql) throws SQLException {
            PreparedStatement statement = statements.get(sql);
            // The driver closes a statement that fails.
            if (statement == null || statement.isClosed()) {
                if (statements.size() == MAX_PREPARED_STATEMENTS) {
                    for (PreparedStatement old : statements.values()) {
                        old.close();
                    }
                    statements.clear();
                }
                statement = connection.prepareStatement(sql);
                statements.put(sql, statement);
            }
            return statement;
        }

        void close() {
            try {
                connection.close();
            } catch (SQLException fault) {
                throw DuckDbErrors.translate(fault);
            }
        }
    }

    ConnectionPool(ZoneId zone, Map<String, String> settings) {
        this.zone = zone;
        Properties properties = new Properties();
        properties.putAll(settings);
        properties.setProperty("autoinstall_known_extensions", "false");
        properties.setProperty("autoload_known_extensions", "false");
        // When it streams, the driver loses the message of a failed query.
        properties.setProperty("jdbc_stream_results", "false");
        try {
            root = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", properties);
            try (Statement statement = root.createStatement()) {
                statement.execute("SET GLOBAL TimeZone = " + Sql.text(zone.getId()));
                // The default follows the machine's locale.
                statement.execute("SET GLOBAL Calendar = 'gregorian'");
            }
        } catch (SQLException fault) {
            throw DuckDbErrors.translate(fault);
        }
    }

    ZoneId zone() {
        return zone;
    }

    Connection root() {
        return root;
    }

    Session acquire(Cancellation cancellation, FileResolver fileResolver) {
        Entry entry = idle.pollFirst();
        try {
            return new Session(
                    this,
                    entry == null ? new Entry(root.duplicate(), new HashMap<>(), new HashMap<>()) : entry,
                    cancellation,
                    fileResolver.open(cancellation));
        } catch (SQLException fault) {
            throw DuckDbErrors.translate(fault);
        }
    }

    void release(Entry entry) {
        idle.addFirst(entry);
    }

    @Override
    public void close() {
        idle.forEach(Entry::close);
        new Entry(root, Map.of(), Map.of()).close();
    }
}
