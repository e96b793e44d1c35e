package dev.galena.lifecycle;

import dev.galena.engine.Cancellation;
import dev.galena.model.TimeRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.segment.Progress;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.List;

/**
 * How to run an update. Start from {@link #defaults}.
 *
 * @param dryRun only report the plan
 * @param allowDeletes allow the removal of every period whose source has vanished by the time that the update runs
 * @param allowEmpty allow {@code build} for a range that has no source rows
 * @param force allow {@code drop} to remove periods of which the cube may hold the only copy
 * @param confirmed the ranges that may be removed although the cube may hold their only copy. Use it instead of
 *     {@code allowDeletes} and {@code force}, which apply to all ranges.
 * @param merging whether {@code sync} runs the merges that are due. A first load writes merged segments either way.
 * @param user whom the history names for the changes; by default the operating system's user
 */
public record UpdateOptions(
        boolean dryRun,
        boolean allowDeletes,
        boolean allowEmpty,
        boolean force,
        List<TimeRange> confirmed,
        boolean merging,
        Progress progress,
        Cancellation cancellation,
        String user) {
    public UpdateOptions {
        confirmed = List.copyOf(confirmed);
        if (!confirmed.isEmpty() && (allowDeletes || force)) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Give either the ranges to confirm, or " + (force ? "--force" : "--allow-deletes")
                            + ", which covers all ranges.");
        }
    }

    public static UpdateOptions defaults() {
        return new UpdateOptions(
                false, false, false, false, List.of(), true, Progress.SILENT, new Cancellation(), systemUser());
    }

    public UpdateOptions withDryRun(boolean value) {
        return new UpdateOptions(
                value, allowDeletes, allowEmpty, force, confirmed, merging, progress, cancellation, user);
    }

    public UpdateOptions withAllowDeletes(boolean value) {
        return new UpdateOptions(dryRun, value, allowEmpty, force, confirmed, merging, progress, cancellation, user);
    }

    public UpdateOptions withAllowEmpty(boolean value) {
        return new UpdateOptions(dryRun, allowDeletes, value, force, confirmed, merging, progress, cancellation, user);
    }

    public UpdateOptions withForce(boolean value) {
        return new UpdateOptions(
                dryRun, allowDeletes, allowEmpty, value, confirmed, merging, progress, cancellation, user);
    }

    public UpdateOptions withConfirmed(List<TimeRange> value) {
        return new UpdateOptions(dryRun, allowDeletes, allowEmpty, force, value, merging, progress, cancellation, user);
    }

    public UpdateOptions withMerging(boolean value) {
        return new UpdateOptions(
                dryRun, allowDeletes, allowEmpty, force, confirmed, value, progress, cancellation, user);
    }

    public UpdateOptions withProgress(Progress value) {
        return new UpdateOptions(
                dryRun, allowDeletes, allowEmpty, force, confirmed, merging, value, cancellation, user);
    }

    public UpdateOptions withCancellation(Cancellation value) {
        return new UpdateOptions(dryRun, allowDeletes, allowEmpty, force, confirmed, merging, progress, value, user);
    }

    public UpdateOptions withUser(String value) {
        return new UpdateOptions(
                dryRun, allowDeletes, allowEmpty, force, confirmed, merging, progress, cancellation, value);
    }

    /** The operating system's user. */
    public static String systemUser() {
        return System.getProperty("user.name");
    }

    /** The periods that {@code sync} and {@code build} may remove or replace though their source has vanished. */
    public PeriodSet deletable(Timeline timeline) {
        return allowDeletes ? PeriodSet.ALL : ConfirmedRanges.periods(confirmed, timeline);
    }

    /** The periods that {@code drop} may remove though the cube may hold their only copy. */
    PeriodSet droppable(Timeline timeline) {
        return force ? PeriodSet.ALL : ConfirmedRanges.periods(confirmed, timeline);
    }
}
