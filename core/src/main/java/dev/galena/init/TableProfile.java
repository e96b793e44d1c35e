package dev.galena.init;

import dev.galena.source.Table;
import dev.galena.sql.Sql;
import java.util.List;
import java.util.Optional;

/**
 * A table with the statistics of its columns.
 *
 * @param from a FROM item with its rows
 * @param text whether its files are CSV or JSON
 * @param columns the columns that have values, and a name and type that a model can use
 */
record TableProfile(TableDraft draft, Table table, String from, boolean text, long rows, List<ColumnProfile> columns) {
    String name() {
        return draft.name();
    }

    Optional<ColumnProfile> column(String name) {
        return columns.stream()
                .filter(column -> Sql.sameName(column.name(), name))
                .findFirst();
    }

    boolean hasAmounts() {
        return columns.stream()
                .anyMatch(column -> column.isMeasured() && column.role().isSummed());
    }

    /** Whether another table has the same columns, so that both may be parts or copies of one table. */
    boolean hasSameColumnsAs(TableProfile other) {
        return !other.name().equals(name())
                && columns.size() == other.columns.size()
                && columns.stream()
                        .allMatch(column -> other.column(column.name()).isPresent());
    }
}
