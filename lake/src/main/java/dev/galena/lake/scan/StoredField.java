package dev.galena.lake.scan;

import dev.galena.lake.log.TableField;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/**
 * A column of a Parquet file, or a part of a nested one.
 *
 * @param type as DuckDB reads it
 * @param children a struct's fields, a list's element, or a map's key and value
 */
record StoredField(String name, Optional<Integer> id, TableField.Kind kind, SqlType type, List<StoredField> children) {
    /** One row of DuckDB's {@code parquet_schema}. The rows list the tree of fields depth first. */
    record Element(String name, Optional<Integer> id, String annotation, boolean repeated, String type, int children) {}

    /** The columns of a file. */
    static List<StoredField> columns(List<Element> schema) {
        return Group.read(schema.iterator()).children().stream()
                .map(Group::field)
                .toList();
    }

    private record Group(Element element, List<Group> children) {
        static Group read(Iterator<Element> elements) {
            Element element = elements.next();
            List<Group> children = new ArrayList<>();
            while (children.size() < element.children()) {
                children.add(read(elements));
            }
            return new Group(element, children);
        }

        StoredField field() {
            return element.repeated() ? as(TableField.Kind.LIST, List.of(value())) : value();
        }

        /** The field without its repetition. Parquet puts a repeated group between a list or map and its values. */
        private StoredField value() {
            if (children.isEmpty()) {
                return as(TableField.Kind.SCALAR, List.of());
            }
            Group repeated = children.get(0);
            if (element.annotation().startsWith("MAP")) {
                return as(TableField.Kind.MAP, repeated.fields());
            }
            if (!element.annotation().equals("LIST")) {
                return as(TableField.Kind.STRUCT, fields());
            }
            // In older files the repeated field is itself the element.
            String name = repeated.element.name();
            boolean isElement =
                    repeated.children.size() != 1 || name.equals("array") || name.equals(element.name() + "_tuple");
            return as(TableField.Kind.LIST, isElement ? List.of(repeated.value()) : repeated.fields());
        }

        private List<StoredField> fields() {
            return children.stream().map(Group::field).toList();
        }

        private StoredField as(TableField.Kind kind, List<StoredField> parts) {
            return new StoredField(element.name(), element.id(), kind, new SqlType(element.type()), parts);
        }
    }
}
