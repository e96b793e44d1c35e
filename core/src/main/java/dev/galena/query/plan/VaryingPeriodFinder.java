package dev.galena.query.plan;

import dev.galena.engine.Session;
import dev.galena.model.TimeAxis;
import dev.galena.model.time.Grain;
import dev.galena.model.time.PeriodSet;
import dev.galena.query.rewrite.TimeConditionEvaluator;
import dev.galena.query.rewrite.TimeSteps;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Finds the periods in which {@link TimeSteps} may give some row another value than its time key. It evaluates them at
 * each period's least and greatest timestamp. Where a shift changes between those, it cuts the period into pieces, and
 * evaluates them at the ends of each.
 */
final class VaryingPeriodFinder {
    /** No zone has changed its clocks and changed them back within this time, and no added month has either. */
    private static final Duration MAX_SHIFTED_SPAN = Duration.ofDays(2);
    /** Clocks change at whole quarters of an hour. A period with an odder change counts as varying. */
    private static final Duration FINEST_PIECE = Duration.ofMinutes(15);

    private static final String KEY = TimeConditionEvaluator.keyName(0);

    private final TimeAxis time;
    private final String points;
    private final Dialect dialect;

    /** @param points a query for the time points, as {@link PeriodSelector} writes it */
    VaryingPeriodFinder(TimeAxis time, String points, Dialect dialect) {
        this.time = time;
        this.points = points;
        this.dialect = dialect;
    }

    /** @param dated the periods to check. The key of an undated row, such as one at infinity, is its timestamp. */
    PeriodSet find(TimeSteps steps, PeriodSet dated, Session session) {
        String checks = "SELECT period, bool_and(" + valuesAreConstant(steps) + ") AS constant FROM (";
        String failing = ") GROUP BY period HAVING NOT (constant AND bool_and(" + shiftsAreConstant(steps) + "))";
        List<Optional<Duration>> lengths = time.timeline().grain() == Grain.MONTH
                ? List.of(Optional.empty(), Optional.of(Duration.ofDays(1)), Optional.of(FINEST_PIECE))
                : List.of(Optional.empty(), Optional.of(FINEST_PIECE));
        List<Integer> varying = new ArrayList<>();
        PeriodSet undecided = dated;
        for (Optional<Duration> length : lengths) {
            if (!undecided.isEmpty()) {
                String spans = "FROM (" + points + ") WHERE " + undecided.sqlContains("period");
                List<Integer> shifted = new ArrayList<>();
                session.list(
                        checks + length.map(piece -> pieces(spans, piece)).orElse(spans) + failing,
                        row -> (row.getBoolean(2) ? shifted : varying).add(row.getInt(1)));
                undecided = PeriodSet.of(shifted);
            }
        }
        return PeriodSet.of(varying).union(undecided);
    }

    private String valuesAreConstant(TimeSteps steps) {
        return Sql.and(steps.values().stream()
                .map(value -> isEqual(value, KEY, "least") + " AND " + isEqual(value, KEY, "greatest"))
                .toList());
    }

    private String shiftsAreConstant(TimeSteps steps) {
        return Sql.and(steps.shifts().stream()
                .map(shift -> "(" + isEqual(shift.distance(), "least", "greatest") + " AND coalesce(abs("
                        + at(shift.input(), "greatest") + " - " + at(shift.input(), "least") + "), 0) <= "
                        + TimeUnit.MICROSECONDS.convert(MAX_SHIFTED_SPAN) + ")")
                .toList());
    }

    private String isEqual(Expression expression, String one, String other) {
        return "(" + at(expression, one) + ") IS NOT DISTINCT FROM (" + at(expression, other) + ")";
    }

    private String at(Expression expression, String column) {
        return dialect.print(expression.replaceColumns(any -> new Expression.Column(column)));
    }

    /** The spans, cut at each multiple of a length. The range is wider than needed, since the division is not exact. */
    private String pieces(String spans, Duration length) {
        long micros = TimeUnit.MICROSECONDS.convert(length);
        long tick = TimeUnit.MICROSECONDS.convert(time.tick().getDuration());
        return "FROM (SELECT period, " + KEY + ", greatest(least, " + timestamp("piece * " + micros)
                + ") AS least, least(greatest, " + timestamp("(piece + 1) * " + micros + " - " + tick)
                + ") AS greatest FROM (SELECT *, unnest(range(epoch_us(least) // " + micros
                + " - 2, epoch_us(greatest) // " + micros + " + 2)) AS piece FROM (" + spans
                + "))) WHERE least <= greatest";
    }

    private String timestamp(String micros) {
        SqlType type = time.keys().get(0).type();
        return Sql.cast((type.isZonedTimestamp() ? "make_timestamptz(" : "make_timestamp(") + micros + ")", type);
    }
}
