package dev.galena.lake.index;

import dev.galena.source.PeriodStatistics;
import java.util.List;

/**
 * Files whose rows in one period arrived together, or have since been mixed. To a cube it is one slice. It is stored as
 * JSON, and its files are stored apart, since most commands need none.
 *
 * @param commit names the commits that wrote it
 * @param sequence see {@link LoggedLocation#sequence}
 * @param filesKey the key under which its files are stored
 * @param bytes its files' size, each divided between its periods
 */
record FileGroup(
        String id, String commit, long sequence, String filesKey, long bytes, List<PeriodStatistics.Group> counts) {
    long rows() {
        return counts.stream().mapToLong(PeriodStatistics.Group::rows).sum();
    }
}
