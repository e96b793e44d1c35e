package dev.galena.source.text;

import dev.galena.engine.Engine;
import dev.galena.model.TableDefinition;
import dev.galena.source.FileBatches;
import dev.galena.source.SourceErrors;
import dev.galena.source.SourceFile;
import dev.galena.source.file.FileLayout;
import dev.galena.source.file.FileMetadata;
import dev.galena.source.text.CsvDialect.Padding;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Fixes each CSV file's dialect, and reads it whole to learn its types. */
public final class CsvInspector {
    private final Engine engine;
    private final TableDefinition.Csv csv;
    private final NormalizedCsvCopies copies;
    private final Map<SourceFile, FileMetadata> facts = new HashMap<>();

    private CsvInspector(Engine engine, TableDefinition.Csv csv, NormalizedCsvCopies copies) {
        this.engine = engine;
        this.csv = csv;
        this.copies = copies;
    }

    public static Map<SourceFile, FileMetadata> inspect(
            Engine engine, List<SourceFile> files, TableDefinition.FileSet definition, NormalizedCsvCopies copies) {
        record Shape(CsvHeader head, boolean compressed) {}
        CsvInspector inspector = new CsvInspector(engine, definition.csv(), copies);
        FileBatches.group(
                        files,
                        file -> new Shape(CsvHeader.read(file, definition), TextDecoder.isCompressed(file.local())))
                .forEach((shape, alike) -> FileBatches.run(
                        alike,
                        batch -> inspector.survey(shape.head(), shape.head().dialect(), batch),
                        (file, fault) -> inspector.surveyOtherwise(shape.head(), file, fault)));
        return inspector.facts;
    }

    /** Tries the dialects that cost more. The fault to report is the tidy copy's, since it is the one left to mend. */
    private void surveyOtherwise(CsvHeader head, SourceFile file, GalenaException first) {
        CsvDialect standard = head.dialect();
        GalenaException reported = first;
        if (first.getMessage().contains("Invalid unicode")) {
            throw TextDecoder.undeclared(file, SourceErrors.detail(first));
        }
        if (first.getCause() instanceof MissingCsvSetting) {
            throw first;
        }
        List<CsvDialect> dialects = new ArrayList<>(List.of(
                standard.withBackslashes(),
                standard.tidy(),
                standard.withBackslashes().tidy()));
        if (standard.keepsPadding()) {
            // DuckDB sees no quote after several spaces.
            dialects.addAll(
                    List.of(standard.stripped(), standard.withBackslashes().stripped()));
        }
        for (CsvDialect dialect : dialects) {
            try {
                survey(head, dialect, List.of(file));
                return;
            } catch (GalenaException fault) {
                if (!SourceErrors.mayComeFromData(fault) || fault.getCause() instanceof MissingCsvSetting) {
                    throw fault;
                }
                reported = dialect.equals(standard.tidy()) ? fault : reported;
            }
        }
        throw reported.getCause() instanceof SQLException
                ? SourceErrors.unreadable(
                        file.location(),
                        reported,
                        "Mend the file, or set `delimiter` or `skip` in the table's `csv` settings.")
                : reported;
    }

    private void survey(CsvHeader head, CsvDialect dialect, List<SourceFile> files) {
        if (head.names().isEmpty()) {
            files.forEach(file ->
                    facts.put(file, new FileMetadata(new FileLayout(TableDefinition.Format.CSV, "", List.of()), 0)));
            return;
        }
        List<SourceFile> readable = files.stream()
                .map(file -> copies.readable(file, Optional.of(dialect)))
                .toList();
        String options = dialect.options() + ", "
                + TextDecoder.compression(readable.get(0).local());
        List<String> nulls = csv.nulls().orElse(List.of());
        TextFileProfile.Mark mark = markToFind(dialect);
        boolean watchful = !dialect.tidied() && !dialect.escape().isEmpty();
        List<TextFileProfile> surveys = TextFileProfile.of(
                engine,
                TextFileProfile.untyped(TableDefinition.Format.CSV, options + nullOption(nulls), head.names()),
                readable,
                csv,
                mark,
                firstValue -> watchful ? NormalizedCsvCopies.isSuspect(firstValue, head) : "false");
        for (int index = 0; index < files.size(); index++) {
            TextFileProfile textFileProfile = surveys.get(index);
            SourceFile file = files.get(index);
            List<FileLayout.Column> columns = columns(head, textFileProfile.fits());
            if (mark == TextFileProfile.Mark.LEADING_SPACE && hasPaddedText(textFileProfile, columns)) {
                survey(head, dialect.stripped(), List.of(file));
            } else if (textFileProfile.suspect()) {
                survey(head, dialect.tidy(), List.of(file));
            } else if (textFileProfile.rows() == 0 && head.hasRows() && !dialect.tidied()) {
                throw new GalenaException(ErrorCode.SOURCE_UNREADABLE, "its lines cannot be split into rows");
            } else {
                boolean hiveNulls = mark == TextFileProfile.Mark.HIVE_NULL
                        && textFileProfile.marked().contains(true);
                FileLayout layout = new FileLayout(
                        TableDefinition.Format.CSV,
                        options + nullOption(hiveNulls ? List.of("", CsvDialect.HIVE_NULL) : nulls),
                        columns,
                        Optional.of(dialect));
                // Before revision 1, these were read as text, or with a title or header among the rows.
                boolean revised = hiveNulls
                        || head.hasPreamble()
                        || dialect.padding() == Padding.STRIPPED
                        || copies.dropsMisreadRepeat(file, head, dialect);
                facts.put(file, new FileMetadata(revised ? layout.withRevision(1) : layout, textFileProfile.rows()));
            }
        }
    }

    private TextFileProfile.Mark markToFind(CsvDialect dialect) {
        if (dialect.delimiter().equals(CsvDialect.HIVE_DELIMITER) && csv.nulls().isEmpty()) {
            return TextFileProfile.Mark.HIVE_NULL;
        }
        return dialect.keepsPadding() ? TextFileProfile.Mark.LEADING_SPACE : TextFileProfile.Mark.NONE;
    }

    private static boolean hasPaddedText(TextFileProfile textFileProfile, List<FileLayout.Column> columns) {
        return IntStream.range(1, columns.size())
                .anyMatch(column -> textFileProfile.marked().get(column)
                        && columns.get(column).type().equals(Optional.of(SqlType.VARCHAR)));
    }

    private static String nullOption(List<String> nulls) {
        return nulls.isEmpty() ? "" : ", nullstr = [" + Sql.list(nulls, Sql::text) + "]";
    }

    private List<FileLayout.Column> columns(CsvHeader head, List<Integer> fits) {
        Optional<String> decimal = csv.decimal().or(() -> TypeInference.provenDecimalMark(fits));
        // Semicolons come with decimal commas, unless the file shows otherwise. Elsewhere "1,5" is as likely to be a
        // list.
        boolean commaLikely = head.dialect().delimiter().equals(";")
                && (fits.stream().anyMatch(TypeInference::needsDecimalComma)
                        || fits.stream().noneMatch(TypeInference::needsDecimalPoint));
        List<FileLayout.Column> columns = new ArrayList<>();
        for (int bits : fits) {
            columns.add(TypeInference.column(
                    head.names().get(columns.size()),
                    bits == TypeInference.ANYTHING ? bits : bits & TypeInference.FIELD,
                    decimal,
                    commaLikely));
        }
        return columns;
    }
}
