package dev.galena.engine;

import dev.galena.sql.Field;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Writes the SQL for a 64-bit hash of several values that is safe to sum. Such sums are stored, so Galena defines the
 * function itself, in {@link HashFunctions}, and never changes it.
 *
 * <p>DuckDB's {@code hash()} is faster, but may change with its version. It is used only where {@link
 * HashCompatibilityCheck} finds that it gives the same values. The two forms are equal modulo 2^64, but one is signed
 * and the other is not.
 */
public enum RowHash {
    BUILT_IN,
    PORTABLE;

    private static final Set<String> NARROW = Set.of("BOOLEAN", "TINYINT", "SMALLINT", "INTEGER");
    private static final Set<String> OTHERS = Set.of("BIGINT", "FLOAT", "DOUBLE", "VARCHAR", "BLOB", "DATE");
    private static final int INT_DIGITS = 9;
    private static final int LONG_DIGITS = 18;

    /** An expression and its type. */
    public record Value(String sql, SqlType type) {}

    /** The hash of some columns. */
    public String ofColumns(List<Field> fields) {
        return of(fields.stream()
                .map(field -> new Value(Sql.name(field.name()), field.type()))
                .toList());
    }

    /** The hash of some values. It may itself be hashed, as a BIGINT. */
    public String of(List<Value> values) {
        List<String> arguments = Stream.concat(
                        Stream.of(new Value("1", SqlType.INTEGER)),
                        values.stream().flatMap(RowHash::hashed))
                .map(value -> this == BUILT_IN ? value.sql() : portable(value))
                .toList();
        String list = String.join(", ", arguments);
        return this == BUILT_IN ? "hash(hash(" + list + "))" : HashFunctions.ROW + "(" + list + ")";
    }

    /**
     * What is hashed for a value. The sign of a float is added, since 0 and -0 have one hash. Unusual types are hashed
     * as text.
     */
    private static Stream<Value> hashed(Value value) {
        SqlType type = value.type();
        if (type.isFloating()) {
            return Stream.of(value, new Value("signbit(" + value.sql() + ")", SqlType.BOOLEAN));
        }
        boolean direct = NARROW.contains(type.name())
                || OTHERS.contains(type.name())
                || type.isTimestamp()
                || (type.isDecimal() && type.precision() <= LONG_DIGITS);
        return Stream.of(direct ? value : new Value(Sql.cast(value.sql(), SqlType.VARCHAR), SqlType.VARCHAR));
    }

    /** SQL that reduces a value to the BIGINT that {@link HashFunctions#ROW} takes. */
    private static String portable(Value value) {
        String sql = "(" + value.sql() + ")";
        SqlType type = value.type();
        if (NARROW.contains(type.name())) {
            return lowHalf(sql);
        }
        if (type.isDecimal()) {
            String unscaled = Sql.cast("replace(" + Sql.cast(sql, SqlType.VARCHAR) + ", '.', '')", SqlType.BIGINT);
            return type.precision() <= INT_DIGITS ? lowHalf(unscaled) : unscaled;
        }
        if (type.isTimestamp()) {
            return withInfinities(sql, ticks(sql, type), Long.MAX_VALUE);
        }
        return switch (type.name()) {
            case "DATE" -> lowHalf(withInfinities(sql, sql + " - DATE '1970-01-01'", Integer.MAX_VALUE));
            case "FLOAT" -> HashFunctions.FLOAT + sql;
            case "DOUBLE" -> HashFunctions.DOUBLE + sql;
            case "VARCHAR" -> HashFunctions.TEXT + sql;
            case "BLOB" -> HashFunctions.HEX + "(hex" + sql + ")";
            default -> sql;
        };
    }

    private static String lowHalf(String integer) {
        return "(" + Sql.cast(integer, SqlType.BIGINT) + " & 4294967295)";
    }

    /** The time since 1970, in the type's own unit. */
    private static String ticks(String timestamp, SqlType type) {
        return switch (type.name()) {
            case "TIMESTAMP_S" -> "epoch_ms" + timestamp + " // 1000";
            case "TIMESTAMP_MS" -> "epoch_ms" + timestamp;
            case "TIMESTAMP_NS", "TIMESTAMPTZ_NS" -> "epoch_ns" + timestamp;
            default -> "epoch_us" + timestamp;
        };
    }

    private static String withInfinities(String time, String number, long infinity) {
        return "CASE " + time + " WHEN 'infinity' THEN " + infinity + " WHEN '-infinity' THEN " + -infinity + " ELSE "
                + number + " END";
    }
}
