package dev.galena.lake.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.Galena;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.lifecycle.UpdateReport.Action;
import dev.galena.model.yaml.ModelReader;
import dev.galena.query.QueryPlan;
import dev.galena.query.QueryResult;
import dev.galena.query.Route;
import dev.galena.snapshot.Snapshot;
import dev.galena.snapshot.Workspace;
import dev.galena.source.SourceFile;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.testing.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** How copies take part in updates and queries, which is the same for every database. */
@Tag("sources")
class CopyLifecycleTest extends DatabaseFixture {
    private static final UpdateOptions DEFAULTS = UpdateOptions.defaults();

    @Override
    String newDatabase() {
        return OtherDatabaseTest.inMemory();
    }

    @BeforeEach
    void create() {
        createPayments();
        salesModel("");
    }

    private static void assertFails(ErrorCode code, String message, ThrowingCallable work) {
        assertThatThrownBy(work)
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        GalenaException.class, fault -> assertThat(fault.code()).isEqualTo(code));
    }

    @Test
    void checksAndDryRunsSeeTheDatabaseAndKeepNoCopy() {
        assertThat(galena().check().requireSuccess().cubes().get(0).sourceRows())
                .isEqualTo(40);
        UpdateReport first = galena().sync(DEFAULTS.withDryRun(true));
        assertThat(folder.resolve("warehouse/copies")).doesNotExist();
        assertFails(
                ErrorCode.SOURCE_MISSING,
                "pay has not been copied from erp yet. Run `galena sync`",
                () -> project.query(TOTALS));
        assertThat(galena().sync()).isEqualTo(first);
        assertThat(first.copied()).containsExactly("pay", "shops");
        assertThat(galena().sync().copied()).isEmpty();

        var before = copy("pay");
        execute("UPDATE pay SET amount = 7 WHERE id = 21");
        assertThat(Project.items(galena().sync(DEFAULTS.withDryRun(true)), Action.BUILT))
                .containsExactly(day(2, "changed"));
        assertThat(copy("pay")).isEqualTo(before);
        assertThat(dataFiles()).hasSize(5);
    }

    @Test
    void plansSayWhenTheCopyWasTakenAlsoInMemory() {
        project.options(Galena.Options.DEFAULT.withServing(true).withFreshness(Duration.ofHours(1)));
        Instant start = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        project.sync();
        galena().awaitCuboids();
        IntStream.range(0, 3).forEach(run -> assertPayments());
        assertThat(project.query(TOTALS).fromMemory()).isTrue();
        for (String sql : List.of(TOTALS, ROWS)) {
            List<QueryPlan.Copy> copies = project.query(sql).plan().copies();
            assertThat(copies).map(QueryPlan.Copy::table).containsExactly("pay");
            assertThat(Instant.parse(copies.get(0).takenAt())).isBetween(start, Instant.now());
        }
        execute("UPDATE pay SET amount = 7 WHERE id = 21");
        project.sync();
        assertPayments();
    }

    @Test
    void aReaderKeepsItsCopyOfEveryTable() {
        project.sync();
        try (Workspace reader = new Workspace(ModelReader.read(folder), Clock.systemUTC());
                Snapshot snapshot = reader.snapshot(Duration.ZERO)) {
            List<SourceFile> files = snapshot.source().table("pay").files();
            execute("UPDATE pay SET amount = 0", "DELETE FROM shops WHERE id = 2");
            project.sync();
            assertThat(files).allMatch(file -> Files.exists(file.local()));
            try (var session = reader.engine().session()) {
                String shops = session.declare(snapshot.source().table("shops").scan());
                assertThat(session.number("SELECT count(*) FROM (" + shops + ")"))
                        .isEqualTo(3);
            }
        }
        project.sync();
        assertThat(dataFiles()).hasSize(5);
    }

    @Test
    void anotherProcessWithAnOldListingStartsAgain() {
        model("tables: {pay: {connection: erp, table: pay}}");
        project.sync();
        try (Galena server =
                Galena.open(folder, Galena.Options.DEFAULT.withServing(true).withFreshness(Duration.ofHours(1)))) {
            server.query(ROWS);
            execute("UPDATE pay SET amount = 0");
            project.sync();
            assertThat(texts(server.query(ROWS))).containsExactlyInAnyOrderElementsOf(answer(ROWS));
        }
        model("tables: {}");
        project.sync();
        assertThat(dataFiles()).isEmpty();
    }

    @Test
    void anotherProcessSeesANewCopyThoughNothingWasBuilt() {
        project.sync();
        try (Galena server =
                Galena.open(folder, Galena.Options.DEFAULT.withServing(true).withFreshness(Duration.ofHours(1)))) {
            server.query(TOTALS);
            execute("DELETE FROM pay WHERE id < 26");
            syncFailure(ErrorCode.SOURCE_VANISHED);
            QueryResult result = server.query(TOTALS);
            assertThat(texts(result)).containsExactlyInAnyOrderElementsOf(answer(TOTALS));
            assertThat(result.route()).isEqualTo(Route.MIXED);
        }
    }

    @Test
    void aTimeDeclaredWithAZoneFollowsTheModelsZone() {
        for (String zone : List.of("UTC", "Asia/Tokyo")) {
            model("zone: " + zone + "\ntables: {pay: {connection: erp, table: pay, columns: {paid: TIMESTAMPTZ}}}");
            project.sync();
            assertAsDatabase(Route.SOURCE, "SELECT id, EXTRACT(HOUR FROM paid) FROM pay");
        }
    }

    @Test
    void damageIsReportedAndRepaired() throws Exception {
        project.sync();
        Path file =
                copyFolder().resolve(copy("pay").partitions().get("2024-01-02").file());
        byte[] bytes = Files.readAllBytes(file);
        bytes[40] ^= 1;
        Files.write(file, bytes);
        salesModel("");
        assertFails(ErrorCode.SOURCE_UNREADABLE, "The copy of pay is damaged", () -> project.query(ROWS));
        assertThat(project.sync()).isEmpty();
        assertPayments();

        Files.writeString(copyFolder().resolve("manifest"), "{}");
        assertFails(ErrorCode.SOURCE_UNREADABLE, "Run `galena sync`", () -> project.query(ROWS));
        assertThat(project.sync()).isEmpty();
        assertPayments();
    }

    @Test
    void sealedDaysOutliveTheirRows() {
        project.sync();
        // The seal must see this row, which the copy lacks.
        execute("INSERT INTO pay VALUES " + payment(51, 1));
        galena().seal("sales", "2024-01-04", DEFAULTS).requireSuccess();
        execute("CREATE TABLE everything AS SELECT * FROM pay", "DELETE FROM pay WHERE paid < '2024-01-02 04:00:00'");
        String all = TOTALS.replace("pay", "everything");
        UpdateReport purge = galena().sync().requireSuccess();
        assertThat(purge.items())
                .map(item -> item.action() + " " + item.range())
                .containsExactly("IGNORED [2024-01-02, 2024-01-03)");
        assertAnswer(Route.CUBE, TOTALS, answer(all));
        assertFails(ErrorCode.SEALED, "[2024-01-01, 2024-01-03) is sealed", () -> project.query(ROWS));
        galena().seal("sales", "2024-01-04", DEFAULTS).requireSuccess();

        // A sealed day that has lost nothing still follows the database.
        for (String table : List.of("pay", "everything")) {
            execute(
                    "UPDATE " + table + " SET amount = 1 WHERE id IN (31, 41)",
                    "INSERT INTO " + table + " VALUES " + payment(52, 3));
        }
        assertThat(project.sync()).containsExactly("[2024-01-03, 2024-01-05) changed");
        assertAnswer(Route.CUBE, TOTALS, answer(all));

        // However many rows come late, they do not replace those that only the cube has.
        IntStream.range(60, 100).forEach(id -> execute("INSERT INTO pay VALUES " + payment(id, 1 + id % 2)));
        UpdateReport late = galena().sync();
        assertThat(late.built()).isEmpty();
        assertThat(late.items(Action.IGNORED)).isNotEmpty();
        assertAnswer(Route.CUBE, TOTALS, answer(all));
    }

    @Test
    void theSealCoversEveryNameOfTheTable() throws Exception {
        project.model(
                Files.readString(folder.resolve("galena.yaml"))
                        .replace(
                                "tables:\n",
                                "tables:\n  same: {connection: erp, table: pay}\n  qualified: {connection: erp, table: public.PAY}\n"));
        project.sync();
        galena().seal("sales", "2024-01-02", DEFAULTS).requireSuccess();
        execute("DELETE FROM pay WHERE id < 20");
        project.sync();
        for (String table : List.of("same", "qualified")) {
            assertFails(ErrorCode.SEALED, "is sealed in sales", () -> project.query("SELECT count(*) FROM " + table));
        }
        assertAsDatabase(Route.SOURCE, "SELECT * FROM shops");
    }

    @Test
    void unsealedDaysThatLoseMostRowsAreKeptUntilConfirmed() {
        project.sync();
        execute("DELETE FROM pay WHERE id < 26");
        assertFails(
                ErrorCode.SOURCE_VANISHED,
                "may hold the only copy",
                () -> galena().dropAll("sales", DEFAULTS).requireSuccess());
        assertThat(syncFailure(ErrorCode.SOURCE_VANISHED)).contains("[2024-01-01, 2024-01-03)");
        assertAsDatabase(Route.MIXED, TOTALS);
        galena().sync(DEFAULTS.withAllowDeletes(true)).requireSuccess();
        assertPayments();
    }

    @Test
    void aRowMayGainItsTime() {
        execute("UPDATE pay SET paid = NULL WHERE id = 10");
        project.sync();
        assertPayments();
        execute("UPDATE pay SET paid = '2024-01-02 00:00:00' WHERE id = 10");
        project.sync();
        assertPayments();
    }

    @Test
    void servesSeveralGrainsAndUnions() {
        project.write("old.parquet", "SELECT 1 AS \"ID\", TIMESTAMP '2023-12-31' AS \"PAID\", 5.5 AS \"AMOUNT\"");
        String model = """
                tables:
                  pay: {connection: erp, table: pay}
                  old: {path: old.parquet}
                  both_: {union: [old, pay]}
                cubes:
                  months: {from: both_, time: {column: paid, grain: %s}, measures: {total: sum(amount)}}
                  days: {from: pay, time: paid, dimensions: [shop], measures: {n: count(*), total: sum(amount)}}
                """;
        execute("INSERT INTO pay VALUES " + payment(51, 7));
        model(model.formatted("month"));
        project.sync();
        assertThat(copy("pay").partitions()).hasSize(5);
        // The month loses a whole partition, but few of its rows.
        execute("DELETE FROM pay WHERE id = 51");
        assertThat(galena().sync("months", DEFAULTS).requireSuccess().built()).hasSize(1);
        galena().sync("days", DEFAULTS.withAllowDeletes(true)).requireSuccess();

        model(model.formatted("hour"));
        assertThat(galena().sync().requireSuccess().built())
                .allMatch(item -> item.cube().equals("months"));
        assertThat(copy("pay").partitions()).hasSize(40).containsKey("2024-01-01 00");
        assertPayments();
        assertAnswer(Route.CUBE, "SELECT sum(amount) FROM both_", answer("SELECT sum(amount) + 5.5 FROM pay"));
        assertThat(galena().explain("FROM both_").copies())
                .map(QueryPlan.Copy::table)
                .containsExactly("pay");
    }

    @Test
    void nothingIsSealedWhileTheDatabaseCannotBeRead() {
        project.sync();
        execute("DROP TABLE shops");
        assertThat(galena().seal("sales", "2024-01-03", DEFAULTS).failures()).hasSize(1);
        assertThat(galena().history("sales")).noneMatch(event -> event.action().equals("sealed"));
        assertFails(ErrorCode.SOURCE_MISSING, "Cannot read shops from erp", () -> galena().check());
    }

    @Test
    void aMistakeInACubeKeepsTheCopysFiles() throws Exception {
        project.sync();
        var before = copy("pay").partitions();
        project.model(Files.readString(folder.resolve("galena.yaml")).replace("p.paid", "p.payd"));
        assertFails(ErrorCode.INVALID_MODEL, "payd", () -> galena().sync());
        assertThat(copy("pay").partitions()).isEqualTo(before);
    }
}
