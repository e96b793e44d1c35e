package dev.galena.source.file;

import dev.galena.model.LocatedText;
import dev.galena.model.TableDefinition;
import dev.galena.model.TableSchema;
import dev.galena.source.MetadataCache;
import dev.galena.source.SourceErrors;
import dev.galena.source.TableRows;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.NameSuggestions;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns each listing of a table's files, and of its corrections, into rows with one schema. Not thread-safe. */
final class FileTableLister {
    private static final String SCHEMA = "columns";

    private final FileContext context;
    private final String name;
    private final FileTracker tracker;
    private final Optional<TableDefinition.Corrections> corrections;
    private final Optional<FileTracker> correctionTracker;
    private final MetadataCache<LastSchema> lastSchema;
    private List<List<DataFile>> inputs = List.of();
    private @Nullable TableRows rows;

    /** The columns that the table had when it last had files. */
    record LastSchema(List<SchemaResolver.StoredColumn> columns) {}

    FileTableLister(FileContext context, String name, TableDefinition.FileBased origin) {
        this.context = context;
        this.name = name;
        String owner = Sql.name(Sql.fold(name));
        tracker = new FileTracker(context, owner, origin.files());
        corrections = origin.corrections();
        correctionTracker = corrections.map(
                fixes -> new FileTracker(context, owner + ".corrections", correctionFileSet(origin.files(), fixes)));
        lastSchema = new MetadataCache<>(context.metadataStore(), "schema", owner, LastSchema.class);
    }

    /** Corrections use the table's CSV settings. Without a header, their own fields follow the table's columns. */
    private static TableDefinition.FileSet correctionFileSet(
            TableDefinition.FileSet table, TableDefinition.Corrections fixes) {
        TableDefinition.FileSet own = fixes.files();
        Map<String, LocatedText> columns = new LinkedHashMap<>();
        if (!table.csv().header().orElse(true)) {
            columns.putAll(table.columns());
            Stream.concat(Stream.of(fixes.orderBy()), fixes.deleted().stream())
                    .filter(extra -> columns.keySet().stream().noneMatch(known -> Sql.sameName(known, extra.value())))
                    .forEachOrdered(extra -> columns.put(extra.value(), extra));
        }
        return new TableDefinition.FileSet(
                own.path(), own.format(), own.ready(), own.partitions(), columns, table.csv());
    }

    /** The same object as last time if no file has changed. */
    TableRows list() {
        List<DataFile> files = tracker.list();
        List<DataFile> fixes = correctionTracker.map(FileTracker::list).orElse(List.of());
        if (rows == null || !inputs.equals(List.of(files, fixes))) {
            List<DataFile> aligned = HeaderNames.align(
                    files,
                    tracker.definition().columns().keySet(),
                    lastSchema.find(SCHEMA).stream()
                            .flatMap(last -> last.columns().stream().map(SchemaResolver.StoredColumn::name))
                            .toList());
            FileRows base = validated(tracker, aligned, columns(aligned));
            rows = corrections.isEmpty()
                    ? base
                    : withCorrections(
                            base,
                            HeaderNames.align(fixes, new TableSchema(base.columns()).names(), List.of()),
                            corrections.get());
            inputs = List.of(files, fixes);
        }
        return rows;
    }

    private FileRows validated(FileTracker source, List<DataFile> files, List<SchemaResolver.StoredColumn> columns) {
        FileRows validated = new FileRows(
                context,
                source,
                files,
                columns.stream()
                        .map(column -> ReadSettings.column(
                                column, source.definition(), context.model().zone()))
                        .toList());
        FileValidator.checkDeclared(context, validated);
        return validated;
    }

    private Map<String, SqlType> declaredTypes(Map<String, LocatedText> declared) {
        Map<String, SqlType> types = new HashMap<>();
        declared.forEach((column, type) -> types.put(
                Sql.fold(column),
                type.position().locateErrors(() -> context.engine().type(type.value()))));
        return types;
    }

