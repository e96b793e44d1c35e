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

/** A copy of an idle warehouse, as a snapshot of the file system takes it, with what the simulation knew then. */
final class Backup {
    private final Path warehouse;
    private final Path copy;
    private final List<Runnable> records;

    Backup(Path warehouse, Path copy, List<Operator> operators) {
        this.warehouse = warehouse;
        this.copy = copy;
        records = operators.stream().map(Operator::backUp).toList();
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
        records.forEach(Runnable::run);
    }

    /** Takes the catalog alone back, as a log that was cut short does. */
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
