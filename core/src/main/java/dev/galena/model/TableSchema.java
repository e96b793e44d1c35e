package dev.galena.model;

import dev.galena.sql.Expression;
import dev.galena.sql.Field;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Optional;

/** The columns of a table, in order, computed ones last. */
public record TableSchema(List<Column> columns) {
    /**
     * One column.
     *
     * @param reading describes how the column is read, which is everything that decides its values except the files'
     *     bytes. That is its type and any format or CSV setting; for a computed column, also its expression and the
     *     readings of its inputs. Data built from the column is stale once this changes.
     * @param computed for a computed column, its expression over the unqualified names of columns that are not computed
     * @param partition whether its value comes from a folder's name, for every file
     */
    public record Column(String name, SqlType type, String reading, Optional<Expression> computed, boolean partition) {
        /** The reading of a column whose type Galena does not read. It counts as text, and a statement that uses it fails. */
        public static final String UNSUPPORTED = "unsupported";

        public boolean isSupported() {
            return !reading.equals(UNSUPPORTED);
        }
    }

    public Optional<Column> find(String name) {
        return columns.stream()
                .filter(column -> Sql.sameName(column.name(), name))
                .findFirst();
    }

    public Column require(String name) {
        return find(name).orElseThrow(() -> new IllegalArgumentException("No column " + name + " in " + names()));
    }

    public List<String> names() {
        return columns.stream().map(Column::name).toList();
    }

    public List<Field> fields() {
        return columns.stream()
                .map(column -> new Field(column.name(), column.type()))
                .toList();
    }
}
