package dev.galena.query.postgres;

import dev.galena.sql.Expression;
import dev.galena.sql.SqlType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Types the literals, and reads a quoted one as the type that its place calls for. */
final class LiteralTranslator {
    private static final int MAX_DIGITS = 38;
    private static final Pattern SMALL_INTEGER = Pattern.compile("-?\\d{1,9}");
    private static final Pattern INTEGER = Pattern.compile("\\s*[+-]?\\d+\\s*");
    private static final Pattern PLAIN_DECIMAL = Pattern.compile("-?\\d{0,18}\\.\\d{1,18}");
    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(\\d{1,999}\\.?\\d{0,999}|\\.\\d{1,999})([eE][+-]?\\d{1,3})?");
    private static final Pattern COMPACT_DATE = Pattern.compile("\\d{8}");

    /** DuckDB reads other orders of a date's fields, and other names of zones, but not as PostgreSQL does. */
    static final String LOCAL_TIME =
            "\\s*\\d{4,6}[-/]\\d\\d?[-/]\\d\\d?([ T]\\d\\d?:\\d\\d(:\\d\\d(\\.\\d{1,6})?)?)?\\s*";

    static final String ABSOLUTE_TIME =
            "(?i)\\s*(-?infinity|epoch)\\s*|" + LOCAL_TIME + "(Z|UTC|[+-]\\d\\d(:?\\d\\d){0,2}|\\w+/[\\w/-]+)\\s*";

    private static final Pattern LOCAL = Pattern.compile(LOCAL_TIME);
    private static final Pattern ABSOLUTE = Pattern.compile(ABSOLUTE_TIME);
    /** DuckDB reads an offset only directly after the seconds, and with two digits of hours. */
    private static final Pattern LOOSE_OFFSET = Pattern.compile(
            "(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d)(:\\d\\d(?:\\.\\d{1,6})?)?)? ?([+-])(\\d\\d?)(?::?(\\d\\d))?");
    /** PostgreSQL rounds such seconds to microseconds, and DuckDB cuts them. */
    private static final Pattern FINE_SECONDS = Pattern.compile("([^.]*+)(\\.\\d{7,30}+)([^.]*+)");

