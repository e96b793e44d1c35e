package dev.galena.query.postgres;

import dev.galena.sql.Expression;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Arithmetic and rounding of numbers. DuckDB has no decimal whose scale varies, so a quotient of numerics is a double.
 * Rounding one divides its operands again, exactly. Other inexact numbers are cut to their 15 good digits wherever the
 * last bit could change an answer, as when they are rounded or compared.
 */
final class NumericFunctions {
    private static final int MAX_DIGITS = 38;
    private static final int GOOD_DIGITS = 15;
    private static final String DIGITS = "printf('%.15g', $1)";
    /** The exact seconds of a timestamp since 1970. */
    static final String EPOCH = "epoch_us($1) * 0.000001";

    private static final List<String> SIGNED = List.of("SMALLINT", "INTEGER", "BIGINT", "HUGEINT");

    private final ExpressionBuilder builder;

    NumericFunctions(ExpressionBuilder builder) {
        this.builder = builder;
    }

    /** One of {@code + - * / %}, on numbers that have been coerced to one type, or to a real and a double. */
    Typed calculate(String operator, Typed left, Typed right) {
        PostgresType type = left.type();
        if (type != right.type()) {
            return calculate(operator, left.as(PostgresType.FLOAT8), right.as(PostgresType.FLOAT8));
        }
        if (operator.equals("/") && !type.isInteger()) {
            return divide(left, right);
        }
        if (operator.equals("%") && (left.isInexact() || right.isInexact())) {
            throw Refusal.of("the remainder of a quotient", "Round it first.");
        }
        Typed.Precision precision = left.precision().worse(right.precision());
        if (operator.equals("%") && type == PostgresType.NUMERIC) {
            // DuckDB would take doubles if the common type had more than 38 digits.
            SqlType common = SqlType.decimal(
                    MAX_DIGITS, Math.max(left.stored().scale(), right.stored().scale()));
            return infix(operator, builder.storeAs(left, common), builder.storeAs(right, common))
                    .with(precision);
        }
        // Whole numbers and halves stay exact.
        boolean addsWholeNumber =
                precision == Typed.Precision.QUOTIENT && operator.matches("[-+]") && (isWhole(left) || isWhole(right));
        return infix(operator.equals("/") ? "//" : operator, widen(left, right), right)
                .with(
                        precision == Typed.Precision.QUOTIENT && !addsWholeNumber
                                ? Typed.Precision.APPROXIMATE
                                : precision);
    }

    private static boolean isWhole(Typed number) {
        return !number.isInexact()
                && number.stored().isExactNumber()
                && number.stored().scale() == 0;
    }

    private Typed infix(String operator, Typed left, Typed right) {
        return builder.build(
                left.type(),
                parts -> new Expression.Call(operator, parts, false, Optional.empty(), true),
                List.of(left, right));
    }

    /** The left operand, cast if DuckDB would otherwise calculate in a narrower type than PostgreSQL. */
    private Typed widen(Typed left, Typed right) {
        PostgresType type = left.type();
        if (type == PostgresType.NUMERIC
                && left.stored().isInteger()
                && Stream.of(left, right).anyMatch(side -> side.stored().name().equals("UBIGINT"))) {
            return builder.storeAs(left, SqlType.HUGEINT);
        }
        if (type == PostgresType.NUMERIC || type == PostgresType.FLOAT4) {
            return left;
        }
        // DuckDB gives an integer literal the type of the other side.
        List<Typed> deciding = Stream.of(left, right)
                .filter(side -> !(side.expression() instanceof Expression.Literal))
                .toList();
        boolean wideEnough = (deciding.isEmpty() ? List.of(left, right) : deciding)
                .stream()
                        .map(side -> side.stored().name())
                        .anyMatch(stored -> type.isInteger()
                                ? SIGNED.indexOf(stored)
                                        >= SIGNED.indexOf(type.sqlType().name())
                                : stored.equals("DOUBLE"));
        return wideEnough ? left : builder.cast(left, type.sqlType());
    }

    /** DuckDB's {@code //} keeps the fraction of a double, and unlike its {@code /} it fails on a zero. */
    private Typed divide(Typed left, Typed right) {
        boolean neverZero = builder.constants()
                        .number(right)
                        .filter(divisor -> divisor.signum() != 0)
                        .isPresent()
                || (right.expression() instanceof Expression.Call call
                        && call.name().equals("nullif")
                        && builder.constants()
                                .number(right.with(call.arguments().get(1)))
                                .filter(other -> other.signum() == 0)
                                .isPresent());
        Typed dividend = left.is(PostgresType.NUMERIC) ? epochAsDouble(left) : widen(left, right);
        boolean isEpoch =
                left.is(PostgresType.NUMERIC) && !dividend.expression().equals(left.expression());
        if (!neverZero && dividend.stored().isInteger() && right.stored().isInteger()) {
            dividend = builder.storeAs(dividend, SqlType.DOUBLE);
        }
        Typed quotient = infix(neverZero ? "/" : "//", dividend, right);
        if (!left.is(PostgresType.NUMERIC)) {
            return quotient;
        }
        quotient = quotient.with(
                left.precision().worse(isWhole(right) ? Typed.Precision.QUOTIENT : Typed.Precision.APPROXIMATE));
        return left.isInexact() || right.isInexact() || isEpoch ? quotient : quotient.asQuotientOf(left, right);
    }

