package dev.galena.sql;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** DuckDB's knowledge of SQL, without any data: parsing, printing, functions and types. */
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

    /** An expression written by Galena, with the arguments in place of {@code $1}, {@code $2} and so on. */
    default Expression template(String sql, Expression... arguments) {
        return parseExpression(sql)
                .replace(part -> part instanceof Expression.Parameter parameter
                        ? Optional.of(arguments[Integer.parseInt(parameter.identifier()) - 1])
                        : Optional.empty());
    }

    default Expression cast(Expression expression, SqlType type) {
        return template(Sql.cast("$1", type), expression);
    }

    /** The text by which DuckDB would name a column: with no needless quotes. */
    default String printAsWritten(Expression expression) {
        return print(Query.Select.of(List.of(expression), new Relation.None())).substring("SELECT ".length());
    }

    /** The first part of an expression that is not known to depend on its columns alone. */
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
            OpaqueSyntax opaqueSyntax = other.syntax();
            return opaqueSyntax.kind().matches("CAST|TYPE|OPERATOR")
                    || (opaqueSyntax.kind().equals("FUNCTION")
                            && opaqueSyntax.qualifiedName().size() == 1
                            && isPureCall(Sql.fold(opaqueSyntax.property("function_name")), opaqueSyntax.children()));
        }
        return !(node instanceof Expression.Star || node instanceof Expression.Parameter);
    }

    private boolean isPureCall(String name, List<Node> arguments) {
        return switch (name) {
            // With one argument, age() compares with the clock.
            case "age" -> arguments.size() > 1;
            // These name a field after the column that fills it.
            case "struct_pack", "struct_insert", "struct_update", "union_value" ->
                arguments.stream().allMatch(Expression.Named.class::isInstance);
            default -> kindOf(name) == FunctionKind.PURE;
        };
    }

    /** What a function's result depends on. */
    enum FunctionKind {
        /** Its arguments alone. */
        PURE,
        AGGREGATE,
        /** The clock, chance or a setting; or the function is unknown. */
        OTHER
    }
}
