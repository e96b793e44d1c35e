package dev.galena.init;

import dev.galena.source.Table;
import dev.galena.sql.Sql;
import java.util.List;
import java.util.Optional;

/**
 * A table that has been read.
 *
 * @param from a FROM item with its rows
 * @param text whether its files are CSV or JSON
 * @param columns those that have values, and a name and type that a model can use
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

    /** Whether both may be parts or copies of one table. */
    boolean isTwinOf(TableProfile other) {
        return !other.name().equals(name())
                && columns.size() == other.columns.size()
                && columns.stream()
                        .allMatch(column -> other.column(column.name()).isPresent());
    }
}