    private static final Pattern TRUE = Pattern.compile("(?i)\\s*(t(r(ue?)?)?|y(es?)?|on|1)\\s*");
    private static final Pattern FALSE = Pattern.compile("(?i)\\s*(f(a(l(se?)?)?)?|no?|off?|0)\\s*");
    private static final Pattern PLUS = Pattern.compile("(?s)[^+]*+\\+.*");
    private static final Pattern DUCKDB_BC =
            Pattern.compile("\\d+-\\d\\d-\\d\\d \\(BC\\).*|[+-]\\d{4,}-\\d\\d-\\d\\d.*");
    private static final Pattern ELEMENT =
            Pattern.compile("(?s)\\G\\s*+(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"|([^\"\\\\{},]++))\\s*+(?:,(?=.)|\\z)");

    private final ExpressionBuilder builder;
    private final Constants constants;
    private final Zone zone;

    LiteralTranslator(ExpressionBuilder builder, Zone zone) {
        this.builder = builder;
        this.zone = zone;
        constants = builder.constants();
    }

    Typed translate(Expression.Literal literal) {
        return switch (literal.kind()) {
            case "STRING" -> Typed.of(literal, SqlType.VARCHAR).as(PostgresType.UNKNOWN);
            case "NULL_LITERAL" -> Typed.of(literal, SqlType.INTEGER).as(PostgresType.UNKNOWN);
            case "BOOLEAN" -> Typed.of(literal, SqlType.BOOLEAN);
            case "INTEGER" -> integer(literal);
            case "NUMERIC" ->
                PLAIN_DECIMAL.matcher(literal.text()).matches()
                        ? decimal(literal)
                        : numeric(constants.valueOf(literal));
            default -> throw Refusal.of("a bit string", "Write a number, or bytes as '\\x41'::bytea.");
        };
    }

    private Typed integer(Expression.Literal literal) {
        if (SMALL_INTEGER.matcher(literal.text()).matches()) {
            return Typed.of(literal, SqlType.INTEGER);
        }
        Typed number = numeric(constants.valueOf(literal).replace("_", ""));
        int bits = new BigInteger(literal.text().replace("_", "")).bitLength();
        return bits < Long.SIZE ? Typed.of(literal, bits < Integer.SIZE ? SqlType.INTEGER : SqlType.BIGINT) : number;
    }

    private static Typed decimal(Expression.Literal literal) {
        String digits = literal.text().replace("-", "");
        return Typed.of(literal, SqlType.decimal(digits.length() - 1, digits.length() - digits.indexOf('.') - 1));
    }

    /** DuckDB would make a double of a number with an exponent. */
    private Typed numeric(String text) {
        if (!NUMBER.matcher(text).matches()) {
            throw Refusal.of("the numeric \"" + text + "\"", "Write digits, or cast it to float8.");
        }
        BigDecimal number = new BigDecimal(text);
        int scale = Math.max(number.scale(), 0);
        if (Math.max(number.precision() - number.scale(), 1) + scale > MAX_DIGITS) {
            if (number.stripTrailingZeros().precision() > 15 || !Double.isFinite(number.doubleValue())) {
                throw Refusal.of("a number of more than " + MAX_DIGITS + " digits", "Cast it from text to float8.");
            }
            return builder.cast(Typed.text(text), SqlType.DOUBLE)
                    .as(PostgresType.NUMERIC)
                    .with(Typed.Precision.APPROXIMATE);
        }
        return scale > 0
                ? decimal(new Expression.Literal("NUMERIC", number.toPlainString()))
                : builder.cast(Typed.text(number.toPlainString()), SqlType.decimal(MAX_DIGITS, 0));
    }

    /**
     * Reads a quoted literal as a type.
     *
     * @return an unknown value still, if DuckDB reads the literal as PostgreSQL does
     */
    Typed read(Typed value, Expression.Literal literal, PostgresType type) {
        if (type.isInteger() && !constants.matches(literal, INTEGER)) {
            throw Refusal.invalid(literal.text(), "integer");
        }
        if (type == PostgresType.NUMERIC) {
            return numeric(constants.valueOf(literal).strip());
        }
        if (type == PostgresType.BYTEA) {
            String text = constants.valueOf(literal);
            if (text.matches("\\\\x\\p{XDigit}*") && text.length() % 2 == 0) {
                return builder.build(type, "from_hex($1)", Typed.text(text.substring(2)));
            }
            if (text.contains("\\")) {
                throw Refusal.of("escapes in bytes", "Write them in hexadecimal, as in '\\x0102'.");
            }
            return builder.build(type, "encode($1)", value);
        }
        if (type == PostgresType.BOOL) {
            return readBoolean(value, constants.valueOf(literal));
        }
        if ((type == PostgresType.TIME || type == PostgresType.INTERVAL) && constants.matches(literal, FINE_SECONDS)) {
            throw Refusal.of(
                    "the " + type + " \"" + literal.text() + "\"", "Write at most six digits after the point.");
        }
        if (type == PostgresType.INTERVAL && constants.matches(literal, PLUS)) {
            return value.with(Expression.Literal.of(constants.valueOf(literal).replace("+", " ")));
        }
        return type.isDateOrTimestamp() ? readTime(value, literal, type) : value;
    }

    private static Typed readBoolean(Typed value, String text) {
        boolean truth = TRUE.matcher(text).matches();
        if (!truth && !FALSE.matcher(text).matches()) {
            throw Refusal.invalid(text, "boolean");
        }
        return value.with(Expression.Literal.of(String.valueOf(truth)));
    }

    private Typed readTime(Typed value, String text, PostgresType type) {
        Expression.Literal literal = Expression.Literal.of(text);
        return readTime(value.with(literal), literal, type);
    }

    private Typed readTime(Typed value, Expression.Literal literal, PostgresType type) {
        if (constants.matches(literal, COMPACT_DATE)) {
            return readTime(value, constants.valueOf(literal).replaceFirst("(....)(..)", "$1-$2-"), type);
        }
        Matcher fine = FINE_SECONDS.matcher(literal.text());
        if (fine.matches()) {
            constants.valueOf(literal);
            Typed whole = builder.cast(readTime(value, fine.group(1) + fine.group(3), type), type.sqlType());
            int micros = (int) Math.rint(Double.parseDouble(fine.group(2)) * 1e6);
            return type == PostgresType.DATE
                    ? whole
                    : builder.build(type, "$1 + to_microseconds($2)", whole, Typed.integer(micros));
        }
        Matcher loose = LOOSE_OFFSET.matcher(literal.text());
        if (loose.matches()
                && (loose.group(3) == null
                        || loose.end(3) != loose.start(4)
                        || loose.group(5).length() == 1)) {
            constants.valueOf(literal);
            return readTime(
                    value,
                    "%s %s%s%s%s:%s"
                            .formatted(
                                    loose.group(1),
                                    Objects.requireNonNullElse(loose.group(2), "00:00"),
                                    Objects.requireNonNullElse(loose.group(3), ":00"),
                                    loose.group(4),
                                    "0".repeat(2 - loose.group(5).length()) + loose.group(5),
                                    Objects.requireNonNullElse(loose.group(6), "00")),
                    type);
        }
        if (constants.matches(literal, LOCAL)) {
            return type == PostgresType.TIMESTAMPTZ && !zone.isModelZone() ? zone.toInstant(value) : value;
        }
        // The server writes a parameter's year before Christ in DuckDB's way.
        if (constants.matches(literal, ABSOLUTE) || constants.matches(literal, DUCKDB_BC)) {
            return value;
        }
        throw Refusal.of(
                "the time \"" + literal.text() + "\"",
                "Write it as 2024-01-31 12:00:00, with or without an offset, or use to_date.");
    }

    /** The elements of an array literal, such as {@code {a,"b c",NULL}}. A parameter has brackets instead, as DuckDB's lists do. */
    List<Typed> elements(Expression.Literal literal) {
        String text = constants.valueOf(literal).strip();
        String body = text.matches("(?s)\\{.*}|\\[.*]")
                ? text.substring(1, text.length() - 1).strip()
                : "{";
        Matcher element = ELEMENT.matcher(body);
        List<Typed> elements = new ArrayList<>();
        int end = 0;
        while (end < body.length() && element.find()) {
            String bare = element.group(2) == null ? "" : element.group(2).strip();
            elements.add(translate(
                    bare.equalsIgnoreCase("null")
                            ? Expression.Literal.NULL
                            : Expression.Literal.of(
                                    bare.isEmpty() ? element.group(1).replaceAll("(?s)\\\\(.)", "$1") : bare)));
            end = element.end();
        }
        if (end < body.length()) {
            throw Refusal.of(
                    "the array \"" + text + "\"", "Write one dimension, as in '{a,\"b c\"}' or ARRAY['a', 'b c'].");
        }
        return elements;
    }
}
