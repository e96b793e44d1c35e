package dev.galena.segment;

import dev.galena.catalog.Segment;
import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.PeriodSet;
import java.util.List;
import java.util.Set;

/**
 * The work of one commit: which segments to replace, and by what.
 *
 * @param ranges those of the new segments. Built periods outside them are dropped.
 * @param fromSource the periods to read from the source; the others are taken from the replaced segments
 * @param appended those of {@code fromSource} that keep their layers, and of which only the gained files are read
 * @param removed built periods inside the ranges that have no rows any more
 * @param renumbered dictionaries to start afresh; the plan must replace every period that uses them
 * @param shared whether all the new segments share one layer. They then take nothing from the replaced ones.
 */
public record SegmentPlan(
        List<Segment> replaced,
        List<PeriodRange> ranges,
        PeriodSet fromSource,
        PeriodSet appended,
        PeriodSet removed,
        Set<String> renumbered,
        boolean shared) {
    public SegmentPlan(List<Segment> replaced, List<PeriodRange> ranges, PeriodSet fromSource, PeriodSet removed) {
        this(replaced, ranges, fromSource, PeriodSet.EMPTY, removed, Set.of(), false);
    }

    /** The periods whose layers are replaced by what the source has. */
    public PeriodSet rebuilt() {
        return fromSource.minus(appended);
    }

    /** Whether it changes the bounds of segments, and not only their content. */
    public boolean reshapes() {
        return !replaced.isEmpty()
                && !replaced.stream().map(Segment::range).toList().equals(ranges);
    }
}
