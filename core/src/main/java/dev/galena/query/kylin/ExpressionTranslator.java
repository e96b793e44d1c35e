package dev.galena.query.kylin;

import dev.galena.sql.CompatibilityRewriter;
import dev.galena.sql.Dialect;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Node;
import dev.galena.sql.OpaqueSyntax;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Translates one operator, cast or call, whose operands are already translated. Where Kylin 3 and 4 give different
 * answers and DuckDB gives one of them, nothing changes.
 *
 * <p>A cached plan is reused with other literals, which it finds by identity. So a literal whose value decides a
 * translation is copied, even where nothing else changes.
 */
record ExpressionTranslator(Dialect dialect, TypeScope scope) {
    private static final Set<String> UNITS =
            Set.of("year", "quarter", "month", "week", "day", "hour", "minute", "second");

    Expression translate(Expression expression) {
        if (expression instanceof Expression.Call call) {
            return call(call);
        }
        if (expression instanceof Expression.Cast cast) {
            return cast(cast);
        }
        return expression instanceof Expression.Other other ? window(other) : expression;
    }

    private Expression call(Expression.Call call) {
        if (call.name().equals("concat") && !call.arguments().isEmpty()) {
            return concatenation(call.arguments());
        }
        return switch (call.name() + "/" + call.arguments().size()) {
            case "//2" -> division(call);
            case "+/2", "-/2" -> dateArithmetic(call);
            case "avg/1" -> average(call);
            case "sum/1" -> sum(call);
            case "percentile/2", "percentile_approx/2", "percentile_approx/3" -> percentile(call);
            case "intersect_count/3", "intersect_value/3" -> intersection(call);
            case "dayofweek/1" -> dialect.template("$1 + 1", call);
            case "date_part/2" -> datePart(call);
            case "floor/1", "ceil/1", "ceiling/1" -> roundNumber(call);
            case "floor/2", "ceil/2", "ceiling/2" -> roundTime(call);
            case "truncate/1" -> template("trunc($1)", call);
            case "truncate/2" -> template("trunc($1, $2)", call);
            case "substring/3", "substr/3" -> substring(call);
            case "locate/2" -> template("strpos($2, $1)", call);
            case "locate/3" ->
                repeating("coalesce(nullif(strpos(substring($2, $3), $1), 0) + $3 - 1, 0 * strpos($2, $1) * $3)", call);
            case "insert/4" -> template("overlay($1 PLACING $4 FROM $2 FOR $3)", call);
            default -> call;
        };
    }

    /** DuckDB's {@code concat} skips NULLs, and its operator does not. A balanced tree keeps the expression shallow. */
    private Expression concatenation(List<Expression> parts) {
        int half = parts.size() / 2;
        return half == 0
                ? dialect.cast(parts.get(0), SqlType.VARCHAR)
                : dialect.template(
                        "$1 || $2",
                        half == 1 ? parts.get(0) : concatenation(parts.subList(0, half)),
                        parts.size() == 2 ? parts.get(1) : concatenation(parts.subList(half, parts.size())));
    }

    /** Integers give an integer. A divisor of zero gives NULL in Kylin 4, and mostly an error in Kylin 3. */
    private Expression division(Expression.Call call) {
        Expression dividend = call.arguments().get(0);
        Expression divisor = call.arguments().get(1);
        boolean whole =
                scope.typeOf(divisor).isInteger() && scope.typeOf(dividend).isInteger();
        boolean mayBeZero = !(divisor instanceof Expression.Literal literal
                && literal.text().matches("[-0.]*[1-9].*"));
        return dialect.template(
                (whole ? "$1 // " : "$1 / ") + (mayBeZero ? "nullif($2, 0)" : "$2"), dividend, copyIfLiteral(divisor));
    }

    /** A date stays a date when an interval is added to it. */
    private Expression dateArithmetic(Expression.Call call) {
        boolean movesDate = call.contains(ExpressionTranslator::makesInterval)
                && call.arguments().stream()
                        .anyMatch(operand -> scope.typeOf(operand).equals(SqlType.DATE))
                && call.arguments().stream()
                        .anyMatch(operand -> scope.typeOf(operand).name().equals("INTERVAL"));
        return movesDate ? dialect.cast(call, SqlType.DATE) : call;
    }

    /** The parser turns {@code INTERVAL '1' DAY} into a call of {@code to_days}. */
    private static boolean makesInterval(Node node) {
        return (node instanceof Expression.Call call && call.name().matches("to_[a-z]+s"))
                || (node instanceof Expression.Cast cast && cast.type().equalsIgnoreCase("INTERVAL"));
    }

    /** An average has the type of its argument. */
    private Expression average(Expression.Call call) {
        if (!isInteger(call.arguments().get(0))) {
            return call;
        }
        CompatibilityRewriter.requireSmallArguments(call, List.of(call));
        return dialect.template("CAST($1 // $2 AS BIGINT)", renamed(call, "sum"), renamed(call, "count"));
    }

    private Expression window(Expression.Other window) {
        OpaqueSyntax syntax = window.syntax();
        boolean averagesIntegers = syntax.kind().equals("WINDOW")
                && Sql.sameName(syntax.property("function_name"), "avg")
                && syntax.childAt(syntax.json().at("/arguments/0/expression"))
                        .filter(argument -> isInteger((Expression) argument))
                        .isPresent();
        return averagesIntegers ? dialect.template("CAST(trunc($1) AS BIGINT)", window) : window;
    }

    /** Clients that generate SQL put an aggregate around every measure. */
    private static Expression sum(Expression.Call call) {
        return call.arguments().get(0) instanceof Expression.Call inner
                        && inner.name().equals("measure")
                ? inner.filteredBy(call.conditions())
                : call;
    }

