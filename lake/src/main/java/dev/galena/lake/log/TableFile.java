package dev.galena.lake.log;

import dev.galena.sql.Digests;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A Parquet file of a table. It is stored in the index as JSON.
 *
 * @param id tells it from every other file of the table, even if the table has the same path twice
 * @param path absolute, or relative to the table's folder
 * @param partition see {@link #partitionOf}
 * @param values the partition's values by {@link TableField#key}, as text that casts to their types; absent for NULL
 */
public record TableFile(String id, String path, long bytes, String partition, Map<String, Optional<String>> values) {
    /**
     * The id of a file that the table has once.
     *
     * @param addition tells it from an earlier file that had its path and size
     */
    public static String idOf(String tableId, String path, long bytes, long addition) {
        String rest = tableId + " " + bytes + " " + addition;
        return Digests.name(path, rest) + Digests.name(rest, path);
    }

    /** Identifies a partition by its values, and by the partitioning that it belongs to. */
    public static String partitionOf(String spec, List<String> values) {
        return spec + "/" + Digests.name(values);
    }

    public static String specOf(String partition) {
        return partition.substring(0, partition.lastIndexOf('/'));
    }

    /** The same file, added to the table once more. */
    public TableFile again() {
        return new TableFile(idOf(id, path, bytes, 0), path, bytes, partition, values);
    }
}
