package dev.galena.lake.log;

import dev.galena.sql.Digests;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A data file in one snapshot.
 *
 * @param rows the rows that it stores, deleted ones included, if the log has their number
 * @param sequence Iceberg's data sequence number, which decides the deletes that apply
 * @param bounds by {@link TableField#key}, for those of the requested columns that have usable statistics
 */
public record LiveFile(
        TableFile file, OptionalLong rows, long sequence, List<Deletes> deletes, Map<String, Bounds> bounds) {
    /** A column's values lie between these, as text that casts to its type. None is NULL, or else both are absent. */
    public record Bounds(Optional<String> lower, Optional<String> upper) {
        public static Bounds of(Optional<String> constant) {
            return new Bounds(constant, constant);
        }
    }

    /** A file from which no row is deleted. */
    public static LiveFile whole(TableFile file) {
        return new LiveFile(file, OptionalLong.empty(), 0, List.of(), Map.of());
    }

    /** Changes when its deletes do; empty if it has none. */
    public String deletesId() {
        return deletes.isEmpty()
                ? ""
                : Digests.name(deletes.stream().map(Deletes::id).sorted().toList());
    }
}
