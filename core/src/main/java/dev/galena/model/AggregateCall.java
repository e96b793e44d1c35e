package dev.galena.model;

import dev.galena.sql.Expression;
import dev.galena.sql.ExpressionNormalizer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * An aggregate call in normal form, so that {@code sum(x) FILTER (WHERE c)} equals {@code sum(CASE WHEN c THEN x END)}.
 *
 * @param argument the first argument; {@link #EVERY_ROW} for {@code count(*)}
 * @param conditions the conjuncts of its FILTER and of a CASE that only filters, sorted
 * @param parameters the arguments after the first
 */
public record AggregateCall(
        String function,
        boolean distinct,
        Expression argument,
        List<Expression> conditions,
        List<Expression> parameters) {
    public static final Expression EVERY_ROW = Expression.Literal.of(1);

    /** The functions for which a CASE without ELSE means the same as a FILTER. */
    private static final Set<String> IGNORING_NULLS = Set.of(
            "count",
            "sum",
            "avg",
            "min",
            "max",
            "stddev_samp",
            "stddev_pop",
            "var_samp",
            "var_pop",
            "approx_count_distinct",
            "approx_quantile",
            "intersect_count");

    /** The call must have been through {@link ExpressionNormalizer}. */
    public static AggregateCall of(Expression.Call call) {
        List<Expression> arguments = call.arguments().isEmpty() ? List.of(EVERY_ROW) : call.arguments();
        String function = switch (call.name()) {
            case "count_star" -> "count";
            case "count_if" -> "sum";
            default -> call.name();
        };
        List<Expression> conditions = new ArrayList<>(call.conditions());
        Expression argument = arguments.get(0);
        while (IGNORING_NULLS.contains(function)
                && argument instanceof Expression.Case choice
                && choice.conditions().size() == 1
                && choice.otherwise().equals(Expression.Literal.NULL)) {
            conditions.addAll(choice.conditions().get(0).conjuncts());
            argument = choice.results().get(0);
        }
        if (function.equals("count")
                && !call.distinct()
                && argument instanceof Expression.Literal literal
                && !literal.equals(Expression.Literal.NULL)) {
            argument = EVERY_ROW;
        }
        return new AggregateCall(function, call.distinct(), argument, List.of(), arguments.subList(1, arguments.size()))
                .withConditions(conditions);
    }

    public AggregateCall withConditions(List<Expression> newConditions) {
        List<Expression> sorted = newConditions.stream()
                .distinct()
                .sorted(Comparator.comparing(ExpressionNormalizer::text))
                .toList();
        return new AggregateCall(function, distinct, argument, sorted, parameters);
    }

    public AggregateCall withArgument(Expression newArgument) {
        return new AggregateCall(function, distinct, newArgument, conditions, parameters);
    }

    /** The value to aggregate: the argument in rows that pass the conditions, and NULL in the others. */
    public Expression input() {
        return filtered(argument);
    }

    /** The given value in rows that pass the conditions, and NULL in the others. */
    public Expression filtered(Expression value) {
        return conditions.isEmpty()
                ? value
                : new Expression.Case(List.of(Expression.and(conditions)), List.of(value), Expression.Literal.NULL);
    }
}
