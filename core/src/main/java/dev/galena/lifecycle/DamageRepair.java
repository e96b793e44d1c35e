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
 * Mends the damage that the catalog has recorded. A damaged period is built again like a stale one. This class does
 * the rest: it renumbers dictionaries, derives roll-ups again, and reports what cannot be mended.
 */
public final class DamageRepair {
    static final String WHY = "repair";

    private final UpdateRun update;
    private final CubeDefinition cube;
    private final boolean dryRun;

    private DamageRepair(UpdateRun update, CubeDefinition cube, boolean dryRun) {
        this.update = update;
        this.cube = cube;
        this.dryRun = dryRun;
    }

    /** Runs work that builds the damaged periods among others. Fails afterwards if any period is still damaged. */
    static void around(
            Workspace workspace, UpdateRun update, CubeDefinition cube, UpdateOptions options, Runnable work) {
        workspace.checksumVerifier().verifySuspects(update.state(), options.cancellation());
        new DamageRepair(update, cube, options.dryRun()).around(work);
    }

    /** Mends all that is damaged, and does nothing else. */
    public static UpdateReport run(Workspace workspace, CubeDefinition cube, UpdateOptions options) {
        return UpdateRun.run(
                workspace,
                cube.name(),
                options,
                update -> around(workspace, update, cube, options, () -> update.carryOut(cube, DamageRepair::rebuild)));
    }

    private void around(Runnable work) {
        mendDictionariesAndRollUps();
        CubeState before = update.state();
        try {
            work.run();
        } catch (GalenaException fault) {
            if (!ChecksumVerifier.isDamage(fault) || update.state().damage().equals(before.damage())) {
                throw fault;
            }
            // No plan of the work's own gets round a dictionary that it has found damaged.
            mendDictionariesAndRollUps();
            work.run();
        }
        if (!dryRun) {
            mendDictionariesAndRollUps();
            Set<Integer> due = update.state().damagedPeriods().keySet();
            if (!before.damagedPeriods().keySet().containsAll(due)) {
                // A query may have found more since the work was planned.
                update.carryOut(cube, DamageRepair::rebuild);
            }
            requireMended(update.state(), due);
        }
    }

    private void mendDictionariesAndRollUps() {
        // A dry run changes nothing, so the work would list a dictionary's periods a second time.
        if (!dryRun && !damagedDictionaries(update.state()).isEmpty()) {
            update.carryOut(cube, DamageRepair::renumber);
        }
        if (!lackingRollUp(update.state()).isEmpty()) {
            update.carryOut(cube, DamageRepair::deriveRollUps);
        }
    }

    private void requireMended(CubeState state, Set<Integer> periods) {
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

    private static UpdatePlan rebuild(UpdatePlanner planner) {
        CubeStatus status = planner.status();
        if (!status.segmentsOnOtherAxis().isEmpty()) {
            return UpdatePlan.refusing(new GalenaException(
                    ErrorCode.CONFLICT,
                    status.cube().name()
                            + " was built under other time settings. Run `galena sync` to build it anew."));
        }
        return UpdatePlan.of(steps(planner, status.damaged()), WHY);
    }

    /** It leaves out the periods that have lost their source. */
    private static List<SegmentPlan> steps(UpdatePlanner planner, PeriodSet periods) {
        return planner.rebuild(periods, UpdateOptions.defaults(), WHY).segments();
    }

    private static Set<String> damagedDictionaries(CubeState state) {
        return state.settings().dictionaries().entrySet().stream()
                .filter(dictionary -> dictionary.getValue().stream()
                        .anyMatch(file -> state.damage().of(file).isPresent()))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    /** One commit replaces every user of a dictionary, because bitmaps of two numberings must never meet. */
    private static UpdatePlan renumber(UpdatePlanner planner) {
        CubeStatus status = planner.status();
        Set<String> dictionaries = damagedDictionaries(status.state());
        PeriodSet users = PeriodSet.unionOf(status.segments().stream()
                .flatMap(segment -> dictionaries.stream().map(segment::periodsEncodedWith)));
        List<SegmentPlan> steps = steps(planner, users);
        PeriodSet fromSource = PeriodSet.unionOf(steps.stream().map(SegmentPlan::fromSource));
        PeriodSet removed = PeriodSet.unionOf(steps.stream().map(SegmentPlan::removed));
        if (steps.isEmpty() || !fromSource.union(removed).containsAll(users)) {
            return UpdatePlan.of(List.of(), WHY);
        }
        List<Segment> replaced = steps.stream()
                .flatMap(step -> step.replaced().stream())
                .sorted(Comparator.comparingInt(segment -> segment.range().from()))
                .toList();
        List<PeriodRange> ranges = steps.stream()
                .flatMap(step -> step.ranges().stream())
                .sorted(Comparator.comparingInt(PeriodRange::from))
                .toList();
        return UpdatePlan.of(List.of(new SegmentPlan(replaced, ranges, fromSource, removed, dictionaries)), WHY);
    }

    /** The segments of sound periods whose roll-up is damaged, or was left out while one of them was. */
    private static List<Segment> lackingRollUp(CubeState state) {
        PeriodSet damaged = PeriodSet.of(state.damagedPeriods().keySet());
        return state.segments().stream()
                .filter(segment -> segment.periods().size() > 1
                        && !damaged.overlaps(segment.range())
                        && (segment.rollUp().isEmpty()
                                || state.rollUpDamage(segment).isPresent()))
                .toList();
    }

    private static UpdatePlan deriveRollUps(UpdatePlanner planner) {
        CubeStatus status = planner.status();
        return UpdatePlan.of(
                lackingRollUp(status.state()).stream()
                        .filter(status.segments()::contains)
                        .map(segment -> new SegmentPlan(
                                List.of(segment), List.of(segment.range()), PeriodSet.EMPTY, PeriodSet.EMPTY))
                        .toList(),
                WHY);
    }
}
