package dev.galena.sql;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The services of DuckDB that need no data: parsing, printing, classifying functions and inferring types. */
public interface Dialect {
    /** Parses one query. Fails with {@code SYNTAX_ERROR}, or {@code NOT_ALLOWED} for other statements. */
    Query parse(String sql);

    /** Parses one expression, which may have an alias. */
    Expression parseExpression(String sql);

    String print(Query query);

    String print(Expression expression);

    FunctionKind kindOf(String function);

    /** The type of an expression, scalar or aggregate, given the type of each column in it. */
    SqlType typeOf(Expression expression, Function<Expression.Column, SqlType> columnTypes);

    /** Parses SQL written by Galena, and puts the arguments in place of {@code $1}, {@code $2} and so on. */
    default Expression template(String sql, Expression... arguments) {
        return parseExpression(sql)
                .replace(part -> part instanceof Expression.Parameter parameter
                        ? Optional.of(arguments[Integer.parseInt(parameter.identifier()) - 1])
                        : Optional.empty());
    }

    default Expression cast(Expression expression, SqlType type) {
        return template(Sql.cast("$1", type), expression);
    }

    /** Prints an expression as DuckDB would name its result column, with no needless quotes. */
    default String printAsWritten(Expression expression) {
        return print(Query.Select.of(List.of(expression), new Relation.None())).substring("SELECT ".length());
    }

    /**
     * The first subexpression that is not known to be pure. A pure expression depends only on the values of its
     * columns.
     */
    default Optional<Expression> firstImpurePart(Expression expression) {
        if (!isPureNode(expression)) {
            return Optional.of(expression);
        }
        return expression.children().stream()
                .flatMap(child -> firstImpurePart((Expression) child).stream())
                .findFirst();
    }

    /** Whether one node is known to depend on the values of its children alone. */
    default boolean isPureNode(Expression node) {
        if (node instanceof Expression.Call call) {
            return isPureCall(call.name(), call.children());
        }
        if (node instanceof Expression.Other other) {
            OpaqueSyntax syntax = other.syntax();
            return syntax.kind().matches("CAST|TYPE|OPERATOR")
                    || (syntax.kind().equals("FUNCTION")
                            && syntax.qualifiedName().size() == 1
                            && isPureCall(Sql.fold(syntax.property("function_name")), syntax.children()));
        }
        return !(node instanceof Expression.Star || node instanceof Expression.Parameter);
    }

    private boolean isPureCall(String name, List<Node> arguments) {
        return switch (name) {
            // With one argument, age() compares with the clock.
            case "age" -> arguments.size() > 1;
            // DuckDB lists it as volatile, only so that a branch which is not taken does not fail.
            case "error" -> true;
            // These name a field after the column that fills it.
            case "struct_pack", "struct_insert", "struct_update", "union_value" ->
                arguments.stream().allMatch(Expression.Named.class::isInstance);
            default -> kindOf(name) == FunctionKind.PURE;
        };
    }

    /** What a function's result depends on. */
    enum FunctionKind {
        /** Only its arguments. */
        PURE,
        /** Many rows. */
        AGGREGATE,
        /** The clock, randomness or a setting. Unknown functions are of this kind too. */
        OTHER
    }
}
