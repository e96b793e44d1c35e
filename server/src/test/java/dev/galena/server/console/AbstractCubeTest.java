package dev.galena.server.console;

import dev.galena.server.testing.Shop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** A browser test that changes sales_cube. The cube is whole again after it. */
abstract class AbstractCubeTest extends AbstractBrowserTest {
    static final String TOTALS = "SELECT count(*), sum(amount) FROM orders";

    void awaitMarks(String kind, int count) {
        browser.awaitCount(".lanes .mark[data-kind=" + kind + "]", count);
    }

    void deleteDay(int day) throws IOException {
        Files.delete(dayFile(day));
    }

    List<String> segmentStarts() {
        return server.get("/api/cubes/sales_cube/segments")
                .json()
                .path("segments")
                .valueStream()
                .map(segment -> segment.path("from").asText())
                .toList();
    }

    @AfterEach
    void buildAll() {
        if (server != null) {
            server.runJob("sync", "{}", "finished");
        }
    }

    Path dayFile(int day) {
        return server.shop().folder().resolve("orders/dt=" + Shop.date(day) + "/part.parquet");
    }
}
