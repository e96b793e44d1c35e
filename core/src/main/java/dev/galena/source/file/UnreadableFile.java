package dev.galena.source.file;

import dev.galena.model.TableDefinition;
import dev.galena.model.TableSchema;
import dev.galena.source.MissingCsvSetting;
import dev.galena.source.SourceFile;
import dev.galena.sql.Digests;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import java.util.List;

/**
 * Why a listed file cannot be read, usually because it is still being written. It stays in its table, so that the
 * statements that need it fail, and the others succeed.
 *
 * @param linesCounted whether its complete lines tell which periods it has; otherwise only its folders do
 */
public record UnreadableFile(ErrorCode code, String message, boolean linesCounted) {
    /**
     * The most unreadable files in a table. With more, the table's settings are probably wrong, and the listing fails.
     */
    public static final int MOST = 500;

    private static final String MARK = "unreadable ";
    private static final FileLayout NO_COLUMNS = new FileLayout(TableDefinition.Format.PARQUET, "", List.of());

    static boolean isVersion(String version) {
        return version.startsWith(MARK);
    }

    /** Whether an error in a listing was caused by one file, and not by the model or the machine. */
    public static boolean isAboutOneFile(GalenaException fault) {
        return fault.code() == ErrorCode.SOURCE_CHANGING
                || (fault.code() == ErrorCode.SOURCE_UNREADABLE && !(fault.getCause() instanceof MissingCsvSetting));
    }

    /**
     * A file of which only the partition folders are known. It counts as one row, with a hash that no content has, so
     * that its period is neither fresh nor empty. If it has no such folders, every statement needs it, and the fault is
     * thrown.
     */
    public static DataFile inFolders(SourceFile file, List<String> folders, GalenaException fault) {
        if (folders.isEmpty()) {
            throw fault;
        }
        String version = MARK + file.version();
        String hash = Digests.name(file.location(), version) + Digests.name(version);
        return DataFile.of(
                        new SourceFile(file.location(), file.local(), version, hash, file.bytes(), file.partition()),
                        folders,
                        hash,
                        new FileMetadata(NO_COLUMNS, 1))
                .with(new UnreadableFile(fault.code(), fault.getMessage(), false));
    }

    /** Fails if the only files that might have rows are unreadable, since the columns are then unknown. */
    static void requireSomeRows(List<DataFile> files) {
        if (files.stream()
                .noneMatch(file -> file.rows() > 0 && !file.layout().columns().isEmpty())) {
            requireNone(files);
        }
    }

    /** Fails if nothing is known of the content of one of the files. */
    static void requireCountable(List<DataFile> files) {
        requireNone(files.stream().filter(UnreadableFile::isUnknown).toList());
    }

    /** Whether nothing is known of what a file holds. */
    static boolean isUnknown(DataFile file) {
        return file.unreadable().filter(why -> !why.linesCounted).isPresent();
    }

    public static void requireNone(List<DataFile> files) {
        for (DataFile file : files) {
            if (file.unreadable().isPresent()) {
                throw file.unreadable().get().fault();
            }
        }
    }

    public GalenaException fault() {
        return new GalenaException(code, message);
    }

    /** Whether a statement failed because it ran this file's {@link #select}. */
    public boolean caused(GalenaException fault) {
        return String.valueOf(fault.getCause()).contains(message);
    }

    /**
     * A SELECT that fails when it is run. DuckDB skips it when a filter excludes the folders' values. The other columns
     * must not be constants, or a filter on them could skip it too.
     */
    String select(DataFile file, List<TableSchema.Column> columns) {
        String failure = "error(" + Sql.text(message) + ")";
        return "SELECT "
                + Sql.list(
                        columns,
                        column -> (file.hasFolder(column.name())
                                        ? Sql.value(
                                                PartitionColumns.spell(file.value(column.name()), column.type()),
                                                column.type())
                                        : Sql.cast(failure, column.type()))
                                + " AS " + Sql.name(column.name()))
                + " FROM (SELECT 1) WHERE " + failure + " IS NULL";
    }
}
