package dev.galena.source;

import dev.galena.model.time.TimePoint;
import java.util.List;

/**
 * The rows that a table has for one period, without the rows themselves.
 *
 * @param slices where they come from, corrections included
 * @param points their time values; rows that corrections hide may be counted in
 * @param revision that of the readers that counted them; see {@link ReaderFingerprint#REVISION}
 */
public record PeriodFingerprint(List<Slice> slices, List<TimePoint> points, int revision) {
    /** Rows as they are read now. */
    public PeriodFingerprint(List<Slice> slices, List<TimePoint> points) {
        this(slices, points, ReaderFingerprint.REVISION);
    }

    /**
     * What one file gives to a period.
     *
     * @param rows negative for rows that corrections hide
     * @param digest changes when any of those rows does. Digests add up, so moving rows between files changes no sum.
     * @param correction whether it stands for corrections. The location is then that of their folder, except for the
     *     undated rows that they hide, which have that of the rows' file.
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
