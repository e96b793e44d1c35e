package dev.galena.lake.delta;

import dev.galena.lake.log.Deletes;
import dev.galena.lake.log.LiveFile;
import dev.galena.lake.log.TableField;
import dev.galena.lake.log.TableFile;
import dev.galena.lake.log.TableStorage;
import dev.galena.lake.log.TableVersion;
import dev.galena.lake.log.ValueTexts;
import dev.galena.source.LogPosition;
import dev.galena.sql.Digests;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import io.delta.kernel.data.MapValue;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.internal.deletionvectors.DeletionVectorUtils;
import io.delta.kernel.internal.util.PartitionUtils;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.statistics.DataFileStatistics;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampNTZType;
import io.delta.kernel.types.TimestampType;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Translates the file actions of a Delta table's log. */
final class DeltaFiles {
    private static final long MICROS_IN_MILLI = 1000;
    private static final Map<SqlType, DataType> BOUND_TYPES = Map.of(
            SqlType.DATE,
            DateType.DATE,
            SqlType.TIMESTAMPTZ,
            TimestampType.TIMESTAMP,
            SqlType.TIMESTAMP,
            TimestampNTZType.TIMESTAMP_NTZ,
            SqlType.VARCHAR,
            StringType.STRING);

    private final TableStorage storage;
    private final Engine engine;
    private final LogPosition position;
    private final List<TableField> partitionColumns;

    DeltaFiles(TableStorage storage, Engine engine, TableVersion version) {
        this.storage = storage;
        this.engine = engine;
        position = version.position();
        partitionColumns =
                version.columns().stream().filter(TableField::partition).toList();
    }

    /** The log writes paths as URIs. */
    static String path(String encoded) {
        return URLDecoder.decode(encoded.replace("+", "%2B"), StandardCharsets.UTF_8);
    }

    /** Gives the live file of each action, with the bounds of some columns if its id passes a test. */
    Function<AddFile, LiveFile> reader(List<TableField> bounded, Predicate<String> needsBounds) {
        List<TableField> stored = bounded.stream()
                .filter(column ->
                        !column.partition() && boundType(column.sqlType()).isPresent())
                .toList();
        StructType schema = new StructType(stored.stream()
                .map(column -> new StructField(
                        column.key(), boundType(column.sqlType()).orElseThrow(), true))
                .toList());
        return add -> {
            String path = path(add.getPath());
            Map<String, Optional<String>> values = values(add.getPartitionValues());
            TableFile file = new TableFile(
                    TableFile.idOf(position.tableId(), path, add.getSize(), add.getModificationTime()),
                    path,
                    add.getSize(),
                    partition(values),
                    values);
            return new LiveFile(
                    file,
                    add.getNumRecords().map(OptionalLong::of).orElse(OptionalLong.empty()),
                    0,
                    add.getDeletionVector().filter(vector -> vector.getCardinality() > 0).map(this::vector).stream()
                            .toList(),
                    stored.isEmpty() || !needsBounds.test(file.id()) ? Map.of() : bounds(add, stored, schema));
        };
    }

    /** The type as which a column's bounds are read; absent if they are of no use. */
    private static Optional<DataType> boundType(SqlType type) {
        return Optional.ofNullable(type.isInteger() ? LongType.LONG : BOUND_TYPES.get(type));
    }

    /** The partition of a remove action; absent if it was written under other partition columns. */
    Optional<String> partitionOf(MapValue values) {
        return Optional.of(values)
                .filter(own -> VectorUtils.toJavaMap(own)
                        .keySet()
                        .equals(partitionColumns.stream().map(TableField::key).collect(Collectors.toSet())))
                .map(own -> partition(values(own)));
    }

    private String partition(Map<String, Optional<String>> values) {
        return TableFile.partitionOf(
                Digests.name(partitionColumns.stream().map(TableField::key).toList()),
                partitionColumns.stream()
                        .map(column -> values.getOrDefault(column.key(), Optional.empty())
                                .map(Sql::text)
                                .orElse("NULL"))
                        .toList());
    }

    private Map<String, Optional<String>> values(MapValue partition) {
        Map<String, @Nullable String> texts = VectorUtils.toJavaMap(partition);
        Map<String, Optional<String>> values = new HashMap<>();
        // Empty text stands for NULL, whatever the type.
        partitionColumns.forEach(column -> values.put(
                column.key(),
                Optional.ofNullable(texts.get(column.key()))
                        .filter(text -> !text.isEmpty())
                        .map(text -> castable(text, column.sqlType()))));
        return Map.copyOf(values);
    }

    /** As in Kernel, a timestamp that names no zone is in UTC. */
    private static String castable(String text, SqlType type) {
        if (type.equals(SqlType.TIMESTAMPTZ)) {
            return ValueTexts.timestamp(PartitionUtils.tryParseTimestamp(text), ChronoUnit.MICROS, true);
        }
        return type.equals(SqlType.BLOB) ? ValueTexts.bytes(StandardCharsets.UTF_8.encode(text)) : text;
    }

    private Deletes vector(DeletionVectorDescriptor vector) {
        return new Deletes.Vector(
                Digests.name(vector.getUniqueId()),
                positions -> Arrays.stream(TableStorage.reading(
                                position.table(),
                                () -> DeletionVectorUtils.loadNewDvAndBitmap(engine, storage.folder(), vector)
                                        ._2
                                        .toArray()))
                        .forEach(positions));
    }

    private static Map<String, LiveFile.Bounds> bounds(AddFile add, List<TableField> columns, StructType schema) {
        Optional<DataFileStatistics> statistics;
        try {
            statistics = add.getStats(schema);
        } catch (RuntimeException unreadable) {
            // Statistics are optional, and those from before a column was widened have its old type.
            return Map.of();
        }
        Map<String, LiveFile.Bounds> bounds = new HashMap<>();
        statistics.ifPresent(own ->
                columns.forEach(column -> bounds(own, column).ifPresent(found -> bounds.put(column.key(), found))));
        return Map.copyOf(bounds);
    }

    private static Optional<LiveFile.Bounds> bounds(DataFileStatistics statistics, TableField field) {
        Column column = new Column(field.key());
        Optional<Long> nulls = Optional.ofNullable(statistics.getNullCount().get(column));
        if (nulls.equals(Optional.of(statistics.getNumRecords()))) {
            return Optional.of(LiveFile.Bounds.of(Optional.empty()));
        }
        return nulls.filter(count -> count == 0)
                .map(none -> new LiveFile.Bounds(
                        bound(statistics.getMinValues().get(column), field.sqlType(), 0),
                        bound(statistics.getMaxValues().get(column), field.sqlType(), MICROS_IN_MILLI - 1)))
                .filter(bounds -> bounds.lower().isPresent() && bounds.upper().isPresent());
    }

    /** Statistics cut timestamps to milliseconds, so the microseconds are replaced by the given ones. */
    private static Optional<String> bound(@Nullable Literal literal, SqlType type, long micros) {
        return Optional.ofNullable(literal).map(Literal::getValue).map(value -> {
            if (type.isTimestamp()) {
                long ticks = (Long) value - Math.floorMod((Long) value, MICROS_IN_MILLI) + micros;
                return ValueTexts.timestamp(ticks, ChronoUnit.MICROS, type.equals(SqlType.TIMESTAMPTZ));
            }
            return type.equals(SqlType.DATE) ? ValueTexts.date((Integer) value) : value.toString();
        });
    }
}
