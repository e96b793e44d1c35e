package dev.galena.lifecycle;

import dev.galena.model.TimeRange;
import java.util.List;

/**
 * What an audit found, and what it repaired.
 *
 * @param checked how many periods were checked against the source
 * @param files how many files had their checksums checked: all of the cube's
 * @param widened whether the sample had so many wrong periods that every period was then checked
 * @param mismatches all that was wrong when the audit began, repaired or not
 * @param repaired the ranges that were wrong, and passed a second audit after their repair
 * @param unverifiable sealed ranges whose source has changed or gone
 * @param stale ranges that were skipped because they are out of date; no query reads them
 * @param failures why a repair was refused, or did not help
 */
public record AuditReport(
        int checked,
        int files,
        boolean widened,
        List<Mismatch> mismatches,
        List<TimeRange> repaired,
        List<TimeRange> unverifiable,
        List<TimeRange> stale,
        List<UpdateReport.Failure> failures) {
    /**
     * One wrong value or damaged file.
     *
     * @param range the periods whose answers it can make wrong
     * @param segment the segment that holds them
     */
    public record Mismatch(TimeRange range, TimeRange segment, String detail) {}

    /** Whether the cube is correct after the audit: either nothing was wrong, or everything was repaired. */
    public boolean isSound() {
        return mismatches.isEmpty() || (!repaired.isEmpty() && failures.isEmpty());
    }
}
