package dev.galena.query.postgres;

import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** {@code to_char} of a number, for formats with digits, commas, a point, and a sign such as $ or % around them. */
final class NumberFormat {
    private static final Pattern FORMAT =
            Pattern.compile("(?i)(FM)?([$€£]?)([90][90,G]{0,24})(?:[.D]([90]{1,12}))?( ?[%€]?)");

    private NumberFormat() {}

    static Typed format(Invocation call, ExpressionBuilder builder, NumericFunctions numerics) {
        String format = builder.constants().requireText(call.argument(1), "a format");
        Matcher parts = FORMAT.matcher(format);
        if (!parts.matches() || parts.group(3).matches("(?i).*[,G]([,G].*)?")) {
            throw Refusal.of("the format \"" + format + "\"", "Use one such as 'FM999,990.00', or printf.");
        }
        String whole = parts.group(3).replaceAll("[Gg]", ",");
        String places = whole.replace(",", "");
        String fraction = Objects.requireNonNullElse(parts.group(4), "");
        Typed number = call.argument(0);
        // PostgreSQL prints a double as C does, and so keeps the sign of one that rounds to zero.
        Typed signed = number.is(PostgresType.NUMERIC)
                ? builder.cast(
                        builder.storeAs(
                                numerics.round("round", number, fraction.length()),
                                SqlType.decimal(38, fraction.length())),
                        SqlType.VARCHAR)
                : builder.build(
                        PostgresType.TEXT, "printf('%." + fraction.length() + "f', CAST($1 AS DOUBLE))", number);
        Typed digits = builder.build(PostgresType.TEXT, "ltrim(split_part($1, '.', 1), '-0')", signed);

        int zeros = places.contains("0") ? places.length() - places.indexOf('0') : fraction.isEmpty() ? 1 : 0;
        String padding = " ".repeat(places.length() - zeros) + "0".repeat(zeros);
        List<String> groups = List.of(whole.split(",", -1));
        if (groups.size() > 9) {
            throw Refusal.of("the format \"" + format + "\"", "Use fewer commas.");
        }
        String grouped = "regexp_replace(left('" + padding + "', " + places.length() + " - length($2)) || $2, '"
                + groups.stream().map(group -> "(.{" + group.length() + "})").collect(Collectors.joining()) + "', '"
                + IntStream.rangeClosed(1, groups.size())
                        .mapToObj(index -> "\\" + index)
                        .collect(Collectors.joining(","))
                + "')";
        String text = "CASE WHEN starts_with($1, '-') THEN '-' ELSE '' END || ltrim(" + grouped + ", ' ,')";
        boolean fills = parts.group(1) == null;
        if (fills) {
            text = "lpad(" + text + ", " + (whole.length() + 1) + ", ' ')";
        }
        if (!fraction.isEmpty()) {
            int optional = fills ? 0 : fraction.length() - fraction.lastIndexOf('0') - 1;
            if (!fills && zeros == 0 && optional == fraction.length()) {
                text = "CASE WHEN ltrim($1, '-0.') = '' THEN split_part($1, '.', 1) ELSE " + text + " END";
            }
            text += " || '.' || regexp_replace(split_part($1, '.', 2), '0{0," + optional + "}$', '')";
        }
        return builder.guard(
                builder.build(
                        PostgresType.TEXT,
                        "$3 || " + text + " || $4",
                        signed,
                        digits,
                        Typed.text(parts.group(2)),
                        Typed.text(parts.group(5))),
                "The number does not fit the format of to_char.",
                "NOT regexp_full_match($1, '\\d{0,"
                        + Math.min(
                                places.length(),
                                number.is(PostgresType.NUMERIC) ? places.length() : 15 - fraction.length())
                        + "}')",
                digits);
    }
}
