package dev.galena.source.jdbc;

import dev.galena.engine.SqlWithFiles;
import dev.galena.source.CopyManifest.Partition;
import dev.galena.source.jdbc.TableQueries.Checksum;
import dev.galena.sql.Field;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Patches the changed partitions of a table that has a key, by fetching only their changed rows.
 *
 * <p>First the rows with a newer {@code updated_at} replace those of their keys. That misses deletions, late commits,
 * and updates that left the column alone, and the partition's checksum then still differs. For such a partition it
 * fetches each row's hash, drops the rows whose hashes are gone, and fetches those whose hashes are new. A partition is
 * written only when it has the database's checksum, so a wrong {@code key} or {@code updated_at} only costs time.
 */
final class ChangedRowFetcher {
    /** The most rows that are asked for by their hashes. A partition that needs more is fetched whole. */
    private static final int MAX_HASHES = 20_000;

    private static final String[] NO_VALUES = {};

    private final TableQueries table;
    private final ColumnTypes types;
    private final PartitionFiles files;
    private final Path scratch;
    private final Map<String, Partition> pending;
    private final Map<String, Checksum> wanted;
    private final List<Field> storedTypes;
    private final Map<String, Partition> patched = new TreeMap<>();

    /** Takes the earlier files of the changed partitions, and the checksums that those have in the database. */
    ChangedRowFetcher(
            TableQueries table,
            ColumnTypes types,
            PartitionFiles files,
            Path scratch,
            Map<String, Partition> earlier,
            Map<String, Checksum> wanted) {
        this.table = table;
        this.types = types;
        this.files = files;
        this.scratch = scratch;
        this.wanted = wanted;
        pending = new TreeMap<>(earlier);
        storedTypes = types.fields();
    }

    /** The partitions that could be patched. {@code updated} is the condition for rows with a newer time. */
    Map<String, Partition> patch(Optional<String> updated) {
        try (StagedRows rows = new StagedRows(scratch, table.columns().size());
                StagedRows hashes = new StagedRows(scratch, 0)) {
            if (updated.isPresent() && canPatch()) {
                table.fetch(List.of(updated.get(), table.inPartitions(pending.keySet())), types.observing(rows));
                writeComplete(rows, hashes);
            }
            if (canPatch()) {
                table.fetchHashes(pending.keySet(), (partition, hash) -> hashes.add(partition, hash, NO_VALUES));
                fetchMissing(rows, hashes);
                writeComplete(rows, hashes);
            }
        }
        return patched;
    }

    /** Once a type has widened, all the files must be written again. */
    private boolean canPatch() {
        return !pending.isEmpty() && types.fields().equals(storedTypes);
    }

    private void fetchMissing(StagedRows rows, StagedRows hashes) {
        Set<String> partitions = new TreeSet<>();
        List<Long> missing = new ArrayList<>();
        for (String key : pending.keySet()) {
            int room = MAX_HASHES - missing.size();
            List<Long> own = hashes.scan(key)
                    .map(listed -> files.list(
                            SqlWithFiles.compose(parts -> "SELECT hash FROM " + parts.add(listed) + " ANTI JOIN ("
                                    + parts.add(merged(key, rows)) + ") USING (hash) LIMIT " + (room + 1)),
                            row -> row.getLong(1)))
                    .orElse(List.of());
            if (!own.isEmpty() && own.size() <= room) {
                partitions.add(key);
                missing.addAll(own);
            }
        }
        if (!missing.isEmpty()) {
            table.fetch(List.of(table.inPartitions(partitions), table.hasHash(missing)), types.observing(rows));
        }
    }

    /** A partition's earlier rows, with the fetched ones in place of those that have their keys. */
    private SqlWithFiles merged(String key, StagedRows rows) {
        SqlWithFiles stored = files.scan(Objects.requireNonNull(pending.get(key)));
        return rows.scan(key)
                .map(types::convert)
                .map(fetched -> SqlWithFiles.unionAll(List.of(files.withoutKeysOf(stored, fetched), fetched)))
                .orElse(stored);
    }

    private void writeComplete(StagedRows rows, StagedRows hashes) {
        for (String key : canPatch() ? List.copyOf(pending.keySet()) : List.<String>of()) {
            SqlWithFiles all = merged(key, rows);
            SqlWithFiles current = hashes.scan(key)
                    .map(listed -> SqlWithFiles.compose(parts ->
                            "SELECT * FROM (" + parts.add(all) + ") SEMI JOIN " + parts.add(listed) + " USING (hash)"))
                    .orElse(all);
            Checksum checksum = files.checksum(current);
            if (checksum.equals(wanted.get(key))) {
                patched.put(key, files.write(current, checksum));
                pending.remove(key);
            }
        }
    }
}
