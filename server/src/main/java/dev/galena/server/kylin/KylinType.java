package dev.galena.server.kylin;

import dev.galena.server.format.ValueFormatter;
import dev.galena.server.http.JsonBody;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.SqlType;
import java.math.BigDecimal;
import java.sql.JDBCType;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A column type as Kylin's clients know it. Types that they lack become VARCHAR. */
record KylinType(JDBCType type, int precision, int scale) {
    private static final int TEXT_LENGTH = 65_535;

    static KylinType of(SqlType type) {
        if (type.isDecimal()) {
            return new KylinType(JDBCType.DECIMAL, type.precision(), type.scale());
        }
        if (type.isTimestamp()) {
            return new KylinType(JDBCType.TIMESTAMP, 29, 0);
        }
        return switch (type.name()) {
            case "BOOLEAN" -> new KylinType(JDBCType.BOOLEAN, 1, 0);
            case "TINYINT" -> new KylinType(JDBCType.TINYINT, 3, 0);
            case "SMALLINT", "UTINYINT" -> new KylinType(JDBCType.SMALLINT, 5, 0);
            case "INTEGER", "USMALLINT" -> new KylinType(JDBCType.INTEGER, 10, 0);
            // A sum of integers is a HUGEINT here and a BIGINT in Kylin. kylinpy would read a DECIMAL as a float.
            case "BIGINT", "UINTEGER", "HUGEINT" -> new KylinType(JDBCType.BIGINT, 19, 0);
            case "UBIGINT", "UHUGEINT" -> new KylinType(JDBCType.DECIMAL, 39, 0);
            case "FLOAT" -> new KylinType(JDBCType.FLOAT, 7, 0);
            case "DOUBLE" -> new KylinType(JDBCType.DOUBLE, 15, 0);
            case "DATE" -> new KylinType(JDBCType.DATE, 10, 0);
            default -> new KylinType(JDBCType.VARCHAR, TEXT_LENGTH, 0);
        };
    }

    /** As a table's column declares it, such as {@code decimal(12,2)}. */
    String declaration() {
        String name = type.getName().toLowerCase(Locale.ROOT);
        return switch (type) {
            case DECIMAL -> name + "(" + precision + "," + scale + ")";
            case VARCHAR -> name + "(" + precision + ")";
            default -> name;
        };
    }

    /** Formats a result value. A timestamp with a zone is written as the wall-clock time in the model's zone. */
    static @Nullable String format(@Nullable Object value) {
        Object local = value instanceof OffsetDateTime zoned ? zoned.toLocalDateTime() : value;
        return local == null
                ? null
                : local instanceof LocalDateTime
                        ? ValueFormatter.text(local).replace('T', ' ')
                        : ValueFormatter.text(local);
    }

    /** A parameter, from the name of its Java class and its text. */
    static @Nullable Object parameter(JsonBody parameter) {
        String className = parameter.text("className").orElse("java.lang.String");
        return parameter
                .scalar("value")
                .map(text -> {
                    try {
                        return parameter(className, text);
                    } catch (IllegalArgumentException | DateTimeException fault) {
                        throw new GalenaException(
                                ErrorCode.INVALID_ARGUMENT,
                                "The parameter \"" + text + "\" is not a " + className + ".",
                                fault);
                    }
                })
                .orElse(null);
    }

    private static Object parameter(String className, String text) {
        return switch (className) {
            case "java.lang.String", "java.lang.Character" -> text;
            case "java.lang.Boolean" -> Boolean.valueOf(text);
            case "java.lang.Byte", "java.lang.Short", "java.lang.Integer" -> Integer.valueOf(text);
            case "java.lang.Long" -> Long.valueOf(text);
            case "java.lang.Float" -> Float.valueOf(text);
            case "java.lang.Double" -> Double.valueOf(text);
            case "java.math.BigDecimal", "java.math.BigInteger" -> new BigDecimal(text);
            case "java.sql.Date" -> LocalDate.parse(text);
            case "java.sql.Time" -> LocalTime.parse(text);
            case "java.sql.Timestamp" -> LocalDateTime.parse(text.replace(' ', 'T'));
            default ->
                throw new GalenaException(
                        ErrorCode.INVALID_ARGUMENT,
                        "A parameter cannot be a " + className
                                + ". Pass a string, number, boolean, date or timestamp.");
        };
    }
}
