package dev.galena.query.postgres;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import dev.galena.sql.OpaqueSyntax;
import dev.galena.sql.Operator;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Comparisons of values, rows, lists and subqueries. */
final class ComparisonTranslator {
    private final ExpressionBuilder builder;
    private final CommonType common;

    ComparisonTranslator(ExpressionBuilder builder, CommonType common) {
        this.builder = builder;
        this.common = common;
    }

    static Typed condition(Expression expression) {
        return Typed.of(expression, SqlType.BOOLEAN);
    }

    private static Expression operation(Operator operator, List<Typed> operands) {
        return new Expression.Operation(
                operator, operands.stream().map(Typed::expression).toList());
    }

    static Typed combine(Operator operator, List<Typed> conditions) {
        return conditions.size() == 1 ? conditions.get(0) : condition(operation(operator, conditions));
    }

    /** A comparison, or IN with a list. */
    Typed compare(Operator operator, List<Typed> operands) {
        return condition(operation(operator, common.comparable(operands)));
    }

    /** IS NULL or IS NOT NULL, of one value or of each field of a row. */
    Typed testForNull(Operator operator, List<Typed> values) {
        if (values.isEmpty() || (values.size() == 1 && values.get(0).is(PostgresType.RECORD))) {
            throw Refusal.of("testing this row for NULL", "Test its columns.");
        }
        return combine(
                Operator.AND,
                values.stream()
                        .map(value -> condition(operation(operator, List.of(value))))
                        .toList());
    }

    Typed between(List<Typed> operands) {
        if (operands.get(0).is(PostgresType.RECORD)) {
            throw Refusal.of("BETWEEN of rows", "Use >= and <=.");
        }
        List<Typed> lower = common.comparable(List.of(operands.get(0), operands.get(1)));
        List<Typed> upper = common.comparable(List.of(operands.get(0), operands.get(2)));
        // DuckDB gives all three one type.
        boolean alike = lower.get(0).expression().equals(upper.get(0).expression())
                && lower.get(0).type().isFloat() == upper.get(0).type().isFloat();
        if (alike) {
            return condition(operation(Operator.BETWEEN, List.of(lower.get(0), lower.get(1), upper.get(1))));
        }
        builder.repeat(operands.get(0), 1);
        return combine(
                Operator.AND,
                List.of(
                        condition(operation(Operator.GREATER_OR_EQUAL, lower)),
                        condition(operation(Operator.LESS_OR_EQUAL, upper))));
    }

    /** Rows are compared field by field, so a NULL field can make the result NULL. DuckDB would compare them as structs. */
    Typed compareRows(Operator operator, List<Typed> left, List<Typed> right) {
        if (left.size() != right.size() || left.isEmpty() || left.size() > 32) {
            throw new GalenaException(
                    ErrorCode.INVALID_QUERY, "Rows that are compared need the same number of fields, from 1 to 32.");
        }
        left.forEach(field -> builder.repeat(field, 1));
        boolean equal = operator == Operator.EQUAL || operator == Operator.NOT_DISTINCT_FROM;
        if (left.size() == 1 || equal || operator == Operator.NOT_EQUAL || operator == Operator.DISTINCT_FROM) {
            return combine(
                    equal ? Operator.AND : Operator.OR,
                    IntStream.range(0, left.size())
                            .mapToObj(i -> compare(operator, List.of(left.get(i), right.get(i))))
                            .toList());
        }
        List<Typed> first = List.of(left.get(0), right.get(0));
        builder.repeat(right.get(0), 1);
        Typed rest = compareRows(operator, left.subList(1, left.size()), right.subList(1, right.size()));
        return builder.build(
                PostgresType.BOOL,
                "CASE WHEN $1 THEN $2 ELSE $3 END",
                compare(Operator.EQUAL, first),
                rest,
                compare(operator, first));
    }

    /** {@code x = ANY (array)} over known elements, in a form that a cube can serve. */
    Typed anyOf(Operator operator, Typed value, List<Typed> elements) {
        if (elements.isEmpty()) {
            return condition(Expression.Literal.FALSE);
        }
        if (operator == Operator.EQUAL && !value.is(PostgresType.FLOAT4)) {
            return compare(
                    Operator.IN,
                    Stream.concat(Stream.of(value), elements.stream()).toList());
        }
        builder.repeat(value, elements.size() - 1L);
        return combine(
                Operator.OR,
                elements.stream()
                        .map(element -> compare(operator, List.of(value, element)))
                        .toList());
    }

    /** IN, ANY or ALL with a subquery. {@code syntax} has the subquery as its first child, and the value as its second. */
    Typed withSubquery(OpaqueSyntax syntax, List<Typed> values, TranslatedQuery subquery) {
        if (values.size() != subquery.columns().size()) {
            throw new GalenaException(
                    ErrorCode.INVALID_QUERY,
                    "The subquery has " + subquery.columns().size() + " columns, but is compared with " + values.size()
                            + ".");
        }
        if (values.size() > 1 && !syntax.property("comparison_type").equals("COMPARE_EQUAL")) {
            throw Refusal.of("this comparison of a row with a subquery", "Use IN or EXISTS.");
        }
        List<Typed> references = subquery.references();
        List<List<Typed>> pairs = IntStream.range(0, values.size())
                .mapToObj(i -> common.comparable(List.of(values.get(i), references.get(i))))
                .toList();
        Expression[] left = pairs.stream().map(pair -> pair.get(0).expression()).toArray(Expression[]::new);
        return condition(new Expression.Other(OpaqueEdits.withChildren(
                syntax,
                List.of(0, 1),
                List.of(
                        subquery.convert(pairs.stream().map(pair -> pair.get(1)).toList()),
                        left.length == 1 ? left[0] : Expression.Call.of("row", left)))));
    }
}
