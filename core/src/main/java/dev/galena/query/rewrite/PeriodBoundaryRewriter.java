package dev.galena.query.rewrite;

import dev.galena.model.Dimension;
import dev.galena.model.TimeAxis;
import dev.galena.model.time.Grain;
import dev.galena.model.time.Timeline;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Operator;
import dev.galena.sql.SqlType;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Rewrites a comparison of the timestamp with the start of a period, as in {@code sum(x) FILTER (ts >= '2024-01-08')}.
 * A cuboid stores only the start of each row's period, which is on the same side of such a bound as the row.
 */
final class PeriodBoundaryRewriter {
    private static final Pattern WHOLE_HOUR =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d):00(?::00(?:\\.0+)?)?)?");

    private PeriodBoundaryRewriter() {}

    /**
     * The comparison over the time key, if its operator is {@code >=} or {@code <} and its bound is known to be the
     * start of a period.
     */
    static Optional<Expression> rewriteOverKeys(
            Expression canonical, TimeAxis time, Dialect dialect, Function<Dimension, Expression> stored) {
        if (canonical instanceof Expression.Operation comparison
                && (comparison.operator() == Operator.GREATER_OR_EQUAL || comparison.operator() == Operator.LESS)
                && time.instant().filter(comparison.operand(0)::equals).isPresent()
                && isPeriodStart(comparison.operand(1), time, dialect)) {
            return Optional.of(new Expression.Operation(
                    comparison.operator(), stored.apply(time.keys().get(0)), comparison.operand(1)));
        }
        return Optional.empty();
    }

    private static boolean isPeriodStart(Expression bound, TimeAxis time, Dialect dialect) {
        if (!bound.columns().isEmpty() || dialect.firstImpurePart(bound).isPresent()) {
            return false;
        }
        Expression bare = bound instanceof Expression.Cast cast && cast.type().matches("TIMESTAMP( WITH TIME ZONE)?")
                ? cast.operand()
                : bound;
        boolean shiftsSkippedTimes = TimeConditionEvaluator.hasSkippedTimes(time)
                && bound instanceof Expression.Cast cast
                && cast.type().equals(SqlType.TIMESTAMPTZ.name());
        if (bare instanceof Expression.Literal literal) {
            return isPeriodStart(literal.text(), time.timeline(), shiftsSkippedTimes);
        }
        if (time.timeline().grain() == Grain.MONTH) {
            return bare instanceof Expression.Cast cast
                    && cast.type().equals("DATE")
                    && cast.operand() instanceof Expression.Literal literal
                    && isPeriodStart(literal.text(), time.timeline(), shiftsSkippedTimes);
        }
        return isMidnight(bare, dialect)
                && !shiftsSkippedTimes
                && !(time.keys().get(0).type().equals(SqlType.TIMESTAMPTZ)
                        && repeatsAMidnight(time.timeline().zone()));
    }

    /** Whether a bound is a date, or a date that is truncated or shifted by whole days. */
    private static boolean isMidnight(Expression bound, Dialect dialect) {
        if (dialect.typeOf(bound, column -> SqlType.DATE).equals(SqlType.DATE)) {
            return true;
        }
        if (!(bound instanceof Expression.Call call) || call.arguments().size() != 2) {
            return false;
        }
        Expression second = call.arguments().get(1);
        return call.name().equals("date_trunc")
                ? isMidnight(second, dialect)
                : call.name().matches("[-+]")
                        && second instanceof Expression.Call interval
                        && interval.name().matches("to_(day|week|month|quarter|year)s")
                        && isMidnight(call.arguments().get(0), dialect);
    }

    private static boolean repeatsAMidnight(ZoneId zone) {
        return zone.getRules().getTransitions().stream()
                .anyMatch(change -> change.isOverlap()
                        && !change.getDateTimeBefore()
                                .minusNanos(1)
                                .truncatedTo(ChronoUnit.DAYS)
                                .isBefore(change.getDateTimeAfter()));
    }

    /**
     * Whether a literal is the start of a period. If the comparison shifts times that the clocks skipped, those could
     * cross a boundary just after the gap, so such a boundary does not count.
     */
    private static boolean isPeriodStart(String text, Timeline timeline, boolean shiftsSkippedTimes) {
        Matcher parts = WHOLE_HOUR.matcher(text);
        if (!parts.matches()) {
            return false;
        }
        LocalDateTime time;
        try {
            time = LocalDateTime.parse(parts.group(1) + "T" + Objects.requireNonNullElse(parts.group(2), "00") + ":00");
        } catch (DateTimeParseException noSuchTime) {
            return false;
        }
        boolean starts = switch (timeline.grain()) {
            case HOUR -> true;
            case DAY -> time.getHour() == 0;
            case MONTH -> time.getHour() == 0 && time.getDayOfMonth() == 1;
        };
        ZoneRules rules = timeline.zone().getRules();
        if (!starts || rules.getTransition(time) != null) {
            return false;
        }
        Instant boundary = time.atZone(timeline.zone()).toInstant();
        ZoneOffsetTransition last = rules.previousTransition(boundary.plusNanos(1));
        return !shiftsSkippedTimes
                || last == null
                || !boundary.isBefore(last.getInstant().plus(last.getDuration()));
    }
}
