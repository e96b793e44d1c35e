package dev.galena.lake.log;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The files and history of one version of a table. Thread-safe. */
public interface TableSnapshot {
    /**
     * The live data files, from the table's metadata.
     *
     * @param bounded the columns whose bounds are wanted
     * @param needsBounds whether they are wanted for the file with an id
     */
    List<LiveFile> files(List<TableField> bounded, Predicate<String> needsBounds);

    /** The commits that lead here from an earlier {@link TableVersion#commit}, oldest first; absent if some are gone. */
    Optional<List<Commit>> commitsSince(String commit, List<TableField> bounded);
}
