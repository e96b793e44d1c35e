package dev.galena.query.plan;

import dev.galena.model.time.Timeline;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.PeriodStatus;
import dev.galena.source.LoggedLocation;
import dev.galena.source.PeriodFingerprint;
import dev.galena.sql.Expression;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;

/**
 * Finds whether another cube holds the rows that one cube's frozen periods have lost from a table with a log. The two
 * cubes' slices do not correspond, so it compares how many rows each has lost.
 */
final class LoggedCopyFinder {
    private final CubeStatus holder;
    private final CubeStatus other;
    private final boolean sameTime;
    private final Timeline coarser;

    /** Some periods of both cubes that cover the same time. If the cubes' times differ, it is all their periods. */
    private record Span(String tableId, int period) {}

    private record Loss(long rows, long digest) {
        Loss plus(Loss more) {
            return new Loss(rows + more.rows, digest + more.digest);
        }
    }

    LoggedCopyFinder(CubeStatus holder, CubeStatus other) {
        this.holder = holder;
        this.other = other;
        sameTime = timeOf(holder).equals(timeOf(other));
        coarser = Collections.max(
                List.of(holder.cube().timeline(), other.cube().timeline()), Comparator.comparing(Timeline::grain));
    }

    private static Expression timeOf(CubeStatus status) {
        return status.cube().time().column().expression();
    }

    /** Tells whether the other cube holds what one of the holder's periods has lost from the table with an id. */
    BiPredicate<Integer, String> held() {
        Map<Span, Loss> wanted = losses(holder);
        Map<Span, Loss> held = losses(other);
        return (period, tableId) -> {
            Span span = span(holder, period, tableId);
            Loss lost = Objects.requireNonNull(wanted.get(span));
            Loss kept = held.get(span);
            // Over different times, only equal digests show that equal counts are the same rows.
            return kept != null && (sameTime ? kept.rows() >= lost.rows() : kept.equals(lost));
        };
    }

    private Map<Span, Loss> losses(CubeStatus cube) {
        Map<Span, Loss> losses = new HashMap<>();
        for (int period : cube.frozen().periods()) {
            PeriodStatus status = cube.period(period);
            BiConsumer<PeriodFingerprint, Integer> add = (rows, sign) -> rows.slices()
                    .forEach(slice -> LoggedLocation.tableId(slice.location())
                            .ifPresent(tableId -> losses.merge(
                                    span(cube, period, tableId),
                                    new Loss(sign * slice.rows(), sign * slice.digest()),
                                    Loss::plus)));
            add.accept(status.built().orElseThrow().facts(), 1);
            status.source().ifPresent(listed -> add.accept(listed, -1));
        }
        return losses;
    }

    private Span span(CubeStatus cube, int period, String tableId) {
        return new Span(
                tableId,
                sameTime && !Timeline.isUndated(period)
                        ? coarser.periodOf(cube.cube().timeline().start(period))
                        : Timeline.UNDATED);
    }
}
