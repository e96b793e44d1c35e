package dev.galena.query.rewrite;

import dev.galena.model.DatePart;
import dev.galena.model.Dimension;
import dev.galena.model.TimeAxis;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Node;
import dev.galena.sql.Operator;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the {@link TimeSteps} of an expression. A <em>step</em> is a chain of monotone functions of the timestamp, which
 * may end in a comparison with a constant or in a {@link DatePart}. Only the shape of an expression counts here. DuckDB
 * supplies its values, and the rules of every zone.
 */
final class TimeStepFinder {
    private static final Set<String> ROUNDING = Set.of("/", "//", "floor", "ceil", "ceiling", "round", "trunc");
    private static final Set<String> EPOCH_CONVERSIONS =
            Set.of("epoch", "epoch_ms", "epoch_us", "epoch_ns", "to_timestamp", "make_timestamp");

    private final TimeAxis time;
    private final Dialect dialect;
    private final List<TimeSteps.Shift> shifts = new ArrayList<>();

    private TimeStepFinder(TimeAxis time, Dialect dialect) {
        this.time = time;
        this.dialect = dialect;
    }

    /** The steps of a canonical expression that is itself one step. */
    static Optional<TimeSteps> ofStep(Expression expression, TimeAxis time, Dialect dialect) {
        if (time.instant().isEmpty()
                || !time.readsOnlyTime(expression)
                || dialect.firstImpurePart(expression).isPresent()) {
            return Optional.empty();
        }
        Expression step = time.withInstant(expression, TimeSteps.TIME);
        if (!step.columns().equals(Set.of(TimeSteps.TIME))) {
            return Optional.empty();
        }
        TimeStepFinder finder = new TimeStepFinder(time, dialect);
        return finder.valuesOf(step).map(values -> TimeSteps.NONE.and(new TimeSteps(values, finder.shifts)));
    }

    /** The outermost steps in a pure expression; absent if it reads a column outside them. */
    static Optional<TimeSteps> within(Expression expression, TimeAxis time, Dialect dialect) {
        if (TimeConditionEvaluator.overKeys(expression, time, Dimension::expression)
                .isPresent()) {
            return Optional.of(TimeSteps.NONE);
        }
        Optional<TimeSteps> own = ofStep(expression, time, dialect);
        if (own.isPresent() || expression instanceof Expression.Column) {
            return own;
        }
        Optional<TimeSteps> all = Optional.of(TimeSteps.NONE);
        for (Node child : expression.children()) {
            all = all.flatMap(known -> within((Expression) child, time, dialect).map(known::and));
        }
        return all;
    }

    private Optional<List<Expression>> valuesOf(Expression step) {
        if (isMonotone(step)) {
            // Text tells 0.0 from -0.0, as an expression around the step might.
            return Optional.of(List.of(typeOf(step).isFloating() ? dialect.cast(step, SqlType.VARCHAR) : step));
        }
        Expression input = onlyInput(step).filter(this::isMonotone).orElse(null);
        if (input == null) {
            return Optional.empty();
        }
        if (TimeAxis.testsForMissingTime(step) && isTime(input)) {
            return Optional.of(List.of(step));
        }
        if (step instanceof Expression.Operation test) {
            return valuesOfComparison(test, input);
        }
        return DatePart.of(step).filter(part -> isTime(input)).map(part -> {
            addZoneShift(step, input);

            Expression unit = Expression.Literal.of(Sql.fold(part.unit().name()));
            return List.of(step, Expression.Call.of("date_trunc", unit, wallClock(input)));
        });
    }

    /** A test for a range is constant while its input stays on the same side of both ends. */
    private Optional<List<Expression>> valuesOfComparison(Expression.Operation test, Expression input) {
        if (!(test.operator().isComparison() || test.operator() == Operator.BETWEEN)
                || !test.operand(0).equals(input)) {
            return Optional.empty();
        }
        // Bounds of different types are converted to a common one, and text does not sort as times do.
        List<Expression> bounds = test.operands().subList(1, test.operands().size());
        boolean untyped = bounds.stream().allMatch(Expression.Literal.class::isInstance);
        if (!untyped
                && (bounds.stream().map(this::typeOf).distinct().count() > 1
                        || !(isTime(bounds.get(0)) || isNumber(bounds.get(0))))) {
            return Optional.empty();
        }
        addZoneShift(test, input);
        return Optional.of(
                switch (test.operator()) {
                    case LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL -> List.of(test);
                    default ->
                        List.of(
                                test,
                                new Expression.Operation(Operator.LESS, input, bounds.get(0)),
                                new Expression.Operation(Operator.GREATER, input, bounds.get(bounds.size() - 1)));
                });
    }

