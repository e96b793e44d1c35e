package dev.galena.lake.delta;

import dev.galena.lake.log.TableField;
import dev.galena.sql.SqlType;
import io.delta.kernel.Snapshot;
import io.delta.kernel.internal.util.ColumnMapping;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Translates a Delta table's fields. A field's key is its physical name. */
final class DeltaSchemas {
    private static final Map<String, SqlType> TYPES = Map.ofEntries(
            Map.entry("boolean", SqlType.BOOLEAN),
            Map.entry("byte", new SqlType("TINYINT")),
            Map.entry("short", new SqlType("SMALLINT")),
            Map.entry("integer", SqlType.INTEGER),
            Map.entry("long", SqlType.BIGINT),
            Map.entry("float", SqlType.FLOAT),
            Map.entry("double", SqlType.DOUBLE),
            Map.entry("binary", SqlType.BLOB),
            Map.entry("date", SqlType.DATE),
            Map.entry("timestamp", SqlType.TIMESTAMPTZ),
            Map.entry("timestamp_ntz", SqlType.TIMESTAMP));

    private final ColumnMapping.ColumnMappingMode mode;

    private DeltaSchemas(ColumnMapping.ColumnMappingMode mode) {
        this.mode = mode;
    }

    static List<TableField> columns(Snapshot snapshot) {
        DeltaSchemas schemas = new DeltaSchemas(ColumnMapping.getColumnMappingMode(snapshot.getTableProperties()));
        return snapshot.getSchema().fields().stream()
                .map(field -> schemas.field(
                        field, snapshot.getPartitionColumnNames().stream().anyMatch(field.getName()::equalsIgnoreCase)))
                .toList();
    }

    /** A partition column has no stored name, since its value comes from the log even if a file has it too. */
    private TableField field(StructField field, boolean partition) {
        String physical =
                mode == ColumnMapping.ColumnMappingMode.NONE ? field.getName() : ColumnMapping.getPhysicalName(field);
        Optional<Integer> id = mode == ColumnMapping.ColumnMappingMode.ID && !partition
                ? Optional.of(ColumnMapping.getColumnId(field))
                : Optional.empty();
        return field(field.getName(), physical, id, field.getDataType(), partition);
    }

    private TableField field(String name, String physical, Optional<Integer> id, DataType type, boolean partition) {
        Optional<SqlType> scalar = sqlType(type);
        TableField.Kind kind = scalar.isPresent() ? TableField.Kind.SCALAR : TableField.Kind.UNSUPPORTED;
        List<TableField> children = List.of();
        if (type instanceof StructType struct && struct.length() > 0) {
            kind = TableField.Kind.STRUCT;
            children =
                    struct.fields().stream().map(child -> field(child, false)).toList();
        } else if (type instanceof ArrayType array) {
            kind = TableField.Kind.LIST;
            children = List.of(part("element", array.getElementType()));
        } else if (type instanceof MapType map) {
            kind = TableField.Kind.MAP;
            children = List.of(part("key", map.getKeyType()), part("value", map.getValueType()));
        }
        return new TableField(
                name,
                physical,
                id,
                partition ? List.of() : List.of(physical),
                kind,
                scalar.map(SqlType::name).orElse(children.isEmpty() ? type.toString() : ""),
                children,
                Optional.empty(),
                partition);
    }

    private TableField part(String name, DataType type) {
        return field(name, name, Optional.empty(), type, false);
    }

    private static Optional<SqlType> sqlType(DataType type) {
        if (type instanceof DecimalType decimal) {
            return Optional.of(SqlType.decimal(decimal.getPrecision(), decimal.getScale()));
        }
        if (type instanceof StringType text) {
            return Optional.of(SqlType.VARCHAR).filter(varchar -> text.isUTF8BinaryCollated());
        }
        return Optional.ofNullable(TYPES.get(type.toString()));
    }
}
