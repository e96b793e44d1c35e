package dev.galena.source.file;

import dev.galena.model.Model;
import dev.galena.model.RemoteUri;
import dev.galena.model.TableDefinition;
import dev.galena.model.YamlPosition;
import dev.galena.source.SourceErrors;
import dev.galena.source.path.PathGlob;
import dev.galena.source.path.TableFormatDetector;
import dev.galena.source.path.TablePath;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.storage.FileAttributes;
import dev.galena.storage.FileEntry;
import dev.galena.storage.FileSystem;
import dev.galena.storage.HiddenNames;
import dev.galena.storage.LocalFileSystem;
import dev.galena.storage.RemoteFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** Finds a table's data files, in the order of their names, in one pass over its folders on any {@link FileSystem}. */
public final class DirectoryWalker {
    private final TableDefinition.FileSet files;
    private final PathGlob glob;
    private final TableFormatDetector formats;
    private final Function<RemoteFile, Path> cache;
    /** Whether something is one of Galena's own files or folders, which are never data. */
    private final Predicate<Visit> isOwn;

    private final Set<Object> ancestors = new HashSet<>();
    private final Result result = new Result(new ArrayList<>(), new ArrayList<>());

    /**
     * What a listing has found.
     *
     * @param copying the files that would count if Hadoop's shell had finished copying them
     */
    record Result(List<ListedFile> files, List<ListedFile> copying) {}

    /**
     * A data file.
     *
     * @param path where it is read; for a remote file, its path in the cache
     * @param folders the partition folders between the table's root and the file, each as {@code key=value}
     */
    public record ListedFile(String location, Path path, FileAttributes attributes, List<String> folders) {}

    /** A file or folder that the walk has reached, with the partition folders that lead to it. */
    private record Visit(FileEntry entry, String location, FileAttributes attributes, List<String> folders) {}

    private DirectoryWalker(FileContext context, TableDefinition.FileSet files, PathGlob glob, FileSystem fileSystem) {
        this.files = files;
        this.glob = glob;
        formats = new TableFormatDetector(fileSystem);
        cache = file -> context.remote().orElseThrow().cache().path(file);
        isOwn = files.isRemote() ? inRemoteSegments(context.model()) : isWarehouse(context.model());
    }

    static Result list(FileContext context, TableDefinition.FileSet files) {
        TablePath path = TablePath.of(context.model(), files);
        FileSystem fileSystem =
                files.isRemote() ? context.remote().orElseThrow().fileSystem(path.root()) : new LocalFileSystem();
        String root = files.isRemote() ? path.root() : localRoot(context.model(), files, path.root());
        DirectoryWalker walker = new DirectoryWalker(context, files, path.glob(), fileSystem);
        try {
            TableFormatDetector.Ancestors above = walker.formats.ancestors(List.of(root));
            FileSystem.Listing listing =
                    fileSystem.list(root, above.markers()).orElseThrow(() -> missing(files, path.root(), root));
            TableFormatDetector.throwIfPresent(above.check(files.path().value(), listing.existing()));
            walker.root(new Visit(listing.root(), path.root(), listing.root().attributes(), List.of()));
        } catch (IOException fault) {
            throw SourceErrors.unreadable(path.root(), fault);
        }
        return walker.result;
    }

    private static String localRoot(Model model, TableDefinition.FileSet files, String location) {
        Path root = model.directory().resolve(location);
        if (root.normalize().startsWith(model.warehouse().normalize())) {
            throw files.path().position().error(location + " is in the warehouse, which holds no source data.");
        }
        return root.toString();
    }

    private static GalenaException missing(TableDefinition.FileSet files, String location, String resolved) {
        YamlPosition position = files.path().position();
        return new GalenaException(
                ErrorCode.SOURCE_MISSING,
                files.isRemote()
                        ? location + " does not exist. Restore it, or correct its address."
                        : location + " does not exist (looked for " + resolved + "). Restore it, or correct `path` at "
                                + position.file() + ":" + position.line() + ".");
    }

    private static Predicate<Visit> inRemoteSegments(Model model) {
        Optional<String> prefix = model.cluster().segments().map(uri -> RemoteUri.canonical(uri) + "/");
        return visit ->
                prefix.filter(RemoteUri.canonical(visit.location())::startsWith).isPresent();
    }

