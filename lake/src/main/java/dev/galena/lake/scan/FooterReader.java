package dev.galena.lake.scan;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.galena.engine.Engine;
import dev.galena.engine.Session;
import dev.galena.lake.log.TableFile;
import dev.galena.lake.log.TableStorage;
import dev.galena.source.FileBatches;
import dev.galena.source.SourceErrors;
import dev.galena.source.SourceFile;
import dev.galena.source.parquet.LegacyCalendarColumns;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.storage.LocalFiles;
import dev.galena.storage.RemoteFile;
import dev.galena.storage.RemoteFileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Reads the schemas of a table's Parquet files from their footers, once for each file. Thread-safe. */
public final class FooterReader {
    private static final int MAX_CACHED_FILES = 500_000;

    private final TableStorage storage;
    private final Engine engine;
    private final Cache<String, StoredSchema> byFile = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(MAX_CACHED_FILES)
            .build();
    private final Map<Footer, StoredSchema> byFooter = new ConcurrentHashMap<>();

    private record Footer(List<StoredField.Element> schema, Optional<LegacyCalendarColumns> legacy) {}

    public FooterReader(TableStorage storage) {
        this.storage = storage;
        engine = storage.context().engine();
    }

    /** The items in groups whose files have the same schema, in the order of their first appearance. */
    <T> Map<StoredSchema, List<T>> bySchema(List<T> items, Function<T, TableFile> fileOf) {
        Map<String, StoredSchema> known = new HashMap<>(byFile.getAllPresent(
                items.stream().map(item -> fileOf.apply(item).id()).toList()));
        FileBatches.run(
                items.stream()
                        .map(fileOf)
                        .filter(file -> !known.containsKey(file.id()))
                        .toList(),
                batch -> known.putAll(read(batch)),
                (file, fault) -> {
                    throw unreadable(
                            storage.source(file, "", Map.of()),
                            storage.remote(file).isEmpty(),
                            fault);
                });
        byFile.putAll(known);
        return FileBatches.group(
                items,
                item -> Objects.requireNonNull(known.get(fileOf.apply(item).id())));
    }

    /** The error for a file on which DuckDB failed. */
    static GalenaException unreadable(SourceFile file, boolean local, GalenaException fault) {
        return local && !Files.exists(file.local())
                ? TableStorage.missing(file.location())
                : SourceErrors.unreadable(
                        file.location(), fault, "Restore the file, or repair the table with the engine that wrote it.");
    }

    /** Of a remote file, only the footer is downloaded. */
    private Map<String, StoredSchema> read(List<TableFile> files) {
        return LocalFiles.withTemporaryFolder(storage.context().temporaryFolder(), folder -> {
            Map<String, RemoteFile.Listed> remote = new HashMap<>();
            List<SourceFile> sources = new ArrayList<>();
            for (TableFile file : files) {
                Path stub = folder.resolve(sources.size() + ".parquet");
                SourceFile source = storage.source(file, "", Map.of());
                storage.remote(file).ifPresent(original -> remote.put(stub.toString(), original));
                sources.add(remote.containsKey(stub.toString()) ? source.at(stub) : source);
            }
            storage.context()
                    .remote()
                    .ifPresent(cluster -> cluster.byFileSystem(remote).forEach(RemoteFileSystem::downloadFooters));
            return schemas(files, sources);
        });
    }

    private Map<String, StoredSchema> schemas(List<TableFile> files, List<SourceFile> sources) {
        Map<Path, List<StoredField.Element>> elements = new HashMap<>();
        List<SourceFile> distinct = sources.stream().distinct().toList();
        FileBatches.query(
                        engine,
                        SourceFile.sqlList(distinct)
                                .map(paths ->
                                        "SELECT file_name, name, CAST(field_id AS INTEGER), coalesce(converted_type, ''),"
                                                + " repetition_type = 'REPEATED', coalesce(duckdb_type, ''), coalesce(num_children, 0)"
                                                + " FROM parquet_schema(" + paths + ") ORDER BY file_name, column_id"),
                        row -> Map.entry(
                                row.getString(1),
                                new StoredField.Element(
                                        row.getString(2),
                                        Optional.ofNullable((Integer) row.getObject(3)),
                                        row.getString(4),
                                        row.getBoolean(5),
                                        row.getString(6),
                                        row.getInt(7))))
                .forEach(row -> elements.computeIfAbsent(Path.of(row.getKey()), path -> new ArrayList<>())
                        .add(row.getValue()));
        Map<Path, LegacyCalendarColumns> legacy = LegacyCalendarColumns.find(
                engine, distinct, storage.context().model().zone());

        Map<String, StoredSchema> schemas = new HashMap<>();
        for (int index = 0; index < files.size(); index++) {
            Path path = sources.get(index).local();
            if (!elements.containsKey(path)) {
                throw new GalenaException(ErrorCode.SOURCE_UNREADABLE, "DuckDB finds no footer under this name");
            }
            Footer footer = new Footer(elements.get(path), Optional.ofNullable(legacy.get(path)));
            schemas.put(files.get(index).id(), byFooter.computeIfAbsent(footer, this::schema));
        }
        return schemas;
    }

    private StoredSchema schema(Footer footer) {
        List<StoredField> columns = StoredField.columns(footer.schema());
        return new StoredSchema(
                columns,
                footer.legacy()
                        .map(legacy -> {
                            try (Session session = engine.session()) {
                                return legacy.decodings(
                                        session,
                                        columns.stream()
                                                .map(column -> new Field(column.name(), column.type()))
                                                .toList());
                            }
                        })
                        .orElse(Map.of()));
    }
}
