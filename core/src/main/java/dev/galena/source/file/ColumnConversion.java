package dev.galena.source.file;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.galena.model.TableDefinition;
import dev.galena.model.time.TimeFormat;
import dev.galena.source.text.CsvDialect;
import dev.galena.source.text.MonthNameDates;
import dev.galena.source.text.TypeInference;
import dev.galena.source.text.ValueNotation;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Optional;

/**
 * SQL that brings one column of a file to the table's type.
 *
 * @param fallible whether some value might not convert
 */
public record ColumnConversion(String sql, boolean fallible) {
    public static final SqlType JSON = new SqlType("JSON");

    private static final List<List<SqlType>> WIDENINGS = List.of(
            List.of(SqlType.BIGINT, SqlType.HUGEINT, SqlType.DOUBLE),
            List.of(SqlType.DATE, SqlType.TIMESTAMP, SqlType.TIMESTAMPTZ));

    /** With {@code proving}, it also makes the checks that a file needs to pass only once. */
    static ColumnConversion of(
            FileLayout layout, int position, SqlType target, TableDefinition.Csv csv, boolean proving) {
        FileLayout.Column column = layout.columns().get(position);
        String stored = layout.value(position);
        if (target.equals(SqlType.VARCHAR)) {
            return new ColumnConversion(Sql.cast(text(layout, position), target), false);
        }
        if (column.type().isEmpty()) {
            return new ColumnConversion(Sql.cast("NULL", target), false);
        }
        SqlType own = column.type().get();
        String value =
                layout.holdsText() ? parse(blankAsNull(stored, layout, csv), layout, column, target, csv) : stored;
        if (layout.format() == TableDefinition.Format.JSON && target.isNested()) {
            if (!target.name().contains("STRUCT(")) {
                return new ColumnConversion(Sql.cast(Sql.cast(value, JSON), target), !own.equals(target));
            }
            // A cast would insist on every key in every row.
            String structure = JsonNodeFactory.instance.textNode(target.name()).toString();
            String struct = "json_transform(" + value + ", " + Sql.text(structure) + ")";
            return new ColumnConversion(proving ? lossless(value, struct) : struct, !own.equals(target));
        }
        if (!layout.holdsText() && own.isInteger() && isTemporal(target)) {
            value = compactDate(Sql.cast(value, SqlType.VARCHAR));
        }
        if (column.notation() == ValueNotation.UTC_CLOCK && target.equals(SqlType.TIMESTAMPTZ)) {
            value = "timezone('UTC', " + value + ")";
        }
        String sql = Sql.cast(value, target);
        if (proving && layout.holdsText() && target.isDecimal()) {
            sql = unrounded(value, target);
        }
        if (target.isInteger() && !own.isInteger()) {
            sql = whole(value, target);
        }
        return new ColumnConversion(sql, !widens(own, target));
    }

    /** A column's value where the table takes it as text. Only there do the spaces before numbers and dates show. */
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

    /** Fails where transforming JSON has made a field NULL or rounded it to an integer, which DuckDB does silently. */
    private static String lossless(String json, String struct) {
        String written = "json_extract(" + json + ", fields.fullkey)";
        String misfit = "(SELECT min(fields.fullkey) FROM json_tree(to_json(" + struct + ")) AS fields WHERE CASE"
                + " WHEN fields.type = 'NULL' THEN json_type(" + written + ") <> 'NULL'"
                + " WHEN fields.type IN ('BIGINT', 'UBIGINT') THEN TRY_CAST(" + written + " AS DOUBLE) % 1 <> 0 END)";
        return "CASE WHEN " + misfit + " IS NOT NULL THEN error('a field does not fit its type in ' || left(" + json
                + ", 200)) ELSE " + struct + " END";
    }

    /** A cast to a decimal that fails where DuckDB's would lose more than the noise of a printed double. */
    private static String unrounded(String value, SqlType target) {
        String exact = Sql.cast(value, target);
        String written = "TRY_CAST(" + value + " AS DOUBLE)";
        return "CASE WHEN abs(" + written + " - " + Sql.cast(exact, SqlType.DOUBLE) + ") > 1e-12 + 1e-14 * abs("
                + written + ") THEN error(" + value + " || ' has more than " + target.scale() + " decimals') ELSE "
                + exact + " END";
    }

