package dev.galena.source.parquet;

import dev.galena.engine.Session;
import dev.galena.sql.Field;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** Writes SQL that changes the scalar values inside lists, maps and structs. DuckDB parses the types. */
public final class NestedValues {
    private static final String ELEMENT = "element";

    private NestedValues() {}

    /**
     * SQL for a value with its scalars changed, or the same SQL if none is.
     *
     * @param change is given each scalar and its type, in the order in which the type lists them
     */
    public static String map(Session session, String value, SqlType type, BiFunction<String, SqlType, String> change) {
        String name = type.name();
        if (name.endsWith("[]")) {
            String element = map(session, ELEMENT, new SqlType(name.substring(0, name.length() - 2)), change);
            return element.equals(ELEMENT)
                    ? value
                    : "list_transform(" + value + ", lambda " + ELEMENT + ": " + element + ")";
        }
        if (name.startsWith("MAP(")) {
            String entries = "map_entries(" + value + ")";
            SqlType list = session.describe("SELECT map_entries(" + Sql.cast("NULL", type) + ")")
                    .get(0)
                    .type();
            String changed = map(session, entries, list, change);
            return changed.equals(entries) ? value : "map_from_entries(" + changed + ")";
        }
        if (!name.startsWith("STRUCT(")) {
            return change.apply(value, type);
        }
        List<String> updates = new ArrayList<>();
        for (Field field : session.describe("SELECT unnest(" + Sql.cast("NULL", type) + ")")) {
            String own = "struct_extract(" + value + ", " + Sql.text(field.name()) + ")";
            String changed = map(session, own, field.type(), change);
            if (!changed.equals(own)) {
                updates.add(Sql.name(field.name()) + " := " + changed);
            }
        }
        return updates.isEmpty()
                ? value
                : "CASE WHEN " + value + " IS NOT NULL THEN struct_update(" + value + ", " + String.join(", ", updates)
                        + ") END";
    }
}
