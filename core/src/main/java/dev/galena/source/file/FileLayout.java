package dev.galena.source.file;

import dev.galena.engine.SqlWithFiles;
import dev.galena.model.TableDefinition;
import dev.galena.source.SourceFile;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * How one file is read. It depends only on the file's own bytes and the model's settings, never on other files. It is
 * cached as JSON, so its components keep their names.
 *
 * @param options the options of DuckDB's reader, as SQL
 * @param dialect present for a CSV file that is not empty
 * @param revision the first revision of the readers that reads this file as it is read now
 */
public record FileLayout(
        TableDefinition.Format format,
        String options,
        List<Column> columns,
        Optional<CsvDialect> dialect,
        int revision) {
    /** Numbers the files of a statement from 0. */
    public static final String FILE_INDEX = "CAST(file_index AS BIGINT)";

    /**
     * One column.
     *
     * @param type absent if it holds only NULLs
     * @param decoding SQL over its {@link #alias} for the value that the writer meant, where the stored one may differ
     */
    public record Column(String name, Optional<SqlType> type, ValueNotation notation, Optional<String> decoding) {
        public Column(String name, Optional<SqlType> type, ValueNotation notation) {
            this(name, type, notation, Optional.empty());
        }
    }

    public FileLayout(
            TableDefinition.Format format, String options, List<Column> columns, Optional<CsvDialect> dialect) {
        this(format, options, columns, dialect, 0);
    }

    public FileLayout(TableDefinition.Format format, String options, List<Column> columns) {
        this(format, options, columns, Optional.empty());
    }

    /**
     * The name that scans give the column at a position. Its real name could hide {@code file_index}, or a folder's
     * key.
     */
    public static String alias(int position) {
        return Sql.name("=" + position);
    }

    /** SQL for the value of the column at a position. */
    public String value(int position) {
        return columns.get(position).decoding().orElseGet(() -> alias(position));
    }

    public FileLayout withRevision(int other) {
        return new FileLayout(format, options, columns, dialect, other);
    }

    public boolean holdsText() {
        return fileFormat().holdsText();
    }

    FileFormat fileFormat() {
        return FileFormats.of(format);
    }

    public OptionalInt positionOf(String name) {
        return IntStream.range(0, columns.size())
                .filter(position -> Sql.sameName(columns.get(position).name(), name))
                .findFirst();
    }

    /** A FROM item with the files' columns as they are stored, which for CSV and JSON is text. */
    SqlWithFiles read(List<SourceFile> files, Map<String, SqlType> folderTypes) {
        String partitioning = folderTypes.isEmpty()
                ? "hive_partitioning = false"
                : "hive_partitioning = true, hive_types = {"
                        + Sql.list(
                                folderTypes.entrySet(),
                                folder -> Sql.name(folder.getKey()) + ": "
                                        + Sql.text(folder.getValue().name()))
                        + "}";
        String otherArguments = (options.isEmpty() ? "" : ", " + options) + ", " + partitioning;
        String aliases = Sql.list(IntStream.range(0, columns.size()).boxed().toList(), FileLayout::alias);
        return SourceFile.sqlList(files)
                .map(list -> fileFormat().scan(this, list + otherArguments) + " AS files(" + aliases + ")");
    }

    public SqlWithFiles read(List<SourceFile> files) {
        return read(files, Map.of());
    }
}
