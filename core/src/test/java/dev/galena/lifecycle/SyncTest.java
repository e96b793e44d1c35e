package dev.galena.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.Galena;
import dev.galena.catalog.Event;
import dev.galena.lifecycle.UpdateReport.Action;
import dev.galena.query.Answer;
import dev.galena.query.QueryRequest;
import dev.galena.query.Route;
import dev.galena.segment.Progress;
import dev.galena.sql.ErrorCode;
import dev.galena.testing.Background;
import dev.galena.testing.Folders;
import dev.galena.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class SyncTest extends LifecycleTestBase {
    @Test
    void buildsOnlyNewAndChangedDays() {
        addDays("2024-01-01", "2024-01-04");
        assertSync("built [01-01, 01-04) new");
        assertThat(assertSync().sourceRowsRead()).isZero();

        // The third was built at noon, and has more rows by now.
        addLateRows("2024-01-03");
        addDays("2024-01-04", "2024-01-05");
        assertThat(segments()).containsExactly("[01-01, 01-02) FRESH", "[01-02, 01-03) FRESH", "[01-03, 01-04) STALE");
        assertThat(galena().segments("sales").gaps())
                .map(LifecycleTestBase::shortRange)
                .containsExactly("[01-04, 01-05)");
        project.assertQuery(Route.MIXED, BY_CHANNEL);

        UpdateReport report = assertSync("built [01-03, 01-04) appended", "built [01-04, 01-05) new");
        assertThat(report.sourceRowsRead()).isEqualTo(8);
        project.assertQuery(Route.CUBE, BY_CHANNEL);
        Event event = lastEvent(Action.BUILT);
        assertThat(event.cause()).isEqualTo("orders/dt=2024-01-03/late.parquet added");
        assertThat(event.before())
                .contains(Map.entry("source_rows", "4"), Map.entry("gmv", "94"), Map.entry("buyers", "4"));
        assertThat(event.after())
                .contains(Map.entry("source_rows", "8"), Map.entry("gmv", "9494"), Map.entry("buyers", "5"));
    }

    @Test
    void stalenessDependsOnContentNotOnTimesOrPaths() throws IOException {
        project.text("orders/1.csv", "dt,channel,buyer,amount\n2024-01-01,web,a,1\n2024-01-02,web,b,2\n")
                .view("orders", "FROM '@/orders/1.csv'");
        assertSync("built [01-01, 01-03) new");
        Path file = project.path("orders/1.csv");
        FileTime touched = FileTime.fromMillis(86_400_000);
        Files.setLastModifiedTime(file, touched);
        assertSync();

        Files.writeString(file, Files.readString(file).replace("b,2", "b,3"));
        Files.setLastModifiedTime(file, touched);
        assertSync("built [01-02, 01-03) changed");

        project.close();
        Path copy = folder.resolve("a copy's [place]/dt=2020-01-01");
        Folders.copy(project.path(""), copy);
        project = new Project(Files.move(project.path(""), folder.resolve("moved")))
                .view("orders", "FROM '@/orders/1.csv'");
        assertSync();
        List<List<Object>> rows = project.assertQuery(Route.CUBE, BY_CHANNEL).rows();
        try (Galena copied = Galena.open(copy)) {
            assertThat(copied.sync().requireSuccess().items()).isEmpty();
            assertThat(copied.query(BY_CHANNEL).rows()).isEqualTo(rows);
            assertThat(copied.explain(BY_CHANNEL).route()).isEqualTo(Route.CUBE);
        }
    }

    @Test
    void buildsAndDropsRanges() {
        addDays("2024-01-01", "2024-01-04");
        assertUpdate(
                options -> galena().build("sales", "2024-01-01", "2024-01-03", options), "built [01-01, 01-03) new");
        assertUpdate(
                options -> galena().build("sales", "2024-01-02", "2024-01-03", options),
                "built [01-02, 01-03) requested");
        project.assertQuery(Route.MIXED, BY_DAY);
        assertFails(
                () -> galena().build("sales", "2024-01-01T12:00", "2024-01-03", DEFAULTS),
                ErrorCode.INVALID_ARGUMENT,
                "2024-01-01");
        assertFails(
                () -> galena().build("sales", "2023-12-30", "2024-01-01", DEFAULTS),
                ErrorCode.SOURCE_MISSING,
                "--allow-empty");
        assertUpdate(options -> galena().build("sales", "2023-12-30", "2024-01-01", options.withAllowEmpty(true)));
        assertUpdate(
                options -> galena().drop("sales", "2024-01-01", "2024-01-02", options),
                "dropped [01-01, 01-02) requested");
        assertThat(segments()).containsExactly("[2023-12-30, 01-01) FRESH", "[01-02, 01-03) FRESH");
        project.assertQuery(Route.MIXED, BY_DAY);
        assertSync("built [01-01, 01-02) new", "built [01-03, 01-04) new");
        project.assertQuery(Route.CUBE, BY_DAY);
    }

    @Test
    void undatedRowsAreCountedAndNeverSealedOrExpired() {
        String rows = "dt,channel,buyer,amount\n2024-01-01,web,a,1\n2024-01-03,web,b,2\n,app,c,4\nsoon,app,d,8\n";
        project.model(MODEL.replace("o.dt}", "o.dt, format: yyyy-MM-dd}")
                        + "    retention: 2d\n    seal_after: 1d\n    expire_sealed: true\n")
                .text("orders/1.csv", rows)
                .view("orders", "FROM '@/orders/1.csv'");
        assertSync("built undated new", "built [01-03, 01-04) new");
        project.assertQuery(Route.MIXED, BY_DAY);
        project.assertQuery(Route.CUBE, "SELECT count(*), sum(amount) FROM orders WHERE dt IS NULL OR dt = 'soon'");
        assertUpdate(options -> galena().seal("sales", "2024-01-03", options));

        project.text("orders/1.csv", rows.replace("\n,", "\n2024-01-03,").replace("soon", "2024-01-03"))
                .view("orders", "FROM read_csv('@/orders/1.csv', types = {dt: 'VARCHAR'})")
                .model(MODEL.replace("o.dt}", "o.dt, format: yyyy-MM-dd}")
                        .replace("orders}", "orders, columns: {dt: VARCHAR}}"));
        assertSync("built [01-01, 01-02) new", "built [01-03, 01-04) changed", "removed undated changed");
        project.assertQuery(Route.CUBE, BY_DAY);
    }

    @Test
    void aDayWaitsForItsMarker() {
        project.model(MODEL.replace("orders}", "orders, ready: _SUCCESS}"));
        addDays("2024-01-01", "2024-01-03");
        project.text("orders/dt=2024-01-01/_SUCCESS", "");
        assertSync("built [01-01, 01-02) new");
        project.assertQueryAs(Route.CUBE, BY_CHANNEL, between("2024-01-01", "2024-01-02"));
        project.text("orders/dt=2024-01-02/_SUCCESS", "");
        assertSync("built [01-02, 01-03) new");
        project.assertQuery(Route.CUBE, BY_CHANNEL);
    }

    @Test
    void aVanishedDayIsKeptUntilConfirmedButLeftOutOfAnswers() {
        addDays("2024-01-29", "2024-02-02");
        assertSync("built [01-29, 02-02) new");
        deleteDays("2024-01-30", "2024-01-31");
        addDays("2024-02-02", "2024-02-03");
        UpdateReport report = galena().sync();
        assertThat(lines(report)).containsExactly("built [02-02, 02-03) new");
        assertFails(() -> report, ErrorCode.SOURCE_VANISHED, "2024-01-30", "--allow-deletes", "galena seal");
        assertFails(
                () -> galena().build("sales", "2024-01-30", "2024-01-31", DEFAULTS),
                ErrorCode.SOURCE_VANISHED,
                "2024-01-30");
        assertThat(segments()).startsWith("[01-29, 02-01) STALE");
        project.assertQuery(Route.CUBE, BY_DAY);

        assertUpdate(options -> galena().sync(options.withAllowDeletes(true)), "removed [01-30, 01-31) vanished");
        project.assertQuery(Route.CUBE, BY_CHANNEL);

        project.delete("orders");
        assertFails(() -> galena().sync(DEFAULTS.withAllowDeletes(true)), ErrorCode.SOURCE_MISSING, "orders");
        assertFails(() -> galena().query(BY_DAY), ErrorCode.SOURCE_MISSING, "orders");
        addDays("2024-01-29", "2024-01-30");
        addDays("2024-01-31", "2024-02-03");
        assertSync();
    }

    @Test
    void aFailedBuildLeavesTheCubeAsItWas() {
        project.model(MODEL.replace("{gmv:", "{small: sum(o.amount::TINYINT), gmv:"));
        addDays("2024-01-01", "2024-01-03");
        assertSync("built [01-01, 01-03) new");
        List<String> folders = storedFolders();

        project.text("orders/dt=2024-01-02/late.parquet", "half a file");
        assertFails(() -> galena().sync(), ErrorCode.SOURCE_UNREADABLE, "dt=2024-01-02/late.parquet");
        addLateRows("2024-01-02");
        assertFails(() -> galena().sync(), ErrorCode.INVALID_VALUE, "dt=2024-01-02/late.parquet");
        assertThat(storedFolders()).containsExactlyInAnyOrderElementsOf(folders);
        project.assertQuery(Route.MIXED, BY_DAY);

        project.delete("orders/dt=2024-01-02/late.parquet");
        assertSync();
        project.assertQuery(Route.CUBE, BY_DAY);
    }

    @Test
    void oneBadDayDoesNotHoldUpItsWeek() {
        project.model(MODEL.replace("{gmv:", "{small: sum(o.amount::TINYINT), gmv:"));
        addDays("2024-01-04", "2024-01-09");
        addLateRows("2024-01-05");
        UpdateReport report = galena().sync();
        assertThat(lines(report)).containsExactly("built [01-04, 01-05) new", "built [01-06, 01-09) new");
        assertThat(report.failures()).hasSize(1);
        assertFails(() -> report, ErrorCode.INVALID_VALUE, "dt=2024-01-05/late.parquet");
        project.assertQuery(Route.MIXED, BY_DAY);
    }

    @Test
    void aFileThatChangesWhileItIsReadIsReadAgain() {
        addDays("2024-01-01", "2024-01-02");
        AtomicBoolean changed = new AtomicBoolean();
        UpdateReport report = galena().sync(DEFAULTS.withProgress(step -> {
            if (step.phase() == Progress.Phase.READING && !changed.getAndSet(true)) {
                writeDay("2024-01-01", "* REPLACE (amount + 1 AS amount)");
            }
        }));
        assertThat(lines(report.requireSuccess())).containsExactly("built [01-01, 01-02) new");
        project.assertQuery(Route.CUBE, BY_DAY);
    }

    @Test
    void twoBuildsAtOnceMakeOneSegment() {
        addDays("2024-01-01", "2024-01-02");
        CompletableFuture<Void> waiting = new CompletableFuture<>();
        AtomicReference<CompletableFuture<UpdateReport>> second = new AtomicReference<>();
        try (Galena other = Galena.open(project.path(""))) {
            galena().build("sales", "2024-01-01", "2024-01-02", DEFAULTS.withProgress(step -> {
                        if (step.phase() == Progress.Phase.COMMITTING) {
                            second.set(Background.supply(() -> other.build(
                                    "sales",
                                    "2024-01-01",
                                    "2024-01-02",
                                    DEFAULTS.withProgress(heard -> waiting.complete(null)))));
                            waiting.join();
                        }
                    }))
                    .requireSuccess();
            assertThat(lines(second.get().join().requireSuccess())).containsExactly("built [01-01, 01-02) requested");
        }
        assertThat(segments()).containsExactly("[01-01, 01-02) FRESH");
        project.assertQuery(Route.CUBE, BY_DAY);
    }

    @Test
    void filesStayWhileAQueryMayNeedThem() {
        addDays("2024-01-01", "2024-01-02");
        galena().sync().requireSuccess();
        List<String> old = storedFolders();
        try (Answer running = galena().stream(QueryRequest.of("SELECT count(*) FROM orders"))) {
            galena().dropAll("sales", DEFAULTS).requireSuccess();
            assertSync("built [01-01, 01-02) new");
            assertThat(storedFolders()).containsAll(old);
            assertThat(running.toResult().rows()).containsExactly(List.of(4L));
        }
        assertSync();
        assertThat(storedFolders()).doesNotContainAnyElementsOf(old);
        project.assertQuery(Route.CUBE, BY_DAY);
    }
}
