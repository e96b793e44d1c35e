package dev.galena.cli.shell;

import dev.galena.cli.output.StandardStreams;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Optional;

/** Where the shell's history is kept. Statements quote data, so it is the user's own, and not in the project. */
public final class ShellHistory {
    static final int ENTRIES_KEPT = 5_000;

    private ShellHistory() {}

    /** The file, ready for writing; or else nothing, and a note. */
    public static Optional<Path> prepare(Map<String, String> environment, StandardStreams standardStreams) {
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
            standardStreams.warn("note: History will not be kept, because " + file
                    + " cannot be written. XDG_STATE_HOME chooses another folder.");
            return Optional.empty();
        }
    }

    /** Not what a link points to, which may be /dev/null. On Windows, a user's profile is private already. */
    private static void restrict(Path path, String permissions) throws IOException {
        if (!Files.isSymbolicLink(path)
                && path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(permissions));
        }
    }
}
