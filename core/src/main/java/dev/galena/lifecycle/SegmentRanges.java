package dev.galena.lifecycle;

import dev.galena.catalog.Segment;
import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.segment.SegmentPlan;
import java.util.List;

/** Arithmetic on the period ranges of segments. */
final class SegmentRanges {
    private SegmentRanges() {}

    /** All periods in the segments' ranges, including those without rows. */
    static PeriodSet of(List<Segment> segments) {
        return new PeriodSet(segments.stream().map(Segment::range).toList());
    }

    static List<Segment> overlapping(List<Segment> segments, PeriodRange range) {
        return segments.stream()
                .filter(segment -> segment.range().overlaps(range))
                .toList();
    }

    /** The periods that a segment covers before a step, and none covers after it. */
    static PeriodSet droppedBy(SegmentPlan step) {
        return of(step.replaced()).minus(new PeriodSet(step.ranges()));
    }
}
