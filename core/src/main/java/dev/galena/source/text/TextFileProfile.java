package dev.galena.source.text;

import dev.galena.engine.Engine;
import dev.galena.engine.SqlWithFiles;
import dev.galena.model.TableDefinition;
import dev.galena.source.FileBatches;
import dev.galena.source.SourceFile;
import dev.galena.source.file.CsvDialect;
import dev.galena.source.file.FileLayout;
import dev.galena.source.file.ValueNotation;
import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * What one pass by DuckDB finds in a text file: its row count, and the candidate types of each column.
 *
 * @param hasSuspectRow whether some row might not be data, such as a repeated header or a row of totals
 * @param candidates by column, the bits of {@link TypeInference}; {@link TypeInference#ANYTHING} if it has no values
 * @param marked by column, whether some value has the {@link Mark} that was looked for
 */
record TextFileProfile(long rows, boolean hasSuspectRow, List<Integer> candidates, List<Boolean> marked) {
    /** What to look for in each value. */
    enum Mark {
        NONE,
        LEADING_SPACE,
        /** The value is {@code \N}. Such a value does not narrow the column's candidate types. */
        HIVE_NULL
    }

    /** An extra bit above the candidate types. It is set for each value that lacks the mark. */
    private static final int UNMARKED = TypeInference.ANYTHING + 1;

    /** The layout of text files before their types are known. */
    static FileLayout untyped(TableDefinition.Format format, String options, List<String> names) {
        return new FileLayout(
                format,
                options,
                names.stream()
                        .map(name -> new FileLayout.Column(name, Optional.empty(), ValueNotation.PLAIN))
                        .toList());
    }

    /**
     * Profiles files of one layout in one statement.
     *
     * @param isSuspect given SQL for a row's first value that is not NULL, makes the condition that the row is suspect
     */
    static List<TextFileProfile> of(
            Engine engine,
            FileLayout layout,
            List<SourceFile> files,
            TableDefinition.Csv csv,
            Mark mark,
            UnaryOperator<String> isSuspect) {
        int width = layout.columns().size();
        List<TextFileProfile> profiles = new ArrayList<>(Collections.nCopies(
                files.size(),
                new TextFileProfile(
                        0,
                        false,
                        Collections.nCopies(width, TypeInference.ANYTHING),
                        Collections.nCopies(width, false))));
        // COLUMNS repeats the long expression, so that it is parsed only once.
        String text = TextConversion.blankAsNull("COLUMNS('^=')", layout, csv);
        SqlWithFiles sql = layout.read(files)
                .map(from -> "SELECT file, count(*), bool_or(" + isSuspect.apply("coalesce(*COLUMNS('^='), NULL)")
                        + "), coalesce(bit_and(" + bits("COLUMNS('^=')", csv, mark) + "), "
                        + (TypeInference.ANYTHING | UNMARKED)
                        + ") FROM (SELECT " + FileLayout.FILE_INDEX + " AS file, " + text + " AS \"=\\0\" FROM "
                        + from + ") GROUP BY file");
        FileBatches.query(engine, sql, row -> {
                    List<Integer> candidates = new ArrayList<>();
                    List<Boolean> marked = new ArrayList<>();
                    for (int column = 0; column < width; column++) {
                        int bits = row.getInt(4 + column);
                        candidates.add(bits & TypeInference.ANYTHING);
                        marked.add((bits & UNMARKED) == 0);
                    }
                    return Map.entry(
                            row.getInt(1), new TextFileProfile(row.getLong(2), row.getBoolean(3), candidates, marked));
                })
                .forEach(entry -> profiles.set(entry.getKey(), entry.getValue()));
        return profiles;
    }

    private static String bits(String value, TableDefinition.Csv csv, Mark mark) {
        String candidates = TypeInference.of(value, csv);
        return switch (mark) {
            case NONE -> candidates + " + " + UNMARKED;
            case LEADING_SPACE ->
                candidates + " + CASE WHEN starts_with(" + value + ", ' ') THEN 0 ELSE " + UNMARKED + " END";
            case HIVE_NULL ->
                "CASE WHEN " + value + " = " + Sql.text(CsvDialect.HIVE_NULL) + " THEN " + TypeInference.ANYTHING
                        + " ELSE " + candidates + " + " + UNMARKED + " END";
        };
    }
}
