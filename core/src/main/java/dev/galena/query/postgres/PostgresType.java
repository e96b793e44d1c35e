package dev.galena.query.postgres;

import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.Optional;

/** The types of PostgreSQL that decide what an expression means. Numbers are in the order in which they widen. */
enum PostgresType {
    /** A quoted literal, a NULL or a parameter, which takes its type from where it is used. */
    UNKNOWN("VARCHAR"),
    BOOL("BOOLEAN"),
    INT2("SMALLINT"),
    INT4("INTEGER"),
    INT8("BIGINT"),
    NUMERIC("DECIMAL(38,0)"),
    FLOAT4("FLOAT"),
    FLOAT8("DOUBLE"),
    /** {@code char(n)}. It is stored with its padding. */
    BPCHAR("VARCHAR"),
    TEXT("VARCHAR"),
    BYTEA("BLOB"),
    DATE("DATE"),
    TIMESTAMP("TIMESTAMP"),
    TIMESTAMPTZ("TIMESTAMP WITH TIME ZONE"),
    TIME("TIME"),
    INTERVAL("INTERVAL"),
    UUID("UUID"),
    JSON("JSON"),
    /** Of one dimension. */
    ARRAY(""),
    /** A row constructor. */
    RECORD(""),
    /** A type that only DuckDB has, such as a struct. */
    OTHER("");

    private final String duckDbName;

    PostgresType(String duckDbName) {
        this.duckDbName = duckDbName;
    }

    /** The type as which clients see a column of DuckDB's. */
    static PostgresType of(SqlType type) {
        if (type.isNested()) {
            return elementOf(type).filter(element -> !element.isNested()).isPresent() ? ARRAY : OTHER;
        }
        return switch (type.name().replaceFirst("(?s)\\(.*", "")) {
            case "BOOLEAN" -> BOOL;
            case "TINYINT", "UTINYINT", "SMALLINT" -> INT2;
            case "USMALLINT", "INTEGER" -> INT4;
            case "UINTEGER", "BIGINT" -> INT8;
            case "DECIMAL", "UBIGINT", "HUGEINT", "UHUGEINT" -> NUMERIC;
            case "FLOAT" -> FLOAT4;
            case "DOUBLE" -> FLOAT8;
            case "VARCHAR", "ENUM", "\"NULL\"" -> TEXT;
            case "BLOB" -> BYTEA;
            case "DATE" -> DATE;
            case "TIME" -> TIME;
            case "TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS" -> TIMESTAMP;
            case "TIMESTAMP WITH TIME ZONE" -> TIMESTAMPTZ;
            case "INTERVAL" -> INTERVAL;
            case "UUID" -> UUID;
            case "JSON" -> JSON;
            default -> OTHER;
        };
    }

    static Optional<SqlType> elementOf(SqlType list) {
        String name = list.name();
        return name.endsWith("]")
                ? Optional.of(new SqlType(name.substring(0, name.lastIndexOf('['))))
                : Optional.empty();
    }

    /** The type of a cast, by the name that DuckDB's parser gives it. */
    static PostgresType named(String name) {
        return switch (Sql.fold(name)) {
            case "boolean", "bool" -> BOOL;
            case "smallint", "int2" -> INT2;
            case "integer", "int", "int4" -> INT4;
            case "bigint", "int8" -> INT8;
            case "decimal", "numeric", "dec" -> NUMERIC;
            case "float", "real", "float4" -> FLOAT4;
            case "double", "float8" -> FLOAT8;
            case "bpchar" -> BPCHAR;
            case "varchar", "text", "name" -> TEXT;
            case "bytea" -> BYTEA;
            case "date" -> DATE;
            case "time" -> TIME;
            case "timestamp", "timestamp_s", "timestamp_ms" -> TIMESTAMP;
            case "timestamptz", "timestamp with time zone" -> TIMESTAMPTZ;
            case "interval" -> INTERVAL;
            case "uuid" -> UUID;
            case "json" -> JSON;
            default -> OTHER;
        };
    }

    /** How DuckDB holds a value of this type, unless its digits call for another. */
    SqlType sqlType() {
        return new SqlType(duckDbName);
    }

    boolean isInteger() {
        return isBetween(INT2, INT8);
    }

    boolean isNumber() {
        return isBetween(INT2, FLOAT8);
    }

    boolean isFloat() {
        return isBetween(FLOAT4, FLOAT8);
    }

    boolean isDateOrTimestamp() {
        return isBetween(DATE, TIMESTAMPTZ);
    }

    private boolean isBetween(PostgresType first, PostgresType last) {
        return compareTo(first) >= 0 && compareTo(last) <= 0;
    }

    /** Whether PostgreSQL converts this type to that one without a cast. */
    boolean coercesTo(PostgresType target) {
        boolean sameCategory = (isNumber() && target.isNumber())
                || (isDateOrTimestamp() && target.isDateOrTimestamp())
                || (this == BPCHAR && target == TEXT);
        return this == target || this == UNKNOWN || (sameCategory && compareTo(target) < 0);
    }

    /** Whether it wins among the overloads that need a conversion. */
    boolean isPreferred() {
        return this == FLOAT8 || this == TEXT || this == TIMESTAMPTZ;
    }

    /** Its name in the SQL standard, which PostgreSQL shows to users. */
    String sqlName() {
        return switch (this) {
            case BOOL -> "boolean";
            case INT2 -> "smallint";
            case INT4 -> "integer";
            case INT8 -> "bigint";
            case FLOAT4 -> "real";
            case FLOAT8 -> "double precision";
            case BPCHAR -> "character";
            case TIME, TIMESTAMP -> this + " without time zone";
            case TIMESTAMPTZ -> "timestamp with time zone";
            default -> toString();
        };
    }

    @Override
    public String toString() {
        return Sql.fold(name());
    }
}
