package dev.galena.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.Galena;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.query.QueryResult;
import dev.galena.query.Route;
import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import dev.galena.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(OS.WINDOWS)
class RestoreTest {
    private static final String COUNT = "SELECT count(*) FROM orders";

    @Test
    void aBackupCopiedOverARunningServersWarehouseStopsItAndLosesNoFile(@TempDir Path folder) throws Exception {
        Shop shop = Shop.in(folder.resolve("shop"), 2);
        Path warehouse = shop.folder().resolve("warehouse");
        Path backup = folder.resolve("backup");
        try (Galena galena = Galena.open(shop.folder())) {
            galena.seal("sales_cube", "2024-01-02", UpdateOptions.defaults()).requireSuccess();
        }
        LocalFiles.deleteTree(shop.folder().resolve("orders/dt=2024-01-01"));
        copy(warehouse, backup);

        try (ServerFixture serverFixture = new ServerFixture(shop)) {
            serverFixture.runJob("drop", "{'all': true, 'force': true}", "finished");
            assertThat(segmentFiles(warehouse)).isEmpty();

            // In place, so that the server's open files keep their inodes.
            copy(backup, warehouse);
            assertThat(serverFixture.runJob("sync", "{}", "failed").toString()).contains("STORAGE", "was replaced");
            assertThat(serverFixture.query(COUNT).error(500, "STORAGE")).contains("Stop every Galena process");
        }
        assertThat(segmentFiles(warehouse)).isEqualTo(segmentFiles(backup)).isNotEmpty();

        LocalFiles.deleteTree(warehouse);
        copy(backup, warehouse);
        try (Galena galena = Galena.open(shop.folder())) {
            galena.sync().requireSuccess();
            QueryResult count = galena.query(COUNT);
            assertThat(count.rows()).containsExactly(List.of(2L * Shop.ROWS_PER_DAY));
            assertThat(count.route()).isEqualTo(Route.CUBE);
        }
    }

    @Test
    void aRunningServerNeverOpensAReplacedWarehouse(@TempDir Path folder) throws Exception {
        Shop shop = Shop.in(folder, 2);
        Path warehouse = shop.folder().resolve("warehouse");
        try (Galena galena = Galena.open(shop.folder())) {
            galena.seal("sales_cube", "2024-01-02", UpdateOptions.defaults()).requireSuccess();
        }
        LocalFiles.deleteTree(shop.folder().resolve("orders/dt=2024-01-01"));

        try (ServerFixture serverFixture = new ServerFixture(shop)) {
            Files.move(warehouse, folder.resolve("moved"));
            // A worker, the inspections and an edited model each open the warehouse for themselves.
            assertThat(serverFixture.query(COUNT).error(500, "STORAGE")).contains("was replaced");
            assertThat(serverFixture.get("/api/check").error(500, "STORAGE")).contains("was replaced");
            shop.write("galena.yaml", Shop.MODEL + "\n# edited\n");
            ServerFixture.eventually(() ->
                    assertThat(serverFixture.log()).anyMatch(line -> line.matches(".*is refused.*was replaced.*")));
        }
        assertThat(warehouse).doesNotExist();
    }

    /** By another process, because closing a file drops this one's locks on it. */
    private static void copy(Path from, Path to) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("cp", "-R", from + "/.", to.toString())
                        .start()
                        .waitFor())
                .isZero();
    }

    private static List<Path> segmentFiles(Path warehouse) throws IOException {
        try (Stream<Path> files = Files.walk(warehouse.resolve("cubes"))) {
            return files.filter(Files::isRegularFile)
                    .map(warehouse::relativize)
                    .sorted()
                    .toList();
        }
    }
}
