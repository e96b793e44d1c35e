package dev.galena.source.text;

import java.util.List;

/**
 * One record of a CSV file. It spans several lines if a quoted field holds line ends.
 *
 * @param line the line on which it starts, from 1
 * @param text the row as written, without its line end. Spaces after delimiters are as the dialect asks.
 * @param fields without their quotes, and with any spaces before them. They serve to judge the row; DuckDB reads the
 *     values from the text.
 * @param terminated whether a line end follows it
 */
record CsvRow(long line, long lastLine, String text, List<String> fields, Quoting quoting, boolean terminated) {
    enum Quoting {
        VALID,
        /** Text follows a closing quote, as in the title {@code "Best" sellers}. */
        TEXT_AFTER_QUOTE,
        /** A quote opens in this line, and text follows it where it closes in a later line. */
        TEXT_AFTER_LATER_QUOTE,
        UNCLOSED
    }

    static CsvRow blank(long line) {
        return new CsvRow(line, line, "", List.of(""), Quoting.VALID, true);
    }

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

    /** Whether some field is a number, date or time. */
    boolean hasValue() {
        return fields.stream().anyMatch(field -> FieldKind.of(field).isValue());
    }

    /** Whether it has nothing but delimiters and spaces. A lone {@code ""} is not empty: it is a single NULL. */
    boolean isEmpty() {
        return fields.size() == 1 ? text.isBlank() : fields.stream().allMatch(String::isBlank);
    }

    boolean leavesQuoteOpen() {
        return quoting == Quoting.UNCLOSED || quoting == Quoting.TEXT_AFTER_LATER_QUOTE;
    }

    boolean hasBackslashQuote() {
        return text.contains("\\\"");
    }

    /** Whether it has this many fields, not counting further ones that are blank. */
    boolean hasWidth(int width) {
        return fields.size() == width
                || (fields.size() > width && fields.stream().skip(width).allMatch(String::isBlank));
    }
}
