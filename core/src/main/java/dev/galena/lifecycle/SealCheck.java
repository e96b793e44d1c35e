package dev.galena.lifecycle;

import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.PeriodStatus;
import dev.galena.source.PeriodFingerprint;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Decides which periods may be sealed: those whose every source row will be in the cube. It does no I/O. */
final class SealCheck {
    private final CubeStatus status;
    private final Timeline timeline;
    private final List<GalenaException> refusals = new ArrayList<>();
    private final PeriodSet rebuilt;
    private PeriodSet accepted;

    SealCheck(CubeStatus status, PeriodSet asked) {
        this(status, asked, PeriodSet.EMPTY);
    }

    /**
     * Refuses at once what no build could make whole.
     *
     * @param deletable periods that may lose their vanished rows, and so can be built again with their late ones
     */
    SealCheck(CubeStatus status, PeriodSet asked, PeriodSet deletable) {
        this.status = status;
        timeline = status.cube().timeline();
        accepted = asked;
        if (!status.emptiedTables().isEmpty()) {
            refuse(
                    asked,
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
                    "it has lost source files, so it cannot be built again with the rows of "
                            + status.period(late.span().from())
                                    .change()
                                    .added()
                                    .get(0)
                                    .location()
                            + ". Restore the lost files, or move the late ones out of the table.");
        }
        PeriodSet damaged = status.damaged().intersect(sourceless).intersect(accepted);
        refuse(
                damaged,
                damaged,
                ErrorCode.STORAGE,
                "its stored data is damaged, and its source is gone. Restore the warehouse or the source from a backup.");
    }

    /** The periods that have lost their source, and that the seal keeps for good. */
    PeriodSet freezing() {
        return status.vanished().intersect(accepted).minus(rebuilt);
    }

    /** Whether undated rows that the cube lacks lie in the same files as the periods to seal. */
    boolean needsUndatedRows() {
        return !sharingFilesWith(status.needingBuild().intersect(PeriodSet.UNDATED))
                .isEmpty();
    }

    /**
     * Refuses what the update leaves behind, and plans the rest.
     *
     * @param updated the periods that it builds or removes
     * @param covered the ranges of the segments afterwards
     * @param recheck whether to read the stored files of periods that are sealed already
     */
    SealPlan after(PeriodSet updated, PeriodSet covered, boolean recheck) {
        PeriodSet behind = status.needingBuild().minus(updated);
        PeriodSet stale = behind.intersect(accepted);
        refuse(stale, stale, ErrorCode.CONFLICT, "it could not be built. Mend that, and seal again.");
        PeriodSet undated = behind.union(status.vanished().minus(updated)).intersect(PeriodSet.UNDATED);
        // Undated rows that went with these periods freeze with them, and the others are built straight afterwards.
        if (!freezesAllVanishedUndatedRows()) {
            PeriodSet sharing = sharingFilesWith(undated);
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
        return new SealPlan(
                accepted,
                added,
                checked.isEmpty() ? checked : checked.union(PeriodSet.UNDATED).minus(updated));
    }

    /** No undated rows can be built while one of their periods stays vanished. */
    private boolean freezesAllVanishedUndatedRows() {
        List<Integer> vanished = status.vanished().intersect(PeriodSet.UNDATED).periods();
        if (vanished.isEmpty() || freezing().isEmpty()) {
            return false;
        }
        Set<String> files = new HashSet<>(lostBy(freezing()));
        files.removeAll(lostBy(
                status.where(period -> !period.frozen()).minus(freezing()).minus(PeriodSet.UNDATED)));
        return vanished.stream()
                .allMatch(period -> !Collections.disjoint(files, lostBy(PeriodSet.of(List.of(period)))));
    }

    private Set<String> lostBy(PeriodSet periods) {
        return PeriodStatus.lostFiles(
                periods.periods().stream().map(status::period).toList());
    }

    List<GalenaException> refusals() {
        return refusals;
    }

    private PeriodSet sharingFilesWith(PeriodSet undated) {
        Set<String> files = undated.periods().stream()
                .map(status::period)
                .flatMap(period -> isUnchanged(period)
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

    /** A period that is behind though its files are the same is behind with all of them. */
    private static boolean isUnchanged(PeriodStatus period) {
        return period.change().lost().isEmpty() && period.change().added().isEmpty();
    }

    private void refuse(PeriodSet periods, PeriodSet named, ErrorCode code, String why) {
        PeriodSet shown = named.intersect(periods);
        if (!shown.isEmpty()) {
            refusals.add(new GalenaException(
                    code,
                    "Keep the source of " + timeline.format(shown) + ": "
                            + status.cube().name() + " cannot seal it, because " + why));
        }
        accepted = accepted.minus(periods);
    }
}
