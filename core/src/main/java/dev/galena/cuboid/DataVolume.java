package dev.galena.cuboid;

import dev.galena.model.time.PeriodRange;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.PeriodStatus;
import dev.galena.snapshot.Snapshot;
import java.time.LocalDateTime;

/**
 * How much data a cube has, according to the listing and the catalog.
 *
 * @param periodRows the rows of a typical period. The mean is weighted by rows, so that stray dates do not count.
 * @param windowPeriods the periods in the largest segment that merges will make
 * @param rowBytes the mean bytes of a row in the source's files
 */
record DataVolume(long totalRows, long periodRows, int windowPeriods, double rowBytes) {
    /** Assumed for a cube whose source has all been deleted. */
    private static final double DEFAULT_ROW_BYTES = 20;
    /** Every kind of merge window begins on this day, so none is cut short. */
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
        long bytes = snapshot.source()
                .table(status.cube().star().factTable())
                .bytes(status.cube().time().spec());
        int window = status.cube().definition().policy().merge().stream()
                .map(merge -> status.cube()
                        .timeline()
                        .window(merge, status.cube().timeline().periodOf(MONDAY_NEW_YEAR)))
                .mapToInt(PeriodRange::size)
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

    /** The rows to plan for: at least one full merge window, even if the cube is still smaller. */
    double plannedRows() {
        return Math.max((double) totalRows, windowRows());
    }
}