    private Expression percentile(Expression.Call call) {
        Expression.Call estimate = renamed(call, "percentile_approx");
        return scope.typeOf(estimate).isNumber() ? dialect.cast(estimate, SqlType.DOUBLE) : estimate;
    }

    private Expression intersection(Expression.Call call) {
        Expression column = call.arguments().get(1);
        Expression sets = call.arguments()
                .get(2)
                .mapChildren(set -> set instanceof Expression value ? union(column, value) : set);
        return new Expression.Call(
                call.name(), List.of(call.arguments().get(0), column, sets), call.distinct(), call.filter(), false);
    }

    /** {@code 'a|b'} stands for the rows with either value, trimmed, and for those with the whole text. */
    private Expression union(Expression column, Expression set) {
        if (!(set instanceof Expression.Literal literal && literal.kind().equals("STRING"))) {
            if (set.contains(node ->
                    node instanceof Expression.Literal part && part.text().contains("|"))) {
                throw new GalenaException(
                        ErrorCode.INVALID_QUERY, "A union of values must be one literal, such as 'a|b'.");
            }
            return set;
        }
        Set<String> values = Stream.of(literal.text().split("\\|"))
                .map(String::trim)
                .filter(value -> !value.isEmpty())
                .collect(Collectors.toCollection(LinkedHashSet::new));
        if (!values.contains(literal.text())
                && (values.isEmpty() || scope.typeOf(column).equals(SqlType.VARCHAR))) {
            values.add(literal.text());
        }
        Expression[] members = values.stream().map(Expression.Literal::of).toArray(Expression[]::new);
        return members.length == 1 ? members[0] : Expression.Call.of("list_value", members);
    }

    /** The parser turns EXTRACT into this call. */
    private Expression datePart(Expression.Call call) {
        if (!(call.arguments().get(0) instanceof Expression.Literal part)) {
            return call;
        }
        Expression value = Expression.Call.of(
                call.name(), copyIfLiteral(part), call.arguments().get(1));
        return switch (Sql.fold(part.text())) {
            case "dow", "dayofweek" -> dialect.template("$1 + 1", value);
            case "epoch" -> dialect.template("CAST(floor($1) AS BIGINT)", value);
            default -> value;
        };
    }

    /** DuckDB would make a double of an integer. */
    private Expression roundNumber(Expression.Call call) {
        return isInteger(call.arguments().get(0)) ? template("trunc($1)", call) : call;
    }

    /** {@code floor(time TO unit)}, which arrives with its unit as a second argument. A week starts on Sunday. */
    private Expression roundTime(Expression.Call call) {
        String unit = call.arguments().get(1) instanceof Expression.Literal literal ? Sql.fold(literal.text()) : "";
        if (!UNITS.contains(unit)) {
            throw new GalenaException(
                    ErrorCode.INVALID_QUERY,
                    call.name() + "(time TO unit) takes one of " + String.join(", ", new TreeSet<>(UNITS)) + ".");
        }
        String floor = unit.equals("week")
                ? "(date_trunc('day', $1) - to_days(CAST(dayofweek($1) AS INTEGER)))"
                : "date_trunc('" + unit + "', $1)";
        Expression rounded = repeating(
                call.name().equals("floor")
                        ? floor
                        : "%1$s + to_%2$ss(CAST(%1$s < $1 AS INTEGER))".formatted(floor, unit),
                call);
        return scope.typeOf(call.arguments().get(0)).equals(SqlType.DATE)
                ? dialect.cast(rounded, SqlType.DATE)
                : rounded;
    }

    /** Kylin 4 takes a start of 0 for 1, as Hive does. DuckDB would give one character less. */
    private Expression substring(Expression.Call call) {
        List<Expression> arguments = call.arguments();
        Expression start = arguments.get(1) instanceof Expression.Literal literal
                ? literal.text().matches("0+") ? Expression.Literal.of(1) : copyIfLiteral(literal)
                : repeating(
                        "CASE WHEN $2 = 0 THEN 1 ELSE $2 END",
                        Expression.Call.of(call.name(), Expression.Literal.NULL, arguments.get(1)));
        return Expression.Call.of(call.name(), arguments.get(0), start, arguments.get(2));
    }

    /** A cast to an integer drops the fraction, where DuckDB rounds. */
    private Expression cast(Expression.Cast cast) {
        // The parser itself puts trunc into an INTERVAL.
        if (!new SqlType(cast.type().toUpperCase(Locale.ROOT)).isInteger()
                || (cast.operand() instanceof Expression.Call call
                        && call.name().equals("trunc")
                        && call.arguments().size() == 1)) {
            return cast;
        }
        SqlType from = scope.typeOf(cast.operand());
        return from.isDecimal() || from.isFloating()
                ? cast.mapChildren(operand -> Expression.Call.of("trunc", (Expression) operand))
                : cast;
    }

    private boolean isInteger(Expression expression) {
        return scope.typeOf(expression).isInteger();
    }

    private Expression template(String sql, Expression.Call call) {
        return dialect.template(sql, call.arguments().toArray(Expression[]::new));
    }

    /** For a template that repeats an argument. */
    private Expression repeating(String sql, Expression.Call call) {
        CompatibilityRewriter.requireSmallArguments(call, call.arguments());
        return Node.Mapper.bottomUp(node -> node instanceof Expression part ? copyIfLiteral(part) : node)
                .expression(template(sql, call));
    }

    private static Expression.Call renamed(Expression.Call call, String name) {
        return new Expression.Call(name, call.arguments(), call.distinct(), call.filter(), false);
    }

    private static Expression copyIfLiteral(Expression expression) {
        return expression instanceof Expression.Literal literal
                ? new Expression.Literal(literal.kind(), literal.text())
                : expression;
    }
}
