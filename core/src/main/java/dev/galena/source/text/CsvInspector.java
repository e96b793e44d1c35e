package dev.galena.source.text;

import dev.galena.engine.Engine;
import dev.galena.model.TableDefinition;
import dev.galena.source.FileBatches;
import dev.galena.source.MissingCsvSetting;
import dev.galena.source.SourceErrors;
import dev.galena.source.SourceFile;
import dev.galena.source.file.CsvDialect;
import dev.galena.source.file.CsvDialect.Padding;
import dev.galena.source.file.FileLayout;
import dev.galena.source.file.FileMetadata;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.io.IOException;
import java.io.Reader;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Finds each CSV file's dialect, row count and column types.
 *
 * <p>The file's first lines give its dialect, and DuckDB reads it in place. If DuckDB rejects the file, or finds a row
 * that may not be data, it reads a {@linkplain NormalizedCsvCopies normalized copy} instead. So Java splits only the
 * first lines of a clean file.
 */
final class CsvInspector {
    private final Engine engine;
    private final TableDefinition.Csv csv;
    private final NormalizedCsvCopies copies;
    private final Map<SourceFile, FileMetadata> metadata = new HashMap<>();

    private CsvInspector(Engine engine, TableDefinition.Csv csv, NormalizedCsvCopies copies) {
        this.engine = engine;
        this.csv = csv;
        this.copies = copies;
    }

    static Map<SourceFile, FileMetadata> inspect(
            Engine engine, List<SourceFile> files, TableDefinition.FileSet definition, NormalizedCsvCopies copies) {
        record Group(CsvHeader header, boolean compressed) {}
        CsvInspector inspector = new CsvInspector(engine, definition.csv(), copies);
        FileBatches.group(
                        files,
                        file -> new Group(CsvHeader.read(file, definition), TextDecoder.isCompressed(file.local())))
                .forEach((group, alike) -> FileBatches.run(
                        alike,
                        batch ->
                                inspector.profile(group.header(), group.header().dialect(), batch),
                        (file, fault) -> inspector.profileRejected(group.header(), file, fault)));
        return inspector.metadata;
    }

    private void profileRejected(CsvHeader header, SourceFile file, GalenaException rejection) {
        if (rejection.getCause() instanceof MissingCsvSetting) {
            throw rejection;
        }
        boolean mayEscape = hasBackslashQuote(file) && header.dialect().hasQuoting();
        Runnable readCopy = () -> profileCopy(header, dialectOfCopy(file, header.dialect(), mayEscape), file);
        CsvDialect backslashes = header.dialect().withBackslashEscapes();
        if (mayEscape && !backslashes.equals(header.dialect())) {
            // Spark escapes quotes with backslashes. A file that DuckDB accepts only that way is taken to be such a
            // file, because the standard rules could split one of its rows into two that look valid.
            FileBatches.run(List.of(file), one -> profile(header, backslashes, one), (same, fault) -> readCopy.run());
        } else {
            readCopy.run();
        }
    }

    private void profileCopy(CsvHeader header, CsvDialect dialect, SourceFile file) {
        FileBatches.run(List.of(file), one -> profile(header, dialect.withNormalizedCopy(), one), (same, fault) -> {
            throw fault.getCause() instanceof SQLException
                    ? SourceErrors.unreadable(file.location(), fault, NormalizedCsvCopies.ADVICE)
                    : fault;
        });
    }

    /** Whether a {@code \"} occurs anywhere in a file. Fails on bytes that are not UTF-8. */
    private static boolean hasBackslashQuote(SourceFile file) {
        try (Reader reader = TextDecoder.open(file)) {
            char[] buffer = new char[1 << 16];
            boolean found = false;
            char previous = ' ';
            for (int count = reader.read(buffer); count >= 0; count = reader.read(buffer)) {
                for (int index = 0; index < count; index++) {
                    found |= previous == '\\' && buffer[index] == '"';
                    previous = buffer[index];
                }
            }
            return found;
        } catch (IOException fault) {
            throw TextDecoder.toError(file, fault);
        }
    }

    /**
     * Decides two things that a file's first lines may not show.
     *
     * <ul>
     * <li>Quotes are escaped by backslashes if a row with a {@code \"} is malformed under the standard rules.
     * <li>Padding is stripped if DuckDB cannot handle it: several spaces before a quote, or a space after a surplus
     *   delimiter.
     * </ul>
     */
    private static CsvDialect dialectOfCopy(SourceFile file, CsvDialect assumed, boolean mayEscape) {
        boolean backslashes = false;
        boolean strip = false;
        try (Reader reader = TextDecoder.open(file)) {
            RepeatedHeaderFilter rows = new RepeatedHeaderFilter(reader, file, assumed);
            CsvRow previous = CsvRow.blank(0);
            for (Optional<CsvRow> next = rows.next(); next.isPresent(); next = rows.next()) {
                CsvRow row = next.get();

                // An escaped quote at the end of a line seems to close its field, and then the next row is malformed.
                backslashes |= mayEscape
                        && (row.quoting() != CsvRow.Quoting.VALID || !(row.hasWidth(assumed.width()) || row.isEmpty()))
                        && (row.hasBackslashQuote() || previous.hasBackslashQuote() || row.leavesQuoteOpen());
                strip |= assumed.keepsPadding()
                        && (row.text().contains("  \"")
                                || (row.width() > assumed.width()
                                        && !row.isEmpty()
                                        && row.text().endsWith(" ")));
                // After each open quote the reader parses the rest again, so going on could take quadratic time.
                if (row.leavesQuoteOpen() || (backslashes && (strip || !assumed.keepsPadding()))) {
                    break;
                }
                previous = row.isEmpty() ? previous : row;
            }
        } catch (IOException fault) {
            throw TextDecoder.toError(file, fault);
        }
        CsvDialect dialect = backslashes ? assumed.withBackslashEscapes() : assumed;
        return strip ? dialect.withPaddingStripped() : dialect;
    }

