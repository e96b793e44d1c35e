package dev.galena.catalog;

import dev.galena.cluster.ClusterAccess;
import dev.galena.model.Model;
import dev.galena.sql.Digests;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.storage.LocalFiles;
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
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The warehouse's folders: where things lie, and how files are made durable and removed. */
public final class Warehouse implements AutoCloseable {
    private static final Pattern OWN_FOLDER = Pattern.compile("[0-9a-f]{32}");
    private static final int LONGEST_NAME = 40;

    private final Path root;
    private final WarehouseLocks locks;
    private final String process = newId();
    private final WarehouseLocks.Held processLock;
    private final List<WarehouseLocks> lockFiles = new ArrayList<>();
    private volatile Optional<ClusterAccess> remote = Optional.empty();
    private final Optional<RemoteSegments> away;

    /** A warehouse that reaches nothing beyond its folder. */
    public Warehouse(Path folder) {
        this(folder, Optional.empty());
    }

    public Warehouse(Model model) {
        this(model.warehouse(), Optional.of(model).filter(Model::reachesCluster));
    }

    private Warehouse(Path folder, Optional<Model> clustered) {
        root = WarehouseFolder.open(folder);
        try {
            Files.createDirectories(root.resolve("spill"));
        } catch (IOException fault) {
            throw LocalFiles.failure("open", folder, fault);
        }
        locks = openLocks("locks");
        processLock = locks.acquire(process, () -> {});
        clustered.ifPresent(this::reachCluster);
        away = clustered
                .flatMap(model -> model.cluster().segments())
                .map(uri -> new RemoteSegments(remote.orElseThrow(), uri, root));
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

    /** The cluster, for work that needs one even if the model does not. */
    public synchronized ClusterAccess reachCluster(Model model) {
        if (remote.isEmpty()) {
            remote = Optional.of(new ClusterAccess(
                    model, cache().resolve("remote"), spill(), new CacheLeases(openLocks("cache-locks"))));
        }
        return remote.get();
    }

    /** Absent if the model names nothing beyond this machine. */
    public Optional<ClusterAccess> remote() {
        return remote;
    }

    /** The URI of a cube's folder, if segments are kept on HDFS or S3. */
    public Optional<String> remoteFolder(String cube) {
        return away.map(store -> store.uri(cubeFolder(cube)));
    }

    boolean hasRemoteSegments() {
        return away.isPresent();
    }

    /** Fails if the remote segments belong to another warehouse. Whoever writes or deletes asks first. */
    void requireOwnership() {
        away.ifPresent(store -> locks.withCreationLock(store::requireOwnership));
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

    /** Here or remotely. A new catalog would know none of them. */
    boolean hasCubes() {
        return !cubeFolderNames().isEmpty()
                || !manifests().list().isEmpty()
                || Files.exists(root.resolve(RemoteSegments.ID_FILE));
    }

    /** This process's temporary files, such as what its DuckDB spills. */
    public Path spill() {
        return root.resolve("spill").resolve(process);
    }

    /** For files that can be made again. */
    public Path cache() {
        return root.resolve("cache");
    }

    public Path cubeFolder(String cube) {
        return root.resolve("cubes").resolve(folderName(cube));
    }

    static String folderName(String cube) {
        String folded = Sql.fold(cube);
        String safe = folded.replaceAll("[^a-z0-9_]", "_");
        return safe.substring(0, Math.min(safe.length(), LONGEST_NAME)) + "-"
                + Digests.name(folded).substring(0, 8);
    }

    /** The names of the cubes' folders on this machine, whether the catalog knows them or not. */
    List<String> cubeFolderNames() {
        return LocalFiles.children(root.resolve("cubes")).stream()
                .map(child -> String.valueOf(child.getFileName()))
                .toList();
    }

    /** Where SQL finds a file that has been checked, or has just been written. Else see {@link ChecksumVerifier#paths}. */
    public Path path(String cube, StoredFile file) {
        Path place = place(cube, file);
        return away.map(store -> store.copyOf(place, file)).orElse(place);
    }

    Path place(String cube, StoredFile file) {
        return cubeFolder(cube).resolve(file.folder()).resolve(file.name());
    }

    String location(String cube, StoredFile file) {
        return location(place(cube, file));
    }

    String location(String cube, String folder) {
        return location(cubeFolder(cube).resolve(folder));
    }

    private String location(Path place) {
        return away.map(store -> store.uri(place)).orElseGet(place::toString);
    }

    /** Those of some files that are missing or have the wrong size. It reads none. */
    List<StoredFile> withWrongSize(String cube, Stream<StoredFile> files) {
        Optional<Map<String, Long>> listed = away.map(store -> store.sizes(cubeFolder(cube)));
        return files.filter(file -> file.bytes()
                        != listed.map(sizes -> sizes.getOrDefault(location(cube, file), 0L))
                                .orElseGet(() -> place(cube, file).toFile().length()))
                .toList();
    }

    /** Makes deletions durable, so that a power cut brings back no folder that the catalog has forgotten. */
    void syncFolderOf(String cube) {
        if (Files.isDirectory(cubeFolder(cube))) {
            sync(cubeFolder(cube));
        }
    }

    /** The names of the folders that Galena made for a cube, whether the catalog knows them or not. */
    public List<String> foldersOf(String cube) {
        return away.map(store -> own(store.names(cubeFolder(cube)).stream()))
                .orElseGet(() -> ownFolders(cubeFolder(cube)));
    }

    /** Those of a cube's folders that hold a file. Some object stores go on listing a folder after its deletion. */
    List<String> withFiles(String cube, List<String> folders) {
        if (away.isEmpty() || folders.isEmpty()) {
            return folders.stream()
                    .filter(folder -> !LocalFiles.children(cubeFolder(cube).resolve(folder))
                            .isEmpty())
                    .toList();
        }
        Set<String> filled = away.get().sizes(cubeFolder(cube)).keySet().stream()
                .map(uri -> uri.substring(0, uri.lastIndexOf('/')))
                .collect(Collectors.toSet());
        return folders.stream()
                .filter(folder -> filled.contains(location(cube, folder)))
                .toList();
    }

    /** Deletes folders of a cube. The callback hears of each beforehand. */
    public void delete(String cube, List<String> folders, Consumer<String> beforeDelete) {
        for (String folder : folders) {
            beforeDelete.accept(folder);
            if (away.isEmpty()) {
                LocalFiles.deleteTree(cubeFolder(cube).resolve(folder));
            }
        }
        away.ifPresent(store ->
                store.delete(folders.stream().map(cubeFolder(cube)::resolve).toList()));
    }

    /** Deletes what dead processes spilled on this machine. */
    public void removeAbandonedLocalSpills() {
        Path spills = root.resolve("spill");
        whereAbandoned(ownFolders(spills), name -> LocalFiles.deleteTree(spills.resolve(name)));
    }

    /** Deletes what dead processes spilled, here and remotely. */
    void removeAbandonedSpills() {
        removeAbandonedLocalSpills();
        Path scratch = root.resolve(ClusterAccess.SCRATCH);
        away.ifPresent(store -> whereAbandoned(
                own(store.names(scratch).stream()), name -> store.delete(List.of(scratch.resolve(name)))));
    }

    private void whereAbandoned(List<String> processes, Consumer<String> action) {
        for (String name : processes) {
            locks.tryAcquire(name).ifPresent(held -> {
                try (held) {
                    action.accept(name);
                }
            });
        }
    }

    private static List<String> ownFolders(Path parent) {
        return own(LocalFiles.children(parent).stream().map(child -> String.valueOf(child.getFileName())));
    }

    private static List<String> own(Stream<String> names) {
        return names.filter(name -> OWN_FOLDER.matcher(name).matches()).toList();
    }

    /** Makes a folder and its parents, so that they survive a power cut. */
    public static void createFolder(Path folder) {
        Path parent = Objects.requireNonNull(folder.getParent());
        if (!Files.isDirectory(parent)) {
            createFolder(parent);
        }
        try {
            Files.createDirectories(folder);
        } catch (IOException fault) {
            throw LocalFiles.failure("create", folder, fault);
        }
        sync(parent);
    }

    /** Forces a file's content, or a folder's entries, to the disk. */
    public static void sync(Path path) {
        boolean folder = Files.isDirectory(path);
        if (folder && File.separatorChar == '\\') {
            // Windows can neither open a folder nor lose its entries.
            return;
        }
        try (FileChannel channel =
                FileChannel.open(path, folder ? StandardOpenOption.READ : StandardOpenOption.WRITE)) {
            channel.force(true);
        } catch (IOException fault) {
            throw LocalFiles.failure("write", path, fault);
        }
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
    Optional<String> damage(String cube, StoredFile file) {
        Path path = place(cube, file);
        String checksum;
        try {
            checksum = away.isPresent() ? away.get().checksum(path) : Digests.checksum(Files.newInputStream(path));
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
        remote.ifPresent(ClusterAccess::close);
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
