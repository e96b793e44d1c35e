package dev.galena.catalog;

import dev.galena.cluster.ClusterAccess;
import dev.galena.model.Model;
import dev.galena.sql.Digests;
import dev.galena.sql.GalenaException;
import dev.galena.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The warehouse's folders: where each file belongs, and how files are made durable and deleted. Segment files may be
 * remote.
 */
public final class Warehouse implements AutoCloseable {
    private static final Pattern ID_PATTERN = Pattern.compile("[0-9a-f]{32}");

    private final Path root;
    private final WarehouseLocks locks;
    private final String processId = newId();
    private final WarehouseLocks.HeldLock processLock;
    private final List<WarehouseLocks> lockFiles = new ArrayList<>();
    private volatile Optional<ClusterAccess> cluster = Optional.empty();
    private final Optional<RemoteSegments> remoteSegments;

    /** A warehouse with only local files, and no access to a cluster. */
    public Warehouse(Path folder) {
        this(folder, Optional.empty());
    }

    public Warehouse(Model model) {
        this(model.warehouse(), Optional.of(model).filter(Model::needsCluster));
    }

    private Warehouse(Path folder, Optional<Model> modelWithCluster) {
        root = WarehouseFolder.open(folder);
        try {
            Files.createDirectories(root.resolve("spill"));
        } catch (IOException fault) {
            throw LocalFiles.failure("open", folder, fault);
        }
        locks = openLocks("locks");
        processLock = locks.acquire(processId, () -> {});
        modelWithCluster.ifPresent(this::connectCluster);
        remoteSegments = modelWithCluster
                .flatMap(model -> model.cluster().segments())
                .map(uri -> new RemoteSegments(cluster.orElseThrow(), uri, root));
    }

    private WarehouseLocks openLocks(String name) {
        try {
            WarehouseLocks opened = WarehouseLocks.open(root.resolve(name));
            lockFiles.add(opened);
            return opened;
        } catch (IOException fault) {
            throw LocalFiles.failure("open", root, fault);
        }
    }

    /** Access to the cluster, set up on first use. This is for work that needs it even if the model does not. */
    public synchronized ClusterAccess connectCluster(Model model) {
        if (cluster.isEmpty()) {
            cluster = Optional.of(new ClusterAccess(
                    model, cache().resolve("remote"), spill(), new CacheLeases(openLocks("cache-locks"))));
        }
        return cluster.get();
    }

    /** Access to the cluster; absent unless the model needs it or {@link #connectCluster} has been called. */
    public Optional<ClusterAccess> cluster() {
        return cluster;
    }

    /** The URI of a cube's folder, if segments are kept on HDFS or S3. */
    public Optional<String> remoteFolder(String cube) {
        return remoteSegments.map(remote -> remote.uri(cubeFolder(cube)));
    }

    boolean hasRemoteSegments() {
        return remoteSegments.isPresent();
    }

    /** Fails if the remote segments belong to another warehouse. Call it before writing or deleting any. */
    void requireOwnership() {
        remoteSegments.ifPresent(remote -> locks.withCreationLock(remote::requireOwnership));
    }

    public static String newId() {
        return UUID.randomUUID().toString().replace("-", "");
    }

    public WarehouseLocks locks() {
        return locks;
    }

    Path catalogFile() {
        return root.resolve("catalog.db");
    }

    Manifests manifests() {
        return new Manifests(root.resolve("manifests"));
    }

    /** Whether any cube has files, local or remote. A new catalog would know none of them. */
    boolean hasCubes() {
        return !cubeFolderNames().isEmpty()
                || !manifests().list().isEmpty()
                || Files.exists(root.resolve(RemoteSegments.ID_FILE));
    }

    /** The folder for this process's temporary files, such as those that its DuckDB spills. */
    public Path spill() {
        return root.resolve("spill").resolve(processId);
    }

    /** The folder for the copies of database tables. */
    public Path copies() {
        return root.resolve("copies");
    }

    /** The folder for files that can be made again. */
    public Path cache() {
        return root.resolve("cache");
    }

    /** The folder for the indexes of a cube's dictionary files. Each is named by the folder of its file. */
    public Path indexFolder(String cube) {
        return cache().resolve("dictionaries").resolve(LocalFiles.folderName(cube));
    }

    /** Deletes the indexes of the dictionary files that are not in these folders. */
    void deleteIndexesExcept(String cube, Set<String> folders) {
        foldersNamedById(indexFolder(cube)).stream()
                .filter(name -> !folders.contains(name))
                .forEach(name -> LocalFiles.deleteTree(indexFolder(cube).resolve(name)));
    }

    public Path cubeFolder(String cube) {
        return root.resolve("cubes").resolve(LocalFiles.folderName(cube));
    }

    /** The names of the cubes' folders on this machine, whether the catalog knows them or not. */
    List<String> cubeFolderNames() {
        return LocalFiles.children(root.resolve("cubes")).stream()
                .map(child -> String.valueOf(child.getFileName()))
                .toList();
    }

    /**
     * The path by which SQL reads a file that has been verified or has just been written. For any other file, use
     * {@link ChecksumVerifier#verifiedPaths}.
     */
    public Path path(String cube, StoredFile file) {
        Path local = localPath(cube, file);
        return remoteSegments.map(remote -> remote.copyOf(local, file)).orElse(local);
    }

    /** Where a file belongs within the warehouse. A remote file has the same relative path in the remote folder. */
    Path localPath(String cube, StoredFile file) {
        return cubeFolder(cube).resolve(file.folder()).resolve(file.name());
    }

