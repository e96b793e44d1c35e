package dev.galena.cli.demo;

import dev.galena.model.Model;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.storage.LocalFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;
import java.util.stream.Stream;

/** Readies the folder of a demo. It replaces only what an earlier demo wrote. */
public final class DemoFolder {
    private static final String MARKER = ".galena-demo";

    private DemoFolder() {}

    public static void prepare(Path folder) {
        try (InputStream model = Objects.requireNonNull(DemoFolder.class.getResourceAsStream("demo.yaml"))) {
            if (Files.exists(folder.resolve(MARKER))) {
                LocalFiles.deleteTree(folder.resolve("warehouse"));
                LocalFiles.deleteTree(folder.resolve(DemoData.ORDERS));
            } else if (Files.exists(folder) && !isEmptyFolder(folder)) {
                throw new GalenaException(
                        ErrorCode.INVALID_ARGUMENT,
                        folder.toAbsolutePath().normalize()
                                + " exists, and is not an earlier demo. Name a new or empty folder: galena demo DIR.");
            }
            Files.createDirectories(folder);
            Files.writeString(folder.resolve(MARKER), "`galena demo` made this folder, and may make it again.\n");
            Files.copy(model, folder.resolve(Model.FILE_NAME), StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    private static boolean isEmptyFolder(Path path) throws IOException {
        if (!Files.isDirectory(path)) {
            return false;
        }
        try (Stream<Path> entries = Files.list(path)) {
            return entries.findAny().isEmpty();
        }
    }
}
