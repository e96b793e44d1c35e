package dev.galena.source;

import dev.galena.engine.SqlWithFiles;
import dev.galena.model.TableSchema;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.TimeSpec;
import dev.galena.sql.GalenaException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;

/**
 * A table of the model as it was at one listing, whatever its kind. Thread-safe. Its scans are SELECT statements that
 * declare the files that they read, and return every column of the schema, in order and with its type.
 */
public interface Table {
    String name();

    TableSchema schema();

    /**
     * Equal for two listings only if they have the same rows. Touching a file or copying the project does not change
     * it.
     */
    String version();

    /** Every file that a scan may read, corrections included. */
    List<SourceFile> files();

    /** When its copy was taken, if it is a table of a database. */
    Optional<Instant> copiedAt();

    /** The files that are locations of their own. That leaves out those of a table with a log, which take time to find. */
    List<SourceFile> plainFiles();

    /** The size of its files. A table with a log knows it from its {@link #periods}. */
    long bytes(TimeSpec time);

    /** The commit that it was listed at, if it has a log. A union has those of its members. */
    List<LogPosition> logPositions();

    /** Whether it stores no rows, corrections included. */
    boolean isEmpty();

    /** For each file that cannot be read, such as a half-written one, the error of the scans that need it. */
    List<GalenaException> unreadable();

    /** Whether any of these files of the table has changed or gone since it was listed. */
    boolean haveChanged(Collection<SourceFile> files);

    /** Returns an error that names the file that made a statement fail, or the fault itself if none of these did. */
    GalenaException explain(GalenaException fault, List<SourceFile> files);

    /** Reads all rows. */
    SqlWithFiles scan();

    /** Reads the rows of some files. Only for a table that has a partition column, which excludes unions and corrections. */
    SqlWithFiles scan(List<SourceFile> files);

    /** Reads exactly the rows of some periods, from the files that hold them. */
    default SqlWithFiles scan(TimeSpec time, PeriodSet periods) {
        return scan(time, periods, TableSplit.ALL);
    }

    /** Reads the rows that a split has in some periods. */
    SqlWithFiles scan(TimeSpec time, PeriodSet periods, TableSplit split);

    /** The files that {@link #scan(TimeSpec, PeriodSet)} reads. */
    default List<SourceFile> files(TimeSpec time, PeriodSet periods) {
        return files(time, periods, TableSplit.ALL);
    }

    List<SourceFile> files(TimeSpec time, PeriodSet periods, TableSplit split);

    /** The periods that have rows, or had them before corrections. Reads only files that it has not seen before. */
    NavigableMap<Integer, PeriodFingerprint> periods(TimeSpec time);

    /**
     * How a period differs from what it was built from.
     *
     * @param listed the period's entry in {@link #periods}, or some of its slices
     * @param columns the columns whose values the build used
     */
    PeriodDifference compare(
            TimeSpec time,
            int period,
            PeriodFingerprint built,
            Optional<PeriodFingerprint> listed,
            Collection<String> columns);

    /** Whether an earlier revision of the readers read any of its files wrongly, for a build that used these columns. */
    boolean wasMisread(int revision, Collection<String> columns);

    /** The content hashes of the files that an earlier revision of the readers included, and that are ignored now. */
    Set<String> skippedContents(int revision);
}
