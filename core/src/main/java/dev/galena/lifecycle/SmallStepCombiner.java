package dev.galena.lifecycle;

import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.segment.SegmentPlan;
import dev.galena.snapshot.CubeStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Combines a run of small steps into one, whose segments share one layer and one commit. Otherwise their files and
 * commits would cost far more than their rows. It does no I/O.
 */
final class SmallStepCombiner {
    /** A step is small if it has at most this many source rows. */
    private static final long MAX_STEP_ROWS = 5_000;

    /** Bounds what a query of one segment must read, and the work that a crash loses. */
    private static final long MAX_COMBINED_ROWS = 100_000;

    /** Fewer steps are quick enough one by one, and so get files and roll-ups of their own. */
    private static final int MIN_STEPS = 12;

    private SmallStepCombiner() {}

    /** The same work in the same order, in fewer steps. */
    static List<SegmentPlan> combine(List<SegmentPlan> steps, CubeStatus status) {
        List<SegmentPlan> result = new ArrayList<>();
        int start = 0;
        while (start < steps.size()) {
            List<SegmentPlan> run = smallSteps(steps.subList(start, steps.size()), status);
            boolean combined = run.size() >= MIN_STEPS;
            result.add(combined ? shared(run) : steps.get(start));
            start += combined ? run.size() : 1;
        }
        return result;
    }

    /** The first steps that fit in one. New segments are not mixed with rebuilt ones, which would count as a merge. */
    private static List<SegmentPlan> smallSteps(List<SegmentPlan> steps, CubeStatus status) {
        boolean added = steps.get(0).replaced().isEmpty();
        long total = 0;
        for (int i = 0; i < steps.size(); i++) {
            SegmentPlan step = steps.get(i);
            long rows = status.rowCount(step.fromSource(), PeriodSet.EMPTY);
            total += rows;
            if (!comesWhollyFromSource(step)
                    || step.replaced().isEmpty() != added
                    || rows > MAX_STEP_ROWS
                    || total > MAX_COMBINED_ROWS) {
                return steps.subList(0, i);
            }
        }
        return steps;
    }

    private static boolean comesWhollyFromSource(SegmentPlan step) {
        return step.ranges().size() == 1
                && !step.fromSource().isEmpty()
                && !step.fromSource().overlaps(PeriodSet.UNDATED)
                && step.appended().isEmpty()
                && step.removed().isEmpty()
                && step.renumbered().isEmpty()
                && !step.reshapes()
                && step.replaced().stream().allMatch(old -> step.fromSource().containsAll(old.builtPeriods()));
    }

    private static SegmentPlan shared(List<SegmentPlan> run) {
        List<PeriodRange> ranges =
                run.stream().flatMap(step -> step.ranges().stream()).toList();
        return new SegmentPlan(
                run.stream().flatMap(step -> step.replaced().stream()).toList(),
                ranges,
                PeriodSet.unionOf(run.stream().map(SegmentPlan::fromSource)),
                PeriodSet.EMPTY,
                PeriodSet.EMPTY,
                Set.of(),
                true);
    }
}