    private List<SchemaResolver.StoredColumn> columns(List<DataFile> files) {
        Map<String, LocatedText> declared = tracker.definition().columns();
        Map<String, SqlType> types = declaredTypes(declared);
        ModelParsedColumns.find(context.model(), name, files)
                .forEach(column -> types.putIfAbsent(column, SqlType.VARCHAR));
        Optional<LastSchema> last = lastSchema.find(SCHEMA);
        boolean hasRows = files.stream().anyMatch(file -> file.rows() > 0);
        boolean hasColumns =
                files.stream().anyMatch(file -> !file.layout().columns().isEmpty());
        if (hasRows || (hasColumns && last.isEmpty())) {
            List<SchemaResolver.StoredColumn> columns =
                    SchemaResolver.resolve(context.engine(), withLastColumns(files, last), types);
            declared.forEach((column, type) -> require(columns, new LocatedText(column, type.position())));
            if (hasRows) {
                lastSchema.putAll(Map.of(SCHEMA, new LastSchema(columns)));
            }
            return columns;
        }
        Map<String, SchemaResolver.StoredColumn> columns = new LinkedHashMap<>();
        last.ifPresent(schema -> schema.columns().forEach(column -> columns.put(Sql.fold(column.name()), column)));
        for (String column : declared.keySet()) {
            columns.merge(
                    Sql.fold(column),
                    new SchemaResolver.StoredColumn(column, Objects.requireNonNull(types.get(Sql.fold(column))), false),
                    (old, given) -> new SchemaResolver.StoredColumn(old.name(), given.type(), old.partition()));
        }
        if (columns.isEmpty()) {
            TableDefinition.FileSet definition = tracker.definition();
            throw new GalenaException(
                    ErrorCode.SOURCE_MISSING,
                    "The table \"" + name + "\" has no data in "
                            + definition.path().value()
                            + definition
                                    .ready()
                                    .map(marker -> " that is marked with " + marker)
                                    .orElse("")
                            + ", so its columns are unknown. Add a file, or declare them under `columns`.");
        }
        return List.copyOf(columns.values());
    }

    /**
     * Gives unreadable files the table's last columns. Such a file may be the one that gave a column its type, and the
     * type must not change until the file can be read.
     */
    private static List<DataFile> withLastColumns(List<DataFile> files, Optional<LastSchema> last) {
        if (last.isEmpty() || files.stream().allMatch(file -> file.unreadable().isEmpty())) {
            return files;
        }
        FileLayout layout = new FileLayout(
                TableDefinition.Format.PARQUET,
                "",
                last.get().columns().stream()
                        .filter(column -> !column.partition())
                        .map(column ->
                                new FileLayout.Column(column.name(), Optional.of(column.type()), ValueNotation.PLAIN))
                        .toList());
        return files.stream()
                .map(file -> UnreadableFile.isUnknown(file) ? file.with(layout) : file)
                .toList();
    }

    private void require(List<SchemaResolver.StoredColumn> columns, LocatedText column) {
        List<String> names =
                columns.stream().map(SchemaResolver.StoredColumn::name).toList();
        if (names.stream().noneMatch(known -> Sql.sameName(known, column.value()))) {
            throw column.position()
                    .error("The files of \"" + name + "\" have no column \"" + column.value() + "\"."
                            + NameSuggestions.didYouMean(column.value(), names));
        }
    }

    private TableRows withCorrections(FileRows base, List<DataFile> files, TableDefinition.Corrections definition) {
        // Any correction might concern any row.
        UnreadableFile.requireNone(files);
        List<DataFile> both = base.among(DataFile.sources(files));
        if (!both.isEmpty()) {
            throw definition
                    .files()
                    .path()
                    .position()
                    .error(
                            both.get(0).location() + " is both a correction and part of \"" + name
                                    + "\". Keep corrections outside the table's path, or in a folder whose name starts with _.");
        }
        List<SchemaResolver.StoredColumn> columns = new ArrayList<>();
        base.columns()
                .forEach(column -> columns.add(new SchemaResolver.StoredColumn(column.name(), column.type(), false)));
        definition.key().forEach(column -> require(columns, column));
        Map<String, SqlType> types = new HashMap<>();
        definition.deleted().ifPresent(column -> types.putIfAbsent(Sql.fold(column.value()), SqlType.BOOLEAN));
        columns.forEach(column -> types.put(Sql.fold(column.name()), column.type()));
        List<String> needed = new ArrayList<>(new TableSchema(base.columns()).names());
        needed.add(definition.orderBy().value());
        definition.deleted().ifPresent(column -> needed.add(column.value()));
        files.stream().filter(file -> file.rows() > 0).forEach(file -> requireAll(file, needed, definition));
        for (SchemaResolver.StoredColumn column : SchemaResolver.resolve(context.engine(), files, types)) {
            if (needed.stream().anyMatch(wanted -> Sql.sameName(wanted, column.name()))
                    && new TableSchema(base.columns()).find(column.name()).isEmpty()) {
                columns.add(column);
            }
        }
        return new CorrectedRows(context, base, validated(correctionTracker.orElseThrow(), files, columns), definition);
    }

    private void requireAll(DataFile file, List<String> needed, TableDefinition.Corrections definition) {
        List<String> missing = needed.stream()
                .filter(column -> !file.hasFolder(column)
                        && file.layout().positionOf(column).isEmpty())
                .toList();
        if (!missing.isEmpty()) {
            throw SourceErrors.unreadable(
                    file.location(),
                    "it lacks " + Sql.list(missing, Sql::name)
                            + ". A correction replaces a whole row, so it needs every"
                            + " column of \"" + name + "\", those of folders too, and `order_by`"
                            + (definition.deleted().isPresent() ? " and `deleted`." : "."));
        }
    }
}
