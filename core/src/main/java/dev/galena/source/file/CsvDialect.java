package dev.galena.source.file;

import dev.galena.sql.Sql;

/**
 * How one CSV file is split into rows and fields. It is cached as JSON and names the file's copy, so its components keep
 * their names.
 *
 * @param escape the character before a quote within quotes; empty if fields are never quoted
 * @param skip the number of lines above the header, or above the first row if there is no header
 * @param width the number of fields in a row
 * @param tidied whether DuckDB reads a normalized copy in place of the file
 */
public record CsvDialect(
        String delimiter, String escape, int skip, boolean header, int width, Padding padding, boolean tidied) {
    public static final String HIVE_DELIMITER = "\u0001";
    public static final String HIVE_NULL = "\\N";

    /** What becomes of the spaces that follow each delimiter, when the table has no {@code delimiter} setting. */
    public enum Padding {
        NONE,
        /** They stay in the fields. They come only before numbers and dates, which parse with or without them. */
        KEPT,
        /** They are left out of the normalized copy. */
        STRIPPED
    }

    /** The dialect to assume for a delimiter. Quotes are doubled, except in Hive's files, which have no quoting. */
    public static CsvDialect standard(String delimiter) {
        return new CsvDialect(
                delimiter, delimiter.equals(HIVE_DELIMITER) ? "" : "\"", 0, false, 0, Padding.NONE, false);
    }

    public boolean hasQuoting() {
        return !escape.isEmpty();
    }

    /** Whether the delimiter is one character and a space, such as {@code ", "}. */
    public boolean hasPaddedDelimiter() {
        return delimiter.length() == 2 && delimiter.charAt(0) != ' ' && delimiter.charAt(1) == ' ';
    }

    public boolean keepsPadding() {
        return padding == Padding.KEPT;
    }

    public CsvDialect withBackslashEscapes() {
        return new CsvDialect(delimiter, "\\", skip, header, width, padding, tidied);
    }

    public CsvDialect withNormalizedCopy() {
        return new CsvDialect(delimiter, escape, skip, header, width, padding, true);
    }

    public CsvDialect withPaddingStripped() {
        return new CsvDialect(delimiter, escape, skip, header, width, Padding.STRIPPED, true);
    }

    /** The options of DuckDB's reader, as SQL. */
    public String options() {
        return "auto_detect = false, strict_mode = true, comment = '', header = " + header + ", skip = " + skip
                + ", delim = " + Sql.text(delimiter) + ", quote = " + Sql.text(hasQuoting() ? "\"" : "")
                + ", escape = " + Sql.text(escape) + (tidied ? ", new_line = '\\n'" : "");
    }
}
