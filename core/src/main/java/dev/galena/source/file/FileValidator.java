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

/** Reads files through, to find the one that cannot be read as the table's types. */
public final class FileValidator {
    /** DuckDB's kinds of error that come from computing with values, not from decoding a file. */
    private static final Pattern ABOUT_VALUES = Pattern.compile(
            "(?s).*?(Conversion|Out of Range|Binder|Catalog|Parser|Permission) Error:.*"
                    + "|.*?Invalid Input Error:(?!.*(?i:parquet|thrift|compress|snappy|zstd|page|corrupt|buffer|encod|result set)).*");

    private FileValidator() {}

    /** Fails with {@code SOURCE_UNREADABLE} for the first file in which one of these columns cannot be read. */
    public static void read(
            FileContext context, FileScanSql fileScanSql, List<DataFile> files, Predicate<TableSchema.Column> wanted) {
        UnreadableFile.requireNone(files);
        List<TableSchema.Column> columns =
                fileScanSql.columns().stream().filter(wanted).toList();
        FileBatches.run(files, batch -> read(context, fileScanSql, batch, columns), (file, fault) -> {
            context.contents().requireUnmoved(List.of(file.source()));
            FileBatches.run(columns, some -> read(context, fileScanSql, List.of(file), some), (column, own) -> {
                if (mayFail(fileScanSql, file, column)) {
                    throw SourceErrors.unreadable(
                            file.location() + line(context, fileScanSql, file, column),
                            own,
                            "The column \"" + column.name() + "\" is to be " + column.type()
                                    + ". Mend the file, or its type under `columns`"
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
            FileContext context, FileScanSql fileScanSql, List<DataFile> files, List<TableSchema.Column> columns) {
        try (Session session = context.engine().session()) {
            session.materialize(
                    "proof",
                    "SELECT " + Sql.list(columns, column -> "max(hash(" + Sql.name(column.name()) + "))") + " FROM ("
                            + session.declare(fileScanSql.select(files)) + ")");
        }
    }

    private static String line(FileContext context, FileScanSql fileScanSql, DataFile file, TableSchema.Column column) {
        return fileScanSql
                .conversion(file, column)
                .filter(conversion -> file.layout().holdsText())
                .map(conversion ->
                        ", " + BadValueLocator.firstFailure(context.engine(), file, column.name(), conversion))
                .orElse("");
    }

    private static boolean mayFail(FileScanSql fileScanSql, DataFile file, TableSchema.Column column) {
        return fileScanSql
                .conversion(file, column)
                .filter(ColumnConversion::fallible)
                .isPresent();
    }

    /** The files that have values which might not convert, by the columns that hold them. */
    private static Map<List<TableSchema.Column>, List<DataFile>> doubtful(
            FileScanSql fileScanSql, List<DataFile> files) {
        IdentityHashMap<FileLayout, List<TableSchema.Column>> known = new IdentityHashMap<>();
        Map<List<TableSchema.Column>, List<DataFile>> groups = FileBatches.group(
                files,
                file -> known.computeIfAbsent(
                        file.layout(),
                        layout -> fileScanSql.columns().stream()
                                .filter(column -> mayFail(fileScanSql, file, column))
                                .toList()));
        groups.remove(List.of());
        return groups;
    }

    /** Checks, once for each file, that its text and its folders' values fit the declared types. */
    public static void checkDeclared(FileContext context, FileRows rows) {
        FileScanSql fileScanSql = rows.scanSql().withValidation();
        List<DataFile> texts = rows.dataFiles().stream()
                .filter(file -> file.layout().holdsText() && file.unreadable().isEmpty())
                .toList();
        doubtful(fileScanSql, texts).forEach((columns, files) -> {
            String question = ":types";
            PeriodStatistics passed = new PeriodStatistics(ReaderFingerprint.digest(columns), List.of());
            List<DataFile> unchecked = files.stream()
                    .filter(file ->
                            !rows.statistics().find(file.identity() + question).equals(Optional.of(passed)))
                    .toList();
            read(context, fileScanSql, unchecked, columns::contains);
            unchecked.forEach(file -> file.layout().fileFormat().validate(file, columns));
            context.contents().requireUnmoved(DataFile.sources(unchecked));
            Map<String, PeriodStatistics> learnt = new HashMap<>();
            unchecked.forEach(file -> learnt.put(file.identity() + question, passed));
            rows.statistics().putAll(learnt);
        });
        fileScanSql.columns().forEach(column -> checkFolders(context, rows.dataFiles(), column));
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
    public static Optional<GalenaException> findCause(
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
                doubtful(rows.scanSql(), unread)
                        .forEach((columns, alike) -> read(context, rows.scanSql(), alike, columns::contains));
            }
        } catch (GalenaException culprit) {
            return Optional.of(culprit);
        }
        return Optional.empty();
    }
}
