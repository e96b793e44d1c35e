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
 * Compares a timestamp with the start of a period on cuboid rows, as in {@code sum(x) FILTER (ts >= '2024-01-08')}. A
 * row lies on the same side of such an edge as the start of its own period does.
 */
final class PeriodBoundaryRewriter {
    private static final Pattern WHOLE_HOUR =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d):00(?::00(?:\\.0+)?)?)?");

    private PeriodBoundaryRewriter() {}

    /** The comparison over the time key, if it is {@code >=} or {@code <} and its limit is known to be an edge. */
    static Optional<Expression> inKeys(
            Expression canonical, TimeAxis time, Dialect dialect, Function<Dimension, Expression> stored) {
        if (canonical instanceof Expression.Operation comparison
                && (comparison.operator() == Operator.GREATER_OR_EQUAL || comparison.operator() == Operator.LESS)
                && time.instant().filter(comparison.operand(0)::equals).isPresent()
                && isEdge(comparison.operand(1), time, dialect)) {
            return Optional.of(new Expression.Operation(
                    comparison.operator(), stored.apply(time.keys().get(0)), comparison.operand(1)));
        }
        return Optional.empty();
    }

    private static boolean isEdge(Expression limit, TimeAxis time, Dialect dialect) {
        if (!limit.columns().isEmpty() || dialect.firstImpurePart(limit).isPresent()) {
            return false;
        }
        Expression bare = limit instanceof Expression.Cast cast && cast.type().matches("TIMESTAMP( WITH TIME ZONE)?")
                ? cast.operand()
                : limit;
        boolean movesRows = TimeConditionEvaluator.hasSkippedTimes(time)
                && limit instanceof Expression.Cast cast
                && cast.type().equals(SqlType.TIMESTAMPTZ.name());
        if (bare instanceof Expression.Literal literal) {
            return isEdge(literal.text(), time.timeline(), movesRows);
        }
        if (time.timeline().grain() == Grain.MONTH) {
            return bare instanceof Expression.Cast cast
                    && cast.type().equals("DATE")
                    && cast.operand() instanceof Expression.Literal literal
                    && isEdge(literal.text(), time.timeline(), movesRows);
        }
        return isMidnight(bare, dialect)
                && !movesRows
                && !(time.keys().get(0).type().equals(SqlType.TIMESTAMPTZ)
                        && repeatsAMidnight(time.timeline().zone()));
    }

    /** A date, or one that is truncated or moved by whole days. */
    private static boolean isMidnight(Expression limit, Dialect dialect) {
        if (dialect.typeOf(limit, column -> SqlType.DATE).equals(SqlType.DATE)) {
            return true;
        }
        if (!(limit instanceof Expression.Call call) || call.arguments().size() != 2) {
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

    /** Where the comparison moves skipped times forward, they can cross an edge that closely follows their gap. */
    private static boolean isEdge(String text, Timeline timeline, boolean movesRows) {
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
        Instant edge = time.atZone(timeline.zone()).toInstant();
        ZoneOffsetTransition last = rules.previousTransition(edge.plusNanos(1));
        return !movesRows || last == null || !edge.isBefore(last.getInstant().plus(last.getDuration()));
    }
}
