package dev.galena.lifecycle;

import dev.galena.engine.Cancellation;
import dev.galena.model.TimeRange;
import dev.galena.segment.Progress;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * How to run an audit. Start from {@link #defaults}.
 *
 * @param sample how many periods to recompute; if absent, as the cube's {@code audit} settings say
 * @param range if present, exactly its periods are recomputed
 * @param all whether to recompute every period, whatever the sample
 * @param repair whether to repair what is wrong. A scheduled audit passes the cube's own {@code repair} setting.
 * @param user whom the history names for repairs; by default the operating system's user
 */
public record AuditOptions(
        OptionalInt sample,
        Optional<TimeRange> range,
        boolean all,
        boolean repair,
        Progress progress,
        Cancellation cancellation,
        String user) {
    public AuditOptions {
        if (sample.orElse(1) < 1) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    "A sample needs at least 1 period, but it is " + sample.getAsInt() + ".");
        }
    }

    public static AuditOptions defaults() {
        return new AuditOptions(
                OptionalInt.empty(),
                Optional.empty(),
                false,
                false,
                Progress.SILENT,
                new Cancellation(),
                UpdateOptions.systemUser());
    }

    public AuditOptions withSample(int value) {
        return new AuditOptions(OptionalInt.of(value), range, all, repair, progress, cancellation, user);
    }

    public AuditOptions withRange(String from, String to) {
        return new AuditOptions(
                sample,
                Optional.of(new TimeRange(Optional.of(from), Optional.of(to))),
                all,
                repair,
                progress,
                cancellation,
                user);
    }

    public AuditOptions withAll(boolean value) {
        return new AuditOptions(sample, range, value, repair, progress, cancellation, user);
    }

    public AuditOptions withRepair(boolean value) {
        return new AuditOptions(sample, range, all, value, progress, cancellation, user);
    }

    public AuditOptions withProgress(Progress value) {
        return new AuditOptions(sample, range, all, repair, value, cancellation, user);
    }

    public AuditOptions withCancellation(Cancellation value) {
        return new AuditOptions(sample, range, all, repair, progress, value, user);
    }

    public AuditOptions withUser(String value) {
        return new AuditOptions(sample, range, all, repair, progress, cancellation, value);
    }
}
