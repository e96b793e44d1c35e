package dev.galena.snapshot;

import dev.galena.catalog.CatalogJson;
import dev.galena.sql.Field;
import dev.galena.sql.Sql;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a small table of values as SQL. It uses one JSON text, which DuckDB parses far faster than a VALUES list. */
public final class InlineTable {
    private InlineTable() {}

    public static String rows(List<Field> fields, List<List<Optional<String>>> values) {
        List<String> columns = IntStream.range(0, fields.size())
                .mapToObj(i -> Sql.cast("item[" + (i + 1) + "]", fields.get(i).type()) + " AS "
                        + Sql.name(fields.get(i).name()))
                .toList();
        return "SELECT " + String.join(", ", columns) + " FROM (SELECT unnest(from_json("
                + Sql.text(CatalogJson.write(values)) + ", '[[\"VARCHAR\"]]')) AS item)";
    }

    /** A row that starts with a number. */
    public static List<Optional<String>> numbered(int number, List<Optional<String>> rest) {
        return Stream.concat(Stream.of(Optional.of(Integer.toString(number))), rest.stream())
                .toList();
    }
}
