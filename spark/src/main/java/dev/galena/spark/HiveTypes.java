package dev.galena.spark;

import dev.galena.sql.Sql;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/** Translates types between Spark SQL and DuckDB. */
final class HiveTypes {
    private HiveTypes() {}

    /**
     * Absent for a type that Parquet cannot store, or whose values DuckDB would compare differently. Spark's timestamps
     * are instants.
     */
    static Optional<String> inDuckDb(DataType type) {
        if (type instanceof ArrayType array) {
            return inDuckDb(array.elementType()).map(element -> element + "[]");
        }
        if (type instanceof MapType map) {
            return inDuckDb(map.keyType())
                    .flatMap(key -> inDuckDb(map.valueType()).map(value -> "MAP(" + key + ", " + value + ")"));
        }
        if (type instanceof StructType struct) {
            List<String> fields = Stream.of(struct.fields())
                    .flatMap(
                            field -> inDuckDb(field.dataType()).map(own -> Sql.name(field.name()) + " " + own).stream())
                    .toList();
            return Optional.of("STRUCT(" + String.join(", ", fields) + ")")
                    .filter(all -> fields.size() == struct.size());
        }
        String name = type.catalogString();
        if (name.contains(" collate ") && !name.endsWith(" collate UTF8_BINARY")) {
            return Optional.empty();
        }
        return Optional.ofNullable(
                switch (name.replaceFirst("[( ].*", "")) {
                    case "boolean", "tinyint", "smallint", "int", "bigint", "float", "double", "decimal", "date" ->
                        name;
                    case "string", "varchar", "char" -> "VARCHAR";
                    case "binary" -> "BLOB";
                    case "timestamp" -> "TIMESTAMPTZ";
                    case "timestamp_ntz" -> "TIMESTAMP";
                    default -> null;
                });
    }

    /** For each string type within a type, in order, whether it is a {@code char(n)}. */
    static Stream<Boolean> padded(DataType type) {
        if (type instanceof ArrayType array) {
            return padded(array.elementType());
        }
        if (type instanceof MapType map) {
            return Stream.concat(padded(map.keyType()), padded(map.valueType()));
        }
        if (type instanceof StructType struct) {
            return Stream.of(struct.fields()).flatMap(field -> padded(field.dataType()));
        }
        return inDuckDb(type).filter("VARCHAR"::equals).map(text -> type instanceof CharType).stream();
    }

    /** Hive's name for a DuckDB type of a published table. Hive has only one kind of timestamp. */
    static String inHive(String type) {
        if (type.endsWith("[]")) {
            return "array<" + inHive(type.substring(0, type.length() - 2)) + ">";
        }
        return switch (type) {
            case "VARCHAR" -> "string";
            case "BLOB" -> "binary";
            case "INTEGER" -> "int";
            case "TIMESTAMP WITH TIME ZONE" -> "timestamp";
            default -> Sql.fold(type);
        };
    }
}
