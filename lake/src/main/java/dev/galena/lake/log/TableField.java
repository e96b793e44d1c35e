package dev.galena.lake.log;

import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Optional;

/**
 * A column of a table, or a part of a nested one. It is cached as JSON.
 *
 * @param key identifies it across renames
 * @param id its field id in data files, if the table has such ids
 * @param storedNames its names in data files without ids
 * @param type for {@link Kind#UNSUPPORTED}, the format's name for it
 * @param children a struct's fields, a list's element, or a map's key and value
 * @param initialDefault its value in files that lack it, as text that casts to the type
 * @param partition whether the log gives its value for every file
 */
public record TableField(
        String name,
        String key,
        Optional<Integer> id,
        List<String> storedNames,
        Kind kind,
        String type,
        List<TableField> children,
        Optional<String> initialDefault,
        boolean partition) {
    /** How its values are made. */
    public enum Kind {
        SCALAR,
        STRUCT,
        LIST,
        MAP,
        /** It counts as text, and a statement that reads it fails. The table's other columns can still be used. */
        UNSUPPORTED
    }

    /** Its type in SQL. That of a nested field may be spelt otherwise than DuckDB prints it. */
    public SqlType sqlType() {
        return switch (kind) {
            case SCALAR -> new SqlType(type);
            case UNSUPPORTED -> SqlType.VARCHAR;
            case LIST -> new SqlType(children.get(0).sqlType() + "[]");
            case MAP ->
                new SqlType("MAP(" + Sql.list(children, child -> child.sqlType().name()) + ")");
            case STRUCT ->
                new SqlType(
                        "STRUCT(" + Sql.list(children, child -> Sql.name(child.name) + " " + child.sqlType()) + ")");
        };
    }

    /** What decides its values, apart from its type and the files. A column that is dropped and added again has another. */
    public String identity() {
        return Sql.text(key)
                + initialDefault.map(value -> " default " + Sql.text(value)).orElse("")
                + (children.isEmpty() ? "" : "(" + Sql.list(children, TableField::identity) + ")");
    }
}
