package dev.galena.source.file;

import dev.galena.model.TableDefinition;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.List;

/**
 * SQL that converts one column of a file to the table's type.
 *
 * @param fallible whether some value might not convert
 */
public record ColumnConversion(String sql, boolean fallible) {

    private static final List<List<SqlType>> WIDENINGS = List.of(
            List.of(SqlType.BIGINT, SqlType.HUGEINT, SqlType.DOUBLE),
            List.of(SqlType.DATE, SqlType.TIMESTAMP, SqlType.TIMESTAMPTZ));

    /** See {@link FileFormat#convert}. */
    static ColumnConversion of(
            FileLayout layout, int position, SqlType target, TableDefinition.Csv csv, boolean validating) {
        if (target.equals(SqlType.VARCHAR)) {
            return new ColumnConversion(Sql.cast(text(layout, position), target), false);
        }
        if (layout.columns().get(position).type().isEmpty()) {
            return new ColumnConversion(Sql.cast("NULL", target), false);
        }
        return layout.fileFormat().convert(layout, position, target, csv, validating);
    }

    /** For a format that stores typed values. An integer such as 20240113 can be read as a date. */
    static ColumnConversion ofTyped(FileLayout layout, int position, SqlType target) {
        FileLayout.Column column = layout.columns().get(position);
        SqlType own = column.type().orElseThrow();
        String value = layout.value(position);
        if (own.isInteger() && isTemporal(target)) {
            value = compactDate(Sql.cast(value, SqlType.VARCHAR));
        }
        if (column.notation() == ValueNotation.UTC_CLOCK && target.equals(SqlType.TIMESTAMPTZ)) {
            value = "timezone('UTC', " + value + ")";
        }
        return cast(value, own, target);
    }

    /** A cast from a column's own type, which never rounds to an integer. */
    public static ColumnConversion cast(String value, SqlType own, SqlType target) {
        return new ColumnConversion(
                target.isInteger() && !own.isInteger() ? whole(value, target) : Sql.cast(value, target),
                !widens(own, target));
    }

    /**
     * A column's value as text. Padding before numbers and dates is trimmed here, since casts to other types ignore it.
     */
    static String text(FileLayout layout, int position) {
        boolean padded = position > 0
                && layout.dialect().filter(CsvDialect::keepsPadding).isPresent();
        return padded ? "ltrim(" + layout.value(position) + ", ' ')" : layout.value(position);
    }

    /** A cast to an integer type that fails where DuckDB's would round. */
    public static String whole(String value, SqlType target) {
        return "CASE WHEN TRY_CAST(" + value + " AS DOUBLE) % 1 <> 0 THEN error(" + Sql.cast(value, SqlType.VARCHAR)
                + " || ' is not a whole number') ELSE " + Sql.cast(value, target) + " END";
    }

    /** SQL that rewrites text such as {@code 20240113} as an ISO date. */
    public static String compactDate(String text) {
        return "regexp_replace(" + text + ", '^(\\d{4})(\\d\\d)(\\d\\d)$', '\\1-\\2-\\3')";
    }

    public static boolean isTemporal(SqlType type) {
        return type.equals(SqlType.DATE) || type.isTimestamp();
    }

    /** Whether every text that parses as one type also parses as the other. */
    public static boolean widens(SqlType from, SqlType to) {
        return from.equals(to)
                || WIDENINGS.stream()
                        .anyMatch(chain -> chain.contains(from) && chain.indexOf(from) < chain.indexOf(to));
    }
}
