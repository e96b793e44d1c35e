package dev.galena.source.text;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.galena.model.TableDefinition;
import dev.galena.model.time.TimeFormat;
import dev.galena.source.file.ColumnConversion;
import dev.galena.source.file.FileFormat;
import dev.galena.source.file.FileLayout;
import dev.galena.source.file.ValueNotation;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.Optional;

/** Writes the SQL that parses a column of a CSV or JSON file as the table's type. */
final class TextConversion {
    static final SqlType JSON = new SqlType("JSON");

    private TextConversion() {}

    /** See {@link FileFormat#convert}. */
    static ColumnConversion of(
            FileLayout layout, int position, SqlType target, TableDefinition.Csv csv, boolean validating) {
        FileLayout.Column column = layout.columns().get(position);
        SqlType own = column.type().orElseThrow();
        String value = parse(blankAsNull(layout.value(position), layout, csv), layout, column, target, csv);
        if (layout.format() == TableDefinition.Format.JSON && target.isNested()) {
            if (!target.name().contains("STRUCT(")) {
                return new ColumnConversion(Sql.cast(Sql.cast(value, JSON), target), !own.equals(target));
            }
            // A cast would require every key in every row.
            String structure = JsonNodeFactory.instance.textNode(target.name()).toString();
            String struct = "json_transform(" + value + ", " + Sql.text(structure) + ")";
            return new ColumnConversion(validating ? lossless(value, struct) : struct, !own.equals(target));
        }
        ColumnConversion cast = ColumnConversion.cast(value, own, target);
        return validating && target.isDecimal()
                ? new ColumnConversion(unrounded(value, target), cast.fallible())
                : cast;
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
        if (!ColumnConversion.isTemporal(target)) {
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
        return found.equals(SqlType.BIGINT) ? ColumnConversion.compactDate(text) : text;
    }

    private static String strptime(String text, TimeFormat format) {
        return "strptime(" + text + ", " + Sql.text(format.strptime()) + ")";
    }

    static String yearFirst(String text, ValueNotation order) {
        return "regexp_replace(" + text + ", '(\\d+)[-/.](\\d+)[-/.](\\d+)', "
                + Sql.text(order == ValueNotation.DAY_FIRST ? "\\3-\\2-\\1" : "\\3-\\1-\\2") + ")";
    }

    /** With {@code nulls} set, an empty field is the empty text, but it is still no number or date. */
    static String blankAsNull(String text, FileLayout layout, TableDefinition.Csv csv) {
        return layout.format() == TableDefinition.Format.CSV && csv.nulls().isPresent()
                ? "nullif(" + text + ", '')"
                : text;
    }
}
