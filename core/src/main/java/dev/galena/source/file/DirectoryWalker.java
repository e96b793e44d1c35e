package dev.galena.source.file;

import dev.galena.model.Model;
import dev.galena.model.TableDefinition;
import dev.galena.model.YamlPosition;
import dev.galena.source.SourceErrors;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.storage.RemoteStorage;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** One pass over a table's folders, which finds its data files in the order of their names. */
public final class DirectoryWalker {
    private final TableDefinition.FileSet files;
    private final PathGlob glob;
    private final Optional<Object> warehouse;
    private final Set<Object> ancestors = new HashSet<>();
    private final LocalFormats formats = new LocalFormats();
    private final Result result = new Result(new ArrayList<>(), new ArrayList<>());

    /**
     * What a listing has found.
     *
     * @param copying the files that would count, had Hadoop's shell finished copying them
     */
    record Result(List<Found> files, List<Found> copying) {
        /** As in Spark, a file without bytes is no data, whatever its name. That covers the markers of S3's folders. */
        void add(Found file) {
            if (file.stat().bytes() > 0) {
                (file.copying() ? copying : files).add(file);
            }
        }
    }

    /** A data file, with the names of the {@code key=value} folders between the root and it. */
    public record Found(String location, Path path, FileAttributes stat, List<String> folders) {
        private boolean copying() {
            return location.endsWith(RemoteStorage.COPYING);
        }
    }

    private DirectoryWalker(Model model, TableDefinition.FileSet files) {
        this.files = files;
        glob = PathGlob.parse(model.directory(), files.path());
        warehouse = identity(model.warehouse());
    }

    static Result list(Model model, TableDefinition.FileSet files) {
        DirectoryWalker walk = new DirectoryWalker(model, files);
        String location = walk.glob.root().normalize().toString().replace(File.separatorChar, '/');
        Path root = model.directory().resolve(location);
        if (root.normalize().startsWith(model.warehouse().normalize())) {
            throw files.path().position().error(location + " is in the warehouse, which holds no source data.");
        }
        try {
            FileAttributes fileAttributes = FileAttributes.of(root);
            refuse(walk.around(root));
            if (fileAttributes.folder()) {
                walk.folder(
                        new Found(location, root, fileAttributes, List.of()),
                        walk.glob.start(),
                        false,
                        Optional.empty());
            } else if (files.ready()
                    .map(marker -> Files.exists(root.resolveSibling(marker)))
                    .orElse(true)) {
                walk.file(new Found(location, root, fileAttributes, List.of()));
            }
        } catch (NoSuchFileException missing) {
            YamlPosition position = files.path().position();
            throw new GalenaException(
                    ErrorCode.SOURCE_MISSING,
                    location + " does not exist (looked for " + root + "). Restore it, or mend `path` at "
                            + position.file() + ":" + position.line() + ".",
                    missing);
        } catch (IOException fault) {
            throw SourceErrors.unreadable(location, fault);
        }
        return walk.result;
    }

    private static Optional<Object> identity(Path folder) {
        try {
            return FileAttributes.of(folder).identity();
        } catch (IOException notMadeYet) {
            return Optional.empty();
        }
    }

    private Optional<GalenaException> around(Path path) {
        return formats.around(files.path().value(), path);
    }

    private static void refuse(Optional<GalenaException> refusal) {
        if (refusal.isPresent()) {
            throw refusal.get();
        }
    }

    /** A pattern may pass through a table format, so the refusal waits until something in it matches. */
    private void folder(Found folder, BitSet state, boolean readyAbove, Optional<GalenaException> refusalAbove) {
        Object identity = folder.stat().identity().orElse(folder.path());
        // A link back to an ancestor leads only to files that are listed anyway.
        if (warehouse.equals(Optional.of(identity)) || !ancestors.add(identity)) {
            return;
        }
        // The marker is looked for first: once it is there, the listing that follows is complete.
        boolean marked = files.ready()
                .map(marker -> Files.exists(folder.path().resolve(marker)))
                .orElse(true);
        boolean partitioned = !folder.folders().isEmpty();
        boolean ready = readyAbove
                || (marked
                        && partitioned
                        && (!files.partitions().isEmpty()
                                || PartitionColumns.isFolder(
                                        String.valueOf(folder.path().getFileName()))));
        String prefix = folder.location().isEmpty() ? "" : folder.location() + "/";
        List<Path> children = children(folder);
        Optional<GalenaException> refusal = refusalAbove.or(() -> LocalFormats.refusal(
                files.path().value(),
                folder.path(),
                children.stream().map(path -> path.getFileName().toString()).toList(),
                folder.location().isEmpty() ? "." : folder.location()));
        if (glob.matches(state)) {
            refuse(refusal);
        }
        for (Path path : children) {
            String name = path.getFileName().toString();
            if (isHidden(name, path) || files.ready().equals(Optional.of(name))) {
                continue;
            }
            BitSet next = glob.after(state, path.getFileName());
            if (next.isEmpty()) {
                continue;
            }
            String location = prefix + name;
            boolean counts = partitioned ? ready : marked;
            if (!counts && !Files.isDirectory(path)) {
                continue;
            }
            FileAttributes fileAttributes = stat(location, path);
            Optional<GalenaException> own = fileAttributes.link() ? refusal.or(() -> around(path)) : refusal;
            if (fileAttributes.folder()) {
                List<String> folders = new ArrayList<>(folder.folders());
                PartitionColumns.folder(name, folder.folders(), files.partitions())
                        .ifPresent(folders::add);
                folder(new Found(location, path, fileAttributes, folders), next, ready, own);
            } else if (glob.matches(next)) {
                refuse(own);
                file(new Found(location, path, fileAttributes, folder.folders()));
            }
        }
        ancestors.remove(identity);
    }

    private static boolean isHidden(String name, Path path) {
        return RemoteStorage.isHidden(name) && !(isCopying(name) && Files.isRegularFile(path));
    }

    /** Whether a name is hidden only because its file is being copied. */
    static boolean isCopying(String name) {
        return name.endsWith(RemoteStorage.COPYING) && !RemoteStorage.isHidden(name.substring(0, name.length() - 1));
    }

    private void file(Found file) {
        if (!file.stat().regular()) {
            throw SourceErrors.unreadable(file.location(), "it is a pipe or a device, not a file.");
        }
        result.add(file);
    }

    private static List<Path> children(Found folder) {
        List<Path> children = new ArrayList<>();
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder.path())) {
            stream.forEach(children::add);
        } catch (IOException fault) {
            throw SourceErrors.unreadable(folder.location(), fault);
        } catch (DirectoryIteratorException fault) {
            throw SourceErrors.unreadable(folder.location(), Objects.requireNonNull(fault.getCause()));
        }
        Collections.sort(children);
        return children;
    }

    private static FileAttributes stat(String location, Path path) {
        try {
            return FileAttributes.of(path);
        } catch (IOException fault) {
            throw fault instanceof NoSuchFileException && Files.isSymbolicLink(path)
                    ? SourceErrors.unreadable(location, "it is a link to something that does not exist.")
                    : SourceErrors.unreadable(location, fault);
        }
    }
}
