package dev.galena.lake.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.lifecycle.UpdateOptions;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What holds for every database. */
abstract class CopyContract extends DatabaseFixture {
    @Test
    void rebuildsOnlyWhatChanged() {
        createPayments();
        salesModel("");
        project.sync();
        assertPayments();
        assertThat(copy("pay").partitions()).containsOnlyKeys("2024-01-01", "2024-01-02", "2024-01-03", "2024-01-04");
        assertThat(project.sync()).isEmpty();

        List<List<String>> before = answer(TOTALS);
        execute(
                "UPDATE pay SET amount = 7 WHERE id = 21",
                "DELETE FROM pay WHERE id = 44",
                "INSERT INTO pay VALUES " + payment(60, 6));
        assertAnswer(Route.CUBE, TOTALS, before);
        assertThat(project.sync()).containsExactly(day(2, "changed"), day(4, "changed"), day(6, "new"));
        assertPayments();
        assertThat(dataFiles()).hasSize(6);

        execute("UPDATE shops SET city = 'Bern' WHERE id = 1");
        assertThat(project.sync()).isNotEmpty().allMatch(item -> item.endsWith("dimension"));
        assertAsDatabase(Route.CUBE, "SELECT city, sum(amount) FROM pay p JOIN shops s ON p.shop = s.id GROUP BY city");
    }

    @Test
    void findsChangesThatWeakChecksumsMiss() {
        execute(
                "CREATE TABLE t (id INT, a VARCHAR(9), b VARCHAR(9), x DOUBLE PRECISION)",
                "INSERT INTO t VALUES (1, 'p', 'q', 0.1), (2, NULL, 'r', 1), (3, 's', 't', 2), (3, 's', 't', 2), (4, 'u', 'v', 3)");
        model("tables: {t: {connection: erp, table: t}}");
        for (String change : List.of(
                "UPDATE t SET a = '' WHERE id = 2",
                "UPDATE t SET a = 'N' WHERE id = 2",
                "UPDATE t SET a = NULL WHERE id = 2",
                "UPDATE t SET a = 'r', b = NULL WHERE id = 2",
                "UPDATE t SET a = 'q', b = 'p' WHERE id = 1",
                "UPDATE t SET a = 'q,', b = 'p' WHERE id = 1",
                "UPDATE t SET a = 'q', b = ',p' WHERE id = 1",
                "UPDATE t SET a = 'Q' WHERE id = 1",
                "UPDATE t SET a = 'Q ' WHERE id = 1",
                "UPDATE t SET id = 5 - id WHERE id IN (1, 4)",
                "UPDATE t SET a = 'z' WHERE id = 3",
                "UPDATE t SET x = 0.10000000000000002 WHERE id = 4")) {
            project.sync();
            execute(change);
            project.sync();
            assertAsDatabase(Route.SOURCE, "SELECT * FROM t");
        }
    }

    @Test
    void partitionsByTextsAndNumbers() {
        execute(
                "CREATE TABLE t (id INT, digits BIGINT, written VARCHAR(30), epoch BIGINT)",
                "INSERT INTO t VALUES (1, 2024010108, '01/01/2024 08:00', 1704096000), (2, 2024010109, '01/01/2024 09:00', 1704099600),"
                        + " (3, 2024010208, '02/01/2024 08:00', 1704182400), (4, NULL, 'it''s 1', NULL)");
        for (List<String> time : List.of(
                List.of("{column: digits, format: yyyyMMddHH}", "", "20240101", "20240102"),
                List.of("{column: written, format: 'dd/MM/yyyy HH:mm'}", "01012024", "02012024", "1"),
                List.of("moment", "", "19723", "19724"))) {
            model("tables: {t: {connection: erp, table: t, computed: {moment: to_timestamp(epoch)}}}\n" + "cubes: {c"
                    + time.get(2) + ": {from: t, time: " + time.get(0) + ", measures: {s: sum(id)}}}");
            project.sync();
            assertThat(copy("t").partitions()).containsOnlyKeys(time.subList(1, 4));
            execute("UPDATE t SET id = id + 10 WHERE id % 10 > 2");
            project.sync();
            assertAsDatabase(Route.CUBE, "SELECT sum(id) FROM t");
        }
    }

    @Test
    void followsSchemaChanges() {
        createPayments();
        salesModel(KEYED);
        project.sync();
        execute("ALTER TABLE pay ADD COLUMN tip INT", "UPDATE pay SET tip = 3 WHERE id = 10");
        project.sync();
        assertAsDatabase(Route.SOURCE, "SELECT id, tip FROM pay");
        execute("ALTER TABLE pay DROP COLUMN note");
        project.sync();
        assertAsDatabase(Route.CUBE, TOTALS);
        assertThat(project.query("SELECT * FROM pay").columns()).hasSize(6);
        execute("ALTER TABLE pay DROP COLUMN changed");
        assertThat(syncFailure(ErrorCode.INVALID_MODEL)).contains("galena.yaml:4: pay has no column \"changed\"");
    }

    @Test
    void aKeyRevealsALostSealedRowAlsoWhenTheColumnsChange() {
        createPayments();
        salesModel(KEYED);
        project.sync();
        galena().seal("sales", "2024-01-03", UpdateOptions.defaults()).requireSuccess();
        execute("UPDATE pay SET amount = 1 WHERE id = 21");
        List<List<String>> kept = answer(TOTALS);
        execute(
                "DELETE FROM pay WHERE id = 11",
                "INSERT INTO pay VALUES " + payment(61, 1),
                "ALTER TABLE pay ADD COLUMN tip INT");
        assertThat(galena().sync().items(UpdateReport.Action.IGNORED))
                .map(item -> item.range().toString())
                .containsExactly("[2024-01-01, 2024-01-02)");
        assertAnswer(Route.CUBE, TOTALS, kept);
    }

    @Test
    void aFailureLeavesAllCopiesOfTheConnectionAsTheyWere() {
        createPayments();
        salesModel("");
        project.sync();
        List<List<String>> before = answer(TOTALS);
        execute("UPDATE pay SET amount = 0", "DROP TABLE shops");
        assertThat(syncFailure(ErrorCode.SOURCE_MISSING)).startsWith("Cannot read shops from erp: ");
        assertAnswer(Route.CUBE, TOTALS, before);
        assertThat(dataFiles()).hasSize(5);

        System.setProperty(PASSWORD_VARIABLE, "not the password");
        salesModel("");
        assertThat(syncFailure(ErrorCode.SOURCE_UNREADABLE))
                .startsWith("Cannot connect to erp: ")
                .doesNotContain("not the password");
        assertAnswer(Route.CUBE, TOTALS, before);
    }

    @Test
    void keepsNamesAsText() throws Exception {
        String quote = database.getMetaData().getIdentifierQuoteString();
        execute(
                "CREATE TABLE #Odd; 'x'.y# (#a ? {b}# INT, #file_index# INT, #hash# INT, #c0# VARCHAR(9))"
                        .replace("#", quote),
                "INSERT INTO #Odd; 'x'.y# VALUES (1, 2, 3, 'é\"\n😀')".replace("#", quote));
        model("tables: {t: {connection: erp, table: \"\\\"Odd; 'x'.y\\\"\", key: hash, updated_at: file_index}}");
        project.sync();
        execute("INSERT INTO #Odd; 'x'.y# VALUES (4, 5, 6, '')".replace("#", quote));
        project.sync();
        assertAnswer(
                Route.SOURCE,
                "SELECT \"a ? {b}\", file_index, hash, c0 FROM t",
                answer("SELECT * FROM #Odd; 'x'.y#".replace("#", quote)));
    }
}
