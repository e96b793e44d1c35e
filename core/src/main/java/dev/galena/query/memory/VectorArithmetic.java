package dev.galena.query.memory;

import static dev.galena.query.memory.ColumnEncoding.NULL;

import dev.galena.model.UnsupportedSqlException;
import dev.galena.sql.Operator;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntPredicate;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/**
 * Arithmetic and comparisons that give exactly DuckDB's results. Operands of a type for which that is uncertain are
 * refused with an {@link UnsupportedSqlException}, and such values with an {@link ArithmeticException}.
 */
final class VectorArithmetic {
    private static final int MAX_SCALE = 18;
    private static final long MAX_EXACT_IN_DOUBLE = 1L << 53;
    private static final long MINUS_ZERO = ColumnEncoding.encode(-0.0);

    private VectorArithmetic() {}

    /** One of {@code + - * / //}. */
    static VectorExpression apply(String operator, VectorExpression left, VectorExpression right) {
        if (operator.equals("//")) {
            return divideOrFail(left, right);
        }
        if (operator.equals("/")
                || !(left.type() instanceof VectorExpression.Exact first)
                || !(right.type() instanceof VectorExpression.Exact second)) {
            DoubleBinaryOperator function = switch (operator) {
                case "+" -> (a, b) -> a + b;
                case "-" -> (a, b) -> a - b;
                case "*" -> (a, b) -> a * b;
                default -> (a, b) -> a / b;
            };
            return combine(
                    VectorExpression.DOUBLE,
                    toDouble(left),
                    toDouble(right),
                    (a, b) -> ColumnEncoding.encode(
                            function.applyAsDouble(ColumnEncoding.decode(a), ColumnEncoding.decode(b))));
        }
        if (!first.wide() && !second.wide()) {
            throw new UnsupportedSqlException("Arithmetic on narrow types may overflow.");
        }
        if (operator.equals("*")) {
            return combine(
                    new VectorExpression.Exact(first.scale() + second.scale(), true), left, right, Math::multiplyExact);
        }
        int scale = Math.max(first.scale(), second.scale());
        return combine(
                new VectorExpression.Exact(scale, true),
                rescale(left, first, scale),
                rescale(right, second, scale),
                operator.equals("+") ? Math::addExact : Math::subtractExact);
    }

    /** DuckDB's {@code //}, which drops the fraction only if both sides are integers. It is left to report a zero. */
    private static VectorExpression divideOrFail(VectorExpression left, VectorExpression right) {
        if (Stream.of(left, right)
                .allMatch(side -> side.type() instanceof VectorExpression.Exact exact && exact.scale() == 0)) {
            throw new UnsupportedSqlException("An integer and a decimal without a fraction divide differently.");
        }
        return apply("/", left, map(VectorExpression.DOUBLE, toDouble(right), divisor -> {
            if (ColumnEncoding.decode(divisor) == 0) {
                throw new ArithmeticException("Division by zero");
            }
            return divisor;
        }));
    }

    static VectorExpression divideIntegers(VectorExpression left, VectorExpression right) {
        return combine(new VectorExpression.Exact(0, true), left, right, (a, b) -> a / b);
    }

    /** An exact number with that scale, in a type that holds every long. */
    static VectorExpression cast(VectorExpression value, int scale) {
        if (!(value.type() instanceof VectorExpression.Exact exact)) {
            throw new UnsupportedSqlException("Java casts only exact numbers.");
        }
        VectorExpression scaled = exact.scale() > scale ? round(value, scale) : rescale(value, exact, scale);
        return new VectorExpression(new VectorExpression.Exact(scale, true), scaled.evaluator());
    }

    /** A double cut to 15 significant digits, and then read as a double or a decimal. */
    static VectorExpression fifteenDigits(VectorExpression value, VectorExpression.Type type) {
        if (!value.type().equals(VectorExpression.DOUBLE)) {
            throw new UnsupportedSqlException("Only a double is printed this way.");
        }
        return map(type, value, encoded -> {
            double number = ColumnEncoding.decode(encoded);
            if (!Double.isFinite(number)) {
                throw new ArithmeticException("It has no digits.");
            }
            BigDecimal digits = new BigDecimal(number).round(new MathContext(15, RoundingMode.HALF_EVEN));
            return type instanceof VectorExpression.Exact exact
                    ? digits.setScale(exact.scale(), RoundingMode.HALF_UP)
                            .unscaledValue()
                            .longValueExact()
                    : ColumnEncoding.encode(Math.copySign(Double.parseDouble(digits.toString()), number));
        });
    }

