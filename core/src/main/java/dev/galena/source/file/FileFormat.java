package dev.galena.source.file;

import dev.galena.model.TableDefinition;
import dev.galena.model.TableSchema;
import dev.galena.source.SourceFile;
import dev.galena.sql.SqlType;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * How files of one format are recognised, inspected, scanned and validated. Listing, change detection, partition folders
 * and caching are the same for all formats.
 *
 * <p>To add a format that DuckDB can read:
 *
 * <ol>
 *   <li>Add a constant to {@link TableDefinition.Format}.
 *   <li>Implement this interface in a package of its own, as {@code source.parquet.ParquetFormat} does. For a remote
 *       table, pass the inspection to {@link RemoteFileInspector#wholeFiles}. A format whose values are text belongs in
 *       {@code source.text} instead: it extends {@code TextFormat}, and needs a case in {@code ErrorLineLocator}.
 *   <li>Name the class in {@code META-INF/services/dev.galena.source.file.FileFormat}.
 *   <li>Name the format in docs/tables.md, and where {@code init.TableDiscovery}, {@code init.TableDrafter} and
 *       {@code InitCommand} list the formats for users.
 * </ol>
 */
public interface FileFormat {
    /** Its name in galena.yaml and in stored layouts. */
    TableDefinition.Format id();

    /** The extensions of its files, in lower case and without the dot. */
    Set<String> extensions();

    /**
     * Whether its values are text whose types must be inferred. Inspection then reads each file whole, and {@link #scan}
     * returns only text.
     */
    boolean holdsText();

    /**
     * The inspector for one table's files of this format.
     *
     * @param copyFolder where it may keep copies of the files that DuckDB cannot read as they are
     */
    Inspector inspector(FileContext context, TableDefinition.FileSet definition, Path copyFolder);

    /**
     * The call of DuckDB's reader that returns a layout's columns, in order. It must be one of DuckDB's multi-file
     * readers, which take {@code hive_partitioning} and {@code hive_types}, and have the column {@code file_index}.
     *
     * @param arguments the list of files, the layout's options and those for partition folders, as SQL
     */
    String scan(FileLayout layout, String arguments);

    /**
     * Converts a column to the table's type. It is not called for text targets, or for columns that hold only NULLs.
     *
     * @param validating whether to add the checks that a file needs to pass only once
     */
    default ColumnConversion convert(
            FileLayout layout, int position, SqlType target, TableDefinition.Csv settings, boolean validating) {
        return ColumnConversion.ofTyped(layout, position, target);
    }

    /**
     * Fails if a text file has values that would lose precision in these columns in a way that SQL cannot detect. It is
     * called once for each file, with the columns whose conversion is {@linkplain ColumnConversion#fallible fallible}.
     */
    default void validate(DataFile file, List<TableSchema.Column> columns) {}

    /** Where a row lies in a file, for error messages. Rows count from 1. */
    default String describeRow(DataFile file, long row) {
        return "row " + row;
    }

    /** What an error tells the user to do with a file that DuckDB fails on. */
    default String adviceOnDamage() {
        return "Replace the file, or move it away.";
    }

    /** Inspects new and changed files. For each file, the methods are called in the order in which they are declared. */
    interface Inspector {
        /** Whether a writer may be appending lines to a file, so that its whole lines can be read meanwhile. */
        default boolean isAppendable(Path path) {
            return false;
        }

        /** Fails for a file that is plainly incomplete, if that is much cheaper than hashing it. */
        default void checkBeforeHashing(DirectoryWalker.ListedFile file) {}

        /** The key under which a file's metadata is cached. It must cover every setting that affects the inspection. */
        default String contentKey(SourceFile file) {
            return file.hash();
        }

        /** The file to inspect: the listed one, or a decoded copy that is named by the content key. */
        default SourceFile decode(SourceFile file, String contentKey) {
            return file;
        }

        /** The layout and row count of each file. Fails with {@code SOURCE_UNREADABLE} if one cannot be read. */
        Map<SourceFile, FileMetadata> inspect(List<SourceFile> files);

        /** The file to scan: the inspected one, or a copy that its layout calls for. */
        default SourceFile scannable(SourceFile file, FileLayout layout) {
            return file;
        }
    }
}
