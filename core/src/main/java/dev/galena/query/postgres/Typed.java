package dev.galena.query.postgres;

import dev.galena.sql.Expression;
import dev.galena.sql.Node;
import dev.galena.sql.SqlType;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A translated expression, with the type that PostgreSQL gives the original.
 *
 * @param element the type of an array's elements
 * @param storedType DuckDB's type, which is asked for only where it matters. An integer may be stored in a wider type
 *     than PostgreSQL's, and a numeric as an integer, a decimal or a double.
 */
record Typed(
        Expression expression,
        PostgresType type,
        PostgresType element,
        Precision precision,
        Supplier<SqlType> storedType,
        Optional<Fraction> fraction) {

    /** The exact numerics of which a value is the quotient. */
    record Fraction(Typed dividend, Typed divisor) {}

    Typed(
            Expression expression,
            PostgresType type,
            PostgresType element,
            Precision precision,
            Supplier<SqlType> storedType) {
        this(expression, type, element, precision, storedType, Optional.empty());
    }

    /** How closely a number follows PostgreSQL's {@code numeric}, from best to worst. */
    enum Precision {
        /** The same digits, also when printed. */
        SAME_SCALE,
        /** The same value, perhaps with other trailing zeros. */
        EXACT,
        /** A double from dividing by integers. It is exact whenever the true value is a whole number or a half. */
        QUOTIENT,
        /** A double, of which 15 digits are right. */
        APPROXIMATE;

        Precision worse(Precision other) {
            return compareTo(other) >= 0 ? this : other;
        }
    }

    /** A value whose type is the one that clients see for DuckDB's. */
    static Typed of(Expression expression, SqlType stored) {
        return new Typed(
                expression,
                PostgresType.of(stored),
                PostgresType.elementOf(stored).map(PostgresType::of).orElse(PostgresType.OTHER),
                Precision.SAME_SCALE,
                () -> stored);
    }

    static Typed of(Expression expression, PostgresType type, Supplier<SqlType> stored) {
        return new Typed(expression, type, PostgresType.OTHER, Precision.SAME_SCALE, stored);
    }

    static Typed text(String value) {
        return of(Expression.Literal.of(value), SqlType.VARCHAR);
    }

    static Typed integer(int value) {
        return of(Expression.Literal.of(value), SqlType.INTEGER);
    }

    SqlType stored() {
        return storedType.get();
    }

    boolean is(PostgresType other) {
        return type == other;
    }

    boolean isNull() {
        return expression.equals(Expression.Literal.NULL);
    }

    /** Whether it is NULL, or a parameter of a statement that is only being described. Either may be in a cast. */
    boolean hasNoValue() {
        return lacksValue(expression);
    }

    private static boolean lacksValue(Node node) {
        if (node instanceof Expression.Cast cast) {
            return lacksValue(cast.operand());
        }
        if (node instanceof Expression.Other other && other.syntax().kind().equals("CAST")) {
            return other.syntax().child("child").filter(Typed::lacksValue).isPresent();
        }
        return node instanceof Expression.Parameter || node.equals(Expression.Literal.NULL);
    }

    /** Whether it is a numeric that is stored as a double. */
    boolean isInexact() {
        return type == PostgresType.NUMERIC && precision.compareTo(Precision.QUOTIENT) >= 0;
    }

    Typed with(Expression other) {
        return new Typed(other, type, element, precision, storedType);
    }

    Typed with(Precision other) {
        return new Typed(expression, type, element, other, storedType);
    }

    Typed asQuotientOf(Typed dividend, Typed divisor) {
        return new Typed(
                expression, type, element, precision, storedType, Optional.of(new Fraction(dividend, divisor)));
    }

    /** The same expression, read as another type. */
    Typed as(PostgresType other) {
        return other == type ? this : new Typed(expression, other, element, precision, storedType);
    }

    /** A quoted literal is text if nothing gives it another type. */
    Typed resolved() {
        return type == PostgresType.UNKNOWN ? as(PostgresType.TEXT) : this;
    }

    /** The same expression, with PostgreSQL's type of another. */
    Typed like(Typed other) {
        return new Typed(expression, other.type, other.element, other.precision, storedType);
    }

    Typed asArrayOf(PostgresType other) {
        return new Typed(expression, PostgresType.ARRAY, other, precision, storedType);
    }

    String typeName() {
        return type == PostgresType.ARRAY ? element.sqlName() + "[]" : type.sqlName();
    }
}
