package dev.galena.server.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Checks the exact order of the protocol's messages, which drivers would hide. */
@ExtendWith(PostgresFixture.Shared.class)
class ProtocolTest {
    private RawClient client;

    @BeforeEach
    void connect(PostgresFixture postgres) throws IOException {
        client = RawClient.loggedIn(postgres.port());
    }

    @AfterEach
    void disconnect() throws IOException {
        client.close();
    }

    @Test
    void aScriptStopsAtItsFirstErrorAndIsUndone() throws IOException {
        assertThat(client.query("SELECT ';'; SET application_name = 'x'; SELECT nothing; SELECT 2"))
                .isEqualTo("T D:; C:SELECT 1 C:SET E:42703 Z:I");
        assertThat(client.query("SHOW application_name")).isEqualTo("T D: C:SHOW Z:I");
        assertThat(client.query(" ; -- nothing")).isEqualTo("I Z:I");
        assertThat(client.query("BEGIN; SELECT nothing")).isEqualTo("C:BEGIN E:42703 Z:E");
        assertThat(client.query("COMMIT; COMMIT")).isEqualTo("C:ROLLBACK N C:COMMIT Z:I");
    }

    @Test
    void anErrorSkipsToSyncAndNoFurther() throws IOException {
        client.parse("", "SELECT nothing")
                .bind("", "")
                .send('E', "", 0)
                .parse("skipped", "SELECT 1")
                .send('S');
        client.parse("", "SELECT 2")
                .bind("", "")
                .send('D', 'P', "")
                .send('E', "", 0)
                .send('S');
        assertThat(client.untilReady()).isEqualTo("1 2 E:42703 Z:I");
        assertThat(client.untilReady()).isEqualTo("1 2 T D:2 C:SELECT 1 Z:I");
        assertThat(client.bind("", "skipped").sync()).isEqualTo("E:26000 Z:I");
        assertThat(client.parse("", "SELECT 1; SELECT 2").sync()).isEqualTo("E:42601 Z:I");
        assertThat(client.parse("a", "").parse("a", "").sync()).isEqualTo("1 E:42P05 Z:I");
        assertThat(client.send('D', 'S', "a").bind("", "a").send('E', "", 0).sync())
                .isEqualTo("t n 2 I Z:I");
    }

    @Test
    void aPortalIsSuspendedAndEndsWithItsTransaction() throws IOException {
        client.query("BEGIN");
        client.parse("three", "FROM range(3)").bind("a", "three").bind("b", "three");
        assertThat(client.send('E', "a", 2).send('E', "b", 1).sync()).isEqualTo("1 2 2 D:0 D:1 s D:0 s Z:T");
        assertThat(client.send('E', "a", 2).send('E', "a", 2).sync()).isEqualTo("D:2 C:SELECT 1 C:SELECT 0 Z:T");
        assertThat(client.query("FETCH b; COMMIT")).isEqualTo("T D:1 C:FETCH 1 C:COMMIT Z:I");
        assertThat(client.send('E', "b", 0).sync()).isEqualTo("E:34000 Z:I");
    }

    @Test
    void flushSendsADeferredDescription() throws IOException {
        client.send('P', "", "SELECT round(sum(amount)::DOUBLE, $1), $2 FROM orders", (short) 1, 23)
                .send('D', 'S', "")
                .send('H');
        assertThat(List.of(client.read(), client.read(), client.read())).hasToString("[1, t, T]");
        assertThat(client.last('t').body()).isEqualTo(RawClient.bytes((short) 2, 23, 25));
        client.send('B', "", "", (short) 1, (short) 1, (short) 2, 4, 1, -1, (short) 0)
                .send('E', "", 0);
        assertThat(client.sync()).isEqualTo("2 D:3585 C:SELECT 1 Z:I");
    }

    @Test
    void malformedValuesAreErrorsOfTheirStatement() throws IOException {
        client.send('P', "", "SELECT $1", (short) 1, 23);
        assertThat(client.bind("", "").sync()).isEqualTo("1 E:08P01 Z:I");
        assertThat(client.send('B', "", "", (short) 0, (short) 1, 1, 'x', (short) 0)
                        .sync())
                .isEqualTo("E:22P02 Z:I");
        assertThat(client.send('B', "", "", (short) 1, (short) 1, (short) 1, 1, 'x', (short) 0)
                        .sync())
                .isEqualTo("E:22P03 Z:I");
        assertThat(client.send('Q', '\u00ff', "").untilReady()).isEqualTo("E:22021 Z:I");
        assertThat(client.send('?').untilReady()).isEqualTo("E:08P01 closed");
    }

