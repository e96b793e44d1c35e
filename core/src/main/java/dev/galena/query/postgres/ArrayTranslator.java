package dev.galena.query.postgres;

import dev.galena.sql.Expression;
import dev.galena.sql.OpaqueSyntax;
import dev.galena.sql.Operator;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The syntax of arrays: constructors, subscripts, casts and ANY. Their operands are already translated. */
record ArrayTranslator(
        ExpressionBuilder builder,
        LiteralTranslator literals,
        CastTranslator casts,
        CommonType common,
        ComparisonTranslator comparisons) {
    Typed construct(List<Typed> elements) {
        if (elements.stream().anyMatch(element -> element.is(PostgresType.ARRAY))) {
            throw Refusal.of("an array of arrays", "Write a list of lists, as in [[1], [2]].");
        }
        return common.array(elements);
    }

    /** DuckDB counts a negative subscript from the end. */
    Typed element(Typed array, Typed index) {
        if (!array.is(PostgresType.ARRAY)) {
            return builder.buildAsDuckDb(
                    parts -> new Expression.Operation(Operator.ARRAY_ELEMENT, parts), List.of(array, index));
        }
        String sql = builder.constants().integer(index).orElse(0) > 0 ? "$1[$2]" : "list_extract($1, greatest($2, 0))";
        return builder.build(array.element(), sql.replace("$1", "($1)"), array, index)
                .with(array.precision());
    }

    /** A cast to an array, or to a nested type of DuckDB's. */
    Typed cast(OpaqueSyntax syntax, Typed value) {
        Function<List<Expression>, Expression> cast = parts -> new Expression.Other(OpaqueEdits.withChildren(
                syntax, syntax.childIndexes(syntax.json().path("child")), parts));
        List<Expression.Other> types = syntax.child("type_expr").orElseThrow().collect(Expression.Other.class);
        if (types.size() != 2
                || !types.get(0).syntax().property("type_name").matches("list|array")
                || syntax.property("try_cast").equals("true")) {
            return builder.buildAsDuckDb(cast, List.of(value));
        }
        String name = types.get(1).syntax().property("type_name");
        List<Expression.Literal> modifiers = types.get(1).collect(Expression.Literal.class);
        PostgresType element = CastTranslator.typeOf(name, modifiers);
        Optional<List<Typed>> known = knownElements(value).filter(elements -> !elements.isEmpty());
        if (known.isPresent()) {
            return common.array(known.get().stream()
                    .map(each -> casts.translate(each, name, modifiers))
                    .toList());
        }
        if (value.is(PostgresType.ARRAY)
                && value.element() == PostgresType.NUMERIC
                && element == PostgresType.NUMERIC
                && modifiers.isEmpty()) {
            return value;
        }
        boolean empty = value.isNull() || knownElements(value).isPresent();
        boolean plain = value.element() == element
                || (value.element().isInteger() && (element.isInteger() || element == PostgresType.TEXT))
                || (value.element().isNumber() && element.isFloat());
        if (!empty
                && !(value.is(PostgresType.ARRAY) && plain && modifiers.isEmpty() && element != PostgresType.NUMERIC)
                && !(value.expression() instanceof Expression.Parameter)) {
            throw Refusal.of("a cast of " + value.typeName() + " to " + element + "[]", "Cast the elements.");
        }
        return builder.buildAsDuckDb(cast, List.of(empty && !value.isNull() ? common.array(List.of()) : value));
    }

    /** The elements of an array literal or constructor. */
    Optional<List<Typed>> knownElements(Typed array) {
        if (array.expression() instanceof Expression.Literal literal
                && array.is(PostgresType.UNKNOWN)
                && !array.isNull()) {
            return Optional.of(literals.elements(literal));
        }
        // Only an empty array keeps its cast.
        if (array.expression() instanceof Expression.Other cast
                && cast.syntax().kind().equals("CAST")
                && cast.syntax().child("child").equals(Optional.of(new Expression.Operation(Operator.ARRAY)))) {
            return Optional.of(List.of());
        }
        if (!(array.expression() instanceof Expression.Operation constructor)
                || constructor.operator() != Operator.ARRAY
                || !array.is(PostgresType.ARRAY)) {
            return Optional.empty();
        }
        return Optional.of(constructor.operands().stream()
                .map(element -> Typed.of(
                                element,
                                array.element(),
                                () -> PostgresType.elementOf(array.stored()).orElseThrow())
                        .with(array.precision()))
                .toList());
    }

    Typed anyOf(OpaqueSyntax syntax, Typed value, Typed array) {
        Optional<List<Typed>> known = knownElements(array);
        if (known.isPresent()) {
            return comparisons.anyOf(
                    Operator.ofNodeType(syntax.property("comparison_type")).orElseThrow(), value, known.get());
        }
        if (array.isNull()) {
            return builder.cast(array, SqlType.BOOLEAN);
        }
        // A parameter without a value yet takes the type that it is compared with.
        Typed list = array.is(PostgresType.UNKNOWN) ? builder.cast(array, new SqlType(value.stored() + "[]")) : array;
        Typed element = builder.build(list.element(), "unnest($1)", list).with(list.precision());
        Typed any = comparisons.withSubquery(
                syntax,
                List.of(value),
                new TranslatedQuery(
                        Query.Select.of(List.of(element.expression()), new Relation.None()),
                        List.of(new Scope.Column("", "unnest", element))));
        builder.repeat(list, 1);
        return builder.build(PostgresType.BOOL, "CASE WHEN $1 IS NOT NULL THEN $2 END", list, any);
    }
}
