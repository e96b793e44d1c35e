package dev.galena.source;

import dev.galena.engine.SqlWithFiles;
import dev.galena.model.TableSchema;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.TimeSpec;
import dev.galena.sql.GalenaException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * What a {@link Connector} found in one listing of a table: its stored columns and rows. {@link ListedTable} adds the
 * computed columns. Scans return {@link #columns}, in order and with their types. Thread-safe.
 *
 * <p>The methods with defaults concern files that can be damaged, change under a reader, or have been misread by an
 * earlier release. A connector whose tables have none of these problems leaves them alone.
 */
public interface TableRows {
    /** The files that hold some periods, and the SQL that reads exactly those periods. */
    record Selection(List<SourceFile> files, Supplier<SqlWithFiles> scan) {}

    List<TableSchema.Column> columns();

    /** Equal for two listings only if they have the same rows. */
    String version();

    /** Every file that a scan may read, once each. */
    List<SourceFile> files();

    /** See {@link Table#isEmpty}. */
    boolean isEmpty();

    /** Reads all rows. */
    SqlWithFiles scan();

    /** Reads the rows of some files. It must be implemented if any column is a partition column. */
    default SqlWithFiles scan(List<SourceFile> files) {
        throw new IllegalStateException("The table's rows do not belong to single files");
    }

    /** Selects the rows that a split has in some periods. */
    Selection select(TimeSpec time, PeriodSet periods, TableSplit split);

    /** The number and digest of each location's rows in each period. Change detection compares these. */
    List<FileContribution> contributions(TimeSpec time);

    /** See {@link Table#bytes}. */
    default long bytes(TimeSpec time) {
        return files().stream().mapToLong(SourceFile::bytes).sum();
    }

    /** See {@link Table#logPositions}. */
    default List<LogPosition> logPositions() {
        return List.of();
    }

    /** What the table's log says has happened to a period since it had these slices. Other tables' slices are ignored. */
    default List<LoggedChange> loggedChanges(TimeSpec time, int period, List<PeriodFingerprint.Slice> built) {
        return List.of();
    }

    /** See {@link Table#plainFiles}. */
    default List<SourceFile> plainFiles() {
        return files();
    }

    /** See {@link Table#copiedAt}. */
    default Optional<Instant> copiedAt() {
        return Optional.empty();
    }

    /** See {@link Table#unreadable}. */
    default List<GalenaException> unreadable() {
        return List.of();
    }

    /** See {@link Table#haveChanged}. */
    default boolean haveChanged(Collection<SourceFile> files) {
        return false;
    }

    /** An error that names the file that made a statement fail, if one of these did. Other tables' files are ignored. */
    default Optional<GalenaException> findCause(GalenaException fault, List<SourceFile> files) {
        return Optional.empty();
    }

    /** The locations with rows in a period that an earlier build of it would have read wrongly. */
    default Set<String> misread(BuildReadInfo build) {
        return Set.of();
    }

    /** The locations that an earlier revision of the readers included, and that are ignored now. */
    default Set<String> skippedLocations(int revision) {
        return Set.of();
    }

    /** The content hashes of those of the {@link #skippedLocations} that can still be read. */
    default Set<String> skippedContents(int revision) {
        return Set.of();
    }
}
