package dev.galena.lifecycle;

import dev.galena.catalog.Segment;
import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.segment.SegmentPlan;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.PeriodStatus.Condition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Turns periods that are due into the steps that write their segments, in order. It does no I/O. */
final class SegmentPlanner {
    /** The undated rows that seals keep have a segment of their own, which most updates leave alone. */
    private static final List<PeriodRange> UNDATED_SEGMENTS =
            List.of(new PeriodRange(Timeline.FIRST_UNDATED, Timeline.UNDATED), PeriodRange.of(Timeline.UNDATED));

    private final CubeStatus status;
    private final PeriodSet blocked;
    private final PeriodSet hasSource;

    /** The blocked periods are those whose build has failed. */
    SegmentPlanner(CubeStatus status, PeriodSet blocked) {
        this.status = status;
        this.blocked = blocked;
        hasSource = status.where(period -> period.source().isPresent());
    }

    List<SegmentPlan> plan(
            MergePolicy mergePolicy, List<Segment> live, PeriodSet due, Predicate<Segment> needsRewrite) {
        // Damage is mended along with any other work on its segment. What cannot be is carried over as it is.
        PeriodSet mendable =
                status.damaged().intersect(status.needingBuild().minus(blocked).union(due));
        // Merging or reshaping such a segment would gain nothing, since it cannot have a new roll-up.
        PeriodSet stuck = SegmentRanges.of(live.stream()
                .filter(segment -> status.damaged().minus(mendable).overlaps(segment.range()))
                .toList());
        Predicate<Segment> rewrite = segment -> !stuck.overlaps(segment.range()) && needsRewrite.test(segment);
        List<Segment> dated = live.stream()
                .filter(segment -> !Timeline.isUndated(segment.range().from()))
                .toList();
        PeriodSet added = due.intersect(hasSource).minus(SegmentRanges.of(live)).minus(PeriodSet.UNDATED);
        List<SegmentPlan> plans = new ArrayList<>();
        for (MergePolicy.Group group : mergePolicy.avoiding(stuck).group(dated, added)) {
            if (due.overlaps(group.range())
                    || group.segments().size() > 1
                    || group.segments().stream().anyMatch(rewrite)) {
                plans.add(step(group.segments(), List.of(group.range()), due.union(mendable)));
            }
        }
        undated(live, due, mendable, rewrite).ifPresent(plans::add);
        plans.sort(Comparator.comparingInt(this::urgency)
                .thenComparingInt(plan -> -plan.ranges().get(0).from()));
        return plans;
    }

    /** Rows move between the undated periods, so all are built in one commit, or none is. */
    private Optional<SegmentPlan> undated(
            List<Segment> live, PeriodSet wanted, PeriodSet mendable, Predicate<Segment> needsRewrite) {
        PeriodSet all = status.needingBuild().union(wanted).intersect(PeriodSet.UNDATED);
        boolean possible = wanted.overlaps(PeriodSet.UNDATED)
                && !blocked.overlaps(PeriodSet.UNDATED)
                && wanted.containsAll(status.vanished().intersect(PeriodSet.UNDATED));
        PeriodSet due = possible ? all : PeriodSet.EMPTY;
        List<PeriodRange> ranges = UNDATED_SEGMENTS.stream()
                .filter(range -> due.overlaps(range)
                        || SegmentRanges.overlapping(live, range).stream().anyMatch(needsRewrite))
                .toList();
        return ranges.isEmpty()
                ? Optional.empty()
                : Optional.of(step(
                        ranges.stream()
                                .flatMap(range -> SegmentRanges.overlapping(live, range).stream())
                                .toList(),
                        ranges,
                        due.union(mendable)));
    }

    private SegmentPlan step(List<Segment> replaced, List<PeriodRange> ranges, PeriodSet due) {
        PeriodSet work = due.intersect(new PeriodSet(ranges));
        return new SegmentPlan(replaced, ranges, work.intersect(hasSource), work.minus(hasSource));
    }

    /** New periods, then stale ones, then merges, then filling in after a change of the model. */
    private int urgency(SegmentPlan plan) {
        return plan.fromSource().union(plan.removed()).periods().stream()
                .map(period -> status.period(period).condition())
                .mapToInt(condition -> condition == Condition.UNBUILT ? 0 : condition == Condition.INCOMPLETE ? 3 : 1)
                .min()
                .orElse(2);
    }
}
