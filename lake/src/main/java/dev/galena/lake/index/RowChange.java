package dev.galena.lake.index;

import dev.galena.lake.log.Commit;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Stream;

/** What became of a period's rows when some of its files were replaced. */
enum RowChange {
    /** They are the same rows in other files. */
    MOVED,
    /** They are all still there, in files that also have appended rows. */
    MIXED,
    /** Some may have been replaced or rolled back. */
    CHANGED,
    /** Some have been deleted, or may have been. */
    DELETED;

    /**
     * One period's files that were replaced.
     *
     * @param removed the indexed entries that are gone, or have lost rows
     * @param addedRows the rows of the new entries, except those of files that are still as they were appended
     * @param appendedRows the rows that were appended in files which are gone again; absent if they cannot be counted
     * @param deletesOf the ids of a live file's deletes, by the file's id
     */
    record Replacement(
            List<IndexedFile> removed,
            long addedRows,
            OptionalLong appendedRows,
            Function<String, Stream<String>> deletesOf) {
        long grown() {
            return addedRows - IndexedFile.rows(removed);
        }
    }

    /** The log does not tell which periods a commit touched, so this judges by its partitions and the numbers of rows. */
    static RowChange of(Replacement files, CommitHistory history) {
        long grown = files.grown();
        if (!history.isKnown()) {
            // More rows may hide deleted ones.
            return grown == 0 ? CHANGED : DELETED;
        }
        boolean deletes = history.mayHaveTouched(Commit.Kind.DELETE, files.removed());
        boolean merges = history.mayHaveTouched(Commit.Kind.CHANGE, files.removed());
        boolean rollbacks = history.mayHaveTouched(Commit.Kind.ROLLBACK, files.removed());
        if (deletes || merges) {
            if (files.appendedRows().isEmpty()) {
                return grown == 0 ? CHANGED : DELETED;
            }
            long gained = grown - files.appendedRows().getAsLong();
            if (gained < 0 || (merges && hadDeleteCommit(files, history, gained))) {
                return DELETED;
            }
            if (merges || gained > 0) {
                return CHANGED;
            }
        }
        if (rollbacks) {
            return CHANGED;
        }
        return grown < 0 ? DELETED : grown == 0 ? MOVED : MIXED;
    }

    /** A merge may have made up for the rows that another commit deleted. In a file of several periods, those may be another's. */
    private static boolean hadDeleteCommit(Replacement files, CommitHistory history, long gained) {
        return files.removed().stream()
                .filter(file -> gained > 0 || file.periods().size() == 1)
                .flatMap(file -> Stream.concat(
                        Stream.of(file.file().path()),
                        files.deletesOf().apply(file.file().id())))
                .anyMatch(history::comesFromDelete);
    }
}
