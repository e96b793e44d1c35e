package dev.galena.server.postgres.types;

import dev.galena.sql.SqlType;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The type of a column or parameter as a client sees it.
 *
 * @param modifier a numeric's precision and scale, packed as PostgreSQL does; otherwise -1
 */
public record WireType(ScalarType scalar, boolean array, int modifier) {
    public static final WireType TEXT = of(ScalarType.TEXT);

    private static final Pattern LIST = Pattern.compile("(?s)(.*)\\[\\d*]");

    static WireType of(ScalarType scalar) {
        return new WireType(scalar, false, -1);
    }

    public static Optional<WireType> withOid(int oid) {
        for (ScalarType scalar : ScalarType.values()) {
            if (scalar.oid() == oid || scalar.arrayOid() == oid) {
                return Optional.of(new WireType(scalar, scalar.arrayOid() == oid, -1));
            }
        }
        return Optional.empty();
    }

    /** The narrowest type that holds every value. PostgreSQL's arrays cannot be ragged, so lists of lists are JSON. */
    public static WireType of(SqlType type) {
        if (type.isNested()) {
            Matcher list = LIST.matcher(type.name());
            if (!list.matches()) {
                return type.name().startsWith("UNION") ? TEXT : of(ScalarType.JSON);
            }
            SqlType element = new SqlType(list.group(1));
            return element.isNested() ? of(ScalarType.JSON) : of(element).asArray();
        }
        if (type.isDecimal()) {
            return numeric(type.precision(), type.scale());
        }
        return switch (type.name()) {
            case "BOOLEAN" -> of(ScalarType.BOOL);
            case "TINYINT", "UTINYINT", "SMALLINT" -> of(ScalarType.INT2);
            case "USMALLINT", "INTEGER" -> of(ScalarType.INT4);
            case "UINTEGER", "BIGINT" -> of(ScalarType.INT8);
            case "UBIGINT" -> numeric(20, 0);
            case "HUGEINT", "UHUGEINT" -> numeric(39, 0);
            case "BIGNUM" -> of(ScalarType.NUMERIC);
            case "FLOAT" -> of(ScalarType.FLOAT4);
            case "DOUBLE" -> of(ScalarType.FLOAT8);
            case "BLOB" -> of(ScalarType.BYTEA);
            case "DATE" -> of(ScalarType.DATE);
            case "TIME", "TIME_NS" -> of(ScalarType.TIME);
            case "TIME WITH TIME ZONE" -> of(ScalarType.TIMETZ);
            case "TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS" -> of(ScalarType.TIMESTAMP);
            case "TIMESTAMP WITH TIME ZONE" -> of(ScalarType.TIMESTAMPTZ);
            case "INTERVAL" -> of(ScalarType.INTERVAL);
            case "UUID" -> of(ScalarType.UUID);
            case "JSON" -> of(ScalarType.JSON);
            // DuckDB has no types of these names. The catalog gives them to its columns.
            case "OID" -> of(ScalarType.OID);
            case "CHAR" -> of(ScalarType.CHAR);
            default -> TEXT;
        };
    }

    private static WireType numeric(int precision, int scale) {
        return new WireType(ScalarType.NUMERIC, false, (precision << 16 | scale) + Integer.BYTES);
    }

    public WireType asArray() {
        return new WireType(scalar, true, modifier);
    }

    public WireType withoutModifier() {
        return new WireType(scalar, array, -1);
    }

    public int oid() {
        return array ? scalar.arrayOid() : scalar.oid();
    }

    public int length() {
        return array ? -1 : scalar.length();
    }
}
