package dev.galena.server.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PeriodStatesTest {
    private static final String TOTALS = "SELECT count(*), sum(amount) FROM orders";

    @TempDir
    Path folder;

    /** Asserts the segments' states, and that the API and the metrics count alike. */
    private static JsonNode assertShown(
            ServerFixture serverFixture, String states, int stale, int frozen, int damaged) {
        JsonNode cube = serverFixture.get("/api/cubes/sales_cube").expect(200);
        assertThat(cube.path("segments"))
                .map(segment -> segment.path("state").asText())
                .containsExactly(states.split(" ", -1));
        assertCount(serverFixture, cube, "stale_periods", stale);
        assertCount(serverFixture, cube, "frozen_periods", frozen);
        assertCount(serverFixture, cube, "damaged_periods", damaged);
        return cube.path("segments");
    }

    private static void assertCount(ServerFixture serverFixture, JsonNode cube, String name, int count) {
        assertThat(cube.path(name).asInt(-1)).as(name).isEqualTo(count);
        assertThat(serverFixture.get("/metrics").body())
                .contains("galena_cube_" + name + "{cube=\"sales_cube\"} " + count + ".0");
    }

    @Test
    void damageThatAQueryFindsIsShownUntilItIsRepaired() throws IOException {
        Shop shop = Shop.in(folder, 2).synced();
        shop.damageCuboids();
        try (ServerFixture serverFixture = new ServerFixture(shop)) {
            serverFixture.assertQuery("source", TOTALS);
            JsonNode damage =
                    assertShown(serverFixture, "damaged damaged", 0, 0, 2).at("/0/damaged/0");
            assertThat(damage.path("cause").asText()).contains(".parquet");
            assertThat(damage.path("repairable").asBoolean()).isTrue();

            serverFixture.runJob("sync", "{}", "finished");
            assertShown(serverFixture, "fresh fresh", 0, 0, 0);
            serverFixture.assertQuery("cube", TOTALS);
        }
    }

    @Test
    void aSealedPeriodIsStaleOrFrozenAndDamageOutlastsItsSource() throws IOException {
        Shop shop = Shop.in(folder, 3).synced();
        try (ServerFixture serverFixture = new ServerFixture(shop)) {
            serverFixture.runJob("seal", "{'before': '2024-01-03'}", "finished");
            Files.delete(folder.resolve("orders/dt=2024-01-01/part.parquet"));
            shop.writeDay(2, 1);
            JsonNode segments = assertShown(serverFixture, "sealed stale fresh", 1, 1, 0);
            assertThat(segments).map(segment -> segment.path("frozen").size()).containsExactly(1, 0, 0);
            assertThat(segments).map(segment -> segment.path("sealed").size()).containsExactly(1, 1, 0);

            shop.damageCuboids();
            serverFixture.runJob("audit", "{}", "failed");
            assertShown(serverFixture, "damaged damaged damaged", 1, 1, 3);
            serverFixture.runJob("sync", "{}", "failed");
            assertThat(assertShown(serverFixture, "damaged sealed fresh", 0, 1, 1)
                            .at("/0/damaged/0/repairable"))
                    .hasToString("false");
        }
    }

    @Test
    void undatedRowsAreOneSegmentThoughSealsKeepThemApart() throws IOException {
        Shop shop = Shop.in(folder, 0);
        shop.write("galena.yaml", """
                tables: {orders: {path: orders, columns: {dt: DATE}}}
                cubes: {sales_cube: {from: orders o, time: o.dt, measures: {n: count(*)}, merge: []}}
                """);
        Files.createDirectory(folder.resolve("orders"));
        for (int day = 1; day <= 3; day++) {
            shop.write("orders/" + day + ".csv", "dt,amount\n" + Shop.date(day) + ",1\n,2\n");
        }
        try (ServerFixture serverFixture = new ServerFixture(shop.synced())) {
            serverFixture.runJob("seal", "{'before': '2024-01-03'}", "finished");
            Files.delete(folder.resolve("orders/1.csv"));
            Files.delete(folder.resolve("orders/2.csv"));
            assertThat(assertShown(serverFixture, "fresh sealed sealed fresh", 0, 3, 0)
                            .at("/0/source_rows")
                            .asInt())
                    .isEqualTo(3);

            serverFixture.runJob("drop", "{'all': true, 'confirm': ['2024-01-01/2024-01-03']}", "failed");
            serverFixture.runJob("drop", "{'all': true, 'confirm': ['2024-01-01/2024-01-03', 'undated']}", "finished");
        }
    }
}
