package dev.galena.server.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.Galena;
import dev.galena.engine.Engine;
import dev.galena.query.Answer;
import dev.galena.query.QueryRequest;
import dev.galena.server.project.ReloadingProject;
import dev.galena.server.project.ServerLimits;
import dev.galena.server.project.ServerLog;
import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InspectionServiceTest {
    private static final String TWO_CUBES = Shop.MODEL.replace("cubes:", "  notes: {path: notes.csv}\ncubes:") + """
              notes_cube:
                from: notes n
                time: n.dt
                measures: {notes: count(*)}
            """;
    private static final ServerLog QUIET = message -> {};

    @TempDir
    Path folder;

    private static ServerLimits limits(Duration time, long rows) {
        return new ServerLimits(1 << 20, 16, 4, time, rows);
    }

    private static void assertTimesOut(ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        GalenaException.class, fault -> assertThat(fault.code()).isEqualTo(ErrorCode.TIMED_OUT));
    }

    @Test
    void everyRequestThatReadsTheSourceHasTheTimeLimit() {
        try (ServerFixture serverFixture = new ServerFixture(
                Shop.in(folder, 3), options -> options.withLimits(limits(Duration.ofMillis(1), 100)))) {
            for (String path :
                    List.of("check", "cubes/sales_cube", "cubes/sales_cube/segments", "cubes/sales_cube/advice")) {
                assertThat(serverFixture.get("/api/" + path).error(504, "TIMED_OUT"))
                        .contains("--query-timeout");
            }
            serverFixture
                    .send("POST", "/api/cubes/sales_cube/sync", "{'dry_run': true}")
                    .error(504, "TIMED_OUT");
            assertThat(serverFixture
                            .get("/api/cubes")
                            .expect(200)
                            .at("/cubes/0/error/code")
                            .asText())
                    .isEqualTo("TIMED_OUT");
            assertThat(serverFixture.get("/metrics").body()).contains("galena_cube_up{cube=\"sales_cube\"} 0");
            for (String path :
                    List.of("cubes", "cubes/sales_cube", "cubes/sales_cube/holes", "cube_desc/sales_cube/desc")) {
                assertThat(serverFixture.get("/kylin/api/" + path).body()).contains("--query-timeout");
            }
            serverFixture.runJob("sync", "{}", "finished");
        }
    }

    @Test
    void theTimeLimitStopsStatementsThatWereGivenNoCancellation() throws Exception {
        CompletableFuture<ErrorCode> stopped = new CompletableFuture<>();
        try (ReloadingProject project = new ReloadingProject(Shop.in(folder, 0).folder(), Clock.systemUTC(), QUIET);
                Engine engine = new Engine(ZoneId.of("UTC"), 1 << 28, folder.resolve("spill"));
                InspectionService service = new InspectionService(project, limits(Duration.ofMillis(500), 1), QUIET)) {
            assertTimesOut(() -> service.analyzeProject(galena -> {
                try {
                    return engine.list("SELECT count(*) FROM range(1e13::BIGINT) t(i) WHERE i % 7 = 9", row -> 1);
                } catch (GalenaException fault) {
                    stopped.complete(fault.code());
                    throw fault;
                }
            }));
            assertThat(stopped.get(30, TimeUnit.SECONDS)).isEqualTo(ErrorCode.CANCELLED);
        }
    }

    @Test
    void theSpillLimitHoldsForInspectionsAndNotForJobs() {
        Shop.in(folder, 1).write("galena.yaml", "memory: 64MB\n" + Shop.MODEL);
        ServerLimits limits = new ServerLimits(
                1 << 20, 16, 4, Duration.ofMinutes(2), 1, OptionalLong.empty(), OptionalLong.of(1 << 20));
        Function<Galena, Long> spilling = galena -> {
            try (Answer answer =
                    galena.stream(QueryRequest.of("SELECT i || repeat('x', 1000) FROM range(100000) t(i)"))) {
                return answer.rowCount();
            }
        };
        try (ReloadingProject project = new ReloadingProject(folder, Clock.systemUTC(), QUIET);
                InspectionService service = new InspectionService(project, limits, QUIET)) {
            assertThatThrownBy(() -> service.analyzeProject(spilling)).hasMessageContainingAll("1 MiB", "--max-spill");
            assertThat(project.use(spilling)).isEqualTo(100_000);
            // Advice is made from the query log, so an inspection must see the query that has just run.
            assertThat(service.analyzeProject(Galena::queryLog)).hasSize(1);
        }
    }

    @Test
    void aCubeThatIsStuckHoldsOneThreadAndNoOtherCube() {
        Shop.in(folder, 0).write("galena.yaml", TWO_CUBES);
        CompletableFuture<String> stuck = new CompletableFuture<>();
        AtomicInteger begun = new AtomicInteger();
        try (ReloadingProject project = new ReloadingProject(folder, Clock.systemUTC(), QUIET);
                InspectionService service = new InspectionService(project, ServerLimits.DEFAULT, QUIET)) {
            for (int request = 0; request < 2; request++) {
                Map<String, Supplier<String>> cubes = service.startAll(
                        List.of("sales_cube", "notes_cube"), Duration.ofMillis(500), (galena, cube) -> {
                            if (cube.equals("notes_cube")) {
                                return "done";
                            }
                            begun.incrementAndGet();
                            return stuck.join();
                        });
                assertTimesOut(cubes.get("sales_cube")::get);
                assertThat(cubes.get("notes_cube").get()).isEqualTo("done");
            }
            stuck.complete("at last");
        }
        assertThat(begun).hasValue(1);
    }

    @Test
    void aCubeThatCannotBeReadLeavesTheOthersListedAndALongHistoryIsRefused() {
        Shop shop = Shop.in(folder, 3).synced();
        shop.write("galena.yaml", TWO_CUBES);
        try (ServerFixture serverFixture =
                new ServerFixture(shop, options -> options.withLimits(limits(Duration.ofMinutes(2), 2)))) {
            String admin = ServerFixture.basic("admin", ServerFixture.PASSWORD);
            assertThat(serverFixture
                            .sendAs(admin, "GET", "/metrics", "", "X-Prometheus-Scrape-Timeout-Seconds", "0.001")
                            .body())
                    .contains("galena_cube_up{cube=\"sales_cube\"} 0", "galena_jobs_active");
            assertThat(serverFixture.get("/api/cubes").expect(200).path("cubes"))
                    .map(cube -> cube.path("segments").size() + " "
                            + cube.at("/error/code").asText())
                    .containsExactly("3 ", "0 SOURCE_MISSING");
            assertThat(serverFixture.get("/kylin/api/cubes").expect(200))
                    .map(cube -> cube.path("status").asText())
                    .containsExactly("READY", "DESCBROKEN");
            assertThat(serverFixture.get("/metrics").body())
                    .contains(
                            "galena_cube_up{cube=\"notes_cube\"} 0",
                            "galena_cube_up{cube=\"sales_cube\"} 1",
                            "galena_cube_segments{cube=\"sales_cube\"} 3");

            assertThat(serverFixture.get("/api/cubes/sales_cube/history").error(422, "LIMIT_EXCEEDED"))
                    .contains("?last=2");
            assertThat(serverFixture
                            .get("/api/cubes/sales_cube/history?last=2")
                            .expect(200)
                            .path("history"))
                    .map(event -> event.path("from").asText())
                    .containsExactly("2024-01-02", "2024-01-01");
        }
    }
}
