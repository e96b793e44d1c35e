package dev.galena.query.rewrite;

import dev.galena.snapshot.CuboidLayout;
import dev.galena.sql.Expression;
import dev.galena.sql.Operator;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Guards dimensions in which different values compare equal: 0.0 and -0.0, or one month and 30 days. A cuboid stores
 * one of them for all, so an expression over it must not be able to tell them apart.
 */
final class InexactEqualityCheck {
    private static final Pattern INEXACT_TYPES = Pattern.compile("\\b(FLOAT|DOUBLE|INTERVAL)\\b");
    private static final Pattern NUMBER_TYPES = Pattern.compile("U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DECIMAL|BOOLEAN");
    private static final Set<Operator> PREDICATES =
            Set.of(Operator.BETWEEN, Operator.IN, Operator.IS_NULL, Operator.IS_NOT_NULL);
    private static final Pattern SELECTING_FUNCTIONS = Pattern.compile("least|greatest|nullif|ifnull|if");

    /** These can keep the sign of a zero, but give equal results for equal numbers. */
    private static final Pattern ARITHMETIC_FUNCTIONS =
            Pattern.compile("[-+*]|abs|round|round_even|floor|ceil|ceiling|trunc|sqrt|exp|ln|log|log2|log10");

    /** These give equal results for equal dividends, but not for equal divisors. */
    private static final Pattern DIVISION_OPERATORS = Pattern.compile("/|//|%");

    private static final Pattern CLASSIFYING_FUNCTIONS = Pattern.compile("sign|isnan|isinf|isfinite");

    private final List<CuboidLayout.Key> inexactDimensions;

    InexactEqualityCheck(CuboidLayout layout) {
        inexactDimensions = layout.dimensions().stream()
                .filter(key -> INEXACT_TYPES.matcher(key.column().type().name()).find())
                .toList();
    }

    /** Misses if an expression over a cuboid's rows could differ between rows that the cuboid has merged. */
    void requireIndistinguishable(Expression translated) {
        if (!inexactDimensions.isEmpty()) {
            exposedDimension(translated);
        }
    }

    /** The dimension whose equal values could still be told apart from this expression's result, if there is one. */
    private Optional<CuboidLayout.Key> exposedDimension(Expression expression) {
        if (expression instanceof Expression.Column) {
            return inexactDimensions.stream()
                    .filter(key -> CuboidRows.column(key.column()).equals(expression))
                    .findFirst();
        }
        List<Optional<CuboidLayout.Key>> children = expression.children().stream()
                .map(child -> child instanceof Expression inner
                        ? exposedDimension(inner)
                        : Optional.<CuboidLayout.Key>empty())
                .toList();
        List<CuboidLayout.Key> keys =
                children.stream().flatMap(Optional::stream).toList();
        if (keys.isEmpty() || isComparison(expression)) {
            return Optional.empty();
        }
        CuboidLayout.Key key = keys.stream()
                .filter(found -> !found.column().type().isFloating())
                .findFirst()
                .orElse(keys.get(0));
        SqlType type = key.column().type();
        if (type.isFloating() && dropsSign(expression)) {
            return Optional.empty();
        }
        boolean onlyFirst = keys.size() == 1 && children.get(0).isPresent();
        if (selectsAnOperand(expression) || (type.isFloating() && isArithmetic(expression, onlyFirst))) {
            return Optional.of(key);
        }
        throw new CubeMissException(
                "An expression over " + key.dimension().name() + " could tell apart values that a cuboid"
                        + " keeps as one, such as "
                        + (type.name().contains("INTERVAL") ? "1 month and 30 days" : "0.0 and -0.0")
                        + ". Make the expression a dimension, or apply it after grouping.");
    }

    private static boolean isComparison(Expression expression) {
        return (expression instanceof Expression.Operation test
                        && (test.operator().isComparison() || PREDICATES.contains(test.operator())))
                || (expression instanceof Expression.Other other
                        && other.syntax().kind().equals("SUBQUERY"));
    }

    private static boolean dropsSign(Expression expression) {
        return calls(expression, CLASSIFYING_FUNCTIONS)
                || (expression instanceof Expression.Cast cast
                        && NUMBER_TYPES.matcher(cast.type()).matches());
    }

    private static boolean selectsAnOperand(Expression expression) {
        return expression instanceof Expression.Case
                || calls(expression, SELECTING_FUNCTIONS)
                || (expression instanceof Expression.Operation operation && operation.operator() == Operator.COALESCE);
    }

    private static boolean isArithmetic(Expression expression, boolean onlyFirst) {
        return calls(expression, ARITHMETIC_FUNCTIONS)
                || (onlyFirst && calls(expression, DIVISION_OPERATORS))
                || (expression instanceof Expression.Cast cast && cast.type().matches("FLOAT|DOUBLE"));
    }

    private static boolean calls(Expression expression, Pattern names) {
        return expression instanceof Expression.Call call
                && names.matcher(call.name()).matches();
    }
}
