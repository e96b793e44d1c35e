package dev.galena.server.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.galena.catalog.WarehouseLocks;
import dev.galena.server.project.ServerStore;
import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A job may remove the only copy of the ranges that were confirmed, and of no others, however late it runs. */
class ConfirmedRangesJobTest {
    private static final String CUBE = "/api/cubes/sales_cube/";

    @TempDir
    Path folder;

    private void deleteDay(int day) throws IOException {
        Files.delete(folder.resolve("orders/dt=" + Shop.date(day) + "/part.parquet"));
    }

    private static List<Integer> builtDays(ServerFixture serverFixture) {
        return serverFixture
                .get(CUBE + "segments")
                .expect(200)
                .path("segments")
                .valueStream()
                .map(segment -> Integer.valueOf(segment.path("from").asText().substring(8)))
                .toList();
    }

    private static String submit(ServerFixture serverFixture, String type, String body) {
        return serverFixture
                .send("POST", CUBE + type, body)
                .expect(202)
                .path("id")
                .asText();
    }

    @Test
    void aQueuedOrRetriedJobKeepsWhatVanishedAfterItWasConfirmed() throws IOException {
        Shop shop = Shop.in(folder, 4).synced();
        deleteDay(1);
        String id;
        try (ServerFixture serverFixture = new ServerFixture(shop)) {
            try (WarehouseLocks.HeldLock held = serverFixture.lockCube("sales_cube")) {
                id = submit(serverFixture, "sync", "{'confirm': ['2024-01-01/2024-01-02']}");
                deleteDay(2);
            }
            JsonNode job = serverFixture.awaitJob(id, "failed");
            assertThat(job.at("/error/code").asText()).isEqualTo("SOURCE_VANISHED");
            assertThat(job.path("confirmed")).hasToString("[{\"from\":\"2024-01-01\",\"to\":\"2024-01-02\"}]");
            assertThat(builtDays(serverFixture)).containsExactly(2, 3, 4);
        }
        deleteDay(3);
        try (ServerFixture serverFixture = new ServerFixture(shop)) {
            serverFixture.send("PUT", "/kylin/api/jobs/" + id + "/resume", "").expect(200);
            assertThat(serverFixture.awaitJob(id, "failed").path("confirmed")).hasSize(1);
            assertThat(builtDays(serverFixture)).containsExactly(2, 3, 4);

            serverFixture.runJob(
                    "build",
                    "{'from': '2024-01-01', 'to': '2024-01-05', 'confirm': ['2024-01-03/2024-01-04']}",
                    "failed");
            assertThat(builtDays(serverFixture)).containsExactly(2, 4);
            serverFixture.runJob("sync", "{'allow_deletes': true}", "finished");
            assertThat(builtDays(serverFixture)).containsExactly(4);
            serverFixture.assertQuery("cube", "SELECT count(*), sum(amount) FROM orders");
        }
    }

    @Test
    void aDropLooksAtTheSourceWhenItRuns() throws IOException {
        try (ServerFixture serverFixture = new ServerFixture(Shop.in(folder, 3).synced())) {
            String id;
            try (WarehouseLocks.HeldLock held = serverFixture.lockCube("sales_cube")) {
                id = submit(serverFixture, "drop", "{'from': '2024-01-01', 'to': '2024-01-02'}");
                deleteDay(1);
            }
            assertThat(serverFixture.awaitJob(id, "failed").at("/error/code").asText())
                    .isEqualTo("SOURCE_VANISHED");
            assertThat(serverFixture
                            .send("DELETE", "/kylin/api/cubes/sales_cube/segs/20240101000000_20240102000000", "")
                            .expect(500)
                            .path("msg")
                            .asText())
                    .contains("only copy");
            serverFixture.runJob("drop", "{'all': true, 'confirm': ['2024-01-02/2024-01-04']}", "failed");
            assertThat(builtDays(serverFixture)).containsExactly(1, 2, 3);
            serverFixture.runJob(
                    "drop",
                    "{'from': '2024-01-01', 'to': '2024-01-03', 'confirm': ['2024-01-01/2024-01-02']}",
                    "finished");
            assertThat(builtDays(serverFixture)).containsExactly(3);

            for (String confirm : List.of(
                    "[], 'allow_deletes': true",
                    "['2024-01-03']",
                    "['2024-01-04/2024-01-03']",
                    "['soon/later']",
                    "true")) {
                serverFixture
                        .send("POST", CUBE + "sync", "{'confirm': " + confirm + "}")
                        .error(400, "INVALID_ARGUMENT");
            }
        }
    }

    @Test
    void aJobThatWasStoredWithoutRangesStillRuns() throws IOException {
        Shop shop = Shop.in(folder, 2).synced();
        deleteDay(1);
        String stored = """
                {"id":"old","request":{"type":"SYNC","cube":"sales_cube","from":null,"to":null,"flags":["ALLOW_DELETES"],
                "sample":null,"publication":null},"submitter":"admin","status":"PENDING","progress":0,"crashes":0,
                "submittedAt":1,"startedAt":null,"endedAt":null,"changedAt":1,"waitingFor":null,"steps":[],"log":[],
                "result":null,"fault":null}""";
        try (ServerStore store = ServerStore.of(folder)) {
            store.database()
                    .write(handle -> handle.execute(
                            "INSERT INTO jobs (id, cube, status, job) VALUES ('old', 'sales_cube', 'PENDING', ?)",
                            stored));
        }
        try (ServerFixture serverFixture = new ServerFixture(shop)) {
            assertThat(serverFixture.awaitJob("old", "finished").path("confirmed"))
                    .hasToString("[]");
            assertThat(builtDays(serverFixture)).containsExactly(2);
        }
    }
}
