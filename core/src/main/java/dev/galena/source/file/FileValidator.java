package dev.galena.source.file;

import dev.galena.engine.Session;
import dev.galena.engine.SqlWithFiles;
import dev.galena.model.TableSchema;
import dev.galena.source.FileBatches;
import dev.galena.source.PeriodStatistics;
import dev.galena.source.ReaderFingerprint;
import dev.galena.source.SourceErrors;
import dev.galena.source.SourceFile;
import dev.galena.source.TableRows;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Reads files to their end, to find the one whose values cannot be read as the table's types. */
final class FileValidator {
    /**
     * DuckDB's errors that come from computing with values, and not from decoding a file. No code tells them apart: a
     * damaged Parquet file and a bad argument are both "Invalid Input". A match only saves reading every file.
     */
    private static final Pattern ABOUT_VALUES = Pattern.compile(
            "(?s).*?(Conversion|Out of Range|Binder|Catalog|Parser|Permission) Error:.*"
                    + "|.*?Invalid Input Error:(?!.*(?i:parquet|thrift|compress|snappy|zstd|page|corrupt|buffer|encod|result set)).*");

    private FileValidator() {}

    /** Fails with {@code SOURCE_UNREADABLE} for the first file in which one of these columns cannot be read. */
    static void read(
            FileContext context, FileScanSql scanSql, List<DataFile> files, Predicate<TableSchema.Column> wanted) {
        UnreadableFile.requireNone(files);
        List<TableSchema.Column> columns =
                scanSql.columns().stream().filter(wanted).toList();
        FileBatches.run(files, batch -> read(context, scanSql, batch, columns), (file, fault) -> {
            context.contents().requireUnchanged(List.of(file.source()));
            FileBatches.run(columns, some -> read(context, scanSql, List.of(file), some), (column, own) -> {
                if (mayFail(scanSql, file, column)) {
                    throw SourceErrors.unreadable(
                            file.location() + line(context, scanSql, file, column),
                            own,
                            "The column \"" + column.name() + "\" is to be " + column.type()
                                    + ". Fix the file, or its type under `columns`"
                                    + (file.layout().holdsText()
                                            ? ", or set `nulls`, `decimal` or `date_format` under `csv`."
                                            : "."));
                }
            });
            throw SourceErrors.unreadable(
                    file.location(), fault, file.layout().fileFormat().adviceOnDamage());
        });
    }

    private static void read(
            FileContext context, FileScanSql scanSql, List<DataFile> files, List<TableSchema.Column> columns) {
        try (Session session = context.engine().session()) {
            session.materialize(
                    "converted",
                    "SELECT " + Sql.list(columns, column -> "max(hash(" + Sql.name(column.name()) + "))") + " FROM ("
                            + session.declare(scanSql.select(files)) + ")");
        }
    }

    private static String line(FileContext context, FileScanSql scanSql, DataFile file, TableSchema.Column column) {
        return scanSql.conversion(file, column)
                .filter(conversion -> file.layout().holdsText())
                .map(conversion ->
                        ", " + BadValueLocator.firstFailure(context.engine(), file, column.name(), conversion))
                .orElse("");
    }

    private static boolean mayFail(FileScanSql scanSql, DataFile file, TableSchema.Column column) {
        return scanSql.conversion(file, column)
                .filter(ColumnConversion::fallible)
                .isPresent();
    }

    /** Groups the files by their columns whose conversion may fail, and leaves out the files that have none. */
    private static Map<List<TableSchema.Column>, List<DataFile>> groupByFallibleColumns(
            FileScanSql scanSql, List<DataFile> files) {
        IdentityHashMap<FileLayout, List<TableSchema.Column>> known = new IdentityHashMap<>();
        Map<List<TableSchema.Column>, List<DataFile>> groups = FileBatches.group(
                files,
                file -> known.computeIfAbsent(
                        file.layout(),
                        layout -> scanSql.columns().stream()
                                .filter(column -> mayFail(scanSql, file, column))
                                .toList()));
        groups.remove(List.of());
        return groups;
    }

