package dev.galena.lake.log;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One commit of a table.
 *
 * @param name such as {@code version 7}
 * @param added the data files that it added
 * @param touched the paths of the data files that it removed, and the ids of the {@link Deletes} that it added
 * @param partitions the {@link TableFile#partition}s of those; absent if they may be any
 */
public record Commit(
        String name, Kind kind, List<LiveFile> added, Set<String> touched, Optional<Set<String>> partitions) {
    /** What it did to the table's rows. */
    public enum Kind {
        /** It added files, or changed none. */
        APPEND,
        /** It moved rows to other files, and changed none. */
        REWRITE,
        /** It deleted rows, and changed no others. */
        DELETE,
        /** It may have deleted, replaced and added rows. */
        CHANGE,
        /** It undid earlier commits. */
        ROLLBACK
    }
}