    /** A file's URI if segments are remote, or else its path. */
    String location(String cube, StoredFile file) {
        return location(localPath(cube, file));
    }

    String location(String cube, String folder) {
        return location(cubeFolder(cube).resolve(folder));
    }

    private String location(Path local) {
        return remoteSegments.map(remote -> remote.uri(local)).orElseGet(local::toString);
    }

    /** The files that are missing or have the wrong size. It reads none of them. */
    List<StoredFile> filesWithWrongSize(String cube, Stream<StoredFile> files) {
        Optional<Map<String, Long>> listed = remoteSegments.map(remote -> remote.sizes(cubeFolder(cube)));
        return files.filter(file -> file.bytes()
                        != listed.map(sizes -> sizes.getOrDefault(location(cube, file), 0L))
                                .orElseGet(() -> localPath(cube, file).toFile().length()))
                .toList();
    }

    /** Makes deletions durable, so that a power cut cannot bring back a folder that the catalog no longer lists. */
    void fsyncCubeFolder(String cube) {
        if (Files.isDirectory(cubeFolder(cube))) {
            LocalFiles.fsync(cubeFolder(cube));
        }
    }

    /** The names of the folders that Galena made for a cube, whether the catalog knows them or not. */
    public List<String> foldersOf(String cube) {
        return remoteSegments
                .map(remote -> onlyIds(remote.names(cubeFolder(cube)).stream()))
                .orElseGet(() -> foldersNamedById(cubeFolder(cube)));
    }

    /** Those of a cube's folders that hold a file. Some object stores go on listing a folder after its deletion. */
    List<String> nonEmptyFolders(String cube, List<String> folders) {
        if (remoteSegments.isEmpty() || folders.isEmpty()) {
            return folders.stream()
                    .filter(folder -> !LocalFiles.children(cubeFolder(cube).resolve(folder))
                            .isEmpty())
                    .toList();
        }
        Set<String> withFiles = remoteSegments.get().sizes(cubeFolder(cube)).keySet().stream()
                .map(uri -> uri.substring(0, uri.lastIndexOf('/')))
                .collect(Collectors.toSet());
        return folders.stream()
                .filter(folder -> withFiles.contains(location(cube, folder)))
                .toList();
    }

    /** Deletes folders of a cube. The callback runs before each deletion. */
    public void delete(String cube, List<String> folders, Consumer<String> beforeDelete) {
        for (String folder : folders) {
            beforeDelete.accept(folder);
            if (remoteSegments.isEmpty()) {
                LocalFiles.deleteTree(cubeFolder(cube).resolve(folder));
            }
        }
        remoteSegments.ifPresent(remote ->
                remote.delete(folders.stream().map(cubeFolder(cube)::resolve).toList()));
    }

    /** Deletes what dead processes spilled on this machine. */
    public void removeAbandonedLocalSpills() {
        Path spills = root.resolve("spill");
        forEachDeadProcess(foldersNamedById(spills), name -> LocalFiles.deleteTree(spills.resolve(name)));
    }

    /** Deletes what dead processes spilled, here and remotely. */
    void removeAbandonedSpills() {
        removeAbandonedLocalSpills();
        Path scratch = root.resolve(ClusterAccess.SCRATCH);
        remoteSegments.ifPresent(remote -> forEachDeadProcess(
                onlyIds(remote.names(scratch).stream()), name -> remote.delete(List.of(scratch.resolve(name)))));
    }

    /** A live process holds the lock that is named by its id, so any whose lock can be taken is dead. */
    private void forEachDeadProcess(List<String> processes, Consumer<String> action) {
        for (String name : processes) {
            locks.tryAcquire(name).ifPresent(held -> {
                try (held) {
                    action.accept(name);
                }
            });
        }
    }

    private static List<String> foldersNamedById(Path parent) {
        return onlyIds(LocalFiles.children(parent).stream().map(child -> String.valueOf(child.getFileName())));
    }

    private static List<String> onlyIds(Stream<String> names) {
        return names.filter(name -> ID_PATTERN.matcher(name).matches()).toList();
    }

    /** Describes a file that has just been written. */
    public static StoredFile describe(Path file, long rows) {
        try {
            return new StoredFile(
                    String.valueOf(Objects.requireNonNull(file.getParent()).getFileName()),
                    String.valueOf(file.getFileName()),
                    rows,
                    Files.size(file),
                    Digests.checksum(Files.newInputStream(file)));
        } catch (IOException fault) {
            throw LocalFiles.failure("read", file, fault);
        }
    }

    /** What is wrong with a file, if it is not as it was written. */
    Optional<String> findDamage(String cube, StoredFile file) {
        Path path = localPath(cube, file);
        String checksum;
        try {
            checksum = remoteSegments.isPresent()
                    ? remoteSegments.get().checksum(path)
                    : Digests.checksum(Files.newInputStream(path));
        } catch (NoSuchFileException absent) {
            checksum = "";
        } catch (IOException fault) {
            return Optional.of(path + " cannot be read (" + fault + ")");
        }
        return checksum.equals(file.checksum())
                ? Optional.empty()
                : Optional.of(
                        location(cube, file) + (checksum.isEmpty() ? " is missing" : " does not match its checksum"));
    }

    @Override
    public void close() {
        cluster.ifPresent(ClusterAccess::close);
        try (processLock) {
            LocalFiles.deleteTree(spill());
        } catch (GalenaException fault) {
            // A later update removes it.
        }
        try {
            for (WarehouseLocks file : lockFiles) {
                file.release();
            }
        } catch (IOException fault) {
            throw LocalFiles.failure("close", root, fault);
        }
    }
}
