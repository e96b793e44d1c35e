package dev.galena.init;

import java.nio.file.Path;
import java.util.List;

/**
 * Files that seem to be one table.
 *
 * @param root the file, or the folder that holds them
 * @param glob selects the files below the root. It is empty if the root holds nothing else.
 */
record FileGroup(String name, Path root, String glob, List<Path> files) {
    static FileGroup of(String name, Path file) {
        return new FileGroup(name, file, "", List.of(file));
    }

    long bytes() {
        return files.stream().mapToLong(file -> file.toFile().length()).sum();
    }
}
