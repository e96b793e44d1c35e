package dev.galena.query.postgres;

import dev.galena.sql.Dialect;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Operator;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Builds one statement's translated expressions from templates, in which {@code $1} stands for the first argument. */
final class ExpressionBuilder {
    /** Nested calls that repeat their arguments would otherwise grow exponentially. */
    private static final int MAX_REPEATED_NODES = 100_000;

    private static final Set<String> VOLATILE = Set.of("random", "uuid", "uuidv4", "uuidv7", "gen_random_uuid");

    private final Dialect dialect;
    private final UnaryOperator<Expression> lowering;
    private final Constants constants = new Constants();
    private long repeatedNodes;

    /** @param lowering replaces the functions that Galena adds to DuckDB's */
    ExpressionBuilder(Dialect dialect, UnaryOperator<Expression> lowering) {
        this.dialect = dialect;
        this.lowering = lowering;
    }

    Dialect dialect() {
        return dialect;
    }

    Constants constants() {
        return constants;
    }

    Typed build(PostgresType type, String template, Typed... arguments) {
        List<Typed> repeated = countRepeats(template, 1, arguments);
        if (repeated.stream()
                .anyMatch(argument -> argument.expression()
                        .contains(node -> node instanceof Expression.Call call && VOLATILE.contains(call.name())))) {
            throw Refusal.of("a random value in this place", "Compute it in a subquery.");
        }
        return build(type, parts -> dialect.template(template, parts.toArray(Expression[]::new)), List.of(arguments));
    }

    Typed build(PostgresType type, Function<List<Expression>, Expression> shape, List<Typed> arguments) {
        List<SqlType> known = new ArrayList<>(1);
        return Typed.of(shape.apply(arguments.stream().map(Typed::expression).toList()), type, () -> {
            if (known.isEmpty()) {
                known.add(storedType(shape, arguments));
            }
            return known.get(0);
        });
    }

    /** An expression that only DuckDB has, and to which it gives a type. An error in it is left to the binder. */
    Typed buildAsDuckDb(Function<List<Expression>, Expression> shape, List<Typed> arguments) {
        Typed built = build(PostgresType.OTHER, shape, arguments);
        try {
            return Typed.of(built.expression(), built.stored());
        } catch (GalenaException unbound) {
            return Typed.of(built.expression(), PostgresType.OTHER, () -> {
                throw unbound.code() == ErrorCode.UNKNOWN_FUNCTION || unbound.code() == ErrorCode.INVALID_QUERY
                        ? unbound
                        : Refusal.of(
                                "an expression whose type it cannot tell",
                                "Cast " + dialect.print(built.expression()) + ".");
            });
        }
    }

    /** The value, or an error where the condition holds. */
    Typed guard(Typed value, String message, String condition, Typed... arguments) {
        countRepeats(condition, 0, arguments);
        Expression test = dialect.template(
                condition, Stream.of(arguments).map(Typed::expression).toArray(Expression[]::new));
        return value.with(new Expression.Case(
                List.of(test),
                List.of(Expression.Call.of("error", Expression.Literal.of(message))),
                value.expression()));
    }

    Typed cast(Typed value, SqlType type) {
        return Typed.of(dialect.cast(value.expression(), type), type);
    }

    /** The value in the given storage, with its PostgreSQL type unchanged. */
    Typed storeAs(Typed value, SqlType type) {
        return value.stored().equals(type) ? value : cast(value, type).like(value);
    }

    /** An integer in the width that PostgreSQL gives it. Any other value is left alone. */
    Typed storeIntegerExactly(Typed value) {
        return value.type().isInteger() && PostgresType.of(value.stored()) != value.type()
                ? cast(value, value.type().sqlType())
                : value;
    }

    /** Counts the copies that will be made of an argument. */
    void repeat(Typed argument, long copies) {
        repeatedNodes += copies * argument.expression().size();
        if (repeatedNodes > MAX_REPEATED_NODES) {
            throw new GalenaException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "Giving the statement PostgreSQL's meaning would add more than " + MAX_REPEATED_NODES
                            + " terms to it. Compute its inner expressions in a subquery.");
        }
    }

    /** Returns the arguments that the template uses more than {@code free} times. */
    List<Typed> countRepeats(String template, int free, Typed... arguments) {
        List<Expression.Parameter> uses = dialect.parseExpression(template).collect(Expression.Parameter.class);
        List<Typed> repeated = new ArrayList<>();
        for (int i = 0; i < arguments.length; i++) {
            int copies = Collections.frequency(uses, new Expression.Parameter(String.valueOf(i + 1))) - free;
            if (copies > 0) {
                repeat(arguments[i], copies);
                repeated.add(arguments[i]);
            }
        }
        return repeated;
    }

    /** Asks DuckDB, with a column in place of each argument, so that many statements share the answer. */
    private SqlType storedType(Function<List<Expression>, Expression> shape, List<Typed> arguments) {
        List<Expression> parts = IntStream.range(0, arguments.size())
                .mapToObj(i -> isConstant(arguments.get(i).expression())
                        ? arguments.get(i).expression()
                        : new Expression.Column(String.valueOf(i)))
                .toList();
        return dialect.typeOf(lowering.apply(shape.apply(parts)), column -> {
            int index = parts.indexOf(column);
            if (index < 0) {
                throw new GalenaException(ErrorCode.UNKNOWN_COLUMN, column.name() + " belongs to a lambda.");
            }
            return arguments.get(index).stored();
        });
    }

    /** The value of a constant can decide a type, as in {@code round(x, 2)}. */
    private static boolean isConstant(Expression expression) {
        boolean list =
                (expression instanceof Expression.Call call && call.name().equals("list_value"))
                        || (expression instanceof Expression.Operation array && array.operator() == Operator.ARRAY);
        return expression instanceof Expression.Literal
                || Constants.literal(expression).isPresent()
                || (list && expression.children().stream().allMatch(Expression.Literal.class::isInstance));
    }
}
