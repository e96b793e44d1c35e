package dev.galena.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.Galena;
import dev.galena.catalog.CatalogRecovery;
import dev.galena.model.yaml.ModelReader;
import dev.galena.query.Route;
import dev.galena.segment.Progress;
import dev.galena.sql.ErrorCode;
import dev.galena.storage.LocalFiles;
import dev.galena.testing.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A catalog that is older than the files, replaced or gone must cost no data and give no partial answer. */
class CatalogLossTest extends LifecycleTestBase {
    private Path warehouse;
    private Path backup;

    @BeforeEach
    void build() {
        warehouse = project.path("warehouse");
        backup = folder.resolve("backup");
        addDays("2024-01-01", "2024-01-03");
        project.sync();
        project.model(MODEL);
    }

    /** Adds a day, seals all three, and deletes the source of the last two. */
    private Consumer<String> sealMore() {
        addDays("2024-01-03", "2024-01-04");
        project.sync();
        Consumer<String> whole = recordOrders();
        galena().seal("sales", "2024-01-04", DEFAULTS).requireSuccess();
        deleteDays("2024-01-02", "2024-01-04");
        return whole;
    }

    @Test
    void aSealSurvivesTheLossOfTheWriteAheadLog() throws IOException {
        Consumer<String> whole = sealMore();
        // What a kill would leave, since closing empties the log.
        Folders.copy(warehouse, backup);
        restore();
        Files.write(warehouse.resolve("catalog.db-wal"), new byte[0]);

        assertSync();
        whole.accept(BY_DAY);
    }

    @Test
    void aLogThatWasCutShortStopsEverythingUntilRecovery() throws IOException, SQLException {
        Consumer<String> whole;
        galena();
        // An open read keeps the commits from moving out of the log.
        try (Connection reader = DriverManager.getConnection("jdbc:sqlite:" + warehouse.resolve("catalog.db"))) {
            reader.setAutoCommit(false);
            assertThat(reader.createStatement()
                            .executeQuery("SELECT * FROM cubes")
                            .next())
                    .isTrue();
            whole = sealMore();
            Folders.copy(warehouse, backup);
        }
        restore();
        Path log = warehouse.resolve("catalog.db-wal");
        Files.write(log, Arrays.copyOf(Files.readAllBytes(log), (int) Files.size(log) / 4));
        List<String> folders = storedFolders();

        assertFails(() -> galena().sync(), ErrorCode.STORAGE, "newer than the catalog", "galena recover");
        assertFails(() -> galena().query(BY_DAY), ErrorCode.STORAGE, "galena recover");
        assertThat(storedFolders()).hasSameElementsAs(folders);

        assertThat(recover().restored()).containsExactly("sales");
        assertSync();
        whole.accept(BY_DAY);
        project.model(MODEL);
        assertThat(recover()).isEqualTo(new CatalogRecovery.Report(List.of(), List.of()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"deleted", "empty", "garbage"})
    void aLostCatalogIsMadeAgainFromTheManifests(String how) throws IOException {
        Consumer<String> whole = sealMore();
        // Deleting the last file also deletes the only other record of the table's columns.
        deleteDays("2024-01-01", "2024-01-02");
        project.model(MODEL);
        Path catalog = warehouse.resolve("catalog.db");
        Files.delete(catalog);
        if (!how.equals("deleted")) {
            Files.writeString(catalog, how.equals("empty") ? "" : how.repeat(1000));
        }
        assertFails(() -> galena().sync(), ErrorCode.STORAGE, "galena recover");

        CatalogRecovery.Report report = recover();
        assertThat(report.restored()).containsExactly("sales");
        assertThat(report.kept()).hasSize(how.equals("garbage") ? 1 : 0);
        assertSync();
        whole.accept(BY_DAY);
    }

    @Test
    void recoveryNeedsManifestsAndExclusiveAccess() {
        galena();
        assertFails(this::recover, ErrorCode.CONFLICT, "Stop it");
        project.model(MODEL).delete("warehouse/manifests").delete("warehouse/catalog.db");
        assertFails(this::recover, ErrorCode.STORAGE, "no manifests");
        assertFails(this::galena, ErrorCode.STORAGE, "missing or empty");
    }

    @Test
    void aBackupRestoredUnderARunningProcessStopsItAndStaysWhole() throws IOException {
        Consumer<String> whole = sealMore();
        project.model(MODEL);
        Folders.copy(warehouse, backup);
        Galena running = galena();
        running.dropAll("sales", DEFAULTS.withForce(true)).requireSuccess();

        LocalFiles.deleteTree(warehouse);
        Folders.copy(backup, warehouse);
        assertFails(running::sync, ErrorCode.STORAGE, "was replaced", "Stop every Galena process");
        assertFails(() -> running.query(BY_DAY), ErrorCode.STORAGE, "was replaced");

        project.model(MODEL);
        assertSync();
        whole.accept(BY_DAY);
    }

    @Test
    void sealedFilesCopiedInWithoutTheirCatalogAreNeverDeleted() throws IOException {
        sealMore();
        List<String> sealed = storedFolders();
        Folders.copy(warehouse, backup);
        galena().dropAll("sales", DEFAULTS.withForce(true)).requireSuccess();

        copyOver(backup.resolve("cubes"), warehouse.resolve("cubes"));
        assertFails(() -> galena().sync(), ErrorCode.STORAGE, "does not know", "galena recover");

        project.model(MODEL);
        assertThat(recover().kept()).hasSameSizeAs(sealed);
        project.sync();
        project.assertQuery(Route.CUBE, BY_DAY);
        assertThat(storedFolders()).containsAll(sealed);
    }

    @Test
    void anOlderBackupCopiedOverTheWarehouseLosesNothingNewer() throws IOException {
        Folders.copy(warehouse, backup);
        Consumer<String> whole = sealMore();
        project.model(MODEL);
        copyOver(backup, warehouse);
        assertFails(() -> galena().query(BY_DAY), ErrorCode.STORAGE, "newer than the catalog");

        recover();
        assertSync();
        whole.accept(BY_DAY);
    }

    @Test
    void whatAnUnfinishedUpdateLeftIsCleanedUp() {
        addDays("2024-01-03", "2024-01-04");
        List<String> before = storedFolders();
        assertThatThrownBy(() -> galena().sync(DEFAULTS.withProgress(step -> {
                    if (step.phase() == Progress.Phase.COMMITTING) {
                        throw new IllegalStateException("crash");
                    }
                })))
                .hasMessage("crash");
        assertThat(storedFolders()).hasSizeGreaterThan(before.size());

        deleteDays("2024-01-03", "2024-01-04");
        project.model(MODEL).sync();
        assertThat(storedFolders()).hasSameElementsAs(before);
    }

    private CatalogRecovery.Report recover() {
        return CatalogRecovery.run(ModelReader.read(project.path("")));
    }

    private void restore() throws IOException {
        project.model(MODEL).delete("warehouse");
        Folders.copy(backup, warehouse);
        Files.deleteIfExists(warehouse.resolve("catalog.db-shm"));
    }

    private static void copyOver(Path from, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path target = to.resolve(from.relativize(file));
                Files.createDirectories(target.getParent());
                Files.copy(file, target, StandardCopyOption.REPLACE_EXISTING);
            }
        }
    }
}
