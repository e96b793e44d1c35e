package dev.galena.sql;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Rewrites expressions into a normal form, so that different spellings of one expression compare equal. */
public final class ExpressionNormalizer {
    private static final Map<String, String> FUNCTION_SYNONYMS = Map.of(
            "mean",
            "avg",
            "stddev",
            "stddev_samp",
            "variance",
            "var_samp",
            "countif",
            "count_if",
            "datetrunc",
            "date_trunc",
            "datepart",
            "date_part",
            "substr",
            "substring",
            "lcase",
            "lower",
            "ucase",
            "upper");
    private static final Map<String, String> TYPE_SYNONYMS = Map.of(
            "TEXT",
            "VARCHAR",
            "STRING",
            "VARCHAR",
            "NUMERIC",
            "DECIMAL",
            "DATETIME",
            "TIMESTAMP",
            "TIMESTAMPTZ",
            "TIMESTAMP WITH TIME ZONE");

    private ExpressionNormalizer() {}

    /** Replaces synonyms, and orders the operands of comparisons and products. Subqueries are left alone. */
    public static Expression normalize(Expression expression) {
        Expression node = expression.mapChildren(child -> child instanceof Expression inner ? normalize(inner) : child);
        if (node instanceof Expression.Call call) {
            return normalize(call);
        }
        if (node instanceof Expression.Cast cast) {
            String type = cast.type().toUpperCase(Locale.ROOT);
            return new Expression.Cast(
                    cast.operand(), TYPE_SYNONYMS.getOrDefault(type, type), cast.modifiers(), cast.tryCast());
        }
        if (node instanceof Expression.Operation operation
                && operation.operator().isComparison()
                && !inOrder(operation.operands())) {
            return new Expression.Operation(
                    operation.operator().mirrored(), operation.operand(1), operation.operand(0));
        }
        return node;
    }

    private static Expression normalize(Expression.Call call) {
        List<Expression> arguments = call.arguments();
        if (call.name().equals("if") && arguments.size() == 3) {
            return new Expression.Case(arguments.subList(0, 1), arguments.subList(1, 2), arguments.get(2));
        }
        if (call.name().equals("count") && arguments.isEmpty()) {
            return Expression.Call.of("count_star").withFilter(call.filter());
        }
        if (call.name().equals("*") && arguments.size() == 2 && !inOrder(arguments)) {
            arguments = List.of(arguments.get(1), arguments.get(0));
        }
        return new Expression.Call(
                FUNCTION_SYNONYMS.getOrDefault(call.name(), call.name()),
                arguments,
                call.distinct(),
                call.filter(),
                call.infix());
    }

    /** Columns come before constants, as people write them. */
    private static boolean inOrder(List<Expression> pair) {
        return Comparator.comparing((Expression side) -> side.columns().isEmpty())
                        .thenComparing(ExpressionNormalizer::text)
                        .compare(pair.get(0), pair.get(1))
                <= 0;
    }

    /**
     * The text that identifies a normalized expression. Stored column names are digests of it, so it must never change.
     */
    public static String text(Node node) {
        if (node instanceof Expression.Column column) {
            return column.path().stream().map(Sql::fold).map(Sql::name).collect(Collectors.joining("."));
        }
        if (node instanceof Expression.Literal literal) {
            return literal.kind() + Sql.text(literal.text());
        }
        return operatorText(node) + "(" + Sql.list(node.children(), ExpressionNormalizer::text) + ")";
    }

    private static String operatorText(Node node) {
        if (node instanceof Expression.Call call) {
            return call.name()
                    + (call.distinct() ? ":distinct" : "")
                    + (call.filter().isPresent() ? ":filter" : "");
        }
        if (node instanceof Expression.Operation operation) {
            return operation.operator().name();
        }
        if (node instanceof Expression.Cast cast) {
            return (cast.tryCast() ? "TRY_CAST:" : "CAST:")
                    + cast.type()
                    + cast.modifiers().stream().map(Expression.Literal::text).toList();
        }
        if (node instanceof Expression.Named named) {
            return "AS:" + Sql.name(named.alias());
        }
        if (node instanceof Expression.Other other) {
            return other.syntax().json().toString();
        }
        return node instanceof Expression.Case ? "CASE" : node.toString();
    }
}
