package dev.galena.server.postgres;

import static dev.galena.server.postgres.PostgresFixture.failure;
import static dev.galena.server.postgres.PostgresFixture.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.server.postgres.session.SessionServices;
import dev.galena.server.project.Endpoint;
import dev.galena.server.project.ServerLimits;
import dev.galena.server.testing.SelfSigned;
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

/** Logins, TLS, limits, and what changes under a connection. */
@ExtendWith(PostgresFixture.Shared.class)
class ServerLifeTest {
    private static final Duration BRIEFLY = Duration.ofMillis(300);

    /** Another port on the same project. */
    private static PostgresServer port(
            PostgresFixture postgresFixture, Optional<SSLContext> tls, int connections, Timeouts timeouts) {
        ServerFixture served = postgresFixture.served();
        ServerLimits limits = new ServerLimits(1 << 20, connections, 1, Duration.ofMinutes(1), 1000);
        return new PostgresServer(
                new Endpoint(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), tls),
                served.server().authenticator(),
                new SessionServices(served.server().queries(), () -> PostgresFixture.ZONE, limits, served.log()::add),
                new PrometheusMeterRegistry(PrometheusConfig.DEFAULT),
                timeouts);
    }

    @Test
    void withTlsEveryClientMustUseIt(PostgresFixture postgresFixture, @TempDir Path folder) throws Exception {
        Connection waiting;
        try (PostgresServer port =
                port(postgresFixture, Optional.of(SelfSigned.in(folder, "EC").forServer()), 9, Timeouts.DEFAULT)) {
            assertThat(failure(() -> PostgresFixture.connect(port.port(), "sslmode=disable")))
                    .isEqualTo("28000");
            waiting =
                    PostgresFixture.connect(port.port(), "sslmode=require&channelBinding=require&protocolVersion=3.2");
            try (Statement statement = waiting.createStatement()) {
                statement.unwrap(org.postgresql.jdbc.PgStatement.class).setQueryTimeoutMs(400);
                assertThat(failure(() -> statement.execute(PostgresFixture.ENDLESS)))
                        .isEqualTo("57014");
            }
            Connection direct = PostgresFixture.connect(port.port(), "sslmode=require&sslNegotiation=direct");
            CompletableFuture<String> left =
                    CompletableFuture.supplyAsync(() -> failure(() -> value(direct, PostgresFixture.ENDLESS)));
            postgresFixture.awaitRunning(1);
            direct.abort(Runnable::run);
            postgresFixture.awaitRunning(0);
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
            assertThat(failure(() ->
                            waiting.unwrap(org.postgresql.PGConnection.class).getNotifications(10_000)))
                    .isEqualTo("57P01");
        }
    }

    @Test
    void aFullServerRefusesMoreAndTellsAllWhenItStops(PostgresFixture postgresFixture) throws Exception {
        PostgresServer port = port(postgresFixture, Optional.empty(), 2, Timeouts.DEFAULT);
        try (port;
                RawClient idle = RawClient.loggedIn(port.port());
                RawClient busy = RawClient.loggedIn(port.port())) {
            assertThat(failure(() -> PostgresFixture.connect(port.port(), ""))).isEqualTo("53300");
            busy.send('Q', PostgresFixture.ENDLESS);
            postgresFixture.awaitRunning(1);
            port.close();
            assertThat(List.of(idle.untilReady(), busy.untilReady())).containsOnly("E:57P01 closed");
        }
    }

    @Test
    void aLoginHasADeadline(PostgresFixture postgresFixture) throws IOException {
        try (PostgresServer port = port(postgresFixture, Optional.empty(), 1, new Timeouts(BRIEFLY, BRIEFLY, BRIEFLY));
                RawClient silent = new RawClient(port.port())) {
            assertThat(silent.open(RawClient.VERSION, "user", "admin", "").untilReady())
                    .isEqualTo("R E:28000 closed");
        }
    }

    @Test
    void aClientThatStallsLosesWhatItHolds(PostgresFixture postgresFixture) throws Exception {
        try (PostgresServer port = port(
                        postgresFixture, Optional.empty(), 3, new Timeouts(Duration.ofMinutes(1), BRIEFLY, BRIEFLY));
                RawClient holder = RawClient.loggedIn(port.port());
                RawClient halting = RawClient.loggedIn(port.port());
                RawClient deaf = RawClient.loggedIn(port.port())) {
            holder.query("BEGIN; DECLARE c CURSOR FOR FROM range(9); FETCH c");
            deaf.send('Q', "SELECT repeat('x', 10000) FROM range(3000)").read();
            assertThat(halting.write(RawClient.bytes('Q', 100)).untilReady()).isEqualTo("E:25P03 closed");
            Thread.sleep(2000);
            assertThat(deaf.finishWith(new byte[0])).doesNotContain("SELECT 3000");
            assertThat(holder.query("FETCH c")).isEqualTo("T E:55000 Z:E");
            assertThat(holder.query("ROLLBACK; SELECT 1")).contains("D:1");
        }
    }

    @Test
    void aClientThatTricklesIsDropped(PostgresFixture postgresFixture, @TempDir Path folder) throws Exception {
        Duration never = Duration.ofHours(1);
        try (PostgresServer port = port(postgresFixture, Optional.empty(), 1, new Timeouts(never, BRIEFLY, never));
                RawClient client = RawClient.loggedIn(port.port())) {
            assertDroppedWhileTrickling(client.write(RawClient.bytes('Q', 1000)));
        }
        Optional<SSLContext> tls = Optional.of(SelfSigned.in(folder, "EC").forServer());
        try (PostgresServer port = port(postgresFixture, tls, 1, new Timeouts(BRIEFLY, never, never));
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
        try (PostgresFixture postgresFixture = PostgresFixture.open(folder, options -> options);
                Connection connection = postgresFixture.connect("prepareThreshold=1");
                RawClient idle = RawClient.loggedIn(postgresFixture.port());
                PreparedStatement query = connection.prepareStatement("SELECT max(region_id) FROM regions")) {
            query.execute();
            query.execute();
            postgresFixture
                    .shop()
                    .write(
                            "galena.yaml",
                            Shop.MODEL.replace(
                                    "regions: {path: regions.csv}",
                                    "regions: {path: regions.csv, columns: {region_id: DOUBLE}}\n  pg_Tables: {path: regions.csv}"));
            ServerFixture.eventually(() -> assertThat(Assertions.assertDoesNotThrow(
                            () -> PostgresFixture.rows(connection, "FROM pg_catalog.pg_tables")))
                    .hasSize(3));
            assertThat(Shop.texts(query.executeQuery())).containsExactly(List.of("2.0"));
            assertThat(value(connection, "SELECT min(city) FROM pg_tables")).isEqualTo("Oslo");
            assertThat(connection.unwrap(org.postgresql.PGConnection.class).getParameterStatus("TimeZone"))
                    .isEqualTo("UTC");

            postgresFixture.served().users(users -> users.setPassword("admin", "another password"));
            assertThat(idle.untilReady()).isEqualTo("E:28000 closed");

            List<String> outcomes = new ArrayList<>();
            for (String user : Stream.concat(Stream.of("nobody"), Collections.nCopies(7, "admin").stream())
                    .toList()) {
                try (RawClient guesser = new RawClient(postgresFixture.port())) {
                    outcomes.add(
                            guesser.open(RawClient.VERSION, "user", user, "").logIn(PostgresFixture.PASSWORD));
                }
            }
            assertThat(outcomes.subList(0, 7)).containsOnly("E:28P01 closed");
            assertThat(outcomes.get(7)).isEqualTo("E:28000");
        }
    }
}
