package dev.galena.server.postgres;

import static dev.galena.server.postgres.PostgresFixture.sqlStateOf;
import static dev.galena.server.postgres.PostgresFixture.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.server.postgres.session.SessionServices;
import dev.galena.server.project.Endpoint;
import dev.galena.server.project.ServerLimits;
import dev.galena.server.testing.SelfSignedCertificate;
import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Logins, TLS, limits, and changes to the model or the users while a connection is open. */
@ExtendWith(PostgresFixture.Shared.class)
class PostgresServerTest {
    private static final Duration SHORT_TIMEOUT = Duration.ofMillis(300);

    /** Starts a second PostgreSQL port on the fixture's project. */
    private static PostgresServer startServer(
            PostgresFixture postgres, Optional<SSLContext> tls, int connections, Timeouts timeouts) {
        ServerFixture fixture = postgres.serverFixture();
        ServerLimits limits = new ServerLimits(1 << 20, connections, 1, Duration.ofMinutes(1), 1000);
        return new PostgresServer(
                new Endpoint(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), tls),
                fixture.server().authenticator(),
                new SessionServices(fixture.server().queries(), () -> PostgresFixture.ZONE, limits, fixture.log()::add),
                new PrometheusMeterRegistry(PrometheusConfig.DEFAULT),
                timeouts);
    }

    @Test
    void withTlsEveryClientMustUseIt(PostgresFixture postgres, @TempDir Path folder) throws Exception {
        Connection waiting;
        try (PostgresServer port = startServer(
                postgres, Optional.of(SelfSignedCertificate.in(folder, "EC").forServer()), 9, Timeouts.DEFAULT)) {
            assertThat(sqlStateOf(() -> PostgresFixture.connect(port.port(), "sslmode=disable")))
                    .isEqualTo("28000");
            waiting =
                    PostgresFixture.connect(port.port(), "sslmode=require&channelBinding=require&protocolVersion=3.2");
            try (Statement statement = waiting.createStatement()) {
                statement.unwrap(org.postgresql.jdbc.PgStatement.class).setQueryTimeoutMs(400);
                assertThat(sqlStateOf(() -> statement.execute(PostgresFixture.ENDLESS)))
                        .isEqualTo("57014");
            }
            Connection direct = PostgresFixture.connect(port.port(), "sslmode=require&sslNegotiation=direct");
            CompletableFuture<String> left =
                    CompletableFuture.supplyAsync(() -> sqlStateOf(() -> value(direct, PostgresFixture.ENDLESS)));
            postgres.awaitRunning(1);
            direct.abort(Runnable::run);
            postgres.awaitRunning(0);
            left.join();
            for (Path clients : ClientProgram.folders()
                    .filter(bin -> Files.exists(bin.resolve("psql")))
                    .toList()) {
                assertThat(ClientProgram.in(clients, "psql")
                                .run(port.port(), Map.of("PGCHANNELBINDING", "require"), "SELECT 42", "-XAtw"))
                        .isEqualTo("42\n");
            }
            assertThat(value(waiting, "SELECT count(*) FROM orders")).isEqualTo("120");
        }
        try (waiting) {
            assertThat(sqlStateOf(() ->
                            waiting.unwrap(org.postgresql.PGConnection.class).getNotifications(10_000)))
                    .isEqualTo("57P01");
        }
    }

    @Test
    void aFullServerRefusesConnectionsAndNotifiesClientsOfShutdown(PostgresFixture postgres) throws Exception {
        PostgresServer port = startServer(postgres, Optional.empty(), 2, Timeouts.DEFAULT);
        try (port;
                RawClient idle = RawClient.loggedIn(port.port());
                RawClient busy = RawClient.loggedIn(port.port())) {
            assertThat(sqlStateOf(() -> PostgresFixture.connect(port.port(), "")))
                    .isEqualTo("53300");
            busy.send('Q', PostgresFixture.ENDLESS);
            postgres.awaitRunning(1);
            port.close();
            assertThat(List.of(idle.untilReady(), busy.untilReady())).containsOnly("E:57P01 closed");
        }
    }

    @Test
    void aLoginHasADeadline(PostgresFixture postgres) throws IOException {
        try (PostgresServer port = startServer(
                        postgres, Optional.empty(), 1, new Timeouts(SHORT_TIMEOUT, SHORT_TIMEOUT, SHORT_TIMEOUT));
                RawClient silent = new RawClient(port.port())) {
            assertThat(silent.sendStartup(RawClient.VERSION, "user", "admin", "")
                            .untilReady())
                    .isEqualTo("R E:28000 closed");
        }
    }

    @Test
    void stalledClientsAreDisconnectedAndIdleCursorsClosed(PostgresFixture postgres) throws Exception {
        try (PostgresServer port = startServer(
                        postgres,
                        Optional.empty(),
                        3,
                        new Timeouts(Duration.ofMinutes(1), SHORT_TIMEOUT, SHORT_TIMEOUT));
                RawClient holder = RawClient.loggedIn(port.port());
                RawClient slowSender = RawClient.loggedIn(port.port());
                RawClient nonReader = RawClient.loggedIn(port.port())) {
            holder.query("BEGIN; DECLARE c CURSOR FOR FROM range(9); FETCH c");
            nonReader.send('Q', "SELECT repeat('x', 10000) FROM range(3000)").read();
            assertThat(slowSender.write(RawClient.bytes('Q', 100)).untilReady()).isEqualTo("E:25P03 closed");
            Thread.sleep(2000);
            assertThat(nonReader.finishWith(new byte[0])).doesNotContain("SELECT 3000");
            assertThat(holder.query("FETCH c")).isEqualTo("T E:55000 Z:E");
            assertThat(holder.query("ROLLBACK; SELECT 1")).contains("D:1");
        }
    }

    @Test
    void aClientThatTricklesIsDropped(PostgresFixture postgres, @TempDir Path folder) throws Exception {
        Duration never = Duration.ofHours(1);
        try (PostgresServer port =
                        startServer(postgres, Optional.empty(), 1, new Timeouts(never, SHORT_TIMEOUT, never));
                RawClient client = RawClient.loggedIn(port.port())) {
            assertDroppedWhileTrickling(client.write(RawClient.bytes('Q', 1000)));
        }
        Optional<SSLContext> tls =
                Optional.of(SelfSignedCertificate.in(folder, "EC").forServer());
        try (PostgresServer port = startServer(postgres, tls, 1, new Timeouts(SHORT_TIMEOUT, never, never));
                RawClient client = new RawClient(port.port())) {
            // The header of a handshake record of 1,024 bytes.
            assertDroppedWhileTrickling(client.write(new byte[] {0x16, 3, 3, 4, 0}));
        }
    }

    private static void assertDroppedWhileTrickling(RawClient client) {
        assertThatThrownBy(() -> {
                    for (int sent = 0; sent < 300; sent++) {
                        client.write(new byte[] {'a'});
                        Thread.sleep(50);
                    }
                })
                .isInstanceOf(IOException.class);
    }

    @Test
    void followsTheModelAndItsUsersAndThrottlesGuessing(@TempDir Path folder) throws Exception {
        try (PostgresFixture postgres = PostgresFixture.open(folder, options -> options);
                Connection connection = postgres.connect("prepareThreshold=1");
                RawClient idle = RawClient.loggedIn(postgres.port());
                PreparedStatement query = connection.prepareStatement("SELECT max(region_id) FROM regions")) {
            query.execute();
            query.execute();
            postgres.shop()
                    .write(
                            "galena.yaml",
                            Shop.MODEL.replace(
                                    "regions: {path: regions.csv}",
                                    "regions: {path: regions.csv, columns: {region_id: DOUBLE}}\n  pg_Tables: {path: regions.csv}"));
            ServerFixture.eventually(() -> assertThat(Assertions.assertDoesNotThrow(
                            () -> PostgresFixture.rows(connection, "FROM pg_catalog.pg_tables")))
                    .hasSize(3));
            assertThat(Shop.texts(query.executeQuery())).containsExactly(List.of("2"));
            assertThat(query.getMetaData().getColumnTypeName(1)).isEqualTo("float8");
            assertThat(value(connection, "SELECT min(city) FROM pg_tables")).isEqualTo("Oslo");
            assertThat(idle.query("SHOW timezone")).isEqualTo("T D:UTC C:SHOW Z:I");

            postgres.serverFixture().editUsers(users -> users.setPassword("admin", "another password"));
            assertThat(idle.untilReady()).isEqualTo("E:28000 closed");

            List<String> outcomes = new ArrayList<>();
            for (String user : Stream.concat(Stream.of("nobody"), Collections.nCopies(7, "admin").stream())
                    .toList()) {
                try (RawClient guesser = new RawClient(postgres.port())) {
                    outcomes.add(guesser.sendStartup(RawClient.VERSION, "user", user, "")
                            .logIn(PostgresFixture.PASSWORD));
                }
            }
            assertThat(outcomes.subList(0, 7)).containsOnly("E:28P01 closed");
            assertThat(outcomes.get(7)).isEqualTo("E:28000");
        }
    }
}
