package dev.galena.source.text;

import dev.galena.model.TableDefinition;
import dev.galena.model.time.TimeFormat;
import dev.galena.source.file.FileLayout;
import dev.galena.source.file.ValueNotation;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Optional;

/**
 * Infers the types of a text file's columns. Each way to read a value, such as "an integer" or "a date with the day
 * first", is one bit. A column's <em>candidate types</em> are the bits that all its values share, so one pass over a
 * file finds them. The rules are DuckDB's, except that nothing ambiguous is guessed.
 */
final class TypeInference {
    static final int BOOLEAN = 1;
    static final int BIGINT = 1 << 1;
    static final int HUGEINT = 1 << 2;
    static final int DOUBLE = 1 << 3;
    /** A number if the decimal mark is a point. With {@code _WHOLE}, it is then an integer. */
    private static final int POINT = 1 << 4;

    private static final int POINT_WHOLE = 1 << 5;
    /** Likewise, if the decimal mark is a comma. */
    private static final int COMMA = 1 << 6;

    private static final int COMMA_WHOLE = 1 << 7;
    private static final int TIME = 1 << 8;
    /** A date in some order, with or without a time. */
    private static final int CALENDAR = 1 << 9;

    private static final int YEAR_FIRST = 1 << 10;
    private static final int DAY_FIRST = 1 << 11;
    private static final int MONTH_FIRST = 1 << 12;
    private static final int NO_CLOCK = 1 << 13;
    private static final int NO_OFFSET = 1 << 14;
    private static final int DATE_FORMAT = 1 << 15;
    private static final int TIMESTAMP_FORMAT = 1 << 16;
    private static final int UUID_TEXT = 1 << 17;
    /** An integer with neither a point nor a comma, though spacers may group its digits. */
    private static final int UNMARKED = 1 << 18;
    /** A number that has no point or spacer to group its digits. */
    private static final int UNGROUPED = 1 << 19;
    /** A date that has a month name, or starts with its year, so that its order is evident. */
    private static final int EVIDENT_ORDER = 1 << 20;

    /**
     * The characters that group thousands and mean nothing else. A plain space is not one: phone numbers and postcodes
     * have it too.
     */
    static final String SPACERS = "\u00A0\u202F\u2009'’";

    /** The bits of a column without values. */
    static final int ANYTHING = (1 << 21) - 1;
    /** The candidates for a JSON string: dates, times and UUIDs, but no numbers. */
    static final int JSON_STRING = ANYTHING & -TIME & ~(UNMARKED | UNGROUPED);
    /** The candidates for a CSV field: all but UUID. */
    static final int CSV_FIELD = ANYTHING & ~UUID_TEXT;

    private static final int ANY_INTEGER =
            HUGEINT | DOUBLE | POINT | POINT_WHOLE | COMMA | COMMA_WHOLE | UNMARKED | UNGROUPED;
    private static final String DIGITS = "-?(0|[1-9]\\d*)";
    private static final String CLOCK = "\\d\\d?:\\d\\d(:\\d\\d(\\.\\d+)?)?";
    private static final String ISO_DAY = "\\d{4}[-/]\\d\\d?[-/]\\d\\d?";
    private static final String LOCAL_DAY = "\\d\\d?[-/.]\\d\\d?[-/.]\\d{4}";

    private TypeInference() {}

    /** SQL for the bits of a text; NULL for NULL. Common shapes come first, since each test costs time. */
    static String of(String text, TableDefinition.Csv csv) {
        String dated = CALENDAR + " + " + bit("NOT contains(" + text + ", ':')", NO_CLOCK);
        String shape = "CASE WHEN " + text + " IS NULL THEN NULL"
                + when("CAST(TRY_CAST(" + text + " AS BIGINT) AS VARCHAR) = " + text, BIGINT | ANY_INTEGER)
                + when(matches(text, MonthNameDates.PATTERN), namedDate(text))
                + when(text + " >= ':'", word(text))
                + when(matches(text, DIGITS + "\\.(\\d\\d?|\\d{4,})"), DOUBLE | POINT)
                + when(
                        matches(text, ISO_DAY + "([ T]" + CLOCK + ")?"),
                        bit(casts(text, "TIMESTAMP"), dated + " + " + (YEAR_FIRST | EVIDENT_ORDER | NO_OFFSET)))
                + when(
                        matches(text, ISO_DAY + "[ T]" + CLOCK + "(Z| UTC|[-+]\\d\\d(:?\\d\\d)?)"),
                        bit(casts(text, "TIMESTAMPTZ"), CALENDAR | YEAR_FIRST | EVIDENT_ORDER))
                + when(matches(text, LOCAL_DAY + "( " + CLOCK + ")?"), localDate(text, dated))
                + when(
                        matches(text, "(0?[1-9]|[12]\\d|3[01])[-/](0?[1-9]|[12]\\d|3[01])[-/]\\d\\d( " + CLOCK + ")?"),
                        dated)
                + when(matches(text, CLOCK), bit(casts(text, "TIME"), TIME))
                + when(matches(text, DIGITS), integer(text))
                + when(matches(text, "[-\\d.," + SPACERS + "]+([eE][-+]?\\d+)?"), number(text))
                + " ELSE " + word(text) + " END";
        return shape
                + format(text, csv.dateFormat(), DATE_FORMAT)
                + format(text, csv.timestampFormat(), TIMESTAMP_FORMAT);
    }

