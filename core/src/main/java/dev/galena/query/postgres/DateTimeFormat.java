package dev.galena.query.postgres;

import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The patterns of {@code to_char}, {@code to_date} and {@code to_timestamp}, as DuckDB's {@code strftime} and {@code strptime}. */
final class DateTimeFormat {
    /** All of PostgreSQL's keywords, longest first, so that none is taken for plain text. */
    private static final String KEYWORDS =
            "[AP]\\.M\\.|A\\.D\\.|B\\.C\\.|Y,YYY|MONTH|SSSSS?|HH12|HH24|IDDD|IY{1,3}|Y{1,4}|DDD|DAY|MON"
                    + "|TZ[HM]?|FF[1-6]|[AP]M|AD|BC|CC|DD|DY|FX|HH|ID|IW|MI|MM|MS|OF|RM|SS|US|WW|[DIJQW]";

    private static final Pattern PART = Pattern.compile("(?s)(FM|fm|TM|tm)?(Month|Mon|Day|Dy|" + KEYWORDS + "|"
            + Sql.fold(KEYWORDS) + ")(TH|th|SP)?|\"((?:\\\\.|[^\"])*+)\"?|FM|fm|TM|tm|\\\\?(\")|(.)");
    /** The numbers that {@code strftime} prints and {@code strptime} reads, with their leading zeros. */
    private static final Map<String, String> NUMBERS = Map.ofEntries(
            Map.entry("yyyy", "%Y"),
            Map.entry("yy", "%y"),
            Map.entry("iyyy", "%G"),
            Map.entry("mm", "%m"),
            Map.entry("dd", "%d"),
            Map.entry("ddd", "%j"),
            Map.entry("iw", "%V"),
            Map.entry("id", "%u"),
            Map.entry("hh", "%I"),
            Map.entry("hh12", "%I"),
            Map.entry("hh24", "%H"),
            Map.entry("mi", "%M"),
            Map.entry("ss", "%S"),
            Map.entry("ms", "%g"),
            Map.entry("us", "%f"));

    private static final Map<String, String> NAMES =
            Map.of("month", "%B", "mon", "%b", "day", "%A", "dy", "%a", "am", "%p", "pm", "%p");
    private static final Map<String, String> COMPUTED = Map.of(
            "q", "CAST(quarter($1) AS VARCHAR)",
            "d", "CAST(dayofweek($1) + 1 AS VARCHAR)",
            "w", "CAST((day($1) + 6) // 7 AS VARCHAR)",
            "ww", "lpad(CAST((dayofyear($1) + 6) // 7 AS VARCHAR), 2, '0')",
            "yyy", "right(strftime($1, '%Y'), 3)",
            "y", "right(strftime($1, '%Y'), 1)");
    private static final Set<String> READABLE = Set.of(
            "yyyy", "iyyy", "iw", "id", "mm", "dd", "hh", "hh12", "hh24", "mi", "ss", "us", "mon", "month", "am", "pm");
    private static final Pattern ISO_FORMAT = Pattern.compile("(?i)YYYY-MM-DD( HH24:MI:SS(\\.US)?)?");

    private final ExpressionBuilder builder;
    private final Zone zone;
    private final CastTranslator casts;

    DateTimeFormat(ExpressionBuilder builder, Zone zone, CastTranslator casts) {
        this.builder = builder;
        this.zone = zone;
        this.casts = casts;
    }

    Typed format(Invocation call) {
        String format = builder.constants().requireText(call.argument(1), "a format");
        Typed value = zone.fields(call.argument(0));
        List<Typed> pieces = new ArrayList<>();
        StringBuilder plain = new StringBuilder();
        for (MatchResult part : PART.matcher(format).results().toList()) {
            Optional<String> specifier = specifier(part);
            specifier.ifPresent(plain::append);
            if (specifier.isEmpty()) {
                addPlain(plain, value, pieces);
                builder.repeat(value, 1);
                pieces.add(computed(part, value, call.argument(0)));
            }
        }
        addPlain(plain, value, pieces);
        return pieces.isEmpty()
                ? casts.cast(Typed.of(Expression.Literal.NULL, SqlType.INTEGER), PostgresType.TEXT)
                : TextFunctions.join(pieces, builder);
    }

    private void addPlain(StringBuilder plain, Typed value, List<Typed> pieces) {
        if (!plain.isEmpty()) {
            pieces.add(builder.build(PostgresType.TEXT, "strftime($1, $2)", value, Typed.text(plain.toString())));
            plain.setLength(0);
        }
    }

