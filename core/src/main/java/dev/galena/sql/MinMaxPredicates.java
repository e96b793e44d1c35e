package dev.galena.sql;

import java.util.List;
import java.util.Optional;

/**
 * A condition rewritten for a set of rows of which only the minimum and maximum values are known, as in pruning by zone
 * maps.
 *
 * @param all a predicate that is true only if every row passes
 * @param any a predicate that is true whenever some row may pass
 * @param inexact whether part of the condition could not be rewritten, so that the predicates are more cautious than
 *     needed
 */
public record MinMaxPredicates(Expression all, Expression any, boolean inexact) {
    private static final MinMaxPredicates UNKNOWN =
            new MinMaxPredicates(Expression.Literal.FALSE, Expression.Literal.TRUE, true);

    /** The minimum and maximum of a variable over the set. The variable must be NULL in every row or in none. */
    public record Bounds(Expression least, Expression greatest) {}

    /** Tells which subexpressions are variables, whose values differ among the rows, and which are constant. */
    public interface Variables {
        /** The bounds of an expression; absent if it is not a variable. */
        Optional<Bounds> bounds(Expression expression);

        /** The expression to evaluate in place of a constant one; absent if it is not constant over the set. */
        Optional<Expression> constant(Expression expression);

        /**
         * Whether an equality of these operands may be rewritten as a range. It may not if it compares text with
         * another type.
         */
        boolean canOrder(List<Expression> operands);
    }

    public static MinMaxPredicates of(Expression condition, Variables variables) {
        Optional<Expression> constant = variables.constant(condition);
        if (constant.isPresent()) {
            return new MinMaxPredicates(constant.get(), constant.get(), false);
        }
        if (!(condition instanceof Expression.Operation operation)) {
            return UNKNOWN;
        }
        return switch (operation.operator()) {
            case AND, OR -> combine(operation.operator(), operation.operands(), variables);
            case NOT ->
                negate(operation.operand(0))
                        .map(negated -> of(negated, variables))
                        .orElse(UNKNOWN);
            case BETWEEN -> of(asRanges(operation), variables);
            case EQUAL, NOT_EQUAL ->
                variables.canOrder(operation.operands()) ? of(asRanges(operation), variables) : UNKNOWN;
            case LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL ->
                compare(operation, variables)
                        .or(() -> compare(
                                new Expression.Operation(
                                        operation.operator().mirrored(), operation.operand(1), operation.operand(0)),
                                variables))
                        .orElse(UNKNOWN);
            case IS_NULL, IS_NOT_NULL ->
                variables
                        .bounds(operation.operand(0))
                        .map(bounds -> new Expression.Operation(operation.operator(), bounds.least()))
                        .map(test -> new MinMaxPredicates(test, test, false))
                        .orElse(UNKNOWN);
            default -> UNKNOWN;
        };
    }

    private static MinMaxPredicates combine(Operator operator, List<Expression> operands, Variables variables) {
        List<MinMaxPredicates> parts =
                operands.stream().map(operand -> of(operand, variables)).toList();
        return new MinMaxPredicates(
                new Expression.Operation(
                        operator, parts.stream().map(MinMaxPredicates::all).toList()),
                new Expression.Operation(
                        operator, parts.stream().map(MinMaxPredicates::any).toList()),
                parts.stream().anyMatch(MinMaxPredicates::inexact));
    }

    private static Optional<MinMaxPredicates> compare(Expression.Operation comparison, Variables variables) {
        Operator operator = comparison.operator();
        return variables
                .bounds(comparison.operand(0))
                .flatMap(bounds -> variables.constant(comparison.operand(1)).map(limit -> {
                    Expression atLeast = new Expression.Operation(operator, bounds.least(), limit);
                    Expression atGreatest = new Expression.Operation(operator, bounds.greatest(), limit);
                    boolean isLowerLimit = operator == Operator.GREATER || operator == Operator.GREATER_OR_EQUAL;
                    return isLowerLimit
                            ? new MinMaxPredicates(atLeast, atGreatest, false)
                            : new MinMaxPredicates(atGreatest, atLeast, false);
                }));
    }

    private static Expression asRanges(Expression.Operation operation) {
        Expression value = operation.operand(0);
        Expression lower = operation.operand(1);
        Expression upper = operation.operand(operation.operands().size() - 1);
        return operation.operator() == Operator.NOT_EQUAL
                ? new Expression.Operation(
                        Operator.OR,
                        new Expression.Operation(Operator.LESS, value, lower),
                        new Expression.Operation(Operator.GREATER, value, upper))
                : new Expression.Operation(
                        Operator.AND,
                        new Expression.Operation(Operator.GREATER_OR_EQUAL, value, lower),
                        new Expression.Operation(Operator.LESS_OR_EQUAL, value, upper));
    }

    /** Pushes a NOT one level down. These laws hold for NULLs too. */
    private static Optional<Expression> negate(Expression condition) {
        if (!(condition instanceof Expression.Operation operation)) {
            return Optional.empty();
        }
        List<Expression> operands = operation.operands();
        List<Expression> negated = operands.stream()
                .<Expression>map(operand -> new Expression.Operation(Operator.NOT, operand))
                .toList();
        return switch (operation.operator()) {
            case AND -> Optional.of(new Expression.Operation(Operator.OR, negated));
            case OR -> Optional.of(new Expression.Operation(Operator.AND, negated));
            case NOT -> Optional.of(operands.get(0));
            case BETWEEN -> negate(asRanges(operation));
            case EQUAL -> Optional.of(new Expression.Operation(Operator.NOT_EQUAL, operands));
            case NOT_EQUAL -> Optional.of(new Expression.Operation(Operator.EQUAL, operands));
            case LESS -> Optional.of(new Expression.Operation(Operator.GREATER_OR_EQUAL, operands));
            case LESS_OR_EQUAL -> Optional.of(new Expression.Operation(Operator.GREATER, operands));
            case GREATER -> Optional.of(new Expression.Operation(Operator.LESS_OR_EQUAL, operands));
            case GREATER_OR_EQUAL -> Optional.of(new Expression.Operation(Operator.LESS, operands));
            case IS_NULL -> Optional.of(new Expression.Operation(Operator.IS_NOT_NULL, operands));
            case IS_NOT_NULL -> Optional.of(new Expression.Operation(Operator.IS_NULL, operands));
            default -> Optional.empty();
        };
    }
}
