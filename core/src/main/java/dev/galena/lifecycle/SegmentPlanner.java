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
import java.util.Set;
import java.util.function.Predicate;

/**
 * Turns the periods that need a build into an ordered list of steps. A step is a {@link SegmentPlan}: the segments to
 * write in one commit. It does no I/O.
 */
final class SegmentPlanner {
    /** Undated rows from sealed files have a segment of their own, so that most updates need not rewrite them. */
    private static final List<PeriodRange> UNDATED_SEGMENTS =
            List.of(new PeriodRange(Timeline.FIRST_UNDATED, Timeline.UNDATED), PeriodRange.of(Timeline.UNDATED));

    private final CubeStatus status;
    private final PeriodSet failed;
    private final PeriodSet hasSource;
    private final PeriodSet appendable;

    /**
     * Creates a planner for one status of a cube.
     *
     * @param failed the periods whose build has already failed in this update
     * @param appendable the periods for which it is enough to read the files that they have gained
     */
    SegmentPlanner(CubeStatus status, PeriodSet failed, PeriodSet appendable) {
        this.appendable = appendable;
        this.status = status;
        this.failed = failed;
        hasSource = status.where(period -> period.source().isPresent());
    }

    List<SegmentPlan> plan(
            MergePolicy mergePolicy, List<Segment> live, PeriodSet due, Predicate<Segment> needsRewrite) {
        // Damaged periods are rebuilt along with any other work on their segment. Those that cannot be rebuilt are
        // carried over unchanged.
        PeriodSet repairable =
                status.damaged().intersect(status.needingBuild().minus(failed).union(due));
        // A segment that stays damaged cannot get a new roll-up, so merging it or changing its cuboids would gain
        // nothing.
        PeriodSet unrepairable = SegmentRanges.of(live.stream()
                .filter(segment -> status.damaged().minus(repairable).overlaps(segment.range()))
                .toList());
        Predicate<Segment> rewrite = segment -> !unrepairable.overlaps(segment.range()) && needsRewrite.test(segment);
        List<Segment> dated = live.stream()
                .filter(segment -> !Timeline.isUndated(segment.range().from()))
                .toList();
        PeriodSet added = due.intersect(hasSource).minus(SegmentRanges.of(live)).minus(PeriodSet.UNDATED);
        List<SegmentPlan> plans = new ArrayList<>();
        for (MergePolicy.Group group : mergePolicy.avoiding(unrepairable).group(dated, added)) {
            if (due.overlaps(group.range())
                    || group.segments().size() > 1
                    || group.segments().stream().anyMatch(rewrite)) {
                plans.add(step(group.segments(), List.of(group.range()), due.union(repairable)));
            }
        }
        undatedStep(live, due, repairable, rewrite).ifPresent(plans::add);
        plans.sort(Comparator.comparingInt(this::priority)
                .thenComparingInt(plan -> -plan.ranges().get(0).from()));
        return plans;
    }

    /** Rows move between the undated periods, so all are built in one commit, or none is. */
    private Optional<SegmentPlan> undatedStep(
            List<Segment> live, PeriodSet wanted, PeriodSet repairable, Predicate<Segment> needsRewrite) {
        PeriodSet all = status.needingBuild().union(wanted).intersect(PeriodSet.UNDATED);
        boolean possible = wanted.overlaps(PeriodSet.UNDATED)
                && !failed.overlaps(PeriodSet.UNDATED)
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
                        due.union(repairable)));
    }

    private SegmentPlan step(List<Segment> replaced, List<PeriodRange> ranges, PeriodSet due) {
        PeriodSet work = due.intersect(new PeriodSet(ranges));
        return new SegmentPlan(
                replaced,
                ranges,
                work.intersect(hasSource),
                work.intersect(appendable),
                work.minus(hasSource),
                Set.of(),
                false);
    }

    /**
     * Lower runs first: new periods, then stale ones, then merges, then periods that only lack what was added to the
     * model.
     */
    private int priority(SegmentPlan plan) {
        return plan.fromSource().union(plan.removed()).periods().stream()
                .map(period -> status.period(period).condition())
                .mapToInt(condition -> condition == Condition.UNBUILT ? 0 : condition == Condition.INCOMPLETE ? 3 : 1)
                .min()
                .orElse(2);
    }
}