    /** Whether an expression is a time or a number that only rises or only falls with the timestamp, between shifts. */
    private boolean isMonotone(Expression expression) {
        if (expression.equals(TimeSteps.TIME)) {
            return true;
        }
        Expression input = onlyInput(expression).orElse(null);
        if (input == null || !isMonotone(input)) {
            return false;
        }
        if (expression instanceof Expression.Call call) {
            return isMonotoneCall(call, input) && (isTime(call) || isNumber(call));
        }
        if (expression instanceof Expression.Cast cast && isTime(input) && isTime(cast)) {
            addZoneShift(cast, input);
            return true;
        }
        // TRY_CAST gives NULL on both sides of a type's range.
        return expression instanceof Expression.Cast cast && !cast.tryCast() && isNumber(input) && isNumber(cast);
    }

    private boolean isMonotoneCall(Expression.Call call, Expression input) {
        List<Expression> arguments = call.arguments();
        int position = arguments.indexOf(input);
        switch (call.name()) {
            case "+", "-", "*" -> {
                if (isTime(input) && isTime(call)) {
                    addShift(input, call);
                    addZoneShift(call, call);
                }
            }
            case "timezone" -> {
                if (position == 1 && isTime(input) && isTime(call)) {
                    addShift(input, call);
                    return true;
                }
                return false;
            }
            case "time_bucket" -> {
                if (position != 1 || (arguments.size() > 2 && !isOriginOrZone(arguments.get(2), input))) {
                    return false;
                }
            }
            case "date", "date_trunc", "date_diff", "datediff" -> {
                if (!isTime(input)) {
                    return false;
                }
            }
            case "date_part" -> {
                return arguments.get(0) instanceof Expression.Literal part && Sql.sameName(part.text(), "epoch");
            }
            default -> {
                return ROUNDING.contains(call.name())
                        ? position == 0
                        : EPOCH_CONVERSIONS.contains(call.name()) && arguments.size() == 1;
            }
        }
        addZoneShift(call, input);
        return true;
    }

    /** The third argument of {@code time_bucket} may also be an offset, whose months would not keep the order of times. */
    private boolean isOriginOrZone(Expression argument, Expression input) {
        if (isZoned(input) && typeOf(argument).equals(SqlType.VARCHAR)) {
            addShift(input, Expression.Call.of("timezone", argument, input));
            return true;
        }
        return isTime(argument);
    }

    /** The one child that is not constant. */
    private static Optional<Expression> onlyInput(Expression expression) {
        List<Expression> inputs = expression.children().stream()
                .map(Expression.class::cast)
                .filter(child -> !child.columns().isEmpty())
                .toList();
        return inputs.size() == 1 ? Optional.of(inputs.get(0)) : Optional.empty();
    }

    /** Where a TIMESTAMPTZ takes part in an expression, DuckDB converts its times to or from the model's zone. */
    private void addZoneShift(Expression expression, Expression converted) {
        if (!time.timeline().zone().getRules().isFixedOffset()
                && isTime(converted)
                && (isZoned(expression)
                        || expression.children().stream()
                                .anyMatch(child ->
                                        !(child instanceof Expression.Literal) && isZoned((Expression) child)))) {
            addShift(converted, isZoned(converted) ? wallClock(converted) : instant(converted));
        }
    }

    private void addShift(Expression input, Expression output) {
        shifts.add(new TimeSteps.Shift(micros(input), dialect.template("$1 - $2", micros(output), micros(input))));
    }

    private Expression micros(Expression moment) {
        return Expression.Call.of("epoch_us", isZoned(moment) ? instant(moment) : moment);
    }

    private Expression wallClock(Expression moment) {
        return isZoned(moment) ? dialect.cast(instant(moment), SqlType.TIMESTAMP) : moment;
    }

    /** A TIMESTAMPTZ with nanoseconds is cast too, since DuckDB has few functions of those. */
    private Expression instant(Expression moment) {
        return dialect.cast(moment, SqlType.TIMESTAMPTZ);
    }

    private boolean isTime(Expression expression) {
        SqlType type = typeOf(expression);
        return type.isTimestamp() || type.equals(SqlType.DATE);
    }

    private boolean isZoned(Expression expression) {
        return typeOf(expression).isZonedTimestamp();
    }

    private boolean isNumber(Expression expression) {
        return typeOf(expression).isNumber();
    }

    private SqlType typeOf(Expression expression) {
        return dialect.typeOf(expression, column -> time.keys().get(0).type());
    }
}
