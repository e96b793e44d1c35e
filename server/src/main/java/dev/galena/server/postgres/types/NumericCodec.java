package dev.galena.server.postgres.types;

import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Map;

/** PostgreSQL's binary numeric: a sign, a scale, and digits in base 10,000 around the point. */
final class NumericCodec {
    /** More than any type of DuckDB's holds. Longer numbers would take quadratic time to read. */
    private static final int MAX_DIGITS = 1000;

    private static final int GROUP = 4;
    private static final int NEGATIVE = 0x4000;
    private static final Map<Integer, Double> SPECIAL =
            Map.of(0xC000, Double.NaN, 0xD000, Double.POSITIVE_INFINITY, 0xF000, Double.NEGATIVE_INFINITY);

    private NumericCodec() {}

    static byte[] write(BigDecimal number) {
        int scale = Math.max(0, number.scale());
        int fractionGroups = (scale + GROUP - 1) / GROUP;
        String digits =
                number.abs().setScale(fractionGroups * GROUP).unscaledValue().toString();
        String padded = "0".repeat(Math.floorMod(-digits.length(), GROUP)) + digits;
        int groups = padded.length() / GROUP;
        int used = groups;
        while (used > 0 && padded.startsWith("0000", (used - 1) * GROUP)) {
            used--;
        }
        ByteBuffer bytes = ByteBuffer.allocate(Short.BYTES * (4 + used))
                .putShort((short) used)
                .putShort((short) (used == 0 ? 0 : groups - fractionGroups - 1))
                .putShort((short) (number.signum() < 0 ? NEGATIVE : 0))
                .putShort((short) scale);
        for (int group = 0; group < used; group++) {
            bytes.putShort((short) Integer.parseInt(padded, group * GROUP, (group + 1) * GROUP, 10));
        }
        return bytes.array();
    }

    static Number read(ByteBuffer bytes) {
        int groups = Short.toUnsignedInt(bytes.getShort());
        int weight = bytes.getShort();
        int sign = Short.toUnsignedInt(bytes.getShort());
        int scale = Short.toUnsignedInt(bytes.getShort());
        Double special = SPECIAL.get(sign);
        if (special != null) {
            return special;
        }
        requireShort(Math.max(scale, GROUP * Math.max(groups, Math.abs(weight))));
        BigInteger digits = BigInteger.ZERO;
        for (int group = 0; group < groups; group++) {
            int digit = bytes.getShort();
            if (digit < 0 || digit > 9999 || (sign & ~NEGATIVE) != 0) {
                throw new NumberFormatException();
            }
            digits = digits.multiply(BigInteger.valueOf(10_000)).add(BigInteger.valueOf(digit));
        }
        return narrow(
                new BigDecimal(sign == 0 ? digits : digits.negate(), GROUP * (groups - weight - 1)).setScale(scale));
    }

    static Number parse(String text) {
        requireShort(text.length());
        if (text.matches("(?i)nan|[+-]?inf(inity)?")) {
            return parseFloating(text);
        }
        BigDecimal number = new BigDecimal(text);
        requireShort(Math.abs((long) number.scale()));
        return narrow(number);
    }

    static double parseFloating(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "nan" -> Double.NaN;
            case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
            case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
            default -> Double.parseDouble(text);
        };
    }

    /**
     * Strips trailing zeros from a number of more than 38 digits, and makes it an integer if it fits a HUGEINT. It
     * would otherwise be too long for a DECIMAL, and become a DOUBLE.
     */
    private static Number narrow(BigDecimal number) {
        if (Math.max(number.precision() - Math.min(0, number.scale()), number.scale()) <= 38) {
            return number;
        }
        BigDecimal bare = number.stripTrailingZeros();
        return bare.scale() <= 0 && bare.toBigInteger().bitLength() < 128 ? bare.toBigInteger() : bare;
    }

    private static void requireShort(long digits) {
        if (digits > MAX_DIGITS) {
            throw new PostgresException(SqlState.OUT_OF_RANGE, "A number has more than " + MAX_DIGITS + " digits.");
        }
    }
}