    /** Absent if {@code strftime} alone cannot print the part. */
    private static Optional<String> specifier(MatchResult part) {
        String keyword = part.group(2);
        if (keyword == null) {
            return Optional.of(text(part).replace("%", "%%"));
        }
        boolean filled = part.group(1) == null;
        if (part.group(3) != null || (!filled && !part.group(1).equalsIgnoreCase("FM"))) {
            return Optional.empty();
        }
        boolean plainName = keyword.matches(filled ? "Mon|Dy|AM|PM" : "Mon|Dy|AM|PM|Month|Day");
        return Optional.ofNullable(
                plainName ? NAMES.get(Sql.fold(keyword)) : filled ? NUMBERS.get(Sql.fold(keyword)) : null);
    }

    private static String text(MatchResult part) {
        if (part.group(4) != null) {
            return part.group(4).replaceAll("(?s)\\\\(.)", "$1");
        }
        if (part.group(5) == null && part.group(6) == null) {
            throw unsupported(part);
        }
        return part.group(5) != null ? part.group(5) : part.group(6);
    }

    private Typed computed(MatchResult part, Typed value, Typed original) {
        String keyword = part.group(2);
        String key = Sql.fold(keyword);
        boolean filled = part.group(1) == null;
        if (part.group(3) != null || (!filled && !part.group(1).equalsIgnoreCase("FM"))) {
            throw unsupported(part);
        }
        if (key.equals("of") && original.is(PostgresType.TIMESTAMPTZ) && filled) {
            return zone.offsetText(original);
        }
        String sql;
        if (NAMES.containsKey(key)) {
            sql = "strftime($1, '" + NAMES.get(key) + "')";
            sql = keyword.equals(key)
                    ? "lower(" + sql + ")"
                    : Character.isUpperCase(keyword.charAt(1)) ? "upper(" + sql + ")" : sql;
            sql = filled && key.matches("month|day") ? "rpad(" + sql + ", 9, ' ')" : sql;
        } else if (NUMBERS.containsKey(key) || COMPUTED.containsKey(key)) {
            sql = COMPUTED.getOrDefault(key, "strftime($1, '" + NUMBERS.get(key) + "')");
            sql = filled || key.matches("ms|us") ? sql : "CAST(CAST(" + sql + " AS INTEGER) AS VARCHAR)";
        } else {
            throw unsupported(part);
        }
        return builder.build(PostgresType.TEXT, sql, value);
    }

    /** DuckDB reads more strictly than PostgreSQL, so text that does not follow the format is an error. */
    Typed parse(Invocation call) {
        String format = builder.constants().requireText(call.argument(1), "a format");
        Typed text = call.argument(0);
        PostgresType type = call.name().equals("to_date") ? PostgresType.DATE : PostgresType.TIMESTAMPTZ;
        // A cast of a literal, unlike a call, lets a cached plan select periods by itself.
        if (ISO_FORMAT.matcher(format).matches()
                && text.expression() instanceof Expression.Literal literal
                && Constants.form(literal.text())
                        .equals("0000-00-00 00:00:00.000000"
                                .substring(0, format.length() == 10 ? 10 : format.length() == 21 ? 19 : 26))) {
            return casts.cast(text.as(PostgresType.UNKNOWN), type);
        }
        StringBuilder pattern = new StringBuilder();
        for (MatchResult part : PART.matcher(format).results().toList()) {
            String key = part.group(2) == null ? "" : Sql.fold(part.group(2));
            if (!key.isEmpty() && (!READABLE.contains(key) || part.group(3) != null)) {
                throw unsupported(part);
            }
            pattern.append(key.isEmpty() ? text(part).replace("%", "%%") : NAMES.getOrDefault(key, NUMBERS.get(key)));
        }
        Predicate<String> has = specifier -> pattern.indexOf("%" + specifier) >= 0;
        boolean namesDay = has.test("G")
                ? has.test("V") && Stream.of("Y", "m", "b", "B", "d").noneMatch(has)
                : has.test("Y") && Stream.of("V", "u").noneMatch(has);
        if (!namesDay || has.test("I") != has.test("p")) {
            throw Refusal.of(
                    "the format \"" + format + "\"",
                    "It needs either YYYY or IYYY-IW, and both or neither of HH12 and AM. Or use strptime.");
        }
        return casts.cast(
                builder.build(PostgresType.TIMESTAMP, "strptime($1, $2)", text, Typed.text(pattern.toString())), type);
    }

    private static GalenaException unsupported(MatchResult part) {
        return Refusal.of("\"" + part.group() + "\" in a format", "Use strftime or strptime.");
    }
}
