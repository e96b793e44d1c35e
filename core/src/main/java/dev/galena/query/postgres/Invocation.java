package dev.galena.query.postgres;

import dev.galena.sql.Expression;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * A call whose arguments are translated, whether it is plain, ordered or over a window.
 *
 * @param orderKeys the keys of an aggregate's own ORDER BY, or of WITHIN GROUP
 * @param rebuild makes the call again, from a name and the arguments followed by the order keys
 */
record Invocation(
        String name,
        List<Typed> arguments,
        List<Typed> orderKeys,
        boolean manyRows,
        BiFunction<String, List<Expression>, Expression> rebuild) {

    Typed argument(int index) {
        return arguments.get(index);
    }

    boolean isDistinct() {
        Expression call = whole();
        return (call instanceof Expression.Call plain && plain.distinct())
                || (call instanceof Expression.Other other
                        && other.syntax().property("distinct").equals("true"));
    }

    Invocation withName(String other) {
        return new Invocation(other, arguments, orderKeys, manyRows, rebuild);
    }

    Invocation withArguments(List<Typed> others) {
        return new Invocation(name, others, orderKeys, manyRows, rebuild);
    }

    Invocation withOrderKeys(List<Typed> others) {
        return new Invocation(name, arguments, others, manyRows, rebuild);
    }

    /** The call as it was written, with its type still to be given. */
    Typed asWritten(ExpressionBuilder builder) {
        return builder.build(PostgresType.OTHER, this::shape, inputs()).with(whole());
    }

    /** The call as it was written, with the type that DuckDB gives it. */
    Typed asDuckDb(ExpressionBuilder builder) {
        return builder.buildAsDuckDb(this::shape, inputs()).with(whole());
    }

    private List<Typed> inputs() {
        return Stream.concat(arguments.stream(), orderKeys.stream()).toList();
    }

    private Expression whole() {
        return rebuild.apply(name, inputs().stream().map(Typed::expression).toList());
    }

    /** The call without a filter or a window's keys, which do not decide its type. */
    private Expression shape(List<Expression> parts) {
        Expression call = rebuild.apply(name, parts);
        if (call instanceof Expression.Call plain) {
            return plain.withFilter(Optional.empty());
        }
        return call instanceof Expression.Other other
                ? new Expression.Other(OpaqueEdits.without(
                        other.syntax(),
                        List.of("filter", "filter_expr", "partitions", "orders", "start_expr", "end_expr")))
                : call;
    }
}
