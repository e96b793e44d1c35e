package dev.galena.source.file;

import dev.galena.cluster.ClusterAccess;
import dev.galena.model.LocatedText;
import dev.galena.model.TableDefinition;
import dev.galena.source.FileBatches;
import dev.galena.source.SourceContext;
import dev.galena.source.SourceFile;
import dev.galena.sql.Digests;
import dev.galena.sql.GalenaException;
import dev.galena.storage.RemoteFile;
import dev.galena.storage.RemoteStorage;
import java.io.File;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Lists and inspects files on HDFS or S3. No data is fetched to see what has changed. */
public final class RemoteFileLister {
    private static final String MARK = "remote ";

    private RemoteFileLister() {}

    /** A table's URI, split into its root and the patterns below it. */
    record Address(String root, PathGlob glob) {
        static Address of(LocatedText uri) {
            int slash = uri.value().indexOf('/', uri.value().indexOf("://") + "://".length());
            int end = slash < 0 ? uri.value().length() : slash;
            PathGlob glob = PathGlob.parse(
                    new LocatedText(slash < 0 ? "/" : uri.value().substring(end), uri.position()),
                    (root, part) -> false);
            String folder = glob.root().normalize().toString().replace(File.separatorChar, '/');
            return new Address(uri.value().substring(0, end) + (folder.equals("/") ? "" : folder), glob);
        }

        /** The names that lead from the root to a file, if the path takes it in. */
        Optional<List<String>> namesOf(String location) {
            if (location.equals(root)) {
                return Optional.of(List.of());
            }
            if (!location.startsWith(root + "/")) {
                return Optional.empty();
            }
            List<String> names = List.of(location.substring(root.length() + 1).split("/", -1));
            BitSet state = glob.start();
            for (String name : names) {
                state = glob.after(state, Path.of(name));
            }
            boolean hidden = names.subList(0, names.size() - 1).stream().anyMatch(RemoteStorage::isHidden)
                    || (RemoteStorage.isHidden(names.get(names.size() - 1))
                            && !DirectoryWalker.isCopying(names.get(names.size() - 1)));
            return glob.matches(state) && !hidden ? Optional.of(names) : Optional.empty();
        }

        /** Whether the path takes in a file, or all of a folder. */
        boolean takes(String location) {
            return location.equals(root)
                    ? glob.matches(glob.start())
                    : namesOf(location).isPresent();
        }
    }

    public static String version(RemoteFile file) {
        return MARK + file.version();
    }

    public static boolean isVersion(String version) {
        return version.startsWith(MARK);
    }

    /** Stands for a hash of the content, which would take a download. */
    public static String hash(String location, String version) {
        return Digests.name(location, version) + Digests.name(version, location);
    }

    /** As {@link DirectoryWalker} does on this machine. */
    static DirectoryWalker.Result list(SourceContext context, TableDefinition.FileSet files) {
        ClusterAccess clusterAccess = context.remote().orElseThrow();
        Address address = Address.of(files.path());
        String root = address.root();
        String reader = files.path().value();
        RemoteStorage.Tree tree = clusterAccess.ask(backend -> {
            RemoteStorage.Tree below = backend.storage().tree(root);
            RemoteFormats.requirePlainAround(reader, List.of(root), backend.storage());
            return below;
        });
        RemoteFormats.requirePlainBelow(reader, root, tree, address::takes);
        List<RemoteFile.Listed> listed = tree.files();
        Set<String> uris = listed.stream().map(RemoteFile::uri).collect(Collectors.toSet());
        Predicate<String> marked = folder -> files.ready()
                .map(marker -> uris.contains(folder + "/" + marker)
                        || (uris.contains(root)
                                && clusterAccess
                                        .ask(backend -> backend.storage().names(folder))
                                        .contains(marker)))
                .orElse(true);
        Optional<String> segments = context.model().cluster().segments();
        DirectoryWalker.Result found = new DirectoryWalker.Result(new ArrayList<>(), new ArrayList<>());
        for (RemoteFile.Listed file : listed) {
            boolean other =
                    segments.filter(own -> file.uri().startsWith(own + "/")).isPresent()
                            || files.ready()
                                    .filter(marker -> file.uri().endsWith("/" + marker))
                                    .isPresent();
            address.namesOf(file.uri())
                    .filter(names -> !other)
                    .flatMap(names -> folders(files, file.uri(), root, names, marked))
                    .ifPresent(folders -> found.add(new DirectoryWalker.Found(
                            file.uri(),
                            clusterAccess.mirror().path(file),
                            new FileAttributes(
                                    false, true, false, file.bytes(), Instant.EPOCH, version(file), Optional.empty()),
                            folders)));
        }
        return found;
    }

