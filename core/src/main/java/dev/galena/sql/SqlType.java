package dev.galena.sql;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A type, spelled as DuckDB prints it. The name goes into SQL unquoted, so a user's text must pass through
 * {@code Engine.type} first.
 */
public record SqlType(@JsonValue String name) implements Serializable {
    public static final SqlType BOOLEAN = new SqlType("BOOLEAN");
    public static final SqlType INTEGER = new SqlType("INTEGER");
    public static final SqlType BIGINT = new SqlType("BIGINT");
    public static final SqlType HUGEINT = new SqlType("HUGEINT");
    public static final SqlType FLOAT = new SqlType("FLOAT");
    public static final SqlType DOUBLE = new SqlType("DOUBLE");
    public static final SqlType VARCHAR = new SqlType("VARCHAR");
    public static final SqlType BLOB = new SqlType("BLOB");
    public static final SqlType DATE = new SqlType("DATE");
    public static final SqlType TIMESTAMP = new SqlType("TIMESTAMP");
    public static final SqlType TIMESTAMPTZ = new SqlType("TIMESTAMP WITH TIME ZONE");

    private static final Set<String> INTEGERS = Set.of(
            "TINYINT",
            "SMALLINT",
            "INTEGER",
            "BIGINT",
            "HUGEINT",
            "UTINYINT",
            "USMALLINT",
            "UINTEGER",
            "UBIGINT",
            "UHUGEINT");
    private static final List<String> INTEGERS_BY_WIDTH =
            List.of("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT");
    private static final Pattern DECIMAL = Pattern.compile("DECIMAL\\((\\d+),(\\d+)\\)");

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public SqlType {
        Objects.requireNonNull(name);
    }

    public static SqlType decimal(int precision, int scale) {
        return new SqlType("DECIMAL(" + precision + "," + scale + ")");
    }

    public boolean isInteger() {
        return INTEGERS.contains(name);
    }

    public boolean isDecimal() {
        return name.startsWith("DECIMAL") && !isNested();
    }

    public boolean isFloating() {
        return equals(FLOAT) || equals(DOUBLE);
    }

    public boolean isExactNumber() {
        return isInteger() || isDecimal();
    }

    public boolean isNumber() {
        return isExactNumber() || isFloating();
    }

    /** Any precision, with or without a zone. */
    public boolean isTimestamp() {
        return name.startsWith("TIMESTAMP") && !isNested();
    }

    /** A TIMESTAMPTZ of any precision. */
    public boolean isZonedTimestamp() {
        return equals(TIMESTAMPTZ) || (isTimestamp() && name.startsWith("TIMESTAMPTZ"));
    }

    public boolean isNested() {
        return name.endsWith("]")
                || name.startsWith("STRUCT")
                || name.startsWith("MAP")
                || name.startsWith("UNION")
                || name.startsWith("TUPLE");
    }

    /** The total number of digits; 0 for anything but a decimal. */
    public int precision() {
        return decimalPart(1);
    }

    /** Digits after the point; 0 for anything but a decimal. */
    public int scale() {
        return decimalPart(2);
    }

    /** Whether values may be converted to another type after they are aggregated, instead of before. */
    public boolean widensTo(SqlType wider) {
        return equals(wider)
                || (isNumber() && wider.equals(DOUBLE))
                || (isExactNumber() && wider.isExactNumber() && wider.scale() >= scale());
    }

    /** Whether a cast to another type keeps every value of this one, and never fails. */
    public boolean fitsIn(SqlType wider) {
        if (equals(wider) || !isExactNumber() || !wider.isExactNumber()) {
            return equals(wider);
        }
        return wider.scale() >= scale()
                && wider.greatestValue().compareTo(greatestValue()) >= 0
                && (isUnsigned() || !wider.isUnsigned());
    }

    private boolean isUnsigned() {
        return isInteger() && name.startsWith("U");
    }

    private BigDecimal greatestValue() {
        if (isDecimal()) {
            return new BigDecimal(BigInteger.TEN.pow(precision()).subtract(BigInteger.ONE), scale());
        }
        int bits = Byte.SIZE << INTEGERS_BY_WIDTH.indexOf(isUnsigned() ? name.substring(1) : name);
        return new BigDecimal(BigInteger.TWO.pow(isUnsigned() ? bits : bits - 1).subtract(BigInteger.ONE));
    }

    private int decimalPart(int group) {
        Matcher parts = DECIMAL.matcher(name);
        return parts.matches() ? Integer.parseInt(parts.group(group)) : 0;
    }

    @Override
    public String toString() {
        return name;
    }
}
