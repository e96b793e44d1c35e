package dev.galena.sql;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.io.Serializable;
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

    private int decimalPart(int group) {
        Matcher parts = DECIMAL.matcher(name);
        return parts.matches() ? Integer.parseInt(parts.group(group)) : 0;
    }

    @Override
    public String toString() {
        return name;
    }
}
