package dev.galena.cli.shell;

import dev.galena.cli.output.StandardStreams;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Optional;

/**
 * Finds the shell's history file. Statements may quote data, so the file is private to the user and outside the
 * project.
 */
final class ShellHistory {
    static final int ENTRIES_KEPT = 5_000;

    private ShellHistory() {}

    /** Returns the file, ready for writing. If it cannot be written, prints a note and returns nothing. */
    static Optional<Path> prepare(Map<String, String> environment, StandardStreams streams) {
        String state = environment.getOrDefault("XDG_STATE_HOME", "");
        Path folder = state.isEmpty()
                ? Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")), ".local/state/galena")
                : Path.of(state, "galena");
        Path file = folder.resolve("history");
        try {
            Files.createDirectories(folder);
            restrict(folder, "rwx------");
            Files.write(file, new byte[0], StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            restrict(file, "rw-------");
            return Optional.of(file);
        } catch (IOException fault) {
            streams.printError("note: History will not be kept, because " + file
                    + " cannot be written. XDG_STATE_HOME chooses another folder.");
            return Optional.empty();
        }
    }

    /**
     * Leaves the target of a link alone, since it may be /dev/null. On Windows, a user's profile is private already.
     */
    private static void restrict(Path path, String permissions) throws IOException {
        if (!Files.isSymbolicLink(path)
                && path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(permissions));
        }
    }
}
