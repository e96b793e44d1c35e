package dev.galena.simulation;

import dev.galena.storage.LocalFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A copy of an idle warehouse, like a file-system snapshot, together with the simulation's expected state at that time.
 */
final class WarehouseBackup {
    private final Path warehouse;
    private final Path copy;
    private final List<Runnable> stateRestorers;

    WarehouseBackup(Path warehouse, Path copy, List<CommandRunner> runners) {
        this.warehouse = warehouse;
        this.copy = copy;
        stateRestorers = runners.stream().map(CommandRunner::backUp).toList();
        LocalFiles.deleteTree(copy);
        copy(warehouse, copy, file -> !file.toString().endsWith("-shm"));
    }

    /** The cubes' files, relative to the warehouse. */
    static Set<Path> segmentFiles(Path warehouse) {
        return files(warehouse).stream()
                .filter(file -> file.startsWith("cubes") && file.toString().endsWith(".parquet"))
                .collect(Collectors.toSet());
    }

    Set<Path> segmentFiles() {
        return segmentFiles(copy);
    }

    void restore() {
        LocalFiles.deleteTree(warehouse);
        copy(copy, warehouse, file -> true);
        stateRestorers.forEach(Runnable::run);
    }

    /** Restores only the catalog. That has the same effect as a truncated write-ahead log. */
    void restoreCatalog() {
        Predicate<Path> catalog = file -> file.toString().startsWith("catalog.db");
        files(warehouse).stream().filter(catalog).forEach(file -> LocalFiles.deleteTree(warehouse.resolve(file)));
        copy(copy, warehouse, catalog);
    }

    private static void copy(Path from, Path to, Predicate<Path> wanted) {
        try {
            for (Path file : files(from).stream().filter(wanted).toList()) {
                Files.createDirectories(to.resolve(file).getParent());
                Files.copy(from.resolve(file), to.resolve(file), StandardCopyOption.COPY_ATTRIBUTES);
            }
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    private static List<Path> files(Path folder) {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(Files::isRegularFile).map(folder::relativize).toList();
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }
}