    /** Checks, once for each file, that its text and its folders' values fit the declared types. */
    static void checkDeclared(FileContext context, FileRows rows) {
        FileScanSql scanSql = rows.scanSql().withValidation();
        List<DataFile> texts = rows.dataFiles().stream()
                .filter(file -> file.layout().holdsText() && file.unreadable().isEmpty())
                .toList();
        groupByFallibleColumns(scanSql, texts).forEach((columns, files) -> {
            String keySuffix = ":types";
            PeriodStatistics passed = new PeriodStatistics(ReaderFingerprint.digest(columns), List.of());
            List<DataFile> unchecked = files.stream()
                    .filter(file ->
                            !rows.statistics().find(file.identity() + keySuffix).equals(Optional.of(passed)))
                    .toList();
            read(context, scanSql, unchecked, columns::contains);
            unchecked.forEach(file -> file.layout().fileFormat().validate(file, columns));
            context.contents().requireUnchanged(DataFile.sources(unchecked));
            Map<String, PeriodStatistics> checked = new HashMap<>();
            unchecked.forEach(file -> checked.put(file.identity() + keySuffix, passed));
            rows.statistics().putAll(checked);
        });
        scanSql.columns().forEach(column -> checkFolders(context, rows.dataFiles(), column));
    }

    private static void checkFolders(FileContext context, List<DataFile> files, TableSchema.Column column) {
        SqlType type = column.type();
        String key = Sql.fold(column.name());
        List<DataFile> doubtful = type.equals(SqlType.VARCHAR)
                ? List.of()
                : files.stream()
                        .filter(file ->
                                !ColumnConversion.widens(file.folderTypes().getOrDefault(key, type), type))
                        .toList();
        String value = type.isInteger() ? ColumnConversion.whole("text", type) : Sql.cast("text", type);
        FileBatches.run(
                doubtful,
                batch -> FileBatches.query(
                        context.engine(),
                        SqlWithFiles.of("SELECT max(hash(" + value + ")) FROM unnest(CAST("
                                + PartitionColumns.list(batch, column) + " AS VARCHAR[])) AS folders(text)"),
                        row -> row.getString(1)),
                (file, fault) -> {
                    throw SourceErrors.unreadable(
                            file.location(),
                            "its folder gives \"" + column.name() + "\" the value "
                                    + Sql.text(file.value(key).orElse("")) + ", which is not " + type
                                    + ". Rename the folder, or change the type under `columns`.");
                });
    }

    /** See {@link TableRows#findCause}. */
    static Optional<GalenaException> findCause(
            FileContext context, GalenaException fault, FileRows rows, List<SourceFile> files) {
        boolean fromDuckDb = fault.getCause() instanceof SQLException;
        if (!fromDuckDb || !SourceErrors.mayComeFromData(fault)) {
            return Optional.empty();
        }
        boolean aboutValues =
                ABOUT_VALUES.matcher(String.valueOf(fault.getCause())).matches();
        try {
            List<DataFile> among = rows.among(files);
            UnreadableFile.requireNone(among.stream()
                    .filter(file ->
                            file.unreadable().filter(why -> why.caused(fault)).isPresent())
                    .toList());
            List<DataFile> suspects =
                    among.stream().filter(file -> file.unreadable().isEmpty()).toList();
            List<DataFile> named = suspects.stream()
                    .filter(file ->
                            fault.getMessage().contains(file.source().local().toString()))
                    .toList();
            read(context, rows.scanSql(), named, column -> true);
            // Text was read through when it was inspected.
            List<DataFile> unread =
                    suspects.stream().filter(file -> !file.layout().holdsText()).toList();
            if (!aboutValues) {
                read(context, rows.scanSql(), unread, column -> true);
            } else if (fault.code() == ErrorCode.INVALID_VALUE) {
                groupByFallibleColumns(rows.scanSql(), unread)
                        .forEach((columns, alike) -> read(context, rows.scanSql(), alike, columns::contains));
            }
        } catch (GalenaException cause) {
            return Optional.of(cause);
        }
        return Optional.empty();
    }
}
