package dev.galena.engine;

import dev.galena.sql.Field;
import dev.galena.sql.Sql;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Rows that Java holds, for a statement to read. A table function hands them over, which is cheaper to plan and to run
 * than rows that are written into the statement.
 *
 * @param columns for each column, a row's value as text that casts to the column's type; null for NULL
 */
public record TextTable(int rows, List<IntFunction<@Nullable String>> columns) {
    static final String FUNCTION = "galena_text_table";

    /** Stands for the connection's number. No statement can hold a NUL character, so no user's text is taken for it. */
    static final String CONNECTION = "\0connection";

    /** A query for one of the tables that are given to {@link Session#open(String, List, boolean)}, by its index. */
    public static String select(int index, List<Field> fields) {
        List<String> items = IntStream.range(0, fields.size())
                .mapToObj(i -> Sql.cast("c" + i, fields.get(i).type()) + " AS "
                        + Sql.name(fields.get(i).name()))
                .toList();
        return "SELECT " + (items.isEmpty() ? "c0" : String.join(", ", items)) + " FROM " + FUNCTION + "(" + CONNECTION
                + ", " + index + ", " + Math.max(1, items.size()) + ")";
    }
}
