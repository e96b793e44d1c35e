package dev.galena.lake.log;

import dev.galena.cluster.ClusterAccess;
import dev.galena.model.RemoteUri;
import dev.galena.plugin.Plugins;
import dev.galena.source.SourceContext;
import dev.galena.source.SourceErrors;
import dev.galena.source.SourceFile;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.storage.FileAttributes;
import dev.galena.storage.FileEntry;
import dev.galena.storage.FileSystem;
import dev.galena.storage.LocalFileSystem;
import dev.galena.storage.RemoteFile;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Reaches one table's files, wherever they lie. A location is an absolute path, a URI, or a path relative to the table's
 * folder. URIs are written as Hadoop writes them, without percent-encoding.
 *
 * @param folder an absolute path or a URI; empty for a table whose log has only absolute locations
 */
public record TableStorage(SourceContext context, String folder) {
    private static final Pattern FILE_SCHEME = Pattern.compile("^file:(//(localhost)?(?=/))?");

    /** A location as an absolute path, or as a URI if it is remote. */
    public String resolve(String location) {
        String plain = FILE_SCHEME.matcher(location).replaceFirst("");
        return isRemote(plain) || new File(plain).isAbsolute() ? plain : folder + "/" + plain;
    }

    private static boolean isRemote(String resolved) {
        return RemoteUri.parse(resolved).isPresent();
    }

    private ClusterAccess cluster(String uri) {
        return context.remote()
                .orElseThrow(() -> SourceErrors.unreadable(
                        uri,
                        "the table's metadata is on this machine, and this file of it is not. Give the table's remote"
                                + " folder as its `path`, or read it through its catalog."));
    }

    private FileSystem fileSystem(String resolved) {
        return isRemote(resolved) ? cluster(resolved).fileSystem(resolved) : new LocalFileSystem();
    }

    /** A file, or the files in a folder, by name; none if it does not exist. */
    public SortedMap<String, FileAttributes> list(String location) {
        String resolved = resolve(location);
        SortedMap<String, FileAttributes> files = new TreeMap<>();
        try {
            Optional<FileEntry> root =
                    fileSystem(resolved).list(resolved, List.of()).map(FileSystem.Listing::root);
            if (root.isPresent()) {
                for (FileEntry entry : root.get().isFolder() ? root.get().children() : List.of(root.get())) {
                    attributes(entry).filter(FileAttributes::regular).ifPresent(own -> files.put(entry.name(), own));
                }
            }
        } catch (IOException fault) {
            throw SourceErrors.unreadable(resolved, fault);
        }
        return files;
    }

    /** Writers remove their temporary files, and old parts of the log, at any time. */
    private static Optional<FileAttributes> attributes(FileEntry entry) throws IOException {
        try {
            return Optional.of(entry.attributes());
        } catch (NoSuchFileException gone) {
            return Optional.empty();
        }
    }

    /** A file's attributes, if it exists. */
    public Optional<FileAttributes> find(String location) {
        return Optional.ofNullable(list(location).get(location.substring(location.lastIndexOf('/') + 1)));
    }

    public long bytes(String location) {
        return find(location).orElseThrow(() -> missing(resolve(location))).bytes();
    }

    /** Opens a file of metadata. A remote one is downloaded each time, since another table may reuse its name. */
    public FileChannel open(String location) {
        String resolved = resolve(location);
        try {
            if (!isRemote(resolved)) {
                return FileChannel.open(Path.of(resolved));
            }
            Path copy = Files.createDirectories(context.temporaryFolder()).resolve(UUID.randomUUID() + ".metadata");
            try {
                cluster(resolved)
                        .fileSystem(resolved)
                        .download(Map.of(copy.toString(), RemoteFile.Listed.unversioned(resolved, 0)));
                return FileChannel.open(copy, StandardOpenOption.READ, StandardOpenOption.DELETE_ON_CLOSE);
            } catch (GalenaException fault) {
                Files.deleteIfExists(copy);
                throw fault.code() == ErrorCode.SOURCE_CHANGING ? missing(resolved) : fault;
            }
        } catch (NoSuchFileException gone) {
            throw missing(resolved);
        } catch (IOException fault) {
            throw SourceErrors.unreadable(resolved, fault);
        }
    }

    /** The error for a file that the log names. A retry may find a newer version, which no longer needs it. */
    public static GalenaException missing(String location) {
        return new GalenaException(
                ErrorCode.SOURCE_CHANGING,
                "The table's log names " + location + ", which does not exist. If old versions were just cleaned up,"
                        + " try again. Otherwise restore the file, or repair the table with the engine that wrote it.");
    }

    /** The remote file behind a data or delete file; absent if it is on this machine. */
    public Optional<RemoteFile.Listed> remote(TableFile file) {
        return Optional.of(resolve(file.path()))
                .filter(TableStorage::isRemote)
                .map(uri -> RemoteFile.Listed.logged(uri, file.bytes(), file.id()));
    }

    /** A data or delete file as statements read it. */
    public SourceFile source(TableFile file, String hash, Map<String, Optional<String>> partition) {
        String location = resolve(file.path());
        Path local =
                remote(file).map(own -> cluster(location).cache().path(own)).orElseGet(() -> Path.of(location));
        return new SourceFile(location, local, "", hash, file.bytes(), partition);
    }

    /** Runs a library's code, and turns its failures into errors about a table. */
    public static <T> T reading(String table, Supplier<T> work) {
        return reading(table, UnaryOperator.identity(), work);
    }

    /** The same for code that holds secrets, which are removed from the message. */
    public static <T> T reading(String table, UnaryOperator<String> redact, Supplier<T> work) {
        try {
            return Plugins.call(work);
        } catch (RuntimeException | LinkageError fault) {
            List<String> messages = new ArrayList<>();
            for (Throwable cause = fault; cause != null; cause = cause.getCause()) {
                if (cause instanceof GalenaException own) {
                    throw own;
                }
                String message = Objects.requireNonNullElse(
                        cause.getMessage(), cause.getClass().getSimpleName());
                if (messages.stream().noneMatch(known -> known.contains(message))) {
                    messages.add(message);
                }
            }
            // The cause is left out, since it could show a secret.
            throw SourceErrors.unreadable(table, redact.apply(String.join(": ", messages)));
        }
    }
}