    @Test
    void aLargeMessageIsRefusedBeforeItArrives() throws IOException {
        assertThat(client.write(RawClient.bytes('Q', 3_000_004)).untilReady()).isEqualTo("E:54000 Z:I");
        assertThat(client.write(new byte[3_000_000]).query("SELECT 1")).startsWith("T D:1");
    }

    @Test
    void statementsAndOpenResultsAreLimitedPerConnection() throws IOException {
        for (int count = 0; count <= 1000; count++) {
            client.parse("s" + count, "FROM range(2)");
        }
        assertThat(client.sync()).isEqualTo("1 ".repeat(1000) + "E:54000 Z:I");
        for (int count = 0; count <= 16; count++) {
            client.bind("p" + count, "s0").send('E', "p" + count, 1);
        }
        assertThat(client.sync()).isEqualTo("2 D:0 s ".repeat(16) + "2 E:54000 Z:I");
        assertThat(client.parse("", "DEALLOCATE ALL")
                        .bind("", "")
                        .send('E', "", 0)
                        .sync())
                .isEqualTo("1 2 C:DEALLOCATE ALL Z:I");
        for (int count = 0; count < 9; count++) {
            client.parse("s" + count, "SELECT '" + "x".repeat(1_000_000) + "'");
        }
        assertThat(client.sync()).isEqualTo("1 ".repeat(8) + "E:54000 Z:I");
    }

    @Test
    void negotiatesEncryptionAndVersion(PostgresFixture postgres) throws IOException {
        try (RawClient newer = new RawClient(postgres.port())) {
            assertThat(newer.sendStartup(80877104).readByte()).isEqualTo('N');
            assertThat(newer.sendStartup(80877103).readByte()).isEqualTo('N');
            newer.sendStartup(
                    RawClient.VERSION + 9, "user", "ADMIN", "_pq_.x", "1", "options", "-c application_name=a\\ b", "");
            assertThat(newer.logIn(PostgresFixture.PASSWORD)).isEqualTo("R R K Z:I");
            assertThat(newer.last('v').body()).isEqualTo(RawClient.bytes(RawClient.VERSION + 2, 1, "_pq_.x"));
            assertThat(newer.last('K').body()).hasSize(4 + 32);
            assertThat(newer.query("SHOW application_name")).contains("D:a b");
        }
        try (RawClient older = new RawClient(postgres.port());
                RawClient huge = new RawClient(postgres.port());
                RawClient notLoggedIn = new RawClient(postgres.port())) {
            assertThat(older.sendStartup(2 << 16, "").untilReady()).isEqualTo("E:0A000 closed");
            assertThat(huge.write(RawClient.bytes(1 << 20)).untilReady()).isEqualTo("E:08P01 closed");
            assertThat(notLoggedIn
                            .sendStartup(RawClient.VERSION, "user", "admin", "")
                            .query("SELECT 1"))
                    .isEqualTo("R E:08P01 closed");
        }
    }

    @Test
    void onlyTheRightKeyCancels(PostgresFixture postgres) throws Exception {
        byte[] key = client.last('K').body();
        byte[] wrong = key.clone();
        wrong[7]++;
        client.send('Q', PostgresFixture.ENDLESS);
        postgres.awaitRunning(1);
        try (RawClient stranger = new RawClient(postgres.port());
                RawClient owner = new RawClient(postgres.port())) {
            assertThat(stranger.sendStartup(80877102, wrong).untilReady()).isEqualTo("closed");
            Thread.sleep(200);
            assertThat(postgres.running()).isEqualTo(1);
            owner.sendStartup(80877102, key);
            assertThat(client.untilReady()).isEqualTo("E:57014 Z:I");
        }
    }

    @Test
    void aClientThatDisconnectsCancelsItsQuery(PostgresFixture postgres) throws Exception {
        client.parse("", PostgresFixture.ENDLESS).bind("", "").send('D', 'P', "");
        postgres.awaitRunning(1);
        client.send('E', "", 0).send('S').close();
        postgres.awaitRunning(0);
    }

    @Test
    void whatArrivesDuringALongQueryIsKept() throws Exception {
        client.query("SET statement_timeout = 600");
        client.send('Q', PostgresFixture.ENDLESS);
        Thread.sleep(300);
        client.send('Q', "SELECT length('" + "x".repeat(100_000) + "')");
        assertThat(client.untilReady()).isEqualTo("E:57014 Z:I");
        assertThat(client.untilReady()).isEqualTo("T D:100000 C:SELECT 1 Z:I");
    }
}
