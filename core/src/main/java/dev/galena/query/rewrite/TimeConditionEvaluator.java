package dev.galena.query.rewrite;

import dev.galena.model.Dimension;
import dev.galena.model.TimeAxis;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.MinMaxPredicates;
import dev.galena.sql.Operator;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Judges conditions about time on a period's time values, without reading its rows. */
public final class TimeConditionEvaluator {
    static final Expression LEAST = new Expression.Column("least");
    static final Expression GREATEST = new Expression.Column("greatest");

    private TimeConditionEvaluator() {}

    /** A condition over the time keys alone, if it has one. */
    public static Optional<Expression> overKeys(
            Expression condition, TimeAxis time, Function<Dimension, Expression> key) {
        boolean[] complete = {true};
        Expression result = condition.replace(part -> {
            Optional<Expression> stored = time.rewriteOverKeys(part, key);
            complete[0] &= stored.isPresent() || !(part instanceof Expression.Column);
            return stored;
        });
        return complete[0] ? Optional.of(result) : Optional.empty();
    }

    /** The bounds of a pure condition over a time point, whose keys are columns named by {@link #keyName}. */
    public static MinMaxPredicates bounds(Expression condition, TimeAxis time, Dialect dialect) {
        Expression typed = withCommonLimits(condition, time, dialect);
        Function<Dimension, Expression> stored =
                key -> new Expression.Column(keyName(time.keys().indexOf(key)));
        if (!hasTwoMeanings(condition, time)) {
            return bounds(typed, time, dialect, stored);
        }
        // As written, then as the optimizer's range, which may begin or end among the point's rows.
        List<MinMaxPredicates> meanings = new ArrayList<>();
        meanings.add(bounds(typed, time, dialect, stored.andThen(TruncatedComparisons::unoptimized)));
        meanings.add(bounds(typed, time, dialect, stored));
        if (time.instant().isPresent()) {
            meanings.add(bounds(typed, time, dialect, key -> LEAST));
            meanings.add(bounds(typed, time, dialect, key -> GREATEST));
        }
        return new MinMaxPredicates(
                Expression.and(meanings.stream().map(MinMaxPredicates::all).toList()),
                new Expression.Operation(
                        Operator.OR,
                        meanings.stream().map(MinMaxPredicates::any).toList()),
                meanings.get(0).inexact());
    }

    /** Whether the time keys alone tell which rows pass a condition. */
    public static boolean isDecidedByKeys(Expression condition, TimeAxis time) {
        return overKeys(condition, time, Dimension::expression).isPresent() && !hasTwoMeanings(condition, time);
    }

    private static boolean hasTwoMeanings(Expression condition, TimeAxis time) {
        return time.keys().stream().anyMatch(key -> key.type().equals(SqlType.TIMESTAMPTZ))
                && !TruncatedComparisons.in(condition, time.timeline().zone()).isEmpty();
    }

    /** One TIMESTAMPTZ among the limits of BETWEEN makes both comparisons zoned, which matters in a skipped hour. */
    private static Expression withCommonLimits(Expression condition, TimeAxis time, Dialect dialect) {
        if (!hasSkippedTimes(time)) {
            return condition;
        }
        return condition.replace(part -> part instanceof Expression.Operation range
                        && range.operator() == Operator.BETWEEN
                        && time.instant().filter(range.operand(0)::equals).isPresent()
                        && range.operands().stream().anyMatch(limit -> isZonedConstant(limit, dialect))
                ? Optional.of(new Expression.Operation(
                        Operator.BETWEEN,
                        range.operand(0),
                        dialect.cast(range.operand(1), SqlType.TIMESTAMPTZ),
                        dialect.cast(range.operand(2), SqlType.TIMESTAMPTZ)))
                : Optional.empty());
    }

    private static boolean isZonedConstant(Expression limit, Dialect dialect) {
        return !(limit instanceof Expression.Literal)
                && limit.columns().isEmpty()
                && dialect.typeOf(limit, column -> SqlType.TIMESTAMP).equals(SqlType.TIMESTAMPTZ);
    }

    /**
     * Whether rows can hold a time that the zone's clocks skipped. Beside a TIMESTAMPTZ such a time is moved forward,
     * past times that are later on the wall clock.
     */
    public static boolean hasSkippedTimes(TimeAxis time) {
        return time.instant().isPresent()
                && !time.keys().get(0).type().equals(SqlType.TIMESTAMPTZ)
                && !time.timeline().zone().getRules().isFixedOffset();
    }

    private static MinMaxPredicates bounds(
            Expression condition, TimeAxis time, Dialect dialect, Function<Dimension, Expression> key) {
        return MinMaxPredicates.of(condition, new MinMaxPredicates.Variables() {
            @Override
            public Optional<MinMaxPredicates.Bounds> bounds(Expression expression) {
                return time.instant()
                        .filter(expression::equals)
                        .map(instant -> new MinMaxPredicates.Bounds(LEAST, GREATEST));
            }

            @Override
            public Optional<Expression> constant(Expression expression) {
                return overKeys(expression, time, key);
            }

            @Override
            public boolean canOrder(List<Expression> operands) {
                return operands.stream()
                        .allMatch(operand -> operand instanceof Expression.Literal
                                || bounds(operand).isPresent()
                                || (operand.columns().isEmpty()
                                        && !dialect.typeOf(operand, column -> SqlType.TIMESTAMP)
                                                .equals(SqlType.VARCHAR)));
            }
        });
    }

    public static String keyName(int index) {
        return "key" + index;
    }

    /** Whether a pure condition is about time alone, and made only of parts that a time point can judge. */
    static boolean isExact(Expression condition, TimeAxis time, Dialect dialect) {
        return time.readsOnlyTime(condition)
                && !bounds(condition, time, dialect).inexact();
    }
}
