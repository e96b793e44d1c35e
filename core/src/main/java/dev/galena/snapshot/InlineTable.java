package dev.galena.snapshot;

import dev.galena.catalog.CatalogJson;
import dev.galena.sql.Field;
import dev.galena.sql.Sql;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a small table of values as SQL. It uses one JSON text, which DuckDB parses far faster than a VALUES list. */
public final class InlineTable {
    private InlineTable() {}

    public static String rows(List<Field> fields, List<List<Optional<String>>> values) {
        return parse(fields, Sql.text(CatalogJson.write(values)));
    }

    /** A query for the rows in a parameter, whose value comes from {@link #json}. */
    public static String parameter(List<Field> fields, int number) {
        return parse(fields, "CAST($" + number + " AS VARCHAR)");
    }

    /**
     * Rows as the value of a {@link #parameter}.
     *
     * @param columns for each column, a row's value as text that casts to the column's type; null for NULL */
    public static String json(int rows, List<IntFunction<@Nullable String>> columns) {
        @Nullable String[][] texts = new String[rows][columns.size()];
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns.size(); column++) {
                texts[row][column] = columns.get(column).apply(row);
            }
        }
        return CatalogJson.write(texts);
    }

    private static String parse(List<Field> fields, String json) {
        List<String> columns = IntStream.range(0, fields.size())
                .mapToObj(i -> Sql.cast("item[" + (i + 1) + "]", fields.get(i).type()) + " AS "
                        + Sql.name(fields.get(i).name()))
                .toList();
        return "SELECT " + (columns.isEmpty() ? "item" : String.join(", ", columns)) + " FROM (SELECT unnest(from_json("
                + json + ", '[[\"VARCHAR\"]]')) AS item)";
    }

    /** A row that starts with a number. */
    public static List<Optional<String>> numbered(int number, List<Optional<String>> rest) {
        return Stream.concat(Stream.of(Optional.of(Integer.toString(number))), rest.stream())
                .toList();
    }
}