    /** Has DuckDB read files of one dialect, and records their metadata. */
    private void profile(CsvHeader header, CsvDialect dialect, List<SourceFile> files) {
        if (header.names().isEmpty()) {
            files.forEach(file ->
                    metadata.put(file, new FileMetadata(new FileLayout(TableDefinition.Format.CSV, "", List.of()), 0)));
            return;
        }
        List<SourceFile> readable = files.stream()
                .map(file -> copies.readable(file, Optional.of(dialect)))
                .toList();
        String options = dialect.options() + ", "
                + TextDecoder.compression(readable.get(0).local());
        List<String> nulls = csv.nulls().orElse(List.of());
        TextFileProfile.Mark mark = markToFind(dialect);
        boolean findsSuspects = !dialect.tidied() && dialect.hasQuoting();
        List<TextFileProfile> profiles = TextFileProfile.of(
                engine,
                TextFileProfile.untyped(TableDefinition.Format.CSV, options + nullOption(nulls), header.names()),
                readable,
                csv,
                mark,
                firstValue -> findsSuspects ? NormalizedCsvCopies.isSuspect(firstValue, header) : "false");
        for (int index = 0; index < files.size(); index++) {
            TextFileProfile profile = profiles.get(index);
            SourceFile file = files.get(index);
            List<FileLayout.Column> columns = columns(header, profile.candidates());
            if (mark == TextFileProfile.Mark.LEADING_SPACE && hasPaddedText(profile, columns)) {
                profile(header, dialect.withPaddingStripped(), List.of(file));
            } else if (profile.hasSuspectRow()) {
                profile(header, dialect.withNormalizedCopy(), List.of(file));
            } else if (profile.rows() == 0 && header.hasRows() && !dialect.tidied()) {
                throw new GalenaException(ErrorCode.SOURCE_UNREADABLE, "its lines cannot be split into rows");
            } else {
                boolean hiveNulls = mark == TextFileProfile.Mark.HIVE_NULL
                        && profile.marked().contains(true);
                FileLayout layout = new FileLayout(
                        TableDefinition.Format.CSV,
                        options + nullOption(hiveNulls ? List.of("", CsvDialect.HIVE_NULL) : nulls),
                        columns,
                        Optional.of(dialect));
                // Readers before revision 1 misread such files, so the periods that they built turn stale.
                boolean revised = hiveNulls
                        || header.hasPreamble()
                        || dialect.padding() == Padding.STRIPPED
                        || copies.dropsMisreadRepeat(file, header, dialect);
                metadata.put(file, new FileMetadata(revised ? layout.withRevision(1) : layout, profile.rows()));
            }
        }
    }

    private TextFileProfile.Mark markToFind(CsvDialect dialect) {
        if (dialect.delimiter().equals(CsvDialect.HIVE_DELIMITER) && csv.nulls().isEmpty()) {
            return TextFileProfile.Mark.HIVE_NULL;
        }
        return dialect.keepsPadding() ? TextFileProfile.Mark.LEADING_SPACE : TextFileProfile.Mark.NONE;
    }

    private static boolean hasPaddedText(TextFileProfile profile, List<FileLayout.Column> columns) {
        return IntStream.range(1, columns.size())
                .anyMatch(column -> profile.marked().get(column)
                        && columns.get(column).type().equals(Optional.of(SqlType.VARCHAR)));
    }

    private static String nullOption(List<String> nulls) {
        return nulls.isEmpty() ? "" : ", nullstr = [" + Sql.list(nulls, Sql::text) + "]";
    }

    private List<FileLayout.Column> columns(CsvHeader header, List<Integer> candidates) {
        Optional<String> decimal = csv.decimal().or(() -> TypeInference.provenDecimalMark(candidates));
        // A file with semicolons has decimal commas, unless its numbers show otherwise.
        // In other files, "1,5" is as likely to be a list.
        boolean commaLikely = header.dialect().delimiter().equals(";")
                && (candidates.stream().anyMatch(TypeInference::needsDecimalComma)
                        || candidates.stream().noneMatch(TypeInference::needsDecimalPoint));
        List<FileLayout.Column> columns = new ArrayList<>();
        for (int bits : candidates) {
            columns.add(TypeInference.column(
                    header.names().get(columns.size()),
                    bits == TypeInference.ANYTHING ? bits : bits & TypeInference.CSV_FIELD,
                    decimal,
                    commaLikely));
        }
        return columns;
    }
}