    private static String word(String text) {
        return "CASE" + when("strlen(" + text + ") = 36", bit(casts(text, "UUID"), UUID_TEXT))
                + when("strlen(" + text + ") > 9", 0)
                + when("lower(" + text + ") IN ('true', 'false', 't', 'f', 'yes', 'no')", BOOLEAN)
                + when("lower(" + text + ") IN ('nan', 'inf', '-inf', 'infinity', '-infinity')", DOUBLE)
                + " ELSE 0 END";
    }

    private static String integer(String text) {
        return bit(casts(text, "BIGINT"), BIGINT) + " + " + bit(casts(text, "HUGEINT"), ANY_INTEGER);
    }

    private static String number(String text) {
        String spaced = DIGITS + "|-?[1-9]\\d{0,2}([" + SPACERS + "]\\d{3})+";
        String commas = "(" + spaced + "|-?[1-9]\\d{0,2}(,\\d{3})+)";
        String points = "(" + spaced + "|-?[1-9]\\d{0,2}(\\.\\d{3})+)";
        return String.join(
                " + ",
                bit(matches(text, "(" + DIGITS + "(\\.\\d*)?|-?\\.\\d+)([eE][-+]?\\d+)?"), DOUBLE),
                bit(matches(text, commas + "(\\.\\d+)?"), POINT),
                bit(matches(text, commas), POINT_WHOLE),
                bit(matches(text, points + "(,\\d+)?"), COMMA),
                bit(matches(text, points), COMMA_WHOLE),
                bit(matches(text, spaced), UNMARKED),
                bit(matches(text, "[-\\d,]+"), UNGROUPED));
    }

    private static String localDate(String text, String dated) {
        String dayFirst = casts(TextConversion.yearFirst(text, ValueNotation.DAY_FIRST), "TIMESTAMP");
        String monthFirst = casts(TextConversion.yearFirst(text, ValueNotation.MONTH_FIRST), "TIMESTAMP");
        return String.join(
                " + ",
                bit(dayFirst, DAY_FIRST),
                bit(monthFirst, MONTH_FIRST),
                bit(dayFirst + " OR " + monthFirst, dated + " + " + NO_OFFSET));
    }

    private static String namedDate(String text) {
        return bit(
                MonthNameDates.day(text) + " IS NOT NULL",
                EVIDENT_ORDER + " + " + bit("NOT contains(" + text + ", ':')", NO_CLOCK) + " + "
                        + bit(MonthNameDates.offset(text) + " = ''", NO_OFFSET));
    }

    private static String format(String text, Optional<TimeFormat> format, int bit) {
        return format.map(given ->
                        " + " + bit("try_strptime(" + text + ", " + Sql.text(given.strptime()) + ") IS NOT NULL", bit))
                .orElse("");
    }

    private static String when(String condition, Object bits) {
        return " WHEN " + condition + " THEN " + bits;
    }

    private static String bit(String condition, Object bits) {
        return "CASE" + when(condition, bits) + " ELSE 0 END";
    }

    static String matches(String text, String pattern) {
        return "regexp_full_match(" + text + ", " + Sql.text(" *(" + pattern + ") *") + ")";
    }

    private static String casts(String text, String type) {
        return "TRY_CAST(" + text + " AS " + type + ") IS NOT NULL";
    }

    /** Whether the values are numbers only with a decimal comma. */
    static boolean needsDecimalComma(int bits) {
        return has(bits, COMMA) && !has(bits, POINT);
    }

    static boolean needsDecimalPoint(int bits) {
        return has(bits, POINT | DOUBLE) && !has(bits, COMMA);
    }

