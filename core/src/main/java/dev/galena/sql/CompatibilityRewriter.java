package dev.galena.sql;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Rewrites function calls that Kylin and BI tools use, such as {@code timestampadd}, into DuckDB's equivalents. */
public final class CompatibilityRewriter {
    private static final Map<String, String> INTERVAL_FUNCTIONS = Map.of(
            "microsecond",
            "to_microseconds",
            "millisecond",
            "to_milliseconds",
            "second",
            "to_seconds",
            "minute",
            "to_minutes",
            "hour",
            "to_hours",
            "day",
            "to_days",
            "week",
            "to_weeks",
            "month",
            "to_months",
            "quarter",
            "to_quarters",
            "year",
            "to_years");
    private static final Set<String> SUB_DAY_UNITS = Set.of("microsecond", "millisecond", "second", "minute", "hour");

    private static final int MAX_REPEATED_NODES = 1_000;

    private CompatibilityRewriter() {}

    /** Refuses large arguments that a translation would repeat. Nested calls would otherwise grow exponentially. */
    public static void requireSmallArguments(Expression.Call call, List<Expression> repeated) {
        if (repeated.stream().anyMatch(argument -> argument.size() > MAX_REPEATED_NODES)) {
            throw new GalenaException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "An argument of " + call.name() + " comes to more than " + MAX_REPEATED_NODES
                            + " terms, which is the limit. Compute it in a subquery.");
        }
    }

    public static Expression translate(Expression expression, Dialect dialect) {
        return Node.Mapper.bottomUp(node -> translateOne(node, dialect)).expression(expression);
    }

    /** Translates one node, and leaves its children alone. */
    public static Node translateOne(Node node, Dialect dialect) {
        if (!(node instanceof Expression.Call call)) {
            return node;
        }
        List<Expression> arguments = call.arguments();
        if (call.name().equals("percentile_approx") && (arguments.size() == 2 || arguments.size() == 3)) {
            // A third argument tunes another engine's sketch.
            return new Expression.Call(
                    "approx_quantile", arguments.subList(0, 2), call.distinct(), call.filter(), false);
        }
        if (call.name().equals("count") && call.distinct() && arguments.size() > 1) {
            requireSmallArguments(call, arguments);
            Expression row = Expression.Call.of("row", arguments.toArray(Expression[]::new));
            return new Expression.Call("count", List.of(row), true, call.filter(), false)
                    .filteredBy(arguments.stream()
                            .<Expression>map(argument -> new Expression.Operation(Operator.IS_NOT_NULL, argument))
                            .toList());
        }
        if (call.name().matches("to_date|to_timestamp") && arguments.size() == 2) {
            return fromIsoText(call, dialect);
        }
        if (call.name().equals("timestampadd") && arguments.size() == 3) {
            String unit = unitArgument(call);
            requireSmallArguments(call, arguments);
            Expression sum = dialect.template(
                    "$2 + " + INTERVAL_FUNCTIONS.get(unit)
                            + (SUB_DAY_UNITS.contains(unit) ? "(CAST($1 AS BIGINT))" : "(CAST($1 AS INTEGER))"),
                    arguments.get(1),
                    castIfQuoted(arguments.get(2), dialect));
            // Whole days added to a date give a date.
            return SUB_DAY_UNITS.contains(unit)
                    ? sum
                    : Expression.Call.of("cast_to_type", sum, castIfQuoted(arguments.get(2), dialect));
        }
        if (call.name().equals("timestampdiff") && arguments.size() == 3) {
            return Expression.Call.of(
                    "date_sub",
                    Expression.Literal.of(unitArgument(call)),
                    castIfQuoted(arguments.get(1), dialect),
                    castIfQuoted(arguments.get(2), dialect));
        }
        return node;
    }

    /**
     * Casts a quoted date or time, which has no type of its own, to the type that its text suggests. The type depends
     * on the text, so the literal is copied: a cached plan then treats it as fixed, and never substitutes another
     * value.
     */
    private static Expression castIfQuoted(Expression value, Dialect dialect) {
        return value instanceof Expression.Literal literal && literal.kind().equals("STRING")
                ? dialect.cast(
                        Expression.Literal.of(literal.text()),
                        literal.text().contains(":") ? SqlType.TIMESTAMP : SqlType.DATE)
                : value;
    }

    /**
     * Translates PostgreSQL's {@code to_date} and {@code to_timestamp}, but only for the ISO formats that Superset uses
     * in its time filters.
     */
    private static Expression fromIsoText(Expression.Call call, Dialect dialect) {
        boolean date = call.name().equals("to_date");
        String format = call.arguments().get(1) instanceof Expression.Literal literal ? literal.text() : "";
        if (!format.matches(date ? "(?i)YYYY-MM-DD" : "(?i)YYYY-MM-DD HH24:MI:SS\\.US")) {
            throw new GalenaException(
                    ErrorCode.INVALID_QUERY,
                    call.name() + " takes only the format 'YYYY-MM-DD" + (date ? "" : " HH24:MI:SS.US")
                            + "'. Use strptime for others.");
        }
        return dialect.cast(call.arguments().get(0), date ? SqlType.DATE : SqlType.TIMESTAMPTZ);
    }

    private static String unitArgument(Expression.Call call) {
        Expression first = call.arguments().get(0);
        String written = first instanceof Expression.Column column
                ? column.name()
                : first instanceof Expression.Literal literal ? literal.text() : "";
        String unit = Sql.fold(written).replaceFirst("^sql_tsi_", "");
        if (!INTERVAL_FUNCTIONS.containsKey(unit)) {
            throw new GalenaException(
                    ErrorCode.INVALID_QUERY,
                    call.name() + " takes a unit first, one of "
                            + String.join(", ", new TreeSet<>(INTERVAL_FUNCTIONS.keySet())) + ".");
        }
        return unit;
    }
}
