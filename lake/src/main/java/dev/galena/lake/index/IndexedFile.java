package dev.galena.lake.index;

import dev.galena.lake.log.TableFile;
import dev.galena.model.time.PeriodSet;
import dev.galena.source.PeriodStatistics;
import java.util.Collection;
import java.util.List;

/**
 * A data file's live rows in one period. It is stored as JSON.
 *
 * @param deletesId see {@link LiveFile#deletesId}
 * @param periods all the periods in which the file has live rows
 */
public record IndexedFile(TableFile file, String deletesId, PeriodSet periods, List<PeriodStatistics.Group> counts) {
    int period() {
        return counts.get(0).period();
    }

    long rows() {
        return counts.stream().mapToLong(PeriodStatistics.Group::rows).sum();
    }

    boolean hasRowsOf(IndexedFile other) {
        return rows() == other.rows() && digest() == other.digest();
    }

    long digest() {
        return counts.stream().mapToLong(PeriodStatistics.Group::digest).sum();
    }

    static long rows(Collection<IndexedFile> files) {
        return files.stream().mapToLong(IndexedFile::rows).sum();
    }
}
