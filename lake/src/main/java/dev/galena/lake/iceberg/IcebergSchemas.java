package dev.galena.lake.iceberg;

import dev.galena.lake.log.TableField;
import dev.galena.lake.log.ValueTexts;
import dev.galena.sql.SqlType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** Translates an Iceberg table's fields and values. */
final class IcebergSchemas {
    private final TableMetadata metadata;
    private final NameMapping mapping;
    private final Map<List<Integer>, List<TableField>> keys = new ConcurrentHashMap<>();

    IcebergSchemas(TableMetadata metadata) {
        this.metadata = metadata;
        mapping = Optional.ofNullable(metadata.properties().get(TableProperties.DEFAULT_NAME_MAPPING))
                .map(NameMappingParser::fromJson)
                .orElseGet(NameMapping::empty);
    }

    List<TableField> columns() {
        return metadata.schema().columns().stream().map(this::field).toList();
    }

    /** The columns that an equality delete compares. One that has been dropped comes from an older schema. */
    List<TableField> keys(List<Integer> ids) {
        return keys.computeIfAbsent(ids, absent -> {
            List<Schema> schemas = new ArrayList<>(metadata.schemas());
            schemas.sort(Comparator.comparing((Schema schema) -> schema.schemaId() == metadata.currentSchemaId())
                    .thenComparing(Schema::schemaId)
                    .reversed());
            Schema schema = schemas.stream()
                    .filter(own -> ids.stream().allMatch(id -> own.findField(id) != null))
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException(
                            "no schema has the fields " + ids + " of an equality delete."));
            return TypeUtil.select(schema, Set.copyOf(ids)).columns().stream()
                    .map(this::field)
                    .toList();
        });
    }

    private TableField field(Types.NestedField field) {
        Type type = field.type();
        Optional<String> scalar = sqlType(type);
        TableField.Kind kind = switch (type.typeId()) {
            case STRUCT ->
                type.asStructType().fields().isEmpty() ? TableField.Kind.UNSUPPORTED : TableField.Kind.STRUCT;
            case LIST -> TableField.Kind.LIST;
            case MAP -> TableField.Kind.MAP;
            default -> scalar.isPresent() ? TableField.Kind.SCALAR : TableField.Kind.UNSUPPORTED;
        };
        return new TableField(
                field.name(),
                Integer.toString(field.fieldId()),
                Optional.of(field.fieldId()),
                Stream.ofNullable(mapping.find(field.fieldId()))
                        .flatMap(mapped -> mapped.names().stream())
                        .sorted()
                        .toList(),
                kind,
                scalar.orElse(kind == TableField.Kind.UNSUPPORTED ? type.toString() : ""),
                type.isNestedType()
                        ? type.asNestedType().fields().stream().map(this::field).toList()
                        : List.of(),
                Optional.ofNullable(field.initialDefault()).map(value -> text(type, value)),
                metadata.specs().stream()
                        .allMatch(spec -> identityFields(spec).anyMatch(own -> own.sourceId() == field.fieldId())));
    }

    static Stream<PartitionField> identityFields(PartitionSpec spec) {
        return spec.fields().stream().filter(field -> field.transform().isIdentity());
    }

    private static Optional<String> sqlType(Type type) {
        return Optional.ofNullable(
                switch (type.typeId()) {
                    case BOOLEAN, INTEGER, FLOAT, DOUBLE, DATE, TIME, UUID ->
                        type.typeId().name();
                    case LONG -> SqlType.BIGINT.name();
                    case STRING -> SqlType.VARCHAR.name();
                    case FIXED, BINARY -> SqlType.BLOB.name();
                    case DECIMAL ->
                        SqlType.decimal(((Types.DecimalType) type).precision(), ((Types.DecimalType) type).scale())
                                .name();
                    case TIMESTAMP -> (isZoned(type) ? SqlType.TIMESTAMPTZ : SqlType.TIMESTAMP).name();
                    case TIMESTAMP_NANO -> isZoned(type) ? "TIMESTAMPTZ_NS" : "TIMESTAMP_NS";
                    default -> null;
                });
    }

    private static boolean isZoned(Type type) {
        return type.equals(Types.TimestampType.withZone()) || type.equals(Types.TimestampNanoType.withZone());
    }

    /** A value in Iceberg's internal form, as text that casts to its type. */
    static String text(Type type, Object value) {
        return switch (type.typeId()) {
            // A column that was promoted from a date keeps its days in older metadata.
            case DATE, TIMESTAMP, TIMESTAMP_NANO ->
                value instanceof Integer days
                        ? ValueTexts.date(days)
                        : ValueTexts.timestamp(
                                (Long) value,
                                type.typeId() == Type.TypeID.TIMESTAMP ? ChronoUnit.MICROS : ChronoUnit.NANOS,
                                isZoned(type));
            case TIME ->
                DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.MIDNIGHT.plus((Long) value, ChronoUnit.MICROS));
            case FIXED, BINARY ->
                ValueTexts.bytes(value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : (ByteBuffer) value);
            case DECIMAL -> ((BigDecimal) value).toPlainString();
            case FLOAT, DOUBLE -> Double.toString(((Number) value).doubleValue());
            default -> value.toString();
        };
    }
}