    /** A file's partition folders; absent while it is not ready. */
    private static Optional<List<String>> folders(
            TableDefinition.FileSet files, String uri, String root, List<String> names, Predicate<String> marked) {
        List<String> folders = new ArrayList<>();
        String path = root;
        boolean ready = false;
        for (String name : names.subList(0, Math.max(0, names.size() - 1))) {
            path += "/" + name;
            Optional<String> folder = PartitionColumns.folder(name, folders, files.partitions());
            folder.ifPresent(folders::add);
            ready |= (folder.isPresent() || !files.partitions().isEmpty()) && marked.test(path);
        }
        return (folders.isEmpty() ? marked.test(uri.substring(0, uri.lastIndexOf('/'))) : ready)
                ? Optional.of(folders)
                : Optional.empty();
    }

    /** Parquet is known by its footer. Text is read through, once. */
    static Map<SourceFile, FileMetadata> inspect(
            SourceContext context,
            TableDefinition.Format format,
            List<SourceFile> files,
            Function<List<SourceFile>, Map<SourceFile, FileMetadata>> inspector) {
        if (format == TableDefinition.Format.PARQUET) {
            return footers(
                    context,
                    files,
                    file -> new RemoteFile.Listed(
                            file.location(), file.bytes(), file.version().substring(MARK.length())),
                    (file, fault) -> {
                        throw fault;
                    });
        }
        Map<SourceFile, FileMetadata> facts = new HashMap<>();
        FileBatches.run(
                files,
                batch -> context.contents()
                        .opening(
                                batch.stream().map(SourceFile::local).toList(),
                                () -> facts.putAll(inspector.apply(batch))),
                (file, fault) -> {
                    throw fault;
                });
        return facts;
    }

    public static Map<SourceFile, FileMetadata> footers(
            SourceContext context,
            List<SourceFile> files,
            Function<SourceFile, RemoteFile.Listed> originals,
            BiConsumer<SourceFile, GalenaException> failed) {
        ClusterAccess clusterAccess = context.remote().orElseThrow();
        Map<SourceFile, FileMetadata> facts = new HashMap<>();
        FileBatches.run(
                files,
                batch -> clusterAccess.withTemporaryFolder(folder -> {
                    List<SourceFile> stubs = IntStream.range(0, batch.size())
                            .mapToObj(i -> batch.get(i).at(folder.resolve(i + ".parquet")))
                            .toList();
                    Map<String, RemoteFile.Listed> wanted = new HashMap<>();
                    IntStream.range(0, batch.size())
                            .forEach(i -> wanted.put(stubs.get(i).local().toString(), originals.apply(batch.get(i))));
                    clusterAccess.order(backend -> backend.storage().fetchFooters(wanted));
                    Map<SourceFile, FileMetadata> read = ParquetInspector.inspect(
                            context.engine(), context.model().zone(), stubs);
                    IntStream.range(0, batch.size())
                            .forEach(i -> facts.put(batch.get(i), Objects.requireNonNull(read.get(stubs.get(i)))));
                    return true;
                }),
                failed);
        return facts;
    }
}
