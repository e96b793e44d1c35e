package dev.galena.server.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.galena.sql.Sql;
import dev.galena.testing.DatabaseServer;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Assertions;

/**
 * A real PostgreSQL to compare with, from Debian's package. The tests of one JVM share it. Its user is {@code admin},
 * with {@link ServerFixture#PASSWORD}, and its locale is C.UTF-8.
 */
public final class ReferencePostgres {
    private static Optional<ReferencePostgres> shared = Optional.empty();

    private final int port;

    /** Skips the test if PostgreSQL is not installed, except in CI. */
    public static synchronized ReferencePostgres shared() {
        assumeTrue(
                System.getenv("CI") != null || DatabaseServer.postgresPrograms().isPresent(),
                "PostgreSQL is not installed.");
        if (shared.isEmpty()) {
            shared = Optional.of(Assertions.assertDoesNotThrow(ReferencePostgres::new));
        }
        return shared.get();
    }

    private ReferencePostgres() throws Exception {
        DatabaseServer server = DatabaseServer.postgres();
        Runtime.getRuntime().addShutdownHook(new Thread(server::close));
        String url = server.newDatabase();
        port = URI.create(url.substring("jdbc:".length())).getPort();
        try (Connection connection = DatabaseServer.connect(url);
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE USER admin SUPERUSER PASSWORD " + Sql.text(ServerFixture.PASSWORD));
        }
    }

    public int port() {
        return port;
    }

    /** Connects to a database, which is created if it is new. {@code options} are those of a JDBC URL. */
    public synchronized Connection connect(String database, String options) throws SQLException {
        try (Connection first = open("postgres", "");
                Statement statement = first.createStatement()) {
            if (!statement
                    .executeQuery("SELECT FROM pg_database WHERE datname = " + Sql.text(database))
                    .next()) {
                statement.execute("CREATE DATABASE " + Sql.name(database));
            }
        }
        return open(database, options);
    }

    private Connection open(String database, String options) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + port + "/" + database + "?" + options,
                "admin",
                ServerFixture.PASSWORD);
    }

    /** Gives a database the tables of a shop, and its cube as a view. They replace any that it has. */
    public void load(String database, Shop shop) throws SQLException {
        try (Connection connection = connect(database, "");
                Statement statement = connection.createStatement()) {
            statement.execute("""
                    DROP TABLE IF EXISTS orders, regions CASCADE;
                    CREATE TABLE orders (order_id bigint, user_id text, region_id integer, channel text,
                        amount numeric(12, 2), ordered_at timestamp, dt date);
                    CREATE TABLE regions (region_id bigint, province text, city text);
                    CREATE VIEW sales_cube AS SELECT o.*, province, city FROM orders o LEFT JOIN regions USING (region_id)""");
            for (String table : List.of("orders", "regions")) {
                statement.execute("INSERT INTO " + table + " VALUES "
                        + Sql.list(
                                shop.onSource("FROM " + table),
                                row -> "(" + Sql.list(row, value -> value == null ? "NULL" : Sql.text(value)) + ")"));
            }
        }
    }
}
