package dev.galena.source.text;

import dev.galena.model.TableDefinition;
import dev.galena.source.SourceErrors;
import dev.galena.source.SourceFile;
import dev.galena.source.file.CsvDialect;
import dev.galena.source.file.CsvDialect.Padding;
import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The dialect and column names of a CSV file, found from a sample of its first lines. DuckDB's sniffer is not used,
 * since it may skip lines that do not fit, take some for comments, or take the header for data.
 *
 * @param hasPreamble whether a {@link CsvPreamble} was found; its lines are among those that the dialect skips
 */
record CsvHeader(CsvDialect dialect, List<String> names, boolean hasRows, boolean hasPreamble) {
    private static final int SAMPLE_CHARACTERS = 1 << 18;
    private static final int SAMPLE_ROWS = 50;
    private static final List<String> DELIMITERS = List.of(CsvDialect.HIVE_DELIMITER, "\t", ";", ",", "|");

    private static final Pattern EMPTY_LINE = Pattern.compile("[ \t,;|]*+(\r\n|\r|\n)");
    private static final Pattern EXCEL_DELIMITER = Pattern.compile("(?i)\"?sep=(.)\"?[\r\n]");
    private static final Pattern MISSED_QUOTE = Pattern.compile("\uFEFF\"[^\"]*?(?:[\r\n]|[,;|\t] ?\")");

    /** A header below a preamble, and the delimiter with which it was found. */
    private record FoundHeader(CsvRow header, String delimiter) {}

    /** The result has no names if the file has only empty lines. */
    static CsvHeader read(SourceFile file, TableDefinition.FileSet files) {
        TableDefinition.Csv csv = files.csv();
        String text = TextDecoder.head(file, SAMPLE_CHARACTERS);
        boolean whole = text.length() < SAMPLE_CHARACTERS;
        boolean header = csv.header().orElse(true);
        int afterByteOrderMark = text.startsWith("\uFEFF") ? 1 : 0;
        Matcher excel = EXCEL_DELIMITER.matcher(text).region(afterByteOrderMark, text.length());
        Optional<String> announced = excel.lookingAt() ? Optional.of(excel.group(1)) : Optional.empty();
        int minimumSkip = Math.max(csv.skip().orElse(0), announced.isPresent() ? 1 : 0);
        int skip = 0;
        int start = afterByteOrderMark;
        while (start < text.length()
                && (skip < minimumSkip
                        || EMPTY_LINE.matcher(text).region(start, text.length()).lookingAt())) {
            start = nextLine(text, start);
            skip++;
        }
        String body = text.substring(start);
        if (body.isBlank() && whole) {
            return new CsvHeader(
                    new CsvDialect(",", "", skip, header, 0, Padding.NONE, false), List.of(), false, false);
        }
        Optional<String> given = csv.delimiter().or(() -> announced);
        String delimiter = given.isPresent() ? given.get() : chooseDelimiter(body, whole);
        List<CsvRow> rows = rows(body, delimiter, whole, SAMPLE_ROWS);
        Optional<FoundHeader> below = Optional.empty();
        if (header && csv.skip().isEmpty() && !rows.isEmpty() && !isDeclaredHeader(rows, csv)) {
            boolean delimiterIsClear = given.isPresent() || (rows.size() > 1 && splitsEvenly(rows));
            below = findBelowPreamble(body, delimiterIsClear ? List.of(delimiter) : DELIMITERS, whole);
        }
        if (below.isPresent()) {
            for (long line = 1; line < below.get().header().line(); line++) {
                start = nextLine(text, start);
                skip++;
            }
            body = text.substring(start);
            delimiter = below.get().delimiter();
            rows = rows(body, delimiter, whole, SAMPLE_ROWS);
        }
        if (rows.isEmpty()) {
            throw SourceErrors.unreadable(
                    file.location(),
                    "line " + (skip + 1) + " does not end within the first " + SAMPLE_CHARACTERS + " characters.");
        }
        CsvRow first = rows.get(0);
        if (first.text().indexOf('\0') >= 0 && !first.text().matches("\0++")) {
            throw TextDecoder.needsEncoding(file, "it is not UTF-8 text.");
        }
        TextDecoder.requireFinished(file);
        List<String> names =
                header ? names(first.fields()) : List.copyOf(files.columns().keySet());
        if (header) {
            new HeaderValidator(file, csv, skip, rows).validate();
        } else if (first.width() != names.size()) {
            throw SourceErrors.unreadable(
                    file.location(),
                    "line " + (skip + 1) + " has " + first.width() + " fields, but `columns` names "
                            + names.size()
                            + ". Without a header it must name them all, in order; check `delimiter` too.");
        }
        CsvDialect sampled = chooseEscape(body, delimiter, whole, SAMPLE_ROWS);
        boolean needsCopy = first.line() > 1
                || sampled.hasPaddedDelimiter()
                || first.quoting() != CsvRow.Quoting.VALID
                || misleadsDuckDb(text, text.substring(afterByteOrderMark, start), body, first);
        return new CsvHeader(
                new CsvDialect(
                        delimiter,
                        sampled.escape(),
                        skip + (int) first.line() - 1,
                        header,
                        names.size(),
                        csv.delimiter().isEmpty() && isPadded(rows, header, delimiter) ? Padding.KEPT : Padding.NONE,
                        needsCopy),
                names,
                rows.size() > 1 || !header,
                below.isPresent());
    }

    /**
     * The names up to the first that was not made up for a blank heading. In a repeat of the header, the first field
     * that is not blank is one of them.
     */
    List<String> leadingNames() {
        long blank =
                names.stream().takeWhile(name -> name.matches("column\\d+")).count();
        return names.stream().limit(blank + 1).toList();
    }