    private static String parse(
            String text, FileLayout layout, FileLayout.Column column, SqlType target, TableDefinition.Csv csv) {
        if (target.isNumber()) {
            return switch (column.notation()) {
                case GROUPED -> "translate(" + text + ", " + Sql.text("," + TypeInference.SPACERS) + ", '')";
                case DECIMAL_COMMA -> "translate(" + text + ", " + Sql.text(",." + TypeInference.SPACERS) + ", '.')";
                case TEXT_WITH_DECIMAL_COMMA -> asNumber("translate(" + text + ", ',.', '.,')", layout, csv);
                default -> column.type().equals(Optional.of(SqlType.VARCHAR)) ? asNumber(text, layout, csv) : text;
            };
        }
        if (!isTemporal(target)) {
            return text;
        }
        return switch (column.notation()) {
            case DAY_FIRST, MONTH_FIRST -> yearFirst(text, column.notation());
            case MONTH_NAME, MONTH_NAME_WITH_DECIMAL_COMMA -> MonthNameDates.toIso(text);
            case DATE_FORMAT -> strptime(text, csv.dateFormat().orElseThrow());
            case TIMESTAMP_FORMAT -> strptime(text, csv.timestampFormat().orElseThrow());
            default -> asDate(text, column.type().orElseThrow());
        };
    }

    /**
     * For text in a column that is declared as a number. It may be written as {@code (1,234.50)} or {@code 5.25-}, with a
     * typographic minus, or in full-width digits. What a lone mark before three digits means is left to the setting.
     */
    private static String asNumber(String text, FileLayout layout, TableDefinition.Csv csv) {
        String ascii = "translate(trim(" + text + "), '０１２３４５６７８９．－\u2212', '0123456789.--')";
        String signed = "regexp_replace(" + ascii + ", '^\\(([\\d.,]+)\\)$|^([\\d.,]+)-$', '-\\1\\2')";
        String grouped = "-?[1-9]\\d{0,2}(,\\d{3})+(\\.\\d+)" + (csv.decimal().isPresent() ? "?" : "");
        boolean pointMayGroup = csv.decimal().isEmpty()
                && layout.dialect()
                        .filter(dialect -> dialect.delimiter().equals(";"))
                        .isPresent();
        String unclear = " WHEN " + TypeInference.matches(signed, "-?[1-9]\\d{0,2}\\.\\d{3}")
                + " THEN error('the mark in ' || " + text + " || ' may start decimals or thousands')";
        return "CASE" + (pointMayGroup ? unclear : "") + " WHEN TRY_CAST(" + text + " AS DOUBLE) IS NOT NULL THEN "
                + text
                + " WHEN " + TypeInference.matches(signed, grouped) + " THEN replace(" + signed + ", ',', '') ELSE "
                + signed
                + " END";
    }

    /** For a column that is declared as dates. If it holds other text too, the error is then about that text. */
    private static String asDate(String text, SqlType found) {
        if (found.equals(SqlType.VARCHAR)) {
            return MonthNameDates.toIso(text);
        }
        return found.equals(SqlType.BIGINT) ? compactDate(text) : text;
    }

    private static String strptime(String text, TimeFormat format) {
        return "strptime(" + text + ", " + Sql.text(format.strptime()) + ")";
    }

    private static String compactDate(String text) {
        return "regexp_replace(" + text + ", '^(\\d{4})(\\d\\d)(\\d\\d)$', '\\1-\\2-\\3')";
    }

    public static String yearFirst(String text, ValueNotation order) {
        return "regexp_replace(" + text + ", '(\\d+)[-/.](\\d+)[-/.](\\d+)', "
                + Sql.text(order == ValueNotation.DAY_FIRST ? "\\3-\\2-\\1" : "\\3-\\1-\\2") + ")";
    }

    /** With {@code nulls} set, an empty field is the empty text, but it is still no number or date. */
    public static String blankAsNull(String text, FileLayout layout, TableDefinition.Csv csv) {
        return layout.format() == TableDefinition.Format.CSV && csv.nulls().isPresent()
                ? "nullif(" + text + ", '')"
                : text;
    }

    public static boolean isTemporal(SqlType type) {
        return type.equals(SqlType.DATE) || type.isTimestamp();
    }

    /** Whether every text that was found to be of one type is also of the other. */
    public static boolean widens(SqlType from, SqlType to) {
        return from.equals(to)
                || WIDENINGS.stream()
                        .anyMatch(chain -> chain.contains(from) && chain.indexOf(from) < chain.indexOf(to));
    }
}
