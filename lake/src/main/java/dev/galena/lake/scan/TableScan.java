package dev.galena.lake.scan;

import dev.galena.engine.Engine;
import dev.galena.engine.SqlWithFiles;
import dev.galena.lake.log.Deletes;
import dev.galena.lake.log.LiveFile;
import dev.galena.lake.log.TableField;
import dev.galena.lake.log.TableFile;
import dev.galena.lake.log.TableStorage;
import dev.galena.model.RemoteUri;
import dev.galena.source.FileBatches;
import dev.galena.source.PeriodStatistics;
import dev.galena.source.SourceErrors;
import dev.galena.source.SourceFile;
import dev.galena.source.file.FileLayout;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** Writes the SQL that reads the data files of one version of a table. Thread-safe. */
public final class TableScan {
    /** A row's position in its file. */
    public static final String POSITION = Sql.name("=position");

    private final TableStorage storage;
    private final FooterReader footers;
    private final VectorFiles vectorFiles;
    private final List<TableField> columns;

    /** Keeps the files that this version's SQL reads from being deleted. */
    private final Set<VectorFiles.VectorFile> usedVectors = ConcurrentHashMap.newKeySet();

    public TableScan(TableStorage storage, FooterReader footers, VectorFiles vectorFiles, List<TableField> columns) {
        this.storage = storage;
        this.footers = footers;
        this.vectorFiles = vectorFiles;
        this.columns = columns;
    }

    /** The live rows of some files, with the table's columns. */
    public SqlWithFiles select(List<LiveFile> files) {
        if (files.isEmpty()) {
            return SqlWithFiles.of(Engine.noRows(columns.stream()
                    .map(column -> new Field(column.name(), column.sqlType()))
                    .toList()));
        }
        String names = Sql.list(columns, column -> Sql.name(column.name()));
        // Files without deletes are read apart, so that their rows pass no join.
        return SqlWithFiles.unionAll(
                FileBatches.group(files, file -> file.deletes().isEmpty()).values().stream()
                        .map(some -> selectNumbered(some).map(rows -> "SELECT " + names + " FROM (" + rows + ")"))
                        .toList());
    }

    /** Also gives each row its {@link #POSITION}, and its file's index in {@link PeriodStatistics#FILE}. */
    public SqlWithFiles selectNumbered(List<LiveFile> files) {
        DeleteJoins deletes = new DeleteJoins(this, files);
        List<TableField> keys = deletes.keys();
        SqlWithFiles data = read(
                IntStream.range(0, files.size()).boxed().toList(),
                index -> files.get(index).file(),
                (schema, indexes) -> {
                    List<TableFile> group = indexes.stream()
                            .map(index -> files.get(index).file())
                            .toList();
                    if (schema.lacksIds(columns)) {
                        throw SourceErrors.unreadable(
                                group.get(0).path(),
                                "its columns have no field ids, and the table has no name mapping. Set the table's property"
                                        + " schema.name-mapping.default, or rewrite the file.");
                    }
                    List<String> items = new ArrayList<>();
                    columns.forEach(
                            column -> items.add(value(schema, column, group) + " AS " + Sql.name(column.name())));
                    keys.forEach(key ->
                            items.add(value(schema, key, group) + " AS " + DeleteJoins.keyName(keys.indexOf(key))));
                    items.add(lookUp(indexes, Integer::longValue, FileLayout.FILE_INDEX) + " AS "
                            + PeriodStatistics.FILE);
                    items.add("file_row_number AS " + POSITION);
                    return String.join(", ", items);
                });
        return SqlWithFiles.compose(
                parts -> "SELECT data.* FROM (" + parts.add(data) + ") AS data" + deletes.sql(parts));
    }

    /** A column comes from the file, or else from the file's partition, or else it has its default. */
    private static String value(StoredSchema schema, TableField column, List<TableFile> files) {
        return schema.value(column).orElseGet(() -> {
            List<Optional<String>> values = files.stream()
                    .map(file -> file.values().getOrDefault(column.key(), column.initialDefault()))
                    .toList();
            return Set.copyOf(values).size() == 1
                    ? Sql.value(values.get(0), column.sqlType())
                    : "CAST([" + Sql.list(values, value -> value.map(Sql::text).orElse("NULL")) + "] AS "
                            + column.sqlType() + "[])[" + FileLayout.FILE_INDEX + " + 1]";
        });
    }

    /** Reads the files of some items. Each group with one schema has its own select list. */
    <T> SqlWithFiles read(
            List<T> items, Function<T, TableFile> fileOf, BiFunction<StoredSchema, List<T>, String> selectList) {
        List<SqlWithFiles> selects = new ArrayList<>();
        footers.bySchema(items, fileOf)
                .forEach((schema, group) -> selects.add(schema.read(group.stream()
                                .map(item -> storage.source(fileOf.apply(item), "", Map.of()))
                                .toList())
                        .map(from -> "SELECT " + selectList.apply(schema, group) + " FROM " + from)));
        return SqlWithFiles.unionAll(selects);
    }

    /** SQL for the number of the item that has an index. */
    static <T> String lookUp(List<T> items, ToLongFunction<T> number, String index) {
        return "CAST([" + Sql.list(items, item -> Long.toString(number.applyAsLong(item))) + "] AS BIGINT[])[" + index
                + " + 1]";
    }

    Path positionsOf(Deletes.Vector vector) {
        VectorFiles.VectorFile file = vectorFiles.of(vector);
        usedVectors.add(file);
        return file.path();
    }

    /** An error that names the file that made a statement fail, if DuckDB's message names one of these. */
    public Optional<GalenaException> findCause(GalenaException fault, List<SourceFile> files) {
        return files.stream()
                .filter(file -> fault.getMessage().contains(file.local().toString()))
                .findFirst()
                .map(file -> FooterReader.unreadable(
                        file, RemoteUri.parse(file.location()).isEmpty(), fault));
    }
}