    /** A title does not show the delimiter, so each is tried. The one that gives the most columns wins. */
    private static Optional<FoundHeader> findBelowPreamble(String body, List<String> delimiters, boolean whole) {
        return delimiters.stream()
                .filter(body::contains)
                .flatMap(delimiter -> CsvPreamble.find(rows(body, delimiter, whole, 2 * CsvPreamble.MOST_ROWS))
                        .map(preamble -> new FoundHeader(preamble.header(), delimiter))
                        .stream())
                .max(Comparator.comparingInt(found -> found.header().width()));
    }

    /** {@code header: true} says that a full first row is the header, whatever it holds. */
    private static boolean isDeclaredHeader(List<CsvRow> rows, TableDefinition.Csv csv) {
        return csv.header().isPresent()
                && splitsEvenly(rows)
                && rows.get(0).filled() == rows.get(0).width();
    }

    private static boolean splitsEvenly(List<CsvRow> rows) {
        int width = rows.get(0).width();
        return width > 1 && rows.stream().allMatch(row -> row.width() == width);
    }

    /** Whether a space follows each delimiter of the header, or else of all these rows. */
    private static boolean isPadded(List<CsvRow> rows, boolean header, String delimiter) {
        return !delimiter.equals(CsvDialect.HIVE_DELIMITER)
                && ((header && countPadded(rows.subList(0, 1), delimiter) > 0)
                        || countPadded(rows.subList(header ? 1 : 0, rows.size()), delimiter) > 1);
    }

    /**
     * Counts the fields that have a space after their delimiter. Returns 0 if one lacks it, unless that field is empty
     * or needs quotes: writers leave the space out there.
     */
    private static long countPadded(List<CsvRow> rows, String delimiter) {
        List<String> fields = rows.stream()
                .flatMap(row -> row.fields().stream().skip(1))
                .filter(field -> field.startsWith(" ")
                        || !(field.isEmpty() || Stream.of(delimiter, "\"", "\n").anyMatch(field::contains)))
                .toList();
        return fields.stream().allMatch(field -> field.startsWith(" ")) ? fields.size() : 0;
    }

    /** Prefers a delimiter that splits all lines alike, then one that splits the first, then one that splits most. */
    private static String chooseDelimiter(String body, boolean whole) {
        String best = ",";
        long bestScore = 0;
        for (String delimiter : DELIMITERS) {
            List<CsvRow> rows = body.contains(delimiter) ? rows(body, delimiter, whole, SAMPLE_ROWS) : List.of();
            if (rows.isEmpty()) {
                continue;
            }
            int width = rows.get(0).width();
            long score;
            if (width > 1) {
                score = (splitsEvenly(rows) ? 1L << 40 : 1L << 20) + width;
            } else {
                long split = rows.stream().filter(row -> row.width() > 1).count();
                score = split * 2 >= rows.size() ? split : 0;
            }
            if (score > bestScore) {
                best = delimiter;
                bestScore = score;
            }
        }
        return best;
    }

    /** The first complete rows that are not empty. */
    private static List<CsvRow> rows(String text, String delimiter, boolean whole, int most) {
        return rows(text, chooseEscape(text, delimiter, whole, most), whole, most);
    }

    /** Quotes are doubled, unless a row that has a {@code \"} is malformed by that rule. */
    private static CsvDialect chooseEscape(String text, String delimiter, boolean whole, int most) {
        CsvDialect standard = CsvDialect.standard(delimiter);
        return text.contains("\\\"")
                        && rows(text, standard, whole, most).stream()
                                .anyMatch(row -> row.quoting() != CsvRow.Quoting.VALID && row.hasBackslashQuote())
                ? standard.withBackslashEscapes()
                : standard;
    }

    private static List<CsvRow> rows(String text, CsvDialect dialect, boolean whole, int most) {
        return CsvRowReader.read(
                text,
                dialect,
                row -> (whole || row.terminated())
                        && !(dialect.hasQuoting() ? row.isEmpty() : row.text().isEmpty()),
                most);
    }

    /** Names blank and repeated headings as DuckDB does. */
    private static List<String> names(List<String> headings) {
        List<String> names = new ArrayList<>();
        Set<String> taken = new HashSet<>();
        int digits = String.valueOf(headings.size() - 1).length();
        for (String heading : headings) {
            String number = String.valueOf(names.size());
            String plain = heading.replace('\u00A0', ' ').strip();
            String base = plain.isEmpty() ? "column" + "0".repeat(digits - number.length()) + number : plain;
            String name = base;
            for (int copy = 1; !taken.add(Sql.fold(name)); copy++) {
                name = base + "_" + copy;
            }
            names.add(name);
        }
        return names;
    }

    private static int nextLine(String text, int start) {
        Matcher end = CsvRowReader.LINE_END.matcher(text);
        return end.find(start) ? end.end() : text.length();
    }

    /**
     * Whether DuckDB would silently drop or invent rows, given how the file starts. It has three faults:
     *
     * <ul>
     * <li>It takes the first line end, even one in quotes, for the kind that all lines have.
     * <li>It treats quotes in skipped lines as quoting.
     * <li>It misses a quote that follows a byte-order mark.
     * </ul>
     */
    private static boolean misleadsDuckDb(String text, String skipped, String body, CsvRow first) {
        String start = skipped + body.substring(0, nextLine(body, first.text().length()));
        return skipped.contains("\"")
                || CsvRowReader.LINE_END
                                .matcher(start)
                                .results()
                                .map(MatchResult::group)
                                .distinct()
                                .count()
                        > 1
                || MISSED_QUOTE.matcher(text).lookingAt();
    }
}
