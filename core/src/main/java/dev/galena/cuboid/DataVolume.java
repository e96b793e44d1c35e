package dev.galena.cuboid;

import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.PeriodStatus;
import dev.galena.snapshot.Snapshot;
import dev.galena.source.SourceFile;
import java.time.LocalDateTime;

/**
 * How much data a cube has, as the listing and the catalog tell it.
 *
 * @param periodRows those of the period that a typical row is in, so that stray dates do not count
 * @param windowPeriods the periods in the largest segment that merges will make
 * @param rowBytes what a row takes in the source's files
 */
record DataVolume(long totalRows, long periodRows, int windowPeriods, double rowBytes) {
    /** For a cube whose source has all gone. */
    private static final double DEFAULT_ROW_BYTES = 20;
    /** Here every window begins, so none is cut short. */
    private static final LocalDateTime MONDAY_NEW_YEAR = LocalDateTime.of(2024, 1, 1, 0, 0);

    static DataVolume of(Snapshot snapshot, CubeStatus status) {
        long total = 0;
        long inSource = 0;
        double squares = 0;
        for (PeriodStatus period : status.periods().values()) {
            long rows = CuboidPlanner.rowsOf(period);
            total += rows;
            inSource += period.source().isPresent() ? rows : 0;
            squares += (double) rows * (double) rows;
        }
        long bytes = snapshot.source().table(status.cube().star().factTable()).files().stream()
                .mapToLong(SourceFile::bytes)
                .sum();
        int window = status.cube().definition().policy().merge().stream()
                .map(merge -> status.cube()
                        .timeline()
                        .window(merge, status.cube().timeline().periodOf(MONDAY_NEW_YEAR)))
                .mapToInt(range -> range.to() - range.from())
                .max()
                .orElse(1);
        return new DataVolume(
                total,
                Math.round(squares / (double) Math.max(1, total)),
                window,
                inSource == 0 ? DEFAULT_ROW_BYTES : (double) bytes / (double) inSource);
    }

    double windowRows() {
        return (double) periodRows * windowPeriods;
    }

    /** A young cube is planned for the time when it has filled a window. */
    double plannedRows() {
        return Math.max((double) totalRows, windowRows());
    }
}
