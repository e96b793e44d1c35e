package dev.galena.server.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.server.ServerOptions;
import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneId;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.function.Executable;

/** A server on a synced {@link Shop}, and ways to connect to it. */
record PostgresFixture(ServerFixture serverFixture) implements AutoCloseable {
    static final String PASSWORD = ServerFixture.PASSWORD;

    static final ZoneId ZONE = ZoneId.of("Asia/Kolkata");
    static final String ENDLESS = "SELECT count(*) FROM range(1000000000000) t(i) WHERE i % 7 = 9";

    /** Starting a server and hashing a password take a while, so tests that change nothing share one. */
    static final class Shared implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == PostgresFixture.class;
        }

        @Override
        public PostgresFixture resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return context.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .computeIfAbsent(
                            PostgresFixture.class,
                            type -> open(temporaryFolder(), options -> options),
                            PostgresFixture.class);
        }

        private static Path temporaryFolder() {
            try {
                return Files.createTempDirectory(
                        Files.createDirectories(Path.of("target").toAbsolutePath()), "postgres");
            } catch (IOException fault) {
                throw new UncheckedIOException(fault);
            }
        }
    }

    static PostgresFixture open(Path folder, UnaryOperator<ServerOptions> options) {
        Shop shop = Shop.in(folder, 2);
        shop.write("galena.yaml", "zone: " + ZONE + "\n" + Shop.MODEL);
        return new PostgresFixture(new ServerFixture(shop.synced(), options));
    }

    Shop shop() {
        return serverFixture.shop();
    }

    int port() {
        return serverFixture.server().postgresPort();
    }

    /** How many queries are running. */
    int running() {
        return (int) serverFixture
                .server()
                .meters()
                .get("galena.queries.running")
                .gauge()
                .value();
    }

    void awaitRunning(int count) {
        ServerFixture.eventually(() -> assertThat(running()).isEqualTo(count));
    }

    Connection connect(String options) throws SQLException {
        return connect(port(), options);
    }

    static Connection connect(int port, String options) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + port + "/galena?" + options, "admin", PASSWORD);
    }

    static List<List<String>> rows(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return Shop.texts(statement.executeQuery(sql));
        }
    }

    static String value(Connection connection, String sql) throws SQLException {
        return rows(connection, sql).get(0).get(0);
    }

    static void run(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** The SQLSTATE with which something fails. */
    static String sqlStateOf(Executable action) {
        return Assertions.assertThrows(SQLException.class, action).getSQLState();
    }

    @Override
    public void close() {
        serverFixture.close();
    }
}
