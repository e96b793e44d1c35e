package dev.galena.source.text;

import dev.galena.model.TableDefinition;
import dev.galena.source.MissingCsvSetting;
import dev.galena.source.SourceErrors;
import dev.galena.source.SourceFile;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Refuses a CSV file whose first row may be a title or data, or whose header may have a second row. The settings {@code
 * skip} and {@code header} settle those doubts.
 *
 * @param skip the number of lines above the rows
 * @param rows the file's first rows that are not empty
 */
record HeaderValidator(SourceFile file, TableDefinition.Csv csv, int skip, List<CsvRow> rows) {
    private static final String SETTINGS = " In the table's `csv` settings, set ";

    void validate() {
        CsvRow first = rows.get(0);
        if (csv.skip().isEmpty()) {
            refuseTitle(first);
        }
        if (csv.header().isEmpty() && first.hasValue()) {
            throw SourceErrors.unclear(
                    file.location(),
                    line(first) + " looks like data or export details, not a header." + SETTINGS
                            + CsvPreamble.laterHeader(rows)
                                    .map(this::skipTo)
                                    .orElse("`skip` to the number of lines above the header, if there are any")
                            + ". Set `header: true` if " + line(first) + " is the header. If the file has none, set"
                            + " `header: false` and name the fields under `columns`.",
                    new MissingCsvSetting("header"));
        }
        if (csv.header().isEmpty() && csv.skip().isEmpty()) {
            CsvPreamble.possibleHeader(rows).ifPresent(other -> {
                throw SourceErrors.unclear(
                        file.location(),
                        line(first) + " may be a title or the header." + SETTINGS + skipTo(other) + ", or "
                                + skipTo(first) + ".",
                        new MissingCsvSetting("skip"));
            });
        }
        if (csv.header().isEmpty() && hasUnits()) {
            throw SourceErrors.unclear(
                    file.location(),
                    line(rows.get(1)) + " looks like units or a second header, not data." + SETTINGS + "`skip: "
                            + (skip + rows.get(1).line() - 1) + "` to make it the header, or `header: true` if it is"
                            + " data; or remove the line.",
                    new MissingCsvSetting("header"));
        }
    }

    private void refuseTitle(CsvRow first) {
        int width = rows.get(rows.size() - 1).width();
        long headings = first.filled();
        boolean looksLikeTitle = first.width() == 1
                ? rows.stream().anyMatch(row -> row.width() > 1)
                : first.fields().stream().skip(1).allMatch(String::isBlank) || mayNameAGroup(first);
        long fullest = rows.stream().mapToLong(CsvRow::filled).max().orElse(0);
        // One heading may be missing, as above the row numbers that data frames write.
        Optional<CsvRow> header = rows.stream()
                .skip(1)
                .filter(row -> row.width() >= width && row.filled() > headings && row.filled() >= fullest - 1)
                .findFirst()
                .filter(row -> !row.hasValue() && (looksLikeTitle || row.filled() > headings + 1));
        if (!looksLikeTitle && header.isEmpty()) {
            return;
        }
        String lines = header.map(row -> String.valueOf(skip + row.line() - 1)).orElse("");
        throw SourceErrors.unclear(
                file.location(),
                line(first) + " may be a title, the header or data." + SETTINGS
                        + "`skip` to the number of lines above the header"
                        + (lines.isEmpty() ? ", or set `delimiter`." : ", which seems to be " + lines + ".")
                        + " Set " + skipTo(first) + ".",
                new MissingCsvSetting("skip"));
    }

    /**
     * Whether the first row may name a group of columns, as {@code ,Sales} does above {@code city,amount}. It could
     * equally be the header, with data in the second row.
     */
    private boolean mayNameAGroup(CsvRow first) {
        if (!CsvPreamble.headsOneColumn(first) || !holdsValues(1)) {
            return false;
        }
        CsvRow second = rows.get(1);
        return second.width() == 2
                && second.fields().stream().allMatch(FieldKind::isWord)
                && !csv.nulls()
                        .orElse(List.of())
                        .contains(second.fields().get(1).strip());
    }

    /** Whether the second row has words, and no number or date, above several columns of numbers and dates. */
    private boolean hasUnits() {
        if (rows.size() < 4 || rows.get(1).hasValue()) {
            return false;
        }
        List<String> second = rows.get(1).fields();
        List<String> aboveValues = IntStream.range(0, second.size())
                .filter(this::holdsValues)
                .mapToObj(position -> second.get(position).strip())
                .toList();
        return aboveValues.size() > 1
                && aboveValues.stream()
                        .anyMatch(word -> !word.isEmpty()
                                && word.chars().noneMatch(Character::isDigit)
                                && FieldKind.of(word) != FieldKind.NULL_WORD
                                && !csv.nulls().orElse(List.of()).contains(word));
    }

    private boolean holdsValues(int position) {
        List<String> fields = rows.stream()
                .skip(2)
                .flatMap(row -> row.fields().stream().skip(position).limit(1))
                .filter(field -> !field.isBlank())
                .toList();
        return fields.size() > 1
                && fields.stream().allMatch(field -> FieldKind.of(field).isValue());
    }

    private String skipTo(CsvRow header) {
        return "`skip: " + (skip + header.line() - 1) + "` if " + line(header) + " is the header";
    }

    private String line(CsvRow row) {
        return "line " + (skip + row.line());
    }
}
