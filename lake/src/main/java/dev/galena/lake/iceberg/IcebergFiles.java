package dev.galena.lake.iceberg;

import dev.galena.lake.log.Deletes;
import dev.galena.lake.log.LiveFile;
import dev.galena.lake.log.TableField;
import dev.galena.lake.log.TableFile;
import dev.galena.lake.log.TableStorage;
import dev.galena.source.SourceErrors;
import dev.galena.sql.Digests;
import dev.galena.sql.Sql;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Translates the entries of an Iceberg table's manifests. */
final class IcebergFiles {
    private static final Set<Type.TypeID> BOUNDED_TYPES = Set.of(
            Type.TypeID.INTEGER,
            Type.TypeID.LONG,
            Type.TypeID.STRING,
            Type.TypeID.DATE,
            Type.TypeID.TIMESTAMP,
            Type.TypeID.TIMESTAMP_NANO);

    private final String table;
    private final TableMetadata metadata;
    private final String tableId;
    private final FileIO io;
    private final IcebergSchemas schemas;

    IcebergFiles(String table, TableMetadata metadata, FileIO io) {
        this.table = table;
        this.metadata = metadata;
        this.io = io;
        tableId = Digests.name(Objects.requireNonNullElse(metadata.uuid(), metadata.location()));
        schemas = new IcebergSchemas(metadata);
    }

    LiveFile liveFile(DataFile data, TableFile file, List<Deletes> deletes, List<TableField> bounded) {
        Map<String, LiveFile.Bounds> bounds = new HashMap<>();
        bounded.forEach(
                column -> bounds(data, column.id().orElseThrow()).ifPresent(own -> bounds.put(column.key(), own)));
        return new LiveFile(file, OptionalLong.of(data.recordCount()), sequence(data), deletes, Map.copyOf(bounds));
    }

    private static long sequence(ContentFile<?> file) {
        return Objects.requireNonNullElse(file.dataSequenceNumber(), 0L);
    }

    /** Fails for a live file that Galena cannot read. */
    void requireReadable(ContentFile<?> file) {
        if (file.keyMetadata() != null) {
            throw SourceErrors.unreadable(
                    table, "its file " + file.location() + " is encrypted, which Galena does not support.");
        }
        if (!isReadable(file)) {
            throw SourceErrors.unreadable(
                    table,
                    "its file " + file.location() + " is "
                            + (file.format() == FileFormat.AVRO
                                    ? "Avro"
                                    : file.format().name())
                            + ", and Galena reads only Parquet. Set the table's write.format.default to parquet, and"
                            + " rewrite its data files.");
        }
    }

    static boolean isReadable(ContentFile<?> file) {
        return file.keyMetadata() == null && (file.format() == FileFormat.PARQUET || isVector(file));
    }

    private static boolean isVector(ContentFile<?> file) {
        return file.format() == FileFormat.PUFFIN && file.content() == FileContent.POSITION_DELETES;
    }

    TableFile file(ContentFile<?> file) {
        PartitionSpec spec = metadata.spec(file.specId());
        List<String> texts = new ArrayList<>();
        Map<String, Optional<String>> values = new HashMap<>();
        for (int position = 0; position < spec.fields().size(); position++) {
            PartitionField field = spec.fields().get(position);
            Type type = spec.partitionType().fields().get(position).type();
            Optional<String> text = Optional.ofNullable(file.partition().get(position, Object.class))
                    .map(value -> IcebergSchemas.text(type, value));
            texts.add(text.map(Sql::text).orElse("NULL"));
            if (field.transform().isIdentity()) {
                values.put(Integer.toString(field.sourceId()), text);
            }
        }
        return new TableFile(
                idOf(file),
                file.location(),
                file.fileSizeInBytes(),
                TableFile.partitionOf(Integer.toString(file.specId()), texts),
                Map.copyOf(values));
    }

    private Optional<LiveFile.Bounds> bounds(DataFile file, int id) {
        Type type = metadata.schema().findType(id);
        Optional<Long> nulls = entry(file.nullValueCounts(), id);
        if (nulls.equals(Optional.of(file.recordCount()))) {
            return Optional.of(LiveFile.Bounds.of(Optional.empty()));
        }
        Function<Optional<ByteBuffer>, Optional<String>> text = bound -> bound
                // The bounds of a timestamp that was promoted from a date have four bytes.
                .filter(bytes -> !type.typeId().name().startsWith("TIMESTAMP") || bytes.remaining() == Long.BYTES)
                .map(bytes -> IcebergSchemas.text(type, Conversions.<Object>fromByteBuffer(type, bytes)));
        return nulls.filter(count -> count == 0 && BOUNDED_TYPES.contains(type.typeId()))
                .map(none -> new LiveFile.Bounds(
                        text.apply(entry(file.lowerBounds(), id)), text.apply(entry(file.upperBounds(), id))))
                .filter(bounds -> bounds.lower().isPresent() && bounds.upper().isPresent());
    }

    private static <T> Optional<T> entry(@Nullable Map<Integer, T> statistics, int id) {
        return Optional.ofNullable(statistics).map(own -> own.get(id));
    }

    /** A Puffin file holds the vectors of many data files. */
    String idOf(ContentFile<?> file) {
        return TableFile.idOf(
                tableId,
                file.location(),
                file.fileSizeInBytes(),
                file instanceof DeleteFile deletes && isVector(file)
                        ? deletes.contentOffset()
                        : Objects.requireNonNullElse(file.fileSequenceNumber(), 0L));
    }

    String tableId() {
        return tableId;
    }

    boolean isGlobal(DeleteFile file) {
        return file.content() == FileContent.EQUALITY_DELETES
                && metadata.spec(file.specId()).isUnpartitioned();
    }

    Deletes deletes(DeleteFile file) {
        requireReadable(file);
        if (isVector(file)) {
            return new Deletes.Vector(
                    idOf(file),
                    positions -> TableStorage.reading(table, () -> vector(file)).forEach(positions));
        }
        return file.content() == FileContent.POSITION_DELETES
                ? new Deletes.Positions(file(file), sequence(file))
                : new Deletes.Keys(file(file), sequence(file), schemas.keys(file.equalityFieldIds()), isGlobal(file));
    }

    private PositionDeleteIndex vector(DeleteFile file) {
        try (SeekableInputStream input = io.newInputFile(file).newStream()) {
            input.seek(file.contentOffset());
            return PositionDeleteIndex.deserialize(input.readNBytes(Math.toIntExact(file.contentSizeInBytes())), file);
        } catch (IOException fault) {
            throw SourceErrors.unreadable(file.location(), fault);
        }
    }
}