    /** 1 where the comparison is true, and otherwise 0 or NULL. */
    static VectorExpression compare(Operator operator, VectorExpression left, VectorExpression right) {
        IntPredicate test = switch (operator) {
            case EQUAL -> order -> order == 0;
            case NOT_EQUAL -> order -> order != 0;
            case LESS -> order -> order < 0;
            case LESS_OR_EQUAL -> order -> order <= 0;
            case GREATER -> order -> order > 0;
            case GREATER_OR_EQUAL -> order -> order >= 0;
            default -> throw new UnsupportedSqlException(operator + " is not a plain comparison.");
        };
        return combine(
                new VectorExpression.Exact(0, false),
                comparable(left, right),
                comparable(right, left),
                (a, b) -> test.test(Long.compare(a, b)) ? 1 : 0);
    }

    private static VectorExpression comparable(VectorExpression value, VectorExpression other) {
        return value.type() instanceof VectorExpression.Exact own && other.type() instanceof VectorExpression.Exact its
                ? rescale(value, own, Math.max(own.scale(), its.scale()))
                : sortKey(toDouble(value));
    }

    /** Longs that order and tie as the values do. DuckDB ties the two zeros. */
    static VectorExpression sortKey(VectorExpression value) {
        return value.type().equals(VectorExpression.DOUBLE)
                ? map(value.type(), value, number -> number == MINUS_ZERO ? 0 : number)
                : value;
    }

    static VectorExpression nullIf(VectorExpression value, VectorExpression other) {
        VectorExpression equal = compare(
                Operator.EQUAL, VectorExpression.column(0, value.type()), VectorExpression.column(1, other.type()));
        return new VectorExpression(value.type(), rows -> {
            long[] values = value.evaluate(rows).clone();
            long[] equals = equal.evaluate(new ColumnBatch(rows.size(), List.of(values, other.evaluate(rows))));
            Arrays.setAll(values, row -> equals[row] == 1 ? NULL : values[row]);
            return values;
        });
    }

    /** Rounds half away from zero. */
    static VectorExpression round(VectorExpression value, int digits) {
        if (!(value.type() instanceof VectorExpression.Exact exact)) {
            double unit = (double) powerOfTen(digits);
            return map(VectorExpression.DOUBLE, toDouble(value), encoded -> {
                double scaled = ColumnEncoding.decode(encoded) * unit;
                double whole = Math.floor(Math.abs(scaled));
                double rounded = Math.copySign(Math.abs(scaled) - whole < 0.5 ? whole : whole + 1, scaled) / unit;
                return Double.isFinite(rounded) ? ColumnEncoding.encode(rounded) : encoded;
            });
        }
        if (exact.scale() <= digits) {
            return value;
        }
        long unit = powerOfTen(exact.scale() - digits);
        return map(
                new VectorExpression.Exact(digits, exact.wide()),
                value,
                number -> Math.addExact(number, Long.signum(number) * (unit / 2)) / unit);
    }

    static VectorExpression toDouble(VectorExpression value) {
        if (value.type() instanceof VectorExpression.Key) {
            throw new UnsupportedSqlException("Only the order of a key's values is known.");
        }
        if (!(value.type() instanceof VectorExpression.Exact exact)) {
            return value;
        }
        double unit = (double) powerOfTen(exact.scale());
        return map(VectorExpression.DOUBLE, value, number -> {
            if (Math.abs(number) > MAX_EXACT_IN_DOUBLE) {
                throw new ArithmeticException("DuckDB rounds so large a number in its own way.");
            }
            return ColumnEncoding.encode((double) number / unit);
        });
    }

    private static VectorExpression rescale(VectorExpression value, VectorExpression.Exact type, int scale) {
        long unit = powerOfTen(scale - type.scale());
        return unit == 1
                ? value
                : map(new VectorExpression.Exact(scale, true), value, number -> Math.multiplyExact(number, unit));
    }

    private static long powerOfTen(int exponent) {
        if (exponent > MAX_SCALE) {
            throw new UnsupportedSqlException("The scale is too large.");
        }
        return BigInteger.TEN.pow(exponent).longValue();
    }

    private static VectorExpression map(
            VectorExpression.Type type, VectorExpression input, LongUnaryOperator function) {
        return new VectorExpression(type, rows -> {
            long[] values = input.evaluate(rows).clone();
            for (int row = 0; row < values.length; row++) {
                values[row] =
                        values[row] == NULL ? NULL : ColumnEncoding.requireNotNull(function.applyAsLong(values[row]));
            }
            return values;
        });
    }

    private static VectorExpression combine(
            VectorExpression.Type type, VectorExpression left, VectorExpression right, LongBinaryOperator function) {
        return new VectorExpression(type, rows -> {
            long[] values = left.evaluate(rows).clone();
            long[] others = right.evaluate(rows);
            for (int row = 0; row < values.length; row++) {
                values[row] = values[row] == NULL || others[row] == NULL
                        ? NULL
                        : ColumnEncoding.requireNotNull(function.applyAsLong(values[row], others[row]));
            }
            return values;
        });
    }
}
