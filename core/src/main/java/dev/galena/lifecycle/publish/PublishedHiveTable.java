package dev.galena.lifecycle.publish;

import dev.galena.catalog.CatalogJson;
import dev.galena.catalog.StoredFile;
import dev.galena.catalog.Warehouse;
import dev.galena.catalog.WarehouseLocks;
import dev.galena.cluster.ClusterAccess;
import dev.galena.cluster.Metastore;
import dev.galena.model.HiveTableName;
import dev.galena.snapshot.Workspace;
import dev.galena.source.MetadataStore;
import dev.galena.sql.Sql;
import dev.galena.storage.LocalFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * A published table in Hive. Galena's catalog records which partitions it wrote, and no other partition is ever
 * dropped.
 */
final class PublishedHiveTable implements PublishTarget {
    private final ClusterAccess clusterAccess;
    private final HiveTableName table;
    private final MetadataStore metadataStore;
    private final Path folder;
    private final WarehouseLocks.HeldLock lock;
    private final SortedMap<String, Entry> partitions = new TreeMap<>();
    private final Map<String, Entry> pending = new TreeMap<>();
    private final List<Metastore.Replacement> replacements = new ArrayList<>();
    private final Set<String> dropped = new TreeSet<>();
    private Map<String, String> versions = Map.of();

    /**
     * One partition.
     *
     * @param inputs the digest of what it was made from; empty while it is being written
     * @param checksum the size and checksum of the file that Galena wrote
     * @param version the version of its files in Hive; empty if it has no rows
     */
    record Entry(String inputs, String checksum, String version) {}

    private PublishedHiveTable(
            Workspace workspace, ClusterAccess clusterAccess, HiveTableName table, WarehouseLocks.HeldLock lock) {
        this.clusterAccess = clusterAccess;
        this.table = table;
        this.lock = lock;
        metadataStore = workspace.catalog().metadataStore();
        folder = workspace.warehouse().spill().resolve(Warehouse.newId());
    }

    static PublishedHiveTable open(
            Workspace workspace,
            ClusterAccess clusterAccess,
            HiveTableName table,
            String cube,
            ResultTable result,
            Runnable whileWaiting) {
        PublishedHiveTable opened = new PublishedHiveTable(
                workspace, clusterAccess, table, workspace.warehouse().locks().acquire(table.toString(), whileWaiting));
        try {
            opened.load(Sql.fold(cube), result);
            return opened;
        } catch (RuntimeException fault) {
            opened.close();
            throw fault;
        }
    }

    private void load(String cube, ResultTable result) {
        HiveTableName name = table;
        List<Metastore.Column> columns = result.columns().stream()
                .map(column -> new Metastore.Column(column.name(), column.type().name()))
                .toList();
        List<String> keys = result.partitionColumns();
        clusterAccess.metastore().createResultTable(name, cube, columns, keys);
        readVersions();
        metadataStore
                .load(name())
                .forEach((partition, entry) -> partitions.put(partition, CatalogJson.read(entry, Entry.class)));
        LocalFiles.createFolderDurably(folder);
    }

    private void readVersions() {
        versions = clusterAccess.metastore().partitionVersions(table);
    }

    private String versionOf(String partition) {
        return versions.getOrDefault(partition, "");
    }

    @Override
    public String name() {
        return table.toString();
    }

    @Override
    public List<String> partitions() {
        return List.copyOf(partitions.keySet());
    }

    @Override
    public int partitionsWithRows() {
        return (int) partitions.values().stream()
                .filter(entry -> !entry.version().isEmpty())
                .count();
    }

    private Optional<Entry> entryIfUnmodified(String partition) {
        return Optional.ofNullable(partitions.get(partition))
                .filter(entry -> entry.version().equals(versionOf(partition)));
    }

    @Override
    public boolean isCurrent(String partition, String inputs) {
        return entryIfUnmodified(partition)
                .filter(entry -> entry.inputs().equals(inputs))
                .isPresent();
    }

    @Override
    public void markPending(Collection<String> names) {
        names.forEach(name -> partitions.put(
                name,
                entryIfUnmodified(name)
                        .map(entry -> new Entry("", entry.checksum(), entry.version()))
                        .orElse(new Entry("", "", ""))));
        save();
    }

    @Override
    public Path stagingFile() {
        return folder.resolve(replacements.size() + ".parquet");
    }

    @Override
    public boolean install(String partition, String inputs) {
        StoredFile file = Warehouse.describe(stagingFile(), 0);
        Entry entry = new Entry(inputs, file.bytes() + " " + file.checksum(), versionOf(partition));
        if (entryIfUnmodified(partition)
                .filter(old -> old.checksum().equals(entry.checksum()))
                .isPresent()) {
            partitions.put(partition, entry);
            return false;
        }
        replacements.add(new Metastore.Replacement(partition, stagingFile().toString()));
        pending.put(partition, entry);
        return true;
    }

    @Override
    public boolean remove(String partition) {
        Entry entry = partitions.remove(partition);
        boolean ours = entry != null
                && (entry.inputs().isEmpty() || !entry.version().isEmpty())
                && versions.containsKey(partition);
        if (ours) {
            dropped.add(partition);
        }
        return ours;
    }

    @Override
    public void markEmpty(String partition, String inputs) {
        partitions.put(partition, new Entry(inputs, "", ""));
    }

    @Override
    public void save() {
        List<Metastore.Replacement> written = List.copyOf(replacements);
        List<String> gone = List.copyOf(dropped);
        if (!written.isEmpty() || !gone.isEmpty()) {
            clusterAccess.metastore().replacePartitions(table, written, gone);
            readVersions();
            pending.forEach((partition, entry) ->
                    partitions.put(partition, new Entry(entry.inputs(), entry.checksum(), versionOf(partition))));
            pending.clear();
            replacements.clear();
            dropped.clear();
        }
        Set<String> obsolete = new HashSet<>(metadataStore.load(name()).keySet());
        obsolete.removeAll(partitions.keySet());
        metadataStore.update(
                name(),
                partitions.entrySet().stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, entry -> CatalogJson.write(entry.getValue()))),
                obsolete);
    }

    @Override
    public void close() {
        try (lock) {
            LocalFiles.deleteTree(folder);
        }
    }
}