    /** Compares inodes, since a link may lead to the warehouse. */
    private static Predicate<Visit> isWarehouse(Model model) {
        try {
            Optional<Object> warehouse = FileAttributes.of(model.warehouse()).identity();
            return visit ->
                    warehouse.isPresent() && warehouse.equals(visit.attributes().identity());
        } catch (IOException notMadeYet) {
            return visit -> false;
        }
    }

    private void root(Visit root) {
        if (root.attributes().folder()) {
            folder(root, glob.start(), false, Optional.empty());
        } else if (files.ready().map(root.entry()::hasSibling).orElse(true)) {
            file(root);
        }
    }

    /**
     * Adds the files below a folder.
     *
     * @param readyAbove whether a partition folder above has the ready marker
     * @param refusalAbove the error for a table format that holds the folder. A glob may pass through one, so the error
     *     is thrown only when something inside matches.
     */
    private void folder(Visit folder, BitSet state, boolean readyAbove, Optional<GalenaException> refusalAbove) {
        Object identity = folder.attributes().identity().orElse(folder.location());
        // A link back to an ancestor leads only to files that are listed anyway.
        if (isOwn.test(folder) || !ancestors.add(identity)) {
            return;
        }
        // The marker is looked for first: once it is there, the listing that follows is complete.
        boolean marked = files.ready().map(folder.entry()::hasChild).orElse(true);
        boolean partitioned = !folder.folders().isEmpty();
        boolean ready = readyAbove
                || (marked
                        && partitioned
                        && (!files.partitions().isEmpty()
                                || PartitionColumns.isFolder(folder.entry().name())));
        boolean filesCount = partitioned ? ready : marked;
        String reader = files.path().value();
        String prefix = folder.location().isEmpty() ? "" : folder.location() + "/";
        List<FileEntry> children = children(folder);
        Optional<GalenaException> refusal = refusalAbove.or(() -> TableFormatDetector.checkFolder(
                reader, folder.entry(), children, folder.location().isEmpty() ? "." : folder.location()));
        if (glob.matches(state)) {
            TableFormatDetector.throwIfPresent(refusal);
        }
        for (FileEntry child : children) {
            String name = child.name();
            if (isHidden(name, child) || files.ready().equals(Optional.of(name))) {
                continue;
            }
            BitSet next = glob.after(state, child::nameMatches);
            if (next.isEmpty() || (!filesCount && !child.isFolder())) {
                continue;
            }
            String location = prefix + name;
            FileAttributes attributes = attributes(location, child);
            Optional<GalenaException> own = attributes.link()
                    ? refusal.or(
                            () -> formats.ancestors(List.of(child.location())).check(reader))
                    : refusal;
            if (attributes.folder()) {
                List<String> folders = new ArrayList<>(folder.folders());
                PartitionColumns.folder(name, folder.folders(), files.partitions())
                        .ifPresent(folders::add);
                folder(new Visit(child, location, attributes, folders), next, ready, own);
            } else if (glob.matches(next)) {
                TableFormatDetector.throwIfPresent(own);
                file(new Visit(child, location, attributes, folder.folders()));
            }
        }
        ancestors.remove(identity);
    }

    /** A file that is being copied passes, so that it gets into {@link Result#copying}. */
    private static boolean isHidden(String name, FileEntry entry) {
        return HiddenNames.isHidden(name) && !(HiddenNames.isCopying(name) && entry.isFile());
    }

    private void file(Visit file) {
        if (!file.attributes().regular()) {
            throw SourceErrors.unreadable(file.location(), "it is a pipe or a device, not a file.");
        }
        // As in Spark, an empty file is not data, whatever its name. That covers S3's markers for folders.
        if (file.attributes().bytes() > 0 && !isOwn.test(file)) {
            (file.location().endsWith(HiddenNames.COPYING) ? result.copying() : result.files())
                    .add(new ListedFile(
                            file.location(), file.entry().localPath(cache), file.attributes(), file.folders()));
        }
    }

    private static List<FileEntry> children(Visit folder) {
        try {
            return folder.entry().children();
        } catch (IOException fault) {
            throw SourceErrors.unreadable(folder.location(), fault);
        }
    }

    private static FileAttributes attributes(String location, FileEntry entry) {
        try {
            return entry.attributes();
        } catch (IOException fault) {
            throw SourceErrors.unreadable(location, fault);
        }
    }
}