    /** The decimal mark that a file proves by numbers like 1,234.5 or 1.234,5, unless another column contradicts it. */
    static Optional<String> provenDecimalMark(List<Integer> columns) {
        List<Integer> points =
                columns.stream().filter(TypeInference::needsDecimalPoint).toList();
        List<Integer> commas =
                columns.stream().filter(TypeInference::needsDecimalComma).toList();
        if (commas.isEmpty() && points.stream().anyMatch(bits -> !has(bits, DOUBLE))) {
            return Optional.of(".");
        }
        return points.isEmpty() && commas.stream().anyMatch(bits -> !has(bits, UNGROUPED | COMMA_WHOLE))
                ? Optional.of(",")
                : Optional.empty();
    }

    /**
     * Chooses the type and notation of a column from its candidate types.
     *
     * @param decimal the decimal mark, if it is declared or the file proves it
     * @param commaLikely whether the file is of a kind that has decimal commas
     */
    static FileLayout.Column column(String name, int bits, Optional<String> decimal, boolean commaLikely) {
        if (bits == ANYTHING) {
            return new FileLayout.Column(name, Optional.empty(), ValueNotation.PLAIN);
        }
        if (has(bits, DATE_FORMAT)) {
            return column(name, SqlType.DATE, ValueNotation.DATE_FORMAT);
        }
        if (has(bits, TIMESTAMP_FORMAT)) {
            return column(name, SqlType.TIMESTAMP, ValueNotation.TIMESTAMP_FORMAT);
        }
        if (has(bits, CALENDAR)) {
            return dates(name, bits);
        }
        if (has(bits, EVIDENT_ORDER)) {
            return column(
                    name,
                    temporalType(bits),
                    decimal.equals(Optional.of(","))
                            ? ValueNotation.MONTH_NAME_WITH_DECIMAL_COMMA
                            : ValueNotation.MONTH_NAME);
        }
        if (has(bits, HUGEINT)) {
            return column(name, has(bits, BIGINT) ? SqlType.BIGINT : SqlType.HUGEINT, ValueNotation.PLAIN);
        }
        if (has(bits, UNMARKED)) {
            return column(name, SqlType.BIGINT, ValueNotation.GROUPED);
        }
        if (has(bits, BOOLEAN | TIME | UUID_TEXT)) {
            return column(
                    name,
                    has(bits, BOOLEAN) ? SqlType.BOOLEAN : new SqlType(has(bits, TIME) ? "TIME" : "UUID"),
                    ValueNotation.PLAIN);
        }
        return numbers(name, bits, decimal, commaLikely);
    }

    private static SqlType temporalType(int bits) {
        return has(bits, NO_CLOCK) ? SqlType.DATE : has(bits, NO_OFFSET) ? SqlType.TIMESTAMP : SqlType.TIMESTAMPTZ;
    }

    private static FileLayout.Column dates(String name, int bits) {
        return column(
                name,
                temporalType(bits),
                switch (bits & (YEAR_FIRST | DAY_FIRST | MONTH_FIRST)) {
                    case YEAR_FIRST -> ValueNotation.PLAIN;
                    case DAY_FIRST -> ValueNotation.DAY_FIRST;
                    case MONTH_FIRST -> ValueNotation.MONTH_FIRST;
                    default -> ValueNotation.UNCLEAR_DATE;
                });
    }

    private static FileLayout.Column numbers(String name, int bits, Optional<String> decimal, boolean commaLikely) {
        FileLayout.Column withComma =
                column(name, has(bits, COMMA_WHOLE) ? SqlType.BIGINT : SqlType.DOUBLE, ValueNotation.DECIMAL_COMMA);
        if (decimal.equals(Optional.of(","))) {
            return has(bits, COMMA) ? withComma : column(name, SqlType.VARCHAR, ValueNotation.TEXT_WITH_DECIMAL_COMMA);
        }
        if (decimal.isEmpty() && has(bits, COMMA)) {
            if (commaLikely && needsDecimalComma(bits)) {
                return withComma;
            }
            if (has(bits, POINT) && (commaLikely || !has(bits, DOUBLE))) {
                return column(name, SqlType.DOUBLE, ValueNotation.UNCLEAR_NUMBER);
            }
        }
        if (has(bits, DOUBLE)) {
            return column(name, SqlType.DOUBLE, ValueNotation.PLAIN);
        }
        return has(bits, POINT)
                ? column(name, has(bits, POINT_WHOLE) ? SqlType.BIGINT : SqlType.DOUBLE, ValueNotation.GROUPED)
                : column(name, SqlType.VARCHAR, ValueNotation.PLAIN);
    }

    private static FileLayout.Column column(String name, SqlType type, ValueNotation notation) {
        return new FileLayout.Column(name, Optional.of(type), notation);
    }

    private static boolean has(int bits, int any) {
        return (bits & any) != 0;
    }
}
