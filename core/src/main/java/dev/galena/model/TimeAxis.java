package dev.galena.model;

import dev.galena.model.time.TimeSpec;
import dev.galena.model.time.Timeline;
import dev.galena.sql.Digests;
import dev.galena.sql.Expression;
import dev.galena.sql.ExpressionNormalizer;
import dev.galena.sql.Operator;
import dev.galena.sql.Sql;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * How a cube's rows are assigned to periods, and which time values its cuboids store.
 *
 * @param column the time column as the model names it
 * @param keys the time values that cuboids store. For a date or text, these are the column itself, then any columns
 *     from which it is assembled. For a timestamp, the only key is the start of its period.
 * @param instant the full timestamp, if cuboids store only the start of its period
 * @param periodOfKey computes the period from the first key, for which {@link #KEY} is the placeholder
 */
public record TimeAxis(
        Timeline timeline,
        Dimension column,
        List<Dimension> keys,
        Optional<Expression> instant,
        Expression periodOfKey) {
    static final Expression.Column KEY = new Expression.Column("key");

    /** The date parts and functions that are constant within an hour, a day and a month. */
    private static final List<Set<String>> DATE_PARTS_BY_GRAIN = List.of(
            Set.of("hour", "hours"),
            Set.of(
                    "day",
                    "days",
                    "dayofmonth",
                    "dayofweek",
                    "dow",
                    "isodow",
                    "dayofyear",
                    "doy",
                    "dayname",
                    "week",
                    "weeks",
                    "weekday",
                    "weekofyear",
                    "yearweek",
                    "isoyear"),
            Set.of(
                    "month",
                    "months",
                    "monthname",
                    "last_day",
                    "quarter",
                    "year",
                    "years",
                    "decade",
                    "century",
                    "millennium",
                    "era"));
    /** The letters of the {@code strftime} specifiers that are constant within an hour, a day and a month. */
    private static final List<String> SPECIFIERS_BY_GRAIN = List.of("HIp", "aAwudjUVWGx", "YymbB%");

    private static final Pattern SPECIFIER = Pattern.compile("%-?(.)");

    /** The period of a row, or of a cuboid's row, given its first key. */
    public Expression periodOf(Expression key) {
        return periodOfKey.replaceColumns(any -> key);
    }

    public Expression period() {
        return periodOf(keys.get(0).expression());
    }

    /** A digest that differs between any two axes that could put a row in different periods. */
    public String definition() {
        return Digests.name(ExpressionNormalizer.text(period()), timeline.zone().getId());
    }

    /** What the source needs to know in order to assign the fact table's rows to periods. */
    public TimeSpec spec() {
        return spec(List.of());
    }

    /**
     * The same with more keys, so that the source also reports each period's values of these expressions over the fact
     * table.
     */
    public TimeSpec spec(List<Expression> moreKeys) {
        return new TimeSpec(
                unqualified(period()),
                Stream.concat(keys.stream().map(Dimension::expression), moreKeys.stream())
                        .map(TimeAxis::unqualified)
                        .toList(),
                instant.map(TimeAxis::unqualified));
    }

    /** Whether an expression reads the time column, or the columns that it is computed from, and no others. */
    public boolean readsOnlyTime(Expression expression) {
        Set<Expression.Column> columns = expression.columns();
        return !columns.isEmpty() && column.expression().columns().containsAll(columns);
    }

    /**
     * Rewrites an expression to read the stored keys. That is possible if it is a key, or a function of the timestamp
     * that is constant within a period.
     *
     * @param stored gives the expression that reads a key from a cuboid
     */
    public Optional<Expression> rewriteOverKeys(Expression expression, Function<Dimension, Expression> stored) {
        if (instant.isEmpty()) {
            return keys.stream()
                    .filter(key -> key.expression().equals(expression))
                    .findFirst()
                    .map(stored);
        }
        return isConstantInPeriod(expression, instant.get())
                ? Optional.of(expression.mapChildren(
                        child -> child.equals(instant.get()) ? stored.apply(keys.get(0)) : child))
                : Optional.empty();
    }

    private boolean isConstantInPeriod(Expression expression, Expression timestamp) {
        if (expression instanceof Expression.Cast cast) {
            return cast.operand().equals(timestamp) && cast.type().equals("DATE") && isCoarseEnough("day");
        }
        if (expression instanceof Expression.Operation test) {
            return (test.operator() == Operator.IS_NULL || test.operator() == Operator.IS_NOT_NULL)
                    && test.operand(0).equals(timestamp);
        }
        if (!(expression instanceof Expression.Call call) || !call.arguments().contains(timestamp)) {
            return false;
        }
        List<Expression> others = call.arguments().stream()
                .filter(argument -> !argument.equals(timestamp))
                .toList();
        if (others.isEmpty()) {
            return isCoarseEnough(call.name().equals("date") ? "day" : call.name());
        }
        if (others.size() > 1 || !(others.get(0) instanceof Expression.Literal literal)) {
            return false;
        }
        return switch (call.name()) {
            case "date_trunc", "date_part" -> isCoarseEnough(Sql.fold(literal.text()));
            case "strftime" ->
                SPECIFIER
                        .matcher(literal.text())
                        .results()
                        .allMatch(specifier -> atOrAboveGrain(SPECIFIERS_BY_GRAIN)
                                .anyMatch(letters -> letters.contains(specifier.group(1))));
            default -> false;
        };
    }

    private boolean isCoarseEnough(String part) {
        return atOrAboveGrain(DATE_PARTS_BY_GRAIN).anyMatch(parts -> parts.contains(part));
    }

    private <T> Stream<T> atOrAboveGrain(List<T> byGrain) {
        return byGrain.stream()
                .skip(
                        switch (timeline.grain()) {
                            case HOUR -> 0;
                            case DAY -> 1;
                            case MONTH -> 2;
                        });
    }

    private static Expression unqualified(Expression expression) {
        return expression.replaceColumns(column -> new Expression.Column(column.name()));
    }
}
