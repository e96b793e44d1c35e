package dev.galena.server.postgres;

import static dev.galena.server.postgres.PostgresFixture.ENDLESS;
import static dev.galena.server.postgres.PostgresFixture.rows;
import static dev.galena.server.postgres.PostgresFixture.run;
import static dev.galena.server.postgres.PostgresFixture.sqlStateOf;
import static dev.galena.server.postgres.PostgresFixture.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.server.auth.Role;
import dev.galena.server.testing.ReferencePostgres;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code pg_stat_activity}, and the functions that stop another connection of the same user. */
@ExtendWith(PostgresFixture.Shared.class)
class ActivityTest {

    @Test
    void showsWhatEachConnectionDoes(PostgresFixture postgres) throws SQLException {
        try (ConnectionPair watchers = ConnectionPair.open(postgres);
                Connection galena = postgres.connect("ApplicationName=watched");
                Connection reference = ReferencePostgres.shared().connect("galena", "ApplicationName=watched")) {
            ConnectionPair watched = new ConnectionPair(galena, reference);
            for (String sql : List.of("SELECT 1 AS one", "BEGIN", "SELECT nothing", "ROLLBACK")) {
                watched.assertSame(sql);
                assertThat(watchers.assertSameRows("""
                        SELECT datname, usename, client_addr, state, query, backend_type,
                            backend_start <= query_start AND query_start <= state_change AS in_order
                        FROM pg_stat_activity WHERE application_name = 'watched'""")).hasSize(1);
            }
            watchers.assertSameRows("SELECT state, query FROM pg_stat_activity WHERE pid = pg_backend_pid()");
            watchers.assertSameRows("SELECT pg_cancel_backend(2147483647), pg_terminate_backend(NULL) AS nobody");
            assertThat(watchers.assertSame("SELECT pg_cancel_backend(pg_backend_pid())"))
                    .containsExactly(List.of("57014"));
        }
    }

    @ParameterizedTest
    @CsvSource({"pg_cancel_backend, 57014, true", "pg_terminate_backend, 57P01, false"})
    void stopsARunningStatement(String function, String state, boolean survives, PostgresFixture postgres)
            throws Exception {
        try (Connection busy = postgres.connect("");
                Connection other = postgres.connect("")) {
            String process = value(busy, "SELECT pg_backend_pid()");
            CompletableFuture<String> failure =
                    CompletableFuture.supplyAsync(() -> sqlStateOf(() -> run(busy, ENDLESS)));
            postgres.awaitRunning(1);
            String stop = "SELECT *, " + function + "(pid) FROM pg_stat_activity WHERE pid = '" + process
                    + "' AND state = 'active'";
            try (PreparedStatement described = other.prepareStatement(stop)) {
                assertThat(described.getMetaData().getColumnTypeName(23)).isEqualTo("bool");
            }
            assertThat(rows(other, stop + " LIMIT 0")).isEmpty();
            assertThat(rows(other, stop))
                    .singleElement()
                    .satisfies(row -> assertThat(row).contains(ENDLESS).endsWith("t"));
            assertThat(failure.get(60, TimeUnit.SECONDS)).isEqualTo(state);
            assertThat(busy.isValid(10)).isEqualTo(survives);
        }
    }

    @Test
    void aUserNeitherSeesNorStopsAnothersConnections(PostgresFixture postgres) throws SQLException {
        postgres.serverFixture().editUsers(users -> users.add("reader", Role.READER, PostgresFixture.PASSWORD));
        try (Connection admin = postgres.connect("");
                Connection reader =
                        DriverManager.getConnection(admin.getMetaData().getURL(), "reader", PostgresFixture.PASSWORD)) {
            assertThat(rows(reader, "SELECT usename, pid = pg_backend_pid() FROM pg_stat_activity"))
                    .containsExactly(List.of("reader", "t"));
            for (List<Connection> both : List.of(List.of(admin, reader), List.of(reader, admin))) {
                String process = value(both.get(0), "SELECT pg_backend_pid()");
                assertThat(rows(
                                both.get(1),
                                "SELECT pg_cancel_backend(%1$s), pg_terminate_backend(%1$s)".formatted(process)))
                        .containsExactly(List.of("f", "f"));
                assertThat(value(both.get(0), "SELECT 1")).isEqualTo("1");
            }
        } finally {
            postgres.serverFixture().editUsers(users -> users.remove("reader"));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity",
                "SELECT pid FROM pg_stat_activity WHERE pg_cancel_backend(pid)",
                "SELECT * FROM set_config('jit', 'on', false)",
                "SELECT * FROM (SELECT set_config('jit', 'on', false)) AS nested"
            })
    void refusesACallThatItCannotMakeOncePerRow(String sql, PostgresFixture postgres) throws SQLException {
        try (Connection connection = postgres.connect("")) {
            assertThat(sqlStateOf(() -> run(connection, sql))).isEqualTo("0A000");
        }
    }
}
