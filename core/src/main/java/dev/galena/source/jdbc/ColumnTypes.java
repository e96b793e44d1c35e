package dev.galena.source.jdbc;

import dev.galena.engine.SqlWithFiles;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a copy's columns their types, and converts fetched text to them. DuckDB's casts round silently, so every value
 * is first checked for digits that its type would lose. A decimal without a type gets the scale that its values need.
 */
final class ColumnTypes {
    /** Starts the message of a conversion that fails, which goes on with the column's index and the value. */
    private static final String BAD_VALUE = "Bad value in column ";

    private static final int MICROSECOND_DIGITS = 6;
    private static final int LONGEST_VALUE = 80;

    private final TableQueries table;
    private final List<DatabaseColumn> columns;

    /** The digits after the point that each column holds; negative where text is not rounded. */
    private final int[] scales;

    /** Scales never shrink from those of the earlier copy, so that a column's type seldom changes. */
    ColumnTypes(TableQueries table, List<Field> earlier) {
        this.table = table;
        columns = table.columns();
        scales = columns.stream()
                .mapToInt(column -> column.type()
                        .map(ColumnTypes::scale)
                        .orElseGet(() -> earlier.stream()
                                .filter(field -> field.name().equals(column.name())
                                        && field.type().precision() == DatabaseColumn.MAX_DIGITS)
                                .mapToInt(field -> field.type().scale())
                                .findFirst()
                                .orElse(0)))
                .toArray();
    }

    private static int scale(SqlType type) {
        if (type.isExactNumber()) {
            return type.scale();
        }
        return List.of(SqlType.TIMESTAMP, SqlType.TIMESTAMPTZ, DatabaseColumn.TIME)
                        .contains(type)
                ? MICROSECOND_DIGITS
                : -1;
    }

    /** Stages fetched rows, and notes their scales. It fails on a value that would be rounded. */
    TableQueries.RowSink observing(StagedRows staged) {
        return (partition, hash, values) -> {
            observe(values);
            staged.add(partition, hash, values);
        };
    }

    private void observe(@Nullable String[] values) {
        for (int index = 0; index < values.length; index++) {
            String value = values[index];
            if (value != null && scales[index] >= 0) {
                int needed = fractionDigits(value);
                if (needed > scales[index]) {
                    if (columns.get(index).type().isPresent() || needed > DatabaseColumn.MAX_DIGITS) {
                        throw badValue(index, value);
                    }
                    scales[index] = needed;
                }
            }
        }
    }

    /** The digits after the point of a number or a time, without closing zeros. */
    private static int fractionDigits(String text) {
        if (text.indexOf('e') > 0 || text.indexOf('E') > 0) {
            try {
                return new BigDecimal(text).stripTrailingZeros().scale();
            } catch (NumberFormatException other) {
                return 0;
            }
        }
        int point = text.indexOf('.');
        int digits = 0;
        for (int at = point + 1; point >= 0 && at < text.length() && Character.isDigit(text.charAt(at)); at++) {
            digits = text.charAt(at) == '0' ? digits : at - point;
        }
        return digits;
    }

    /** The columns, with types that hold all the rows observed so far. */
    List<Field> fields() {
        return IntStream.range(0, columns.size())
                .mapToObj(index -> new Field(columns.get(index).name(), type(index)))
                .toList();
    }

    private SqlType type(int index) {
        return columns.get(index).type().orElseGet(() -> SqlType.decimal(DatabaseColumn.MAX_DIGITS, scales[index]));
    }

    /** The typed rows of a {@linkplain StagedRows#scan staged scan}. Their columns keep the staged names. */
    SqlWithFiles convert(SqlWithFiles staged) {
        List<String> items = new ArrayList<>();
        for (int index = 0; index < columns.size(); index++) {
            String text = StagedRows.column(index);
            String value = columns.get(index).parsing().apply("staged." + text);
            SqlType type = type(index);
            // TRY_CAST would turn a list's bad element into NULL.
            items.add("CASE WHEN " + value + " IS NOT NULL THEN coalesce(try(" + cast(value, type) + "), error("
                    + Sql.text(BAD_VALUE + index + ": ") + " || left(staged." + text + ", " + LONGEST_VALUE
                    + "))) END AS "
                    + text);
        }
        return staged.map(
                from -> "SELECT " + String.join(", ", items) + ", " + StagedRows.HASH + " FROM " + from + " AS staged");
    }

    /** A list is parsed from a JSON array. */
    private static String cast(String text, SqlType type) {
        if (!type.isNested()) {
            return Sql.cast(text, type);
        }
        String list = Sql.cast("CAST(" + text + " AS JSON)", type);
        return type.name().contains("INT")
                ? "CASE WHEN NOT regexp_matches(" + text + ", '[.eE]') THEN " + list + " END"
                : list;
    }

    /** The error that names the column, if a statement failed because a value did not convert. */
    Optional<GalenaException> explain(GalenaException fault) {
        String message = fault.getMessage();
        return IntStream.range(0, columns.size())
                .boxed()
                .filter(index -> message.contains(BAD_VALUE + index + ": "))
                .findFirst()
                .map(index ->
                        badValue(index, message.substring(message.indexOf(": ", message.indexOf(BAD_VALUE)) + 2)));
    }

    private GalenaException badValue(int index, String value) {
        DatabaseColumn column = columns.get(index);
        return table.unreadable("its column \"" + column.name() + "\" (" + column.sourceType() + ") holds "
                + Sql.text(value.substring(0, Math.min(value.length(), LONGEST_VALUE))) + ", which " + type(index)
                + " cannot hold exactly. Give it another type under the table's `columns`, such as VARCHAR"
                + (type(index).isNumber() ? " or DOUBLE." : "."));
    }
}
