package dev.galena.lake.log;

import java.util.Optional;

/** One table's log. Thread-safe. */
public interface TableLog {
    /**
     * The table as it is now.
     *
     * @param known an earlier result. If that is still current, it is returned without loading the format's library,
     *     where the format allows that.
     */
    TableVersion latest(Optional<TableVersion> known);

    /** Opens a version. This, or reading the snapshot, fails with {@code SOURCE_CHANGING} if the log no longer has it. */
    TableSnapshot open(TableVersion version);
}
