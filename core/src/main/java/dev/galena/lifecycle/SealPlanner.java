package dev.galena.lifecycle;

import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.segment.SegmentPlan;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.PeriodStatus;
import dev.galena.source.LoggedLocation;
import dev.galena.source.PeriodFingerprint;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Plans a seal. A period may be sealed only if all its source rows will be in the cube. It does no I/O. */
final class SealPlanner {
    private final CubeStatus status;
    private final Timeline timeline;
    private final List<GalenaException> refusals = new ArrayList<>();
    private final PeriodSet rebuilt;
    private PeriodSet accepted;

    SealPlanner(CubeStatus status, PeriodSet requested) {
        this(status, requested, PeriodSet.EMPTY);
    }

    /**
     * Starts by refusing the periods that no build could make complete.
     *
     * @param deletable periods whose vanished rows the user has agreed to lose, so that they can be rebuilt with the
     *     rows that arrived late
     */
    SealPlanner(CubeStatus status, PeriodSet requested, PeriodSet deletable) {
        this.status = status;
        timeline = status.cube().timeline();
        accepted = requested;
        if (!status.emptiedTables().isEmpty()) {
            refuse(
                    requested,
                    status.where(period -> true),
                    ErrorCode.SOURCE_VANISHED,
                    String.join(", ", status.emptiedTables())
                            + " has lost all its rows. Restore them, or accept that with `galena sync --allow-deletes`.");
        }
        PeriodSet withLateRows = status.where(period -> !period.change().added().isEmpty());
        rebuilt = status.vanished().intersect(withLateRows).intersect(deletable);
        PeriodSet sourceless = status.frozen().union(status.vanished()).minus(rebuilt);
        PeriodSet late = withLateRows.intersect(sourceless).intersect(accepted);
        if (!late.isEmpty()) {
            refuse(
                    late,
                    late,
                    ErrorCode.CONFLICT,
                    "it has lost source files or rows, so it cannot be built again with the rows of "
                            + LoggedLocation.describe(status.period(late.span().from())
                                    .change()
                                    .added()
                                    .get(0)
                                    .location())
                            + ". Restore what was lost, or take the late rows out of the table.");
        }
        PeriodSet damaged = status.damaged().intersect(sourceless).intersect(accepted);
        refuse(
                damaged,
                damaged,
                ErrorCode.STORAGE,
                "its stored data is damaged, and its source is gone. Restore the warehouse or the source from a backup.");
    }

    /** The accepted periods that have already lost their source. Sealing freezes them. */
    PeriodSet periodsToFreeze() {
        return status.vanished().intersect(accepted).minus(rebuilt);
    }

    /** Whether undated rows that the cube lacks lie in the same files as the periods to seal. */
    boolean needsUndatedRows() {
        return !periodsSharingFilesWith(status.needingBuild().intersect(PeriodSet.UNDATED))
                .isEmpty();
    }

    /**
     * Refuses the periods that will still be out of date after the update, and plans the seal of the rest.
     *
     * @param steps those of the update
     * @param covered the ranges of the segments after the update
     * @param recheck whether to verify the stored files of periods that are already sealed, too
     */
    SealPlan plan(List<SegmentPlan> steps, PeriodSet covered, boolean recheck) {
        PeriodSet updated =
                PeriodSet.unionOf(steps.stream().map(step -> step.fromSource().union(step.removed())));
        PeriodSet behind = status.needingBuild().minus(updated);
        PeriodSet stale = behind.intersect(accepted);
        refuse(stale, stale, ErrorCode.CONFLICT, "it could not be built. Fix that, and seal again.");
        PeriodSet undated = behind.union(status.vanished().minus(updated)).intersect(PeriodSet.UNDATED);
        // Undated rows that vanished with these periods are frozen with them. The other undated rows are then built
        // right after the seal.
        if (!freezesAllVanishedUndatedRows()) {
            PeriodSet sharing = periodsSharingFilesWith(undated);
            refuse(
                    sharing,
                    sharing,
                    ErrorCode.CONFLICT,
                    "its files also hold undated rows, which could not be built. Run `galena sync`, and seal again.");
        }
        PeriodSet added = covered.intersect(accepted).minus(status.sealed());
        if (!covered.overlaps(accepted)) {
            return SealPlan.NONE;
        }
        PeriodSet checked = recheck ? accepted : added;
        // An appended period keeps its stored files, so those are verified too.
        PeriodSet replaced = updated.minus(PeriodSet.unionOf(steps.stream().map(SegmentPlan::appended)));
        return new SealPlan(
                accepted,
                added,
                checked.isEmpty() ? checked : checked.union(PeriodSet.UNDATED).minus(replaced));
    }

    /**
     * Whether the seal freezes every vanished undated period. While one stays vanished, no undated rows can be built.
     */
    private boolean freezesAllVanishedUndatedRows() {
        List<Integer> vanished = status.vanished().intersect(PeriodSet.UNDATED).periods();
        if (vanished.isEmpty() || periodsToFreeze().isEmpty()) {
            return false;
        }
        Set<String> files = new HashSet<>(filesLostBy(periodsToFreeze()));
        files.removeAll(filesLostBy(status.where(period -> !period.frozen())
                .minus(periodsToFreeze())
                .minus(PeriodSet.UNDATED)));
        return vanished.stream()
                .allMatch(period -> !Collections.disjoint(files, filesLostBy(PeriodSet.of(List.of(period)))));
    }

    private Set<String> filesLostBy(PeriodSet periods) {
        return PeriodStatus.lostFiles(
                periods.periods().stream().map(status::period).toList());
    }

    List<GalenaException> refusals() {
        return refusals;
    }

    private PeriodSet periodsSharingFilesWith(PeriodSet undated) {
        Set<String> files = undated.periods().stream()
                .map(status::period)
                .flatMap(period -> hasSameFiles(period)
                        ? period.source().stream().flatMap(rows -> rows.slices().stream())
                        : period.change().added().stream())
                .map(PeriodFingerprint.Slice::location)
                .collect(Collectors.toSet());
        return files.isEmpty()
                ? PeriodSet.EMPTY
                : status.where(period -> period.source().stream()
                                .flatMap(rows -> rows.slices().stream())
                                .anyMatch(slice -> files.contains(slice.location())))
                        .intersect(accepted);
    }

    /** Whether a period has neither lost nor gained rows. If it needs a build anyway, all its files are affected. */
    private static boolean hasSameFiles(PeriodStatus period) {
        return period.change().lost().isEmpty() && period.change().added().isEmpty();
    }

    private void refuse(PeriodSet periods, PeriodSet toReport, ErrorCode code, String why) {
        PeriodSet shown = toReport.intersect(periods);
        if (!shown.isEmpty()) {
            refusals.add(new GalenaException(
                    code,
                    "Keep the source of " + timeline.format(shown) + ": "
                            + status.cube().name() + " cannot seal it, because " + why));
        }
        accepted = accepted.minus(periods);
    }
}
