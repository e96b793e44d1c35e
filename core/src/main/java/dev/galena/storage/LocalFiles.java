package dev.galena.storage;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Operations on this machine's files that several packages share. They fail with the code {@code STORAGE}. */
public final class LocalFiles {
    private LocalFiles() {}

    /** Work that needs an empty folder. */
    @FunctionalInterface
    public interface FolderWork<T> {
        T run(Path folder) throws IOException;
    }

    /** The entries of a folder; none if it does not exist. */
    public static List<Path> children(Path folder) {
        try (Stream<Path> children = Files.list(folder)) {
            return children.toList();
        } catch (NoSuchFileException absent) {
            return List.of();
        } catch (IOException fault) {
            throw failure("list", folder, fault);
        }
    }

    /**
     * Deletes a file, or a folder with all that is in it, if it exists. A symbolic link is deleted, and never followed.
     */
    public static void deleteTree(Path path) {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            children(path).forEach(LocalFiles::deleteTree);
        }
        try {
            Files.deleteIfExists(path);
        } catch (IOException fault) {
            throw failure("delete", path, fault);
        }
    }

    /** Like {@link #deleteTree}, for files that a later clean-up can remove. Returns false instead of failing. */
    public static boolean tryDeleteTree(Path path) {
        try {
            deleteTree(path);
            return true;
        } catch (GalenaException | UncheckedIOException fault) {
            return false;
        }
    }

    /** Runs work in a new folder below a parent, and deletes that folder afterwards. */
    public static <T> T withTemporaryFolder(Path parent, FolderWork<T> work) {
        Path folder = parent.resolve(UUID.randomUUID().toString());
        try {
            return work.run(Files.createDirectories(folder));
        } catch (IOException fault) {
            throw failure("write in", folder, fault);
        } finally {
            tryDeleteTree(folder);
        }
    }

    /** The absolute path with its symbolic links resolved. The part of it that does not exist stays as it is. */
    public static Path realPath(Path path) {
        Path absolute = path.toAbsolutePath();
        Path parent = absolute.getParent();
        if (parent != null && !Files.exists(absolute)) {
            return realPath(parent)
                    .resolve(String.valueOf(absolute.getFileName()))
                    .normalize();
        }
        try {
            return absolute.toRealPath();
        } catch (IOException fault) {
            throw new GalenaException(ErrorCode.STORAGE, "Cannot resolve " + path + ": " + fault.getMessage(), fault);
        }
    }

    /** The error for an action, such as "write", that failed on one of Galena's own files. */
    public static GalenaException failure(String action, Path path, IOException fault) {
        return new GalenaException(
                ErrorCode.STORAGE,
                "Cannot " + action + " " + path + " (" + fault.getClass().getSimpleName() + ": " + fault.getMessage()
                        + "). Check the folder's permissions and the free space.",
                fault);
    }
}
