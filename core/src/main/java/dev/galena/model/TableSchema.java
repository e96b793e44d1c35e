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
     * @param reading everything but the files' bytes that decides its values: its type, any format or CSV setting,
     *     and for a computed column its expression and the readings of its inputs. Data built from it is stale once
     *     this changes.
     * @param computed its expression, in which every column is the unqualified name of one that is not computed
     * @param partition whether its value comes from the folder, in every file
     */
    public record Column(String name, SqlType type, String reading, Optional<Expression> computed, boolean partition) {}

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