    /** A quotient is a double anyway, and cubes know {@code floor(epoch(ts) / 86400)}. */
    private Typed epochAsDouble(Typed number) {
        if (number.expression() instanceof Expression.Call product
                && product.arguments().size() == 2
                && product.arguments().get(0) instanceof Expression.Call micros
                && micros.arguments().size() == 1
                && product.equals(
                        builder.dialect().template(EPOCH, micros.arguments().get(0)))) {
            return Typed.of(Expression.Call.of("epoch", micros.arguments().get(0)), SqlType.DOUBLE)
                    .like(number);
        }
        return number;
    }

    /** PostgreSQL keeps 15 digits of a double, and 6 of a real. */
    Typed fromFloat(Typed value) {
        Typed wide = value.is(PostgresType.FLOAT8)
                ? value
                : builder.build(PostgresType.FLOAT8, "CAST(printf('%.6g', $1) AS DOUBLE)", value);
        return wide.as(PostgresType.NUMERIC).with(Typed.Precision.APPROXIMATE);
    }

    /** @param besideWholeNumbers whether it only matters where the value lies among whole numbers */
    Typed significantDigits(Typed inexact, boolean besideWholeNumbers) {
        return besideWholeNumbers && inexact.precision() == Typed.Precision.QUOTIENT
                ? inexact
                : builder.build(PostgresType.NUMERIC, Sql.cast(DIGITS, SqlType.DOUBLE), inexact)
                        .like(inexact);
    }

    /** A quotient's first digits, by dividing integers, so that rounding it is exact however large it is. */
    private Typed truncated(Typed.Fraction fraction, int scale) {
        int shift = fraction.divisor().stored().scale()
                + scale
                - fraction.dividend().stored().scale();
        return builder.build(
                PostgresType.NUMERIC,
                "CAST($1 // $2 AS DECIMAL(38,0)) * "
                        + BigDecimal.ONE.movePointLeft(scale).toPlainString(),
                digitsOf(fraction.dividend(), Math.max(shift, 0)),
                digitsOf(fraction.divisor(), Math.max(-shift, 0)));
    }

    /** An exact number without its point, and with some zeros after it. */
    private Typed digitsOf(Typed number, int zeros) {
        int scale = number.stored().scale();
        Typed whole = scale == 0
                ? number
                : builder.build(
                        PostgresType.NUMERIC,
                        "$1 * 1" + "0".repeat(scale),
                        builder.storeAs(number, SqlType.decimal(MAX_DIGITS, scale)));
        return builder.build(
                PostgresType.NUMERIC,
                zeros == 0 ? "CAST($1 AS HUGEINT)" : "CAST($1 AS HUGEINT) * 1" + "0".repeat(zeros),
                whole);
    }

    Typed toDecimal(Typed inexact, SqlType decimal) {
        if (inexact.fraction().isPresent()) {
            return builder.cast(round("round", inexact, decimal.scale()), decimal);
        }
        return builder.build(PostgresType.NUMERIC, Sql.cast(DIGITS, decimal), inexact);
    }

    /** {@code round}, {@code trunc}, {@code floor} or {@code ceil} of a numeric, to a number of digits. */
    Typed round(String function, Typed number, int digits) {
        if (Math.abs(digits) > MAX_DIGITS - GOOD_DIGITS) {
            throw Refusal.of(
                    "rounding to " + digits + " digits", "Round to at most " + (MAX_DIGITS - GOOD_DIGITS) + ".");
        }
        int scale = Math.max(digits, 0);
        SqlType result = SqlType.decimal(MAX_DIGITS, scale);
        String call = function + (digits == 0 ? "($1)" : "($1, " + digits + ")");
        if (number.fraction().isPresent() && function.matches("round|trunc")) {
            return round(function, truncated(number.fraction().get(), scale + 1), digits);
        }
        if (number.isInexact()) {
            if (function.equals("round")
                    && digits >= 0
                    && (digits > 0 || number.precision() != Typed.Precision.QUOTIENT)) {
                return toDecimal(number, result);
            }
            return digits == 0
                    ? builder.cast(builder.build(PostgresType.NUMERIC, call, significantDigits(number, true)), result)
                    : round(function, toDecimal(number, SqlType.decimal(MAX_DIGITS, scale + GOOD_DIGITS)), digits);
        }
        if (number.stored().scale() <= digits) {
            return (number.stored().scale() == digits ? number : builder.cast(number, result))
                    .with(Typed.Precision.SAME_SCALE);
        }
        // Rounding to tens can need one more digit.
        return builder.build(
                PostgresType.NUMERIC,
                call,
                digits < 0
                        ? builder.storeAs(
                                number,
                                SqlType.decimal(MAX_DIGITS, number.stored().scale()))
                        : number);
    }
}
