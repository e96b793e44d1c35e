package dev.galena.source.text;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.StringArrayHandler;
import dev.galena.source.file.CsvDialect;
import dev.galena.source.text.CsvRow.Quoting;
import dev.galena.source.text.RecordingReader.Lines;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Splits CSV text into rows with FastCSV. Each row keeps its text as written, so that DuckDB reads the same values from
 * a normalized copy as from the original.
 */
final class CsvRowReader {
    static final Pattern LINE_END = Pattern.compile("\r\n|\r|\n");

    /** DuckDB's limit. */
    private static final int LONGEST_ROW = 2_000_000;

    private static final String ESCAPED_QUOTE = "\\" + RecordingReader.HIDDEN_QUOTE;

    private final CsvDialect dialect;
    /** What FastCSV splits by: the dialect's delimiter, without a space at its end. */
    private final String separator;

    private final RecordingReader input;
    private final StringBuilder skipped = new StringBuilder();
    private Iterator<String[]> records;
    private long line = 1;

    static final class RowTooLongException extends IOException {
        private static final long serialVersionUID = 1L;

        RowTooLongException(long line) {
            super("line " + line + " is longer than 2 MB");
        }
    }

    /** Starts below the first {@code skip} lines, in which quotes mean nothing. */
    CsvRowReader(Reader reader, CsvDialect dialect, int skip) throws IOException {
        this.dialect = dialect;
        // FastCSV refuses these characters. Such a delimiter splits nothing here, and DuckDB decides if it is valid.
        separator = dialect.delimiter()
                .substring(0, dialect.delimiter().length() - (dialect.hasPaddedDelimiter() ? 1 : 0))
                .replaceAll("[\r\n\"]", "\uFFFE");
        input = new RecordingReader(reader, dialect.escape(), LONGEST_ROW);
        for (; line <= skip; line++) {
            skipped.append(input.take(1).text()).append('\n');
        }
        records = parseRest();
    }

    /** The first rows of a short text that pass a filter. */
    static List<CsvRow> read(String text, CsvDialect dialect, Predicate<CsvRow> wanted, int most) {
        try {
            CsvRowReader reader = new CsvRowReader(new StringReader(text), dialect, 0);
            List<CsvRow> rows = new ArrayList<>();
            for (Optional<CsvRow> row = reader.next(); row.isPresent() && rows.size() < most; row = reader.next()) {
                row.filter(wanted).ifPresent(rows::add);
            }
            return rows;
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }

    /** The text of the lines that were skipped. */
    String skipped() {
        return skipped.toString();
    }

    Optional<CsvRow> next() throws IOException {
        CsvRow row;
        try {
            if (!records.hasNext()) {
                return Optional.empty();
            }
            row = toRow(records.next());
        } catch (UncheckedIOException fault) {
            throw fault.getCause();
        } catch (CsvParseException fault) {
            // FastCSV wraps whatever is thrown while it reads, even an OutOfMemoryError.
            if (!(fault.getCause() instanceof CsvParseException)) {
                throw fault;
            }
            row = takeMalformedLine();
        }
        if (row.text().length() > LONGEST_ROW && row.quoting() != Quoting.UNCLOSED) {
            throw new RowTooLongException(line);
        }
        line = row.lastLine() + 1;
        return Optional.of(row);
    }

    private Iterator<String[]> parseRest() {
        input.rewind();
        return strictParser().build(handler(), input).iterator();
    }

    private CsvReader.CsvReaderBuilder strictParser() {
        return CsvReader.builder()
                .fieldSeparator(separator)
                .trimWhitespacesAroundQuotes(true)
                .skipEmptyLines(false)
                .allowExtraFields(true)
                .allowMissingFields(true);
    }

    /** A title may have text after a closing quote. FastCSV allows that, but not together with spaces around quotes. */
    private CsvRow takeMalformedLine() throws IOException {
        Lines taken = input.take(1);
        records = parseRest();
        String[] fields = CsvReader.builder()
                .fieldSeparator(separator.charAt(0))
                .allowExtraCharsAfterClosingQuote(true)
                .ofSingleCsvRecord(handler(), taken.text());
        return new CsvRow(line, line, taken.text(), List.of(fields), faultOf(taken.text()), taken.terminated());
    }

    /** If the first line of a malformed row parses by itself, the fault lies in a later line. */
    private Quoting faultOf(String firstLine) {
        try {
            strictParser().ofSingleCsvRecord(handler(), firstLine);
            return Quoting.TEXT_AFTER_LATER_QUOTE;
        } catch (CsvParseException inThisLine) {
            return Quoting.TEXT_AFTER_QUOTE;
        }
    }

    private static StringArrayHandler handler() {
        return StringArrayHandler.of(limits -> limits.maxFields(2 * LONGEST_ROW));
    }

    /** Finds each of FastCSV's values in the row's text. That shows the spaces before it, and a quote left open. */
    private CsvRow toRow(String[] values) throws IOException {
        int lineEnds = 0;
        for (String value : values) {
            if (value.indexOf('\n') >= 0 || value.indexOf('\r') >= 0) {
                lineEnds += (int) LINE_END.matcher(value).results().count();
            }
        }
        Lines taken = input.take(lineEnds + 1);
        String text = taken.text();
        StringBuilder rewritten = new StringBuilder(text.length());
        List<String> fields = new ArrayList<>(values.length);
        Quoting quoting = Quoting.VALID;
        int start = 0;
        for (String value : values) {
            boolean continues = !fields.isEmpty() && continuesField(text, start);
            if (!fields.isEmpty()) {
                rewritten.append(continues ? separator : dialect.delimiter());
                start = skipPadding(text, start);
            }
            int quote = openingQuote(text, start);
            int afterQuotes =
                    quote < 0 ? start : quote + value.replace("\"", "\"\"").length() + 2;
            quoting = afterQuotes > text.length() ? Quoting.UNCLOSED : quoting;
            int end = text.indexOf(separator, afterQuotes);
            end = end < 0 ? text.length() : end;
            rewritten.append(text, start, end);
            String field = quote < 0
                    ? text.substring(start, end)
                    : text.substring(start, quote) + value.replace(ESCAPED_QUOTE, "\"");
            fields.add(continues ? fields.remove(fields.size() - 1) + separator + field : field);
            start = end + separator.length();
        }
        return new CsvRow(line, line + lineEnds, rewritten.toString(), fields, quoting, taken.terminated());
    }

    /**
     * With the delimiter {@code ", "}, a comma without a space is part of a field, as in {@code 1,234.5}. The exceptions
     * are a comma before a quote and one at the end of a line, where writers and editors leave the space out.
     */
    private boolean continuesField(String text, int afterSeparator) {
        return dialect.hasPaddedDelimiter()
                && afterSeparator < text.length()
                && " \"".indexOf(text.charAt(afterSeparator)) < 0;
    }

    private int skipPadding(String text, int afterSeparator) {
        int start = afterSeparator + (dialect.hasPaddedDelimiter() && text.startsWith(" ", afterSeparator) ? 1 : 0);
        while (dialect.padding() == CsvDialect.Padding.STRIPPED && text.startsWith(" ", start)) {
            start++;
        }
        return start;
    }

    /** The position of a field's opening quote, or -1. Like FastCSV, this passes over whitespace before it. */
    private int openingQuote(String text, int start) {
        int position = start;
        while (position < text.length() && text.charAt(position) <= ' ' && !text.startsWith(separator, position)) {
            position++;
        }
        return dialect.hasQuoting() && text.startsWith("\"", position) ? position : -1;
    }
}
