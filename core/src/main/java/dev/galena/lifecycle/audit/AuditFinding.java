package dev.galena.lifecycle.audit;

import dev.galena.catalog.Segment;
import dev.galena.lifecycle.AuditReport;
import dev.galena.model.TimeRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import java.util.Collection;
import java.util.Optional;

/**
 * A damaged file or wrong value in a segment.
 *
 * @param periods the periods whose answers it can make wrong
 * @param dictionary the id of the dictionary at fault, if one is
 */
record AuditFinding(Kind kind, Segment segment, PeriodSet periods, Optional<String> dictionary, String detail) {
    /** What has to be rebuilt. */
    enum Kind {
        PERIODS,
        ROLL_UP
    }

    static AuditFinding inPeriods(Segment segment, PeriodSet periods, String detail) {
        return new AuditFinding(Kind.PERIODS, segment, periods, Optional.empty(), detail);
    }

    static AuditFinding inRollUp(Segment segment, String detail) {
        return new AuditFinding(Kind.ROLL_UP, segment, PeriodSet.of(segment.range()), Optional.empty(), detail);
    }

    static PeriodSet periodsOf(Collection<AuditFinding> findings, Kind kind) {
        return PeriodSet.unionOf(
                findings.stream().filter(finding -> finding.kind == kind).map(AuditFinding::periods));
    }

    AuditReport.Mismatch toMismatch() {
        Timeline timeline = segment.axis().timeline();
        return new AuditReport.Mismatch(
                TimeRange.of(timeline, periods.span()), TimeRange.of(timeline, segment.range()), detail);
    }
}
