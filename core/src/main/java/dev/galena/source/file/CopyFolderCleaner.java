package dev.galena.source.file;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Cleans the folder in which a table keeps copies of the files that DuckDB cannot read where they are. */
final class CopyFolderCleaner {
    /**
     * A file whose name starts with a dot is a copy that is being written. After this long, its writer must have died.
     */
    private static final Duration LONGEST_COPY = Duration.ofDays(1);

    private CopyFolderCleaner() {}

    static void removeAllBut(Path folder, List<DataFile> files) {
        if (!Files.isDirectory(folder)) {
            return;
        }
        Set<Path> wanted = new HashSet<>();
        for (DataFile file : files) {
            wanted.add(folder.resolve(file.content()));
            wanted.add(file.source().local());
        }
        try (Stream<Path> paths = Files.list(folder)) {
            for (Path copy : paths.toList()) {
                boolean inUse = copy.getFileName().toString().startsWith(".")
                        ? isYounger(copy, LONGEST_COPY)
                        : wanted.contains(copy);
                if (!inUse) {
                    Files.deleteIfExists(copy);
                }
            }
        } catch (IOException fault) {
            throw new GalenaException(ErrorCode.STORAGE, "Cannot clean up " + folder + ": " + fault, fault);
        }
    }

    private static boolean isYounger(Path file, Duration age) {
        return file.toFile().lastModified() > System.currentTimeMillis() - age.toMillis();
    }
}
