package dev.galena.lifecycle.publish;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.galena.catalog.CatalogJson;
import dev.galena.catalog.WarehouseLocks;
import dev.galena.model.Model;
import dev.galena.source.TableLocations;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The folder of a published table, locked until it is closed. Its manifest lists the partitions that Galena wrote, and
 * nothing else in the folder is ever touched.
 */
final class PublishedFolder implements PublishTarget {
    private static final int FORMAT = 1;

    /** Spark, Presto and Hive skip names that start with an underscore. */
    private static final String METADATA_PREFIX = "_galena_publish";

    private static final String MANIFEST = METADATA_PREFIX + ".json";
    private static final String DATA = "data.parquet";

    private final Path root;
    private final String cube;
    private final WarehouseLocks.HeldLock lock;
    private final SortedMap<String, Entry> partitions = new TreeMap<>();
    private Map<String, Entry> saved = Map.of();

    record Manifest(int format, String cube, Map<String, Entry> partitions) {}

    /**
     * One partition.
     *
     * @param inputs the digest of what it was made from; empty while it is being written
     * @param file the size and time of its file; empty if it has no rows
     */
    record Entry(String inputs, String file) {}

    private PublishedFolder(Path root, String cube, WarehouseLocks.HeldLock lock) {
        this.root = root;
        this.cube = Sql.fold(cube);
        this.lock = lock;
    }

    static PublishedFolder open(Model model, String cube, Path target, Runnable whileWaiting) {
        Path root = LocalFiles.realPath(model.directory().resolve(target));
        requireUsable(model, root);
        LocalFiles.createFolderDurably(root);
        PublishedFolder folder = new PublishedFolder(
                root, cube, WarehouseLocks.exclusive(root.resolve(METADATA_PREFIX + ".lock"), whileWaiting));
        try {
            folder.load();
            return folder;
        } catch (RuntimeException fault) {
            folder.close();
            throw fault;
        }
    }

    private static void requireUsable(Model model, Path root) {
        Path warehouse = LocalFiles.realPath(model.warehouse());
        if (root.startsWith(warehouse) || warehouse.startsWith(root)) {
            throw refusal(root, "it overlaps the warehouse");
        }
        for (String partition : List.of("dt=1970-01-01", "dt=1970-01-01/hour=00")) {
            TableLocations.tableAt(model, root, Path.of(partition, DATA)).ifPresent(table -> {
                throw refusal(root, "it overlaps the files of the table " + table);
            });
        }
        if (Files.exists(root) && !Files.isDirectory(root)) {
            throw refusal(root, "it is a file");
        }
        // List before looking for the manifest: a concurrent publisher writes its manifest before any partition.
        Optional<String> other = names(root)
                .filter(name -> !name.startsWith(METADATA_PREFIX) && !name.startsWith("."))
                .findFirst();
        if (other.isPresent() && !Files.exists(root.resolve(MANIFEST))) {
            throw refusal(root, "it holds files that Galena did not publish, such as " + other.get());
        }
    }

    private void load() {
        Path file = root.resolve(MANIFEST);
        if (Files.exists(file)) {
            Manifest manifest = read(file);
            if (!manifest.cube().equals(cube)) {
                throw refusal(root, "it holds the table of another cube, " + manifest.cube());
            }
            saved = manifest.partitions();
            partitions.putAll(saved);
        }
        LocalFiles.deleteTree(stagingFile());
    }

    private static Manifest read(Path file) {
        GalenaException unusable = new GalenaException(
                ErrorCode.STORAGE,
                file + " is damaged, or from a later Galena. Delete the table's folder, and publish again.");
        try {
            Manifest manifest = new ObjectMapper()
                    .setDefaultSetterInfo(JsonSetter.Value.construct(Nulls.FAIL, Nulls.FAIL))
                    .readValue(Files.readAllBytes(file), Manifest.class);
            if (manifest == null
                    || manifest.format() != FORMAT
                    || !manifest.partitions().keySet().stream().allMatch(ResultTable::isPartition)) {
                throw unusable;
            }
            return manifest;
        } catch (JsonProcessingException fault) {
            unusable.addSuppressed(fault);
            throw unusable;
        } catch (IOException fault) {
            throw LocalFiles.failure("read", file, fault);
        }
    }

    @Override
    public String name() {
        return root.toString();
    }

