package dev.galena.source.text;

import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Cuts CSV text into records, with any mix of line ends. Each keeps its text as written, so that DuckDB, which reads
 * the values, remains the judge of what is valid.
 */
final class CsvRecords {
    /** DuckDB's limit. */
    private static final int LONGEST_RECORD = 2_000_000;

    private final Reader reader;
    private final String delimiter;
    private final String escape;
    private final boolean stripping;
    private final char[] buffer = new char[1 << 13];
    private final StringBuilder skipped = new StringBuilder();
    private int position;
    private int filled;
    private long line = 1;

    /** A record is past the limit. */
    static final class TooLong extends IOException {
        private static final long serialVersionUID = 1L;

        TooLong(long line) {
            super("line " + line + " is longer than 2 MB");
        }
    }

    /** How a record stops. */
    enum End {
        LINE_BREAK,
        END_OF_TEXT,
        OPEN_QUOTE
    }

    /**
     * One record.
     *
     * @param line where it starts, from 1
     * @param text as written, but without its line end or stripped spaces, and with whole delimiters
     */
    record Row(long line, long lastLine, String text, List<String> fields, End end) {
        int width() {
            return fields.size();
        }

        /** How many fields are not blank. */
        long filled() {
            return fields.stream().filter(field -> !field.isBlank()).count();
        }

        FieldKind kind(int position) {
            return FieldKind.of(fields.get(position));
        }

        boolean hasValue() {
            return fields.stream().anyMatch(field -> FieldKind.of(field).isValue());
        }

        /** Whether it has nothing but delimiters and spaces. A lone {@code ""} is how a single NULL is written. */
        boolean isEmpty() {
            return fields.size() == 1 ? text.isBlank() : fields.stream().allMatch(String::isBlank);
        }
    }

    /** With {@code stripping}, it leaves out the spaces after each delimiter. */
    CsvRecords(Reader reader, String delimiter, String escape, boolean stripping) throws IOException {
        this.reader = reader;
        this.delimiter = delimiter;
        this.escape = escape;
        this.stripping = stripping;
        if (peek() == '\uFEFF') {
            position++;
        }
    }

    /** Starts at the header, or at the first row. Quotes mean nothing in the lines above. */
    static CsvRecords of(Reader reader, CsvDialect dialect) throws IOException {
        CsvRecords records = fromTop(reader, dialect);
        while (records.line <= dialect.skip() && records.peek() >= 0) {
            char next = records.take();
            char kept = records.endsLine(next) ? '\n' : next;
            if (records.skipped.length() < LONGEST_RECORD) {
                records.skipped.append(kept);
            }
        }
        return records;
    }

    static CsvRecords fromTop(Reader reader, CsvDialect dialect) throws IOException {
        return new CsvRecords(
                reader, dialect.delimiter(), dialect.escape(), dialect.padding() == CsvDialect.Padding.STRIPPED);
    }

    /** The text of the lines above the first record. */
    String skipped() {
        return skipped.toString();
    }

    Optional<Row> next() throws IOException {
        if (peek() < 0) {
            return Optional.empty();
        }
        long start = line;
        StringBuilder text = new StringBuilder();
        StringBuilder field = new StringBuilder();
        List<String> fields = new ArrayList<>();
        End end = End.END_OF_TEXT;
        while (end == End.END_OF_TEXT && peek() >= 0) {
            char next = take();
            if (endsLine(next)) {
                end = End.LINE_BREAK;
                continue;
            }
            text.append(next);
            if (text.length() > LONGEST_RECORD) {
                throw new TooLong(start);
            }
            if (next == '"' && !escape.isEmpty() && field.chars().allMatch(Character::isWhitespace)) {
                end = readQuoted(text, field) ? end : End.OPEN_QUOTE;
                continue;
            }
            field.append(next);
            if (lacksItsSpace(next)) {
                next = ' ';
                text.append(next);
                field.append(next);
            }
            int stop = field.length() - delimiter.length();
            if (stop >= 0 && next == delimiter.charAt(delimiter.length() - 1) && field.indexOf(delimiter, stop) >= 0) {
                fields.add(field.substring(0, stop));
                field.setLength(0);
                while (stripping && peek() == ' ') {
                    position++;
                }
            }
        }
        fields.add(field.toString());
        return Optional.of(new Row(start, end == End.LINE_BREAK ? line - 1 : line, text.toString(), fields, end));
    }

    /** Writers of {@code a, b} leave the space out before a quote, and editors at the end of a line. */
    private boolean lacksItsSpace(char character) throws IOException {
        return CsvDialect.isPadded(delimiter)
                && character == delimiter.charAt(0)
                && (peek() < 0 || "\"\r\n".indexOf(peek()) >= 0);
    }

    /** Tells whether the quote is closed. */
    private boolean readQuoted(StringBuilder text, StringBuilder field) throws IOException {
        while (peek() >= 0 && text.length() <= LONGEST_RECORD) {
            char next = take();
            text.append(next);
            if (next == escape.charAt(0) && (peek() == '"' || peek() == next)) {
                next = take();
                text.append(next);
            } else if (next == '"') {
                return true;
            } else if (next == '\n' || (next == '\r' && peek() != '\n')) {
                line++;
            }
            field.append(next);
        }
        return false;
    }

    private boolean endsLine(char character) throws IOException {
        if (character != '\n' && character != '\r') {
            return false;
        }
        if (character == '\r' && peek() == '\n') {
            position++;
        }
        line++;
        return true;
    }

    private int peek() throws IOException {
        if (position == filled) {
            position = 0;
            filled = Math.max(0, reader.read(buffer));
        }
        return position < filled ? buffer[position] : -1;
    }

    private char take() {
        return buffer[position++];
    }
}
