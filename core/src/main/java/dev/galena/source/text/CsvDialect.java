package dev.galena.source.text;

import dev.galena.sql.Sql;

/**
 * How one CSV file is cut into rows and fields.
 *
 * @param escape what comes before a quote within quotes; empty if fields are never quoted
 * @param skip the lines above the header, or above the first row
 * @param width the number of fields in a row
 * @param tidied whether its {@linkplain NormalizedCsvCopies tidy copy} is read in its place
 */
public record CsvDialect(
        String delimiter, String escape, int skip, boolean header, int width, Padding padding, boolean tidied) {
    static final String HIVE_DELIMITER = "\u0001";
    static final String HIVE_NULL = "\\N";

    /** Spaces that follow each delimiter, where no setting says what they mean. */
    enum Padding {
        NONE,
        /** Left in the fields, since they come only before numbers and dates, which are read with or without them. */
        KEPT,
        /** Left out of the tidy copy. */
        STRIPPED
    }

    /** Hive's text files have no quoting. */
    static String standardEscape(String delimiter) {
        return delimiter.equals(HIVE_DELIMITER) ? "" : "\"";
    }

    static boolean isPadded(String delimiter) {
        return delimiter.length() == 2 && delimiter.charAt(0) != ' ' && delimiter.charAt(1) == ' ';
    }

    /** Spark escapes quotes with a backslash, which the standard's rules reject. */
    CsvDialect withBackslashes() {
        return new CsvDialect(delimiter, escape.isEmpty() ? "" : "\\", skip, header, width, padding, tidied);
    }

    CsvDialect tidy() {
        return new CsvDialect(delimiter, escape, skip, header, width, padding, true);
    }

    public boolean keepsPadding() {
        return padding == Padding.KEPT;
    }

    CsvDialect stripped() {
        return new CsvDialect(delimiter, escape, skip, header, width, Padding.STRIPPED, true);
    }

    /** For DuckDB's reader. */
    String options() {
        return "auto_detect = false, strict_mode = true, comment = '', header = " + header + ", skip = " + skip
                + ", delim = " + Sql.text(delimiter) + ", quote = " + Sql.text(escape.isEmpty() ? "" : "\"")
                + ", escape = " + Sql.text(escape) + (tidied ? ", new_line = '\\n'" : "");
    }
}
