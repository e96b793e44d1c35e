package dev.galena.lifecycle;

import dev.galena.catalog.ChecksumVerifier;
import dev.galena.catalog.CubeState;
import dev.galena.catalog.Segment;
import dev.galena.model.CubeDefinition;
import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.segment.SegmentPlan;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.Workspace;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Collectors;

/**
 * Repairs the damage that the catalog has recorded. A damaged period is rebuilt by the update, like a stale one. This
 * class does the rest: it rebuilds damaged dictionaries, derives roll-ups again, and reports what cannot be repaired.
 */
public final class DamageRepair {
    static final String REASON = "repair";

    private final UpdateRun update;
    private final CubeDefinition cube;
    private final boolean dryRun;

    private DamageRepair(UpdateRun update, CubeDefinition cube, boolean dryRun) {
        this.update = update;
        this.cube = cube;
        this.dryRun = dryRun;
    }

    /**
     * Runs an update that rebuilds damaged periods along with its other work, and repairs the remaining damage before
     * and after it. Fails afterwards if any period is still damaged.
     */
    static void runWithRepair(
            Workspace workspace, UpdateRun update, CubeDefinition cube, UpdateOptions options, Runnable work) {
        workspace.checksumVerifier().verifySuspects(update.state(), options.cancellation());
        new DamageRepair(update, cube, options.dryRun()).runWithRepair(work);
    }

    /** Runs an update that only repairs damage. */
    public static UpdateReport run(Workspace workspace, CubeDefinition cube, UpdateOptions options) {
        return UpdateRun.run(
                workspace,
                cube.name(),
                options,
                update -> runWithRepair(
                        workspace,
                        update,
                        cube,
                        options,
                        () -> update.planAndExecute(cube, DamageRepair::planRebuild)));
    }

    private void runWithRepair(Runnable work) {
        repairDictionariesAndRollUps();
        CubeState before = update.state();
        try {
            work.run();
        } catch (GalenaException fault) {
            if (!ChecksumVerifier.isDamage(fault) || update.state().damage().equals(before.damage())) {
                throw fault;
            }
            // The work has found new damage. If that is in a dictionary, the work cannot succeed until it is rebuilt.
            repairDictionariesAndRollUps();
            work.run();
        }
        if (!dryRun) {
            repairDictionariesAndRollUps();
            Set<Integer> due = update.state().damagedPeriods().keySet();
            if (!before.damagedPeriods().keySet().containsAll(due)) {
                // A query may have recorded more damage since the work was planned.
                update.planAndExecute(cube, DamageRepair::planRebuild);
            }
            requireRepaired(update.state(), due);
        }
    }

    private void repairDictionariesAndRollUps() {
        // A dry run skips this. It changes nothing, so the update would list the dictionary's periods again.
        if (!dryRun && !damagedDictionaries(update.state()).isEmpty()) {
            update.planAndExecute(cube, DamageRepair::planDictionaryRebuild);
        }
        if (!segmentsNeedingRollUp(update.state()).isEmpty()) {
            update.planAndExecute(cube, DamageRepair::planRollUps);
        }
    }

    private void requireRepaired(CubeState state, Set<Integer> periods) {
        SortedMap<Integer, String> left = state.damagedPeriods();
        left.keySet().retainAll(periods);
        if (!left.isEmpty()) {
            throw new GalenaException(
                    ErrorCode.STORAGE,
                    state.segments().get(0).axis().timeline().format(PeriodSet.of(left.keySet())) + " of " + cube.name()
                            + " is damaged, and could not be built again from its source: " + left.get(left.firstKey())
                            + ". Restore "
                            + (state.periodsWithWrongValues().isEmpty() ? "the damaged files" : "the warehouse")
                            + " from a backup, or restore the source. `galena drop --force` gives the range up.");
        }
    }

    private static UpdatePlan planRebuild(UpdatePlanner planner) {
        CubeStatus status = planner.status();
        if (!status.segmentsOnOtherAxis().isEmpty()) {
            return UpdatePlan.refusing(new GalenaException(
                    ErrorCode.CONFLICT,
                    status.cube().name()
                            + " was built under other time settings. Run `galena sync` to build it anew."));
        }
        return UpdatePlan.of(rebuildSteps(planner, status.damaged()), REASON);
    }

    /** The steps that rebuild these periods, except those that have lost their source. */
    private static List<SegmentPlan> rebuildSteps(UpdatePlanner planner, PeriodSet periods) {
        return planner.rebuild(periods, UpdateOptions.defaults(), REASON).steps();
    }

    private static Set<String> damagedDictionaries(CubeState state) {
        return state.settings().dictionaries().entrySet().stream()
                .filter(dictionary -> dictionary.getValue().stream()
                        .anyMatch(file -> state.damage().of(file).isPresent()))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    /**
     * Rebuilds every period that uses a damaged dictionary. They are replaced in one commit, because bitmaps with the
     * old codes must never be merged with bitmaps with the new ones.
     */
    private static UpdatePlan planDictionaryRebuild(UpdatePlanner planner) {
        CubeStatus status = planner.status();
        Set<String> dictionaries = damagedDictionaries(status.state());
        PeriodSet encoded = PeriodSet.unionOf(status.segments().stream()
                .flatMap(segment -> dictionaries.stream().map(segment::periodsEncodedWith)));
        List<SegmentPlan> steps = rebuildSteps(planner, encoded);
        PeriodSet fromSource = PeriodSet.unionOf(steps.stream().map(SegmentPlan::fromSource));
        PeriodSet removed = PeriodSet.unionOf(steps.stream().map(SegmentPlan::removed));
        if (steps.isEmpty() || !fromSource.union(removed).containsAll(encoded)) {
            return UpdatePlan.of(List.of(), REASON);
        }
        List<Segment> replaced = steps.stream()
                .flatMap(step -> step.replaced().stream())
                .sorted(Comparator.comparingInt(segment -> segment.range().from()))
                .toList();
        List<PeriodRange> ranges = steps.stream()
                .flatMap(step -> step.ranges().stream())
                .sorted(Comparator.comparingInt(PeriodRange::from))
                .toList();
        return UpdatePlan.of(
                List.of(new SegmentPlan(replaced, ranges, fromSource, PeriodSet.EMPTY, removed, dictionaries, false)),
                REASON);
    }

    /**
     * The segments whose periods are all intact, but whose roll-up is damaged or missing. A roll-up is left out while
     * one of its periods is damaged. A segment that shares its layer needs none. */
    private static List<Segment> segmentsNeedingRollUp(CubeState state) {
        PeriodSet damaged = PeriodSet.of(state.damagedPeriods().keySet());
        return state.segments().stream()
                .filter(segment -> segment.periods().size() > 1
                        && !damaged.overlaps(segment.range())
                        && ((segment.rollUp().isEmpty() && !segment.sharesLayer())
                                || state.rollUpDamage(segment).isPresent()))
                .toList();
    }

    private static UpdatePlan planRollUps(UpdatePlanner planner) {
        CubeStatus status = planner.status();
        return UpdatePlan.of(
                segmentsNeedingRollUp(status.state()).stream()
                        .filter(status.segments()::contains)
                        .map(segment -> new SegmentPlan(
                                List.of(segment), List.of(segment.range()), PeriodSet.EMPTY, PeriodSet.EMPTY))
                        .toList(),
                REASON);
    }
}
