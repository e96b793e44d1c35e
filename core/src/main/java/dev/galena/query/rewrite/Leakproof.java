package dev.galena.query.rewrite;

import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tells which of a user's expressions may be evaluated on rows that a rule leaves out. Whether they fail must not depend
 * on the values, and nor may the memory that they take. All others are evaluated only behind the rule's {@link Fence}.
 */
public record Leakproof(Function<Expression.Column, SqlType> types, Dialect dialect) {
    /** These fail for no value, and nor for any constant among their arguments. */
    private static final Set<String> TOTAL_FUNCTIONS = Set.of(
            "year",
            "quarter",
            "month",
            "week",
            "day",
            "dayofweek",
            "isodow",
            "dayofyear",
            "hour",
            "minute",
            "monthname",
            "dayname",
            "upper",
            "lower",
            "trim",
            "length",
            "contains",
            "starts_with",
            "ends_with",
            "||");

    /** These fail for no value, but may for a constant. */
    private static final Set<String> FUNCTIONS_OF_CONSTANTS =
            Set.of("date_trunc", "date_part", "strftime", "left", "right", "substring", "~~", "!~~", "~~*", "!~~*");

    private static final Pattern ISO_TIME =
            Pattern.compile("\\d{4}-(0[1-9]|1[0-2])-(0[1-9]|1\\d|2[0-8])([ T]([01]\\d|2[0-3])(:[0-5]\\d){1,2})?");

    public boolean test(Expression expression) {
        return test(expression, true);
    }

    /**
     * @param always whether it is evaluated for every row. If so, a constant that fails does so whatever the values are.
     *     In a branch, that failure would tell that some row takes the branch.
     */
    private boolean test(Expression expression, boolean always) {
        if (expression instanceof Expression.Column || expression instanceof Expression.Literal) {
            return true;
        }
        if (expression.columns().isEmpty()) {
            return always && dialect.firstImpurePart(expression).isEmpty();
        }
        if (expression instanceof Expression.Call call) {
            return (TOTAL_FUNCTIONS.contains(call.name())
                            || (always && FUNCTIONS_OF_CONSTANTS.contains(call.name()) && isOfOneTerm(call)))
                    && call.arguments().stream().allMatch(argument -> test(argument, always));
        }
        if (expression instanceof Expression.Cast cast) {
            SqlType to = typeOf(cast);
            SqlType from = typeOf(cast.operand());
            return (cast.tryCast() || to.equals(SqlType.VARCHAR) || from.fitsIn(to) || (isTime(from) && isTime(to)))
                    && test(cast.operand(), always);
        }
        if (expression instanceof Expression.Case choice) {
            return choice.conditions().stream().allMatch(condition -> test(condition, false))
                    && areAlike(
                            Stream.concat(choice.results().stream(), Stream.of(choice.otherwise()))
                                    .toList(),
                            false);
        }
        if (!(expression instanceof Expression.Operation operation)) {
            return false;
        }
        return switch (operation.operator()) {
            case NOT, IS_NULL, IS_NOT_NULL -> test(operation.operand(0), always);
            case AND, OR -> operation.operands().stream().allMatch(operand -> test(operand, false));
            case COALESCE -> areAlike(operation.operands(), false);
            case GROUPING, TRY, ARRAY, ARRAY_ELEMENT, STRUCT_FIELD -> false;
            case EQUAL,
                    NOT_EQUAL,
                    LESS,
                    LESS_OR_EQUAL,
                    GREATER,
                    GREATER_OR_EQUAL,
                    DISTINCT_FROM,
                    NOT_DISTINCT_FROM,
                    BETWEEN,
                    IN -> areAlike(operation.operands(), always);
        };
    }

    /** A pattern or a unit that comes from a row could be invalid in that row alone. */
    private static boolean isOfOneTerm(Expression.Call call) {
        int value = call.name().startsWith("date_") ? 1 : 0;
        return IntStream.range(0, call.arguments().size())
                .allMatch(
                        at -> at == value || call.arguments().get(at).columns().isEmpty());
    }

    /** Whether each is leakproof, and giving them one type converts no value in a way that can fail. */
    private boolean areAlike(List<Expression> operands, boolean always) {
        if (!operands.stream().allMatch(operand -> test(operand, always))) {
            return false;
        }
        Map<Boolean, List<Expression>> byText = operands.stream()
                .filter(operand -> !operand.equals(Expression.Literal.NULL))
                .collect(Collectors.partitioningBy(operand -> operand instanceof Expression.Literal literal
                        && literal.kind().equals("STRING")));
        List<SqlType> typed = byText.getOrDefault(false, List.of()).stream()
                .map(this::typeOf)
                .distinct()
                .toList();
        boolean times = typed.stream().allMatch(Leakproof::isTime);
        // A string takes the type of the others.
        return (typed.size() <= 1 || times || typed.stream().allMatch(SqlType::isInteger))
                && (always
                        || typed.stream().allMatch(SqlType.VARCHAR::equals)
                        || byText.getOrDefault(true, List.of()).stream()
                                .allMatch(text -> times
                                        && ISO_TIME.matcher(((Expression.Literal) text).text())
                                                .matches()));
    }

    private SqlType typeOf(Expression expression) {
        return expression instanceof Expression.Literal literal
                        && literal.kind().equals("INTEGER")
                        && literal.text().length() < 19
                ? SqlType.BIGINT
                : dialect.typeOf(expression, types);
    }

    private static boolean isTime(SqlType type) {
        return type.isTimestamp() || type.equals(SqlType.DATE);
    }
}