    @Override
    public List<String> partitions() {
        return List.copyOf(partitions.keySet());
    }

    @Override
    public int partitionsWithRows() {
        return (int) partitions.values().stream()
                .filter(entry -> !entry.file().isEmpty())
                .count();
    }

    @Override
    public boolean isCurrent(String partition, String inputs) {
        return new Entry(inputs, sizeAndTime(partition)).equals(partitions.get(partition));
    }

    @Override
    public void markPending(Collection<String> names) {
        for (String name : names) {
            Path folder = root.resolve(name);
            if (!LocalFiles.realPath(folder).equals(folder)) {
                throw refusal(root, name + " is a link");
            }
            names(folder)
                    .filter(child -> !child.startsWith("_") && !child.startsWith("."))
                    .filter(child -> !owns(child.equals(DATA) ? name : name + "/" + child))
                    .findFirst()
                    .ifPresent(child -> {
                        throw refusal(root, "Galena did not write " + name + "/" + child);
                    });
        }
        names.forEach(name -> partitions.put(name, new Entry("", "")));
        save();
    }

    private boolean owns(String partition) {
        Entry entry = partitions.get(partition);
        return entry != null && (entry.inputs().isEmpty() || !entry.file().isEmpty());
    }

    @Override
    public Path stagingFile() {
        return root.resolve(METADATA_PREFIX + ".tmp");
    }

    @Override
    public boolean install(String partition, String inputs) {
        Path file = file(partition);
        boolean differs;
        try {
            differs = !Files.exists(file) || Files.mismatch(stagingFile(), file) >= 0;
            if (differs) {
                LocalFiles.createFolderDurably(root.resolve(partition));
                moveStaged(file);
            } else {
                Files.delete(stagingFile());
            }
        } catch (IOException fault) {
            throw LocalFiles.failure("write", file, fault);
        }
        partitions.put(partition, new Entry(inputs, sizeAndTime(partition)));
        return differs;
    }

    /** Removes a partition's file, and the folders that it leaves empty. Returns whether there was a file. */
    @Override
    public boolean remove(String partition) {
        Path folder = root.resolve(partition);
        boolean existed = false;
        try {
            if (owns(partition)
                    && Files.isDirectory(folder)
                    && LocalFiles.realPath(folder).equals(folder)) {
                existed = Files.deleteIfExists(file(partition));
                while (!folder.equals(root) && LocalFiles.children(folder).isEmpty()) {
                    Files.delete(folder);
                    folder = Objects.requireNonNull(folder.getParent());
                }
                LocalFiles.fsync(folder);
            }
        } catch (IOException fault) {
            throw LocalFiles.failure("delete", folder, fault);
        }
        partitions.remove(partition);
        return existed;
    }

    @Override
    public void markEmpty(String partition, String inputs) {
        partitions.put(partition, new Entry(inputs, ""));
    }

    @Override
    public void save() {
        if (!partitions.equals(saved)) {
            try {
                Files.writeString(stagingFile(), CatalogJson.write(new Manifest(FORMAT, cube, partitions)));
                moveStaged(root.resolve(MANIFEST));
            } catch (IOException fault) {
                throw LocalFiles.failure("write", root.resolve(MANIFEST), fault);
            }
            saved = Map.copyOf(partitions);
        }
    }

    private void moveStaged(Path file) throws IOException {
        LocalFiles.fsync(stagingFile());
        Files.move(stagingFile(), file, StandardCopyOption.ATOMIC_MOVE);
        LocalFiles.fsync(Objects.requireNonNull(file.getParent()));
    }

    private String sizeAndTime(String partition) {
        Path file = file(partition);
        try {
            return Files.exists(file) ? Files.size(file) + " " + Files.getLastModifiedTime(file) : "";
        } catch (IOException fault) {
            throw LocalFiles.failure("read", file, fault);
        }
    }

    private Path file(String partition) {
        return root.resolve(partition).resolve(DATA);
    }

    private static Stream<String> names(Path folder) {
        return LocalFiles.children(folder).stream()
                .map(child -> String.valueOf(child.getFileName()))
                .sorted();
    }

    private static GalenaException refusal(Path root, String why) {
        return new GalenaException(
                ErrorCode.INVALID_ARGUMENT,
                "Cannot publish to " + root + ": " + why + ". Choose a folder of the table's own.");
    }

    @Override
    public void close() {
        lock.close();
    }
}
