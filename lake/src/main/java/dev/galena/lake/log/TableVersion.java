package dev.galena.lake.log;

import dev.galena.source.LogPosition;
import java.util.List;

/**
 * A table's state, apart from its files. It is cached as JSON.
 *
 * @param commit the id of the snapshot, or the number of the version; empty before the first commit
 * @param metadata what {@link TableLog} needs to open it again
 * @param stamp changes if that metadata is replaced, as when a table is dropped and written anew
 */
public record TableVersion(
        LogPosition position, String commit, String metadata, String stamp, List<TableField> columns) {
    /** Equal for two versions only if they have the same files. */
    public String filesId() {
        return position.tableId() + " " + commit;
    }
}
