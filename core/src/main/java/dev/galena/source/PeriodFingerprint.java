package dev.galena.source;

import dev.galena.model.time.TimePoint;
import java.util.List;

/**
 * The counts and digests of a table's rows in one period. Comparing two of them tells whether the period has changed.
 *
 * @param slices where the rows come from, corrections included
 * @param points the rows' time values; those of rows that corrections hide may be included
 * @param revision the revision of the readers that counted them; see {@link ReaderFingerprint#REVISION}
 */
public record PeriodFingerprint(List<Slice> slices, List<TimePoint> points, int revision) {
    /** For rows that the current revision of the readers counted. */
    public PeriodFingerprint(List<Slice> slices, List<TimePoint> points) {
        this(slices, points, ReaderFingerprint.REVISION);
    }

    /**
     * The rows that one location, such as a file, has in a period.
     *
     * @param rows negative for rows that corrections hide
     * @param digest changes when any of those rows does. Digests add up, so moving rows between files changes no sum.
     * @param correction whether it stands for corrections. The location is then their folder. The exception is the
     *     undated rows that they hide, which keep the location of their own file.
     */
    public record Slice(String location, long rows, long digest, boolean correction) {}

    public PeriodFingerprint withSlices(List<Slice> others) {
        return new PeriodFingerprint(others, points, revision);
    }

    /** Exactly the number of rows that a scan of the period returns. */
    public long rows() {
        return slices.stream().mapToLong(Slice::rows).sum();
    }

    public long digest() {
        return slices.stream().mapToLong(Slice::digest).sum();
    }
}
