package dev.galena.source.jdbc;

import dev.galena.engine.Cancellation;
import dev.galena.engine.Engine;
import dev.galena.source.CopyFolder;
import dev.galena.source.CopyManifest.Partition;
import dev.galena.source.CopyManifest.TableCopy;
import dev.galena.source.jdbc.TableQueries.Checksum;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Brings one table's copy up to date, in new files. It fetches the partitions whose checksums differ from the earlier
 * copy's, and requires that what arrives has the database's checksum. If that cannot be done, it reads the whole table
 * in one statement.
 */
final class TableCopier {
    private final TableQueries table;
    private final CopyFolder folder;
    private final Path scratch;
    private final Optional<TableCopy> earlier;
    private final ColumnTypes types;
    private final PartitionFiles files;

    /** The earlier partitions whose checksums can be compared, and whose files are undamaged. */
    private final Map<String, Partition> reusable = new TreeMap<>();

    TableCopier(Engine engine, TableQueries table, CopyFolder folder, Path scratch, Optional<TableCopy> earlier) {
        this.table = table;
        this.folder = folder;
        this.scratch = scratch;
        this.earlier = earlier;
        types = new ColumnTypes(table, earlier.map(TableCopy::columns).orElse(List.of()));
        files = new PartitionFiles(engine, table, types, folder);
    }

    TableCopy copy(String takenAt) {
        Map<String, Partition> before = earlier.filter(
                        copy -> copy.partitioning().equals(table.partitioning()))
                .map(TableCopy::partitions)
                .orElse(Map.of());
        if (earlier.filter(copy -> copy.definition().equals(table.definition())).isPresent()) {
            before.forEach((key, partition) -> {
                Cancellation.current().check();
                if (folder.isIntact(partition)) {
                    reusable.put(key, partition);
                }
            });
        }
        Optional<String> watermark = table.watermark();
        Map<String, Partition> partitions = copyChanges().orElseGet(this::copyAll);
        partitions.replaceAll((key, partition) -> {
            Partition old = before.get(key);
            return old == null || hasLostRows(key, old, partition)
                    ? partition
                    : new Partition(
                            old.generation(),
                            partition.rows(),
                            partition.checksum(),
                            partition.file(),
                            partition.bytes(),
                            partition.crc());
        });
        return new TableCopy(
                takenAt,
                types.fields(),
                table.definition(),
                table.partitioning(),
                watermark,
                table.fetchedRows(),
                partitions);
    }

    /** Without a key, a deletion beside an insertion looks like an update. */
    private boolean hasLostRows(String key, Partition old, Partition now) {
        return now.rows() < old.rows()
                || (!table.key().isEmpty()
                        && !old.file().equals(now.file())
                        && (reusable.containsKey(key) || folder.isIntact(old))
                        && files.lacksKeysOf(now, old, earlier.orElseThrow().columns()));
    }

    /** Absent if the types must widen, or if the table changes within a transaction, as a MyISAM table can. */
    private Optional<Map<String, Partition>> copyChanges() {
        if (!table.hasChecksums() || reusable.isEmpty()) {
            return Optional.empty();
        }
        Map<String, Checksum> changed = table.checksums();
        Map<String, Partition> partitions = takeUnchanged(changed);
        if (table.storesHashes()) {
            Map<String, Partition> patchable = new TreeMap<>(reusable);
            patchable.keySet().retainAll(changed.keySet());
            partitions.putAll(new ChangedRowFetcher(table, types, files, scratch, patchable, changed)
                    .patch(earlier.flatMap(TableCopy::watermark).flatMap(table::updatedAfter)));
            changed.keySet().removeAll(partitions.keySet());
        }
        try (StagedRows staged = new StagedRows(scratch, table.columns().size())) {
            if (!changed.isEmpty()) {
                fetch(List.of(table.inPartitions(changed.keySet())), staged);
            }
            if (!staged.checksums().equals(changed) || !hasEarlierTypes()) {
                return Optional.empty();
            }
            return Optional.of(write(staged, changed.keySet(), partitions));
        }
    }

    private Map<String, Partition> copyAll() {
        try (StagedRows staged = new StagedRows(scratch, table.columns().size())) {
            fetch(List.of(), staged);
            Map<String, Checksum> changed = new TreeMap<>(staged.checksums());
            Map<String, Partition> partitions = hasEarlierTypes() ? takeUnchanged(changed) : new TreeMap<>();
            return write(staged, changed.keySet(), partitions);
        }
    }

    private boolean hasEarlierTypes() {
        return earlier.map(TableCopy::columns).equals(Optional.of(types.fields()));
    }

    /** Removes the checksums that earlier partitions have too, and returns those partitions. */
    private Map<String, Partition> takeUnchanged(Map<String, Checksum> checksums) {
        Map<String, Partition> unchanged = new TreeMap<>();
        reusable.forEach((key, partition) -> {
            if (checksums.remove(key, new Checksum(partition.rows(), partition.checksum()))) {
                unchanged.put(key, partition);
            }
        });
        return unchanged;
    }

    private void fetch(List<String> conditions, StagedRows staged) {
        table.fetch(conditions, types.observing(staged));
    }

    private Map<String, Partition> write(StagedRows staged, Set<String> keys, Map<String, Partition> partitions) {
        staged.checksums().forEach((key, checksum) -> {
            if (keys.contains(key)) {
                partitions.put(key, files.write(types.convert(staged.scan(key).orElseThrow()), checksum));
            }
        });
        return partitions;
    }
}
