package dev.galena.source.text;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The rows above a CSV file's header: a title, export details or group names. They are left out only if the header fits
 * the rows below it, and no row above it could be data or the header itself. Here a <em>value</em> is a number, date or
 * time. docs/text-files.md gives the rules with examples.
 *
 * @param above the rows to leave out
 * @param below the first rows of data
 */
record CsvPreamble(List<CsvRow> above, CsvRow header, List<CsvRow> below) {
    /**
     * The most rows in a preamble. The sample is twice as long, which leaves as many rows to check the header against.
     */
    static final int MOST_ROWS = 50;

    private static final int ALL_SIGNS = 3;
    private static final String LABEL = "(?s).*[:：]";

    /** Finds the preamble in rows that are not empty. Absent if the first row is the header, or if that is unclear. */
    static Optional<CsvPreamble> find(List<CsvRow> rows) {
        return candidates(rows).filter(CsvPreamble::isClear).findFirst();
    }

    /** A later row that may be the header, though {@link #find} is not sure enough of it. */
    static Optional<CsvRow> possibleHeader(List<CsvRow> rows) {
        return candidates(rows)
                .filter(CsvPreamble::isLikely)
                .map(CsvPreamble::header)
                .findFirst();
    }

    /** The first later row that has no value, and has a word above a column of values. */
    static Optional<CsvRow> laterHeader(List<CsvRow> rows) {
        return candidates(rows)
                .filter(CsvPreamble::hasWordsAboveValues)
                .map(CsvPreamble::header)
                .findFirst();
    }

    private static Stream<CsvPreamble> candidates(List<CsvRow> rows) {
        return IntStream.range(1, Math.min(rows.size(), MOST_ROWS + 1))
                .filter(index -> !rows.get(index).hasValue())
                .mapToObj(index -> new CsvPreamble(rows.subList(0, index), rows.get(index), rowsBelow(rows, index)));
    }

    /** The rows below a header. They end where another export starts, with the same header and as long a preamble. */
    private static List<CsvRow> rowsBelow(List<CsvRow> rows, int header) {
        int end = IntStream.range(2 * header + 2, rows.size())
                .filter(index -> rows.get(index).text().equals(rows.get(header).text()))
                .map(repeat -> repeat - header)
                .findFirst()
                .orElse(rows.size());
        return rows.subList(header + 1, end);
    }

    private boolean isClear() {
        if (header.filled() < 2
                || !headerFitsRowsBelow()
                || above.stream().anyMatch(this::mayBeHeader)
                || mayHoldData()) {
            return false;
        }
        return valueColumns().isEmpty() ? isSetApart() : hasWordsAboveValues();
    }

    /**
     * Whether the first row shows at least two {@linkplain #titleSigns signs of a title}. A true header may show one.
     */
    private boolean isLikely() {
        return above.size() <= below.size() && headerFitsRowsBelow() && titleSigns(above.get(0)) > 1 && !mayHoldData();
    }

    /** Counts the three signs that a row is a title, though it is as wide as the table. */
    private long titleSigns(CsvRow row) {
        return Stream.of(isAfterGap(), isSentence(row), hasWordsAboveValues())
                .filter(sign -> sign)
                .count();
    }

    private boolean hasWordsAboveValues() {
        List<String> words = valueColumns().stream().map(header.fields()::get).toList();
        return words.stream().anyMatch(FieldKind::isWord)
                && words.stream().map(FieldKind::of).noneMatch(FieldKind.NULL_WORD::equals);
    }

    /** The positions of the columns of numbers and dates. */
    private List<Integer> valueColumns() {
        return IntStream.range(0, header.width())
                .filter(column -> kindOfColumn(column).isValue())
                .boxed()
                .toList();
    }

    private boolean mayHoldData() {
        return holdsAnotherTable() || above.stream().anyMatch(this::mayBeData);
    }

    /** Allows a few short rows, which are reported later. One heading may be missing, as above row numbers. */
    private boolean headerFitsRowsBelow() {
        long alike = below.stream().filter(row -> row.width() == header.width()).count();
        return !isLabelled(header)
                && alike * 2 >= below.size()
                && below.stream().allMatch(row -> row.filled() <= Math.min(header.filled() + 1, header.width()));
    }

    private FieldKind kindOfColumn(int column) {
        List<FieldKind> kinds = below.stream()
                .filter(row -> row.width() == header.width())
                .map(row -> row.kind(column))
                .filter(kind -> kind != FieldKind.BLANK && kind != FieldKind.NULL_WORD)
                .distinct()
                .toList();
        return kinds.size() == 1 ? kinds.get(0) : FieldKind.TEXT;
    }

    /** Whether a row is like {@code ,amount}, the header of a data frame with row names and one column. */
    static boolean headsOneColumn(CsvRow row) {
        return row.width() == 2 && row.kind(0) == FieldKind.BLANK;
    }

    private boolean mayBeHeader(CsvRow row) {
        if (headsOneColumn(row) && header.width() == 2 && !isAfterGap()) {
            return true;
        }
        if (row.hasValue() || isLabelled(row)) {
            return false;
        }
        if (namesEachValueColumn(row)) {
            return true;
        }
        if (row.filled() < 2) {
            return false;
        }
        Set<String> headings = texts(header);
        // A writer that gained a column may have appended its new header to the old rows.
        if (texts(row).stream().filter(headings::contains).count() > 1) {
            return true;
        }
        boolean full = row.filled() >= header.filled() - 1;
        // Some writers end each data row with a delimiter, but not the header.
        if (row.width() <= header.width() && row.width() >= Math.min(header.width(), usedWidth())) {
            // Names of groups are part of the header if they alone tell its columns apart.
            return (full && titleSigns(row) < ALL_SIGNS) || headings.size() < header.filled();
        }
        // Some writers give the column of row names no heading.
        return full && row.filled() > 2 && row.width() == header.width() - 1 && !isSpaced(row);
    }

