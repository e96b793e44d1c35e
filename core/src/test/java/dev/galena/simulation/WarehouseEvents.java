package dev.galena.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.lifecycle.UpdateReport;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The steps that back up or restore the warehouse, move the source, or rename the cubes. Each leaves the project in
 * working order.
 */
final class WarehouseEvents {
    private final Simulation simulation;
    private final Random random;
    private final Consumer<String> log;
    private WarehouseBackup backup;

    WarehouseEvents(Simulation simulation, Random random, Consumer<String> log) {
        this.simulation = simulation;
        this.random = random;
        this.log = log;
    }

    /** Moves the orders permanently, or renames the cubes temporarily, or both. */
    void moveOrRename() {
        int kind = random.nextInt(3);
        if (kind > 0) {
            log.accept(simulation.source.move());
        }
        if (kind < 2) {
            log.accept("rename the cubes, ask, and undo it");
            simulation.restart("_renamed");
            simulation.counts.add("renamed cube "
                    + simulation.checkQueryOrError(SimulatedQuery.total(OrdersTable.ORDERS), ErrorCode.SEALED));
        }
        simulation.restart();
    }

    void backUpOrRestore() {
        int kind = random.nextInt(5);
        if (backup == null || (kind == 0 && !simulation.damage.exists())) {
            backUp();
        } else if (kind == 1 || simulation.damage.exists()) {
            restore();
        } else if (kind == 2) {
            restoreWhileOpen();
        } else {
            loseCommits();
        }
    }

    void backUp() {
        log.accept("back up");
        backup = snapshot("backup");
    }

    /** Restores the backup. Losing what the cubes have gained since is expected. */
    void restore() {
        log.accept("restore");
        simulation.restart();
        backup.restore();
        simulation.damage.clear();
        simulation.counts.add("restores");
    }

    private void restoreWhileOpen() {
        log.accept("restore under the open project, sync, and restart");
        simulation.project.galena().history(Simulation.CUBE);
        backup.restore();
        assertWritingStops();
        simulation.restart();
        simulation.counts.add("swapped catalogs refused");
    }

    /**
     * Restores only the backup's catalog and keeps the newer files, checks that writing stops, and puts the right
     * catalog back.
     */
    private void loseCommits() {
        // Without its commits, what a crashed update finished cannot be told from what it left half done.
        if (backup.segmentFiles().containsAll(simulation.liveFiles())
                || simulation.runners.stream().anyMatch(CommandRunner::wasInterrupted)) {
            backUp();
            return;
        }
        log.accept("lose the commits since the backup, sync, ask, and undo it");
        simulation.restart();
        WarehouseBackup whole = snapshot("whole");
        backup.restoreCatalog();
        assertWritingStops();
        simulation.checkQueryOrError(SimulatedQuery.total(OrdersTable.ORDERS), ErrorCode.STORAGE);
        simulation.restart();
        whole.restore();
        simulation.counts.add("outdated catalogs refused");
    }

    private void assertWritingStops() {
        Set<Path> before = WarehouseBackup.segmentFiles(simulation.warehouse());
        List<ErrorCode> failures;
        try {
            failures = simulation.project.galena().sync().failures().stream()
                    .map(UpdateReport.Failure::code)
                    .toList();
        } catch (GalenaException fault) {
            failures = List.of(fault.code());
        }
        assertThat(before.stream()
                        .filter(file ->
                                !simulation.warehouse().resolve(file).toFile().exists()))
                .as("files that were deleted under the wrong catalog")
                .isEmpty();
        assertThat(failures).as("a sync under the wrong catalog").contains(ErrorCode.STORAGE);
    }

    private WarehouseBackup snapshot(String name) {
        return new WarehouseBackup(simulation.warehouse(), simulation.project.path(name), simulation.runners);
    }
}
