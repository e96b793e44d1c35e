package dev.galena.query.postgres;

import dev.galena.sql.Expression;
import dev.galena.sql.Operator;
import dev.galena.sql.SqlType;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Brings the values that must share a type to that type: the branches of a CASE, or the sides of a comparison. */
final class CommonType {
    private static final int MAX_DIGITS = 38;

    private final ExpressionBuilder builder;
    private final CastTranslator casts;
    private final LiteralTranslator literals;
    private final NumericFunctions numerics;

    CommonType(ExpressionBuilder builder, CastTranslator casts, LiteralTranslator literals, NumericFunctions numerics) {
        this.builder = builder;
        this.casts = casts;
        this.literals = literals;
        this.numerics = numerics;
    }

    /** Absent if PostgreSQL would refuse the mixture, which then has DuckDB's meaning. */
    private static Optional<PostgresType> of(List<PostgresType> types) {
        PostgresType widest = Collections.max(types);
        boolean shared = widest != PostgresType.OTHER
                && widest != PostgresType.RECORD
                && types.stream().allMatch(type -> type.coercesTo(widest));
        return shared ? Optional.of(widest == PostgresType.UNKNOWN ? PostgresType.TEXT : widest) : Optional.empty();
    }

    private static Optional<PostgresType> ofValues(List<Typed> values) {
        return of(values.stream().map(Typed::type).toList());
    }

    /** An expression whose result is one of the values. */
    Typed choice(List<Typed> values, Function<List<Expression>, Expression> shape) {
        if (ofValues(values).isEmpty()) {
            return builder.buildAsDuckDb(shape, values);
        }
        List<Typed> unified = unify(values);
        return Typed.of(
                        shape.apply(unified.stream().map(Typed::expression).toList()),
                        PostgresType.OTHER,
                        () -> storedType(unified))
                .like(unified.get(0))
                .with(precision(unified));
    }

    /** Asks DuckDB with one value of each kind. A literal adapts to the other values, so it is a kind of its own. */
    private SqlType storedType(List<Typed> values) {
        Set<List<Object>> seen = new HashSet<>();
        List<Typed> kinds = values.stream()
                .filter(value -> seen.add(
                        List.of(value.stored(), value.isNull(), value.expression() instanceof Expression.Literal)))
                .toList();
        return kinds.size() == 1
                ? kinds.get(0).stored()
                : builder.build(PostgresType.OTHER, parts -> new Expression.Operation(Operator.COALESCE, parts), kinds)
                        .stored();
    }

    /** The values, converted where DuckDB would not give them PostgreSQL's common type. */
    List<Typed> unify(List<Typed> values) {
        Optional<PostgresType> common = ofValues(values);
        if (common.isEmpty()) {
            return values;
        }
        PostgresType type = common.get();
        if (type == PostgresType.ARRAY) {
            return unifyArrays(values);
        }
        if (values.stream().anyMatch(value -> value.is(PostgresType.BPCHAR))
                && values.stream().anyMatch(value -> !value.is(PostgresType.BPCHAR) && !value.isNull())) {
            throw Refusal.of("char(n) among other text", "Cast it to text.");
        }
        List<Typed> coerced = values.stream()
                .map(value -> value.is(PostgresType.UNKNOWN)
                                && (type != PostgresType.TEXT || value.hasNoValue())
                                && !value.isNull()
                        ? casts.cast(value, type)
                        : casts.coerce(value, type))
                .toList();
        return type == PostgresType.NUMERIC ? keepScale(coerced) : coerced;
    }

    /** Where the common type would pass 38 digits, DuckDB drops those after the point. */
    private List<Typed> keepScale(List<Typed> numbers) {
        if (numbers.stream().anyMatch(Typed::isInexact)) {
            return numbers;
        }
        int scale = numbers.stream()
                .mapToInt(number -> number.stored().scale())
                .max()
                .orElse(0);
        return numbers.stream()
                .map(number -> number.stored().precision() - number.stored().scale() + scale > MAX_DIGITS
                        ? builder.storeAs(number, SqlType.decimal(MAX_DIGITS, scale))
                                .with(number.precision().worse(Typed.Precision.EXACT))
                        : number)
                .toList();
    }

    private static Typed.Precision precision(List<Typed> values) {
        Typed.Precision worst = values.stream()
                .map(Typed::precision)
                .reduce(Typed.Precision::worse)
                .orElseThrow();
        boolean scalesDiffer = values.get(0).is(PostgresType.NUMERIC)
                && worst == Typed.Precision.SAME_SCALE
                && values.stream()
                                .filter(value -> !value.isNull())
                                .map(value -> value.stored().scale())
                                .distinct()
                                .count()
                        > 1;
        return scalesDiffer ? Typed.Precision.EXACT : worst;
    }

    private List<Typed> unifyArrays(List<Typed> values) {
        List<PostgresType> elements = values.stream()
                .filter(value -> value.is(PostgresType.ARRAY))
                .map(Typed::element)
                .distinct()
                .toList();
        PostgresType element = of(elements).orElse(PostgresType.OTHER);
        if (element == PostgresType.TIMESTAMPTZ && elements.size() > 1) {
            throw Refusal.of("arrays of times with and without a zone together", "Cast their elements.");
        }
        return values.stream().map(value -> toArray(value, element)).toList();
    }

    /** Reads an array literal. Any other value is only given the type. */
    Typed toArray(Typed value, PostgresType element) {
        if (!(value.expression() instanceof Expression.Literal literal) || value.isNull()) {
            return value.asArrayOf(element);
        }
        return array(literals.elements(literal).stream()
                        .map(text -> casts.cast(text, element))
                        .toList())
                .asArrayOf(element);
    }

    Typed array(List<Typed> elements) {
        Function<List<Expression>, Expression> shape = parts -> new Expression.Operation(Operator.ARRAY, parts);
        if (elements.isEmpty()) {
            return builder.buildAsDuckDb(shape, elements).asArrayOf(PostgresType.UNKNOWN);
        }
        List<Typed> unified =
                unify(elements).stream().map(builder::storeIntegerExactly).toList();
        if (ofValues(unified).filter(type -> type != PostgresType.ARRAY).isEmpty()) {
            return builder.buildAsDuckDb(shape, unified);
        }
        return builder.build(PostgresType.ARRAY, shape, unified)
                .asArrayOf(unified.get(0).type())
                .with(precision(unified));
    }

    /** The operands of a comparison, or of IN. */
    List<Typed> comparable(List<Typed> operands) {
        Optional<PostgresType> common = ofValues(operands);
        if (common.isEmpty() || common.get() == PostgresType.ARRAY) {
            return unify(operands);
        }
        PostgresType type = common.get();
        if (type == PostgresType.BPCHAR) {
            return operands.stream()
                    .map(operand -> casts.toText(operand.as(type)))
                    .toList();
        }
        // An operator compares a real with another number as doubles, but a list is converted to reals.
        if (type == PostgresType.FLOAT4
                && operands.size() == 2
                && operands.stream().anyMatch(operand -> operand.type().isNumber() && !operand.is(type))) {
            return operands.stream()
                    .map(operand -> operand.is(type) ? casts.cast(operand, PostgresType.FLOAT8) : operand)
                    .toList();
        }
        boolean wholeLimits =
                operands.stream().filter(operand -> !operand.type().isInteger()).count() == 1;
        return operands.stream()
                .map(operand -> type == PostgresType.NUMERIC && operand.isInexact()
                        ? numerics.significantDigits(operand, wholeLimits)
                        : casts.coerce(operand, type))
                .toList();
    }
}