    /** The header's width without the blank fields at its end. */
    private int usedWidth() {
        return IntStream.rangeClosed(1, header.width())
                .filter(width -> header.kind(width - 1) != FieldKind.BLANK)
                .max()
                .orElse(0);
    }

    /**
     * Whether a row has a heading for each column of values. It may then be the header, and the words below it may be
     * data, such as {@code tbd}. A row with only its first field is a title.
     */
    private boolean namesEachValueColumn(CsvRow row) {
        if (isAfterGap()
                || isSentence(row)
                || row.width() > header.width()
                || row.fields().stream().skip(1).allMatch(String::isBlank)
                || above.stream().anyMatch(other -> other.hasValue() || isLabelled(other))) {
            return false;
        }
        List<Integer> columns = valueColumns();
        return !columns.isEmpty()
                && columns.stream().allMatch(column -> column < row.width() && row.kind(column) != FieldKind.BLANK);
    }

    private boolean mayBeData(CsvRow row) {
        if (!row.hasValue() || isLabelled(row) || isSentence(row)) {
            return false;
        }
        if (row.width() != header.width()) {
            return row.kind(0).isValue() && row.filled() > 1;
        }
        boolean fits = valueColumns().stream()
                .allMatch(column -> row.kind(column) == kindOfColumn(column)
                        || row.kind(column) == FieldKind.BLANK
                        || row.kind(column) == FieldKind.NULL_WORD);
        return row.filled() > 2 || (fits && !(isAfterGap() && row.filled() < header.filled()));
    }

    /**
     * Whether the rows above the header may be a table of their own, and not export details. That holds if two rows
     * with more than two filled fields have the same width. It also holds for several pairs of a name and a number,
     * unless they have no header and an empty line follows them.
     */
    private boolean holdsAnotherTable() {
        List<CsvRow> plain = above.stream()
                .filter(row -> !isLabelled(row) && !isSentence(row))
                .toList();
        List<CsvRow> valued = plain.stream().filter(CsvRow::hasValue).toList();
        List<Integer> widths = plain.stream()
                .filter(row -> row.filled() > 2)
                .map(CsvRow::width)
                .toList();
        boolean headed = plain.stream().takeWhile(row -> !row.hasValue()).anyMatch(row -> row.filled() > 1);
        return Set.copyOf(widths).size() < widths.size()
                || (valued.size() > 1
                        && (headed || !isAfterGap())
                        && valued.stream().allMatch(row -> row.width() > 1 && row.kind(1) == FieldKind.NUMBER));
    }

    /**
     * In a table of text alone, the header looks like any row. So the rows above it must clearly be a title or details.
     * A single word is not enough: it could be the header of one column whose values hold the delimiter.
     */
    private boolean isSetApart() {
        boolean details = above.stream().anyMatch(row -> isLabelled(row) || row.hasValue() || isRemark(row));
        boolean phrases = above.stream().allMatch(row -> first(row).contains(" "));
        if (isAfterGap()) {
            return details || phrases || above.size() == 1;
        }
        if (isSpaced(header)) {
            return above.stream().allMatch(CsvPreamble::isRemark);
        }
        CsvRow top = above.get(0);
        // A heading may end in a colon too.
        if (above.size() == 1 && top.filled() == header.width() && !top.hasValue()) {
            return false;
        }
        List<CsvRow> lone = above.stream()
                .filter(row -> row.width() == 1 && !isLabelled(row) && !isRemark(row))
                .toList();
        boolean few = lone.size() <= below.size() + 1;
        return details
                ? few || lone.stream().allMatch(row -> first(row).contains(" "))
                : few && phrases && lone.size() == above.size();
    }

    /** Whether an empty line comes before the header, in a file that does not have one after every line. */
    private boolean isAfterGap() {
        return header.line() > above.get(above.size() - 1).lastLine() + 1
                && (below.isEmpty() || below.get(0).line() == header.lastLine() + 1);
    }

    /**
     * Whether a row is like {@code Report:,Sales} or {@code Period:,2024-01-01,2024-01-31}. A header whose headings all
     * end in colons is not.
     */
    private static boolean isLabelled(CsvRow row) {
        return first(row).matches(LABEL)
                && (row.hasValue()
                        || (row.filled() <= 2
                                && row.fields().stream()
                                        .skip(1)
                                        .noneMatch(field -> field.strip().matches(LABEL))));
    }

    /**
     * Whether a row is like {@code Exported by Ann, Jan 7, 2024}: a space follows each of its delimiters, and none of
     * the header's.
     */
    private boolean isSentence(CsvRow row) {
        return row.filled() > 1
                && FieldKind.isWord(first(row))
                && !isSpaced(header)
                && row.fields().stream().skip(1).allMatch(field -> field.isEmpty() || field.startsWith(" "));
    }

    /** Whether a row is like {@code # Sales} or {@code Source: ERP}. */
    private static boolean isRemark(CsvRow row) {
        return row.filled() == 1
                && (first(row).startsWith("# ")
                        || first(row).contains(": ")
                        || first(row).contains("："));
    }

    /** Whether its delimiters may be the commas of a sentence. */
    private static boolean isSpaced(CsvRow row) {
        return row.fields().stream().anyMatch(field -> field.startsWith(" "));
    }

    private static Set<String> texts(CsvRow row) {
        return row.fields().stream()
                .filter(field -> !field.isBlank())
                .map(String::strip)
                .collect(Collectors.toSet());
    }

    private static String first(CsvRow row) {
        return row.fields().get(0).strip();
    }
}
