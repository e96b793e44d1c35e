package dev.galena.lake.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.engine.Cancellation;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.testing.DatabaseServer;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds for the servers that compute checksums. */
abstract class ChecksumContract extends CopyContract {
    /** An expression that takes ten minutes. */
    abstract String sleep();

    /** Counts the statements that are in {@link #sleep}. */
    abstract String countSleepers();

    private void assertFetches(long rows, String... changes) {
        execute(changes);
        project.sync();
        assertThat(copy("pay").fetchedRows()).as(String.join("; ", changes)).isEqualTo(rows);
        assertPayments();
    }

    @Test
    void fetchesOnlyChangedPeriods() {
        createPayments();
        salesModel("");
        assertFetches(40);
        assertFetches(0);
        assertFetches(10, "UPDATE pay SET amount = 1 WHERE id = 31");
        assertFetches(20, "UPDATE pay SET paid = '2024-01-01 12:00:00' WHERE id = 31");
        assertFetches(10, "UPDATE pay SET paid = NULL WHERE id = 21");
        assertFetches(10, "UPDATE pay SET paid = '2024-01-02 12:00:00' WHERE id = 21");
        assertThat(copy("shops").fetchedRows()).isZero();
    }

    @Test
    void fetchesOnlyChangedRows() throws Exception {
        createPayments();
        salesModel(KEYED);
        assertFetches(40);
        assertFetches(0);
        assertFetches(2, "UPDATE pay SET amount = 1, changed = '2024-02-02 00:00:00' WHERE id IN (11, 31)");
        assertFetches(0, "DELETE FROM pay WHERE id = 12");
        assertFetches(1, "UPDATE pay SET note = 'forgot the time' WHERE id = 13");
        assertFetches(1, "UPDATE pay SET paid = '2024-01-04 12:00:00', changed = '2024-02-03 00:00:00' WHERE id = 14");
        assertFetches(1, "UPDATE pay SET changed = NULL WHERE id = 15");
        try (var slow = DatabaseServer.connect(url);
                var statement = slow.createStatement()) {
            slow.setAutoCommit(false);
            statement.execute("INSERT INTO pay VALUES " + payment(51, 2));
            assertFetches(0);
            slow.commit();
        }
        assertFetches(1);
        // The key is no longer unique, so the period is fetched after all.
        execute("INSERT INTO pay VALUES " + payment(51, 2));
        project.sync();
        assertPayments();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", KEYED, ", key: shop, updated_at: amount"})
    void followsRandomChanges(String settings) {
        createPayments();
        salesModel(settings);
        Random random = new Random(settings.length());
        for (int step = 0; step < 12; step++) {
            for (int change = random.nextInt(4); change >= 0; change--) {
                int id = 10 + random.nextInt(50);
                String time = random.nextBoolean() ? "" : ", changed = '2024-03-" + (10 + step) + " 00:00:00'";
                execute(
                        switch (random.nextInt(5)) {
                            case 0 -> "INSERT INTO pay VALUES " + payment(id, 1 + random.nextInt(5));
                            case 1 -> "DELETE FROM pay WHERE id = " + id;
                            case 2 ->
                                "UPDATE pay SET paid = '2024-01-0" + (1 + random.nextInt(5)) + " 23:59:59.999999'"
                                        + time + " WHERE id = " + id;
                            case 3 -> "UPDATE pay SET paid = NULL" + time + " WHERE id = " + id;
                            default -> "UPDATE pay SET amount = amount + 1" + time + " WHERE id % 17 = " + id % 17;
                        });
            }
            galena().sync(UpdateOptions.defaults().withAllowDeletes(true)).requireSuccess();
            assertPayments();
        }
    }

    @Test
    void readsAllTablesAtOneMoment() {
        createPayments();
        salesModel("");
        project.sync();
        execute("UPDATE pay SET amount = 2 WHERE id = 10");
        String both = "SELECT (SELECT sum(amount) FROM pay), (SELECT sum(id) FROM shops)";
        List<List<List<String>>> moments = new ArrayList<>();
        galena().sync(UpdateOptions.defaults().withProgress(step -> {
                    if (step.cube().equals("erp")) {
                        moments.add(answer(both));
                        execute("UPDATE pay SET amount = amount + 1", "UPDATE shops SET id = id + 10");
                    }
                }))
                .requireSuccess();
        // Both tables change before each is read, so only a snapshot can give a pair that they once had together.
        assertThat(moments).hasSize(2).doesNotContain(answer(both)).contains(texts(project.query(both)));
    }

    @Test
    void cancellingStopsTheDatabaseToo() throws Exception {
        execute(
                "CREATE TABLE one (id INT)",
                "INSERT INTO one VALUES (1)",
                "CREATE VIEW slow AS SELECT id, " + sleep() + " AS pause FROM one");
        model("tables: {slow: {connection: erp, table: slow}}");
        Cancellation cancellation = new Cancellation();
        var sync = CompletableFuture.supplyAsync(
                () -> galena().sync(UpdateOptions.defaults().withCancellation(cancellation)));
        while (!sync.isDone() && answer(countSleepers()).equals(List.of(List.of("0")))) {
            Thread.sleep(10);
        }
        cancellation.cancel();
        assertThatThrownBy(sync::join)
                .cause()
                .isInstanceOfSatisfying(
                        GalenaException.class, fault -> assertThat(fault.code()).isEqualTo(ErrorCode.CANCELLED));
        assertThat(answer(countSleepers())).containsExactly(List.of("0"));
        assertThat(copy("slow")).isNull();
    }

    @Test
    void anUnreachableServerLeavesTheCopyAnswering() throws Exception {
        createPayments();
        salesModel("");
        project.sync();
        // The test's own socket holds the port without listening, so connections to it are refused.
        try (var closed = new Socket()) {
            closed.bind(new InetSocketAddress("127.0.0.1", 0));
            url = url.replaceFirst(":\\d+/", ":" + closed.getLocalPort() + "/");
            salesModel("");
            assertThat(syncFailure(ErrorCode.SOURCE_UNREADABLE))
                    .startsWith("Cannot connect to erp: ")
                    .contains("refused");
        }
        assertPayments();
    }

    @Test
    void showsNoPartOfAPasswordThatIsMisplacedInTheUrl() {
        String plain = url.replaceFirst("\\?.*", "");
        for (String password : List.of("hunter:2", "hunter/2", "hunter?2", "hunter" + "2".repeat(70))) {
            System.setProperty(PASSWORD_VARIABLE, password);
            String variable = "${" + PASSWORD_VARIABLE + "}";
            for (String wrong :
                    List.of(plain.replace("//", "//galena:" + variable + "@"), plain + "&password=" + variable)) {
                url = wrong;
                model("tables: {t: {connection: erp, table: t}}");
                assertThat(syncFailure(ErrorCode.SOURCE_UNREADABLE))
                        .contains("Give them as `user` and `password`")
                        .doesNotContain("hunter");
            }
        }
    }

    @Test
    void widensADecimalAsItsValuesRequire() {
        execute(
                "CREATE TABLE t (id INT, dt DATE, x DECIMAL(60,30))",
                "INSERT INTO t VALUES (1, '2024-01-01', 10.5), (2, '2024-01-02', 3)");
        model(
                "tables: {t: {connection: erp, table: t, key: id, updated_at: id}}\ncubes: {c: {from: t, time: dt, measures: {s: sum(x)}}}");
        project.sync();
        assertThat(typedValues()).contains("x DECIMAL(38,1) 10.5 | 3.0");
        execute("INSERT INTO t VALUES (3, '2024-01-02', 123456789012345678.00000000000000000001)");
        project.sync();
        assertAsDatabase(Route.CUBE, "SELECT sum(x) FROM t");
        assertAsDatabase(Route.SOURCE, "SELECT id, x FROM t");

        execute("INSERT INTO t VALUES (4, '2024-01-02', 1234567890123456789)");
        assertThat(syncFailure(ErrorCode.SOURCE_UNREADABLE))
                .contains("its column \"x\"", "'1234567890123456789.", "DECIMAL(38,20) cannot hold", "`columns`");
        model("tables: {t: {connection: erp, table: t, columns: {x: 'DECIMAL(38,2)'}}}");
        assertThat(syncFailure(ErrorCode.SOURCE_UNREADABLE)).contains("DECIMAL(38,2) cannot hold");
        model("tables: {t: {connection: erp, table: t, columns: {x: VARCHAR}}}");
        project.sync();
        assertAnswer(Route.SOURCE, "SELECT x FROM t", answer("SELECT CONCAT(x) FROM t"));
    }
}
