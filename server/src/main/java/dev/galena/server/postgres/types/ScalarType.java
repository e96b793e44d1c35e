package dev.galena.server.postgres.types;

import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.Optional;
import java.util.stream.Stream;

/** The PostgreSQL types that Galena supports, other than arrays. */
public enum ScalarType {
    BOOL(16, 1000, 1, 'B', "boolean", "BOOLEAN"),
    BYTEA(17, 1001, -1, 'U', "bytea", "BLOB"),
    CHAR(18, 1002, 1, 'Z', "\"char\"", "VARCHAR"),
    NAME(19, 1003, 64, 'S', "name", "VARCHAR"),
    INT8(20, 1016, 8, 'N', "bigint", "BIGINT"),
    INT2(21, 1005, 2, 'N', "smallint", "SMALLINT"),
    INT4(23, 1007, 4, 'N', "integer", "INTEGER"),
    TEXT(25, 1009, -1, 'S', "text", "VARCHAR"),
    OID(26, 1028, 4, 'N', "oid", "BIGINT"),
    JSON(114, 199, -1, 'U', "json", "JSON"),
    FLOAT4(700, 1021, 4, 'N', "real", "REAL"),
    FLOAT8(701, 1022, 8, 'N', "double precision", "DOUBLE"),
    BPCHAR(1042, 1014, -1, 'S', "character", "VARCHAR"),
    VARCHAR(1043, 1015, -1, 'S', "character varying", "VARCHAR"),
    DATE(1082, 1182, 4, 'D', "date", "DATE"),
    TIME(1083, 1183, 8, 'D', "time without time zone", "TIME"),
    TIMESTAMP(1114, 1115, 8, 'D', "timestamp without time zone", "TIMESTAMP"),
    TIMESTAMPTZ(1184, 1185, 8, 'D', "timestamp with time zone", "TIMESTAMP WITH TIME ZONE"),
    INTERVAL(1186, 1187, 16, 'T', "interval", "INTERVAL"),
    TIMETZ(1266, 1270, 12, 'D', "time with time zone", "TIME WITH TIME ZONE"),
    NUMERIC(1700, 1231, -1, 'N', "numeric", "DECIMAL"),
    UUID(2950, 2951, 16, 'U', "uuid", "UUID"),
    JSONB(3802, 3807, -1, 'U', "jsonb", "JSON");

    private final int oid;
    private final int arrayOid;
    private final int length;
    private final char category;
    private final String sqlName;
    private final String inDuckDb;

    ScalarType(int oid, int arrayOid, int length, char category, String sqlName, String inDuckDb) {
        this.oid = oid;
        this.arrayOid = arrayOid;
        this.length = length;
        this.category = category;
        this.sqlName = sqlName;
        this.inDuckDb = inDuckDb;
    }

    /** By its name in pg_type or in SQL. {@code char} is left out, since quotes decide which type that is. */
    static Optional<ScalarType> named(String name) {
        String known = switch (name) {
            case "int" -> "int4";
            case "float" -> "float8";
            case "decimal" -> "numeric";
            default -> name;
        };
        return Stream.of(values())
                .filter(type -> type != CHAR && (Sql.sameName(type.name(), known) || type.sqlName.equals(known)))
                .findFirst();
    }

    public int oid() {
        return oid;
    }

    public int arrayOid() {
        return arrayOid;
    }

    /** In bytes; -1 if it varies. */
    public int length() {
        return length;
    }

    /** As in pg_type. */
    public char category() {
        return category;
    }

    /** Its name in the SQL standard, as psql shows it. */
    public String sqlName() {
        return sqlName;
    }

    /** How the names of its functions for input and output start. The oldest types have no underscore. */
    public String functionPrefix() {
        return Sql.fold(name()) + (this == JSON || oid >= DATE.oid ? "_" : "");
    }

    /** The type for a parameter of this type, under a name that does not mean another one in PostgreSQL. */
    SqlType sqlType() {
        return new SqlType(inDuckDb);
    }
}
