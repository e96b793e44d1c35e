package dev.galena.query.postgres;

import dev.galena.sql.Expression;
import dev.galena.sql.SqlType;
import java.util.List;

/** PostgreSQL's casts, written and implied. */
final class CastTranslator {
    private static final int MAX_DIGITS = 38;
    private static final String FLOAT_TEXT = """
            CASE WHEN isnan($1) THEN 'NaN'
                WHEN abs($1) >= 1e15 AND abs($1) < 1e16 THEN regexp_replace(
                    regexp_replace(CAST($1 AS VARCHAR), '^(-?\\d)(\\d*)\\.', '\\1.\\2'), '\\.?0*$', 'e+15')
                ELSE replace(regexp_replace(CAST($1 AS VARCHAR), '\\.0$', ''), 'inf', 'Infinity') END""";
    private static final String INTERVAL_TEXT = """
            regexp_replace(
                regexp_replace(replace(CAST($1 AS VARCHAR), 'month', 'mon'), '-1 (year|mon|day)\\b', '-1 \\1s', 'g'),
                '(-\\d+ \\w+ )(\\d)', '\\1+\\2', 'g')""";

    private final ExpressionBuilder builder;
    private final Zone zone;
    private final LiteralTranslator literals;
    private final NumericFunctions numerics;

    CastTranslator(ExpressionBuilder builder, Zone zone, LiteralTranslator literals, NumericFunctions numerics) {
        this.builder = builder;
        this.zone = zone;
        this.literals = literals;
        this.numerics = numerics;
    }

    static PostgresType typeOf(String name, List<Expression.Literal> modifiers) {
        PostgresType type = PostgresType.named(name);
        return type == PostgresType.FLOAT4 && !modifiers.isEmpty() && modifier(modifiers, 0) > 24
                ? PostgresType.FLOAT8
                : type;
    }

    private static int modifier(List<Expression.Literal> modifiers, int index) {
        String text = index < modifiers.size() ? modifiers.get(index).text() : "0";
        if (!text.matches("\\d{1,7}")) {
            throw Refusal.of("a type with the size " + text, "");
        }
        return Integer.parseInt(text);
    }

    Typed translate(Typed value, String name, List<Expression.Literal> modifiers) {
        modifiers.forEach(builder.constants()::valueOf);
        // Only in quotes does this name reach here. It is PostgreSQL's type of one letter.
        if (name.equals("char")) {
            return translate(value, "varchar", List.of(Expression.Literal.of(1)));
        }
        PostgresType type = typeOf(name, modifiers);
        if (name.matches("(?i)bit|varbit") || (name.matches("(?i)timetz|time with time zone") && !namesOffset(value))) {
            throw Refusal.of("this cast to " + name, "");
        }
        if (type == PostgresType.OTHER) {
            return builder.buildAsDuckDb(
                    parts -> new Expression.Cast(parts.get(0), name, modifiers, false), List.of(value));
        }
        if (type == PostgresType.NUMERIC && !modifiers.isEmpty()) {
            SqlType decimal = SqlType.decimal(modifier(modifiers, 0), modifier(modifiers, 1));
            return value.type().isFloat() || value.isInexact()
                    ? numerics.toDecimal(cast(value, type), decimal)
                    : builder.cast(value, decimal);
        }
        Typed result = cast(value, type);
        if (name.matches("(?i)timestamp_m?s")) {
            return builder.cast(builder.cast(result, new SqlType(name)), SqlType.TIMESTAMP);
        }
        if (modifiers.isEmpty() || (type != PostgresType.TEXT && type != PostgresType.BPCHAR)) {
            return result;
        }
        return builder.build(
                type,
                type == PostgresType.TEXT ? "left($1, $2)" : "rpad($1, $2, ' ')",
                result,
                Typed.integer(modifier(modifiers, 0)));
    }

    /** Whether a time says its own offset, so that the session's zone does not matter. */
    private boolean namesOffset(Typed time) {
        return time.is(PostgresType.OTHER)
                || time.isNull()
                || time.expression() instanceof Expression.Parameter
                || builder.constants()
                        .text(time)
                        .filter(text -> text.matches(".*\\d(Z|[+-][\\d:]+)"))
                        .isPresent();
    }

    /** The value converted, and stored as that type. */
    Typed cast(Typed value, PostgresType type) {
        if (value.is(PostgresType.UNKNOWN)) {
            Typed read = read(value, type);
            return read.is(PostgresType.UNKNOWN)
                    ? builder.cast(read, type.sqlType()).as(type)
                    : read;
        }
        if (value.is(type)) {
            // Without its cast, a number in ORDER BY would name a column.
            return type == PostgresType.NUMERIC
                    ? value
                    : value.expression() instanceof Expression.Literal
                            ? builder.cast(value, type.sqlType()).as(type)
                            : builder.storeAs(value, type.sqlType());
        }
        if (type == PostgresType.TEXT || type == PostgresType.BPCHAR) {
            return toText(value).as(type);
        }
        if (value.is(PostgresType.TEXT) || value.is(PostgresType.BPCHAR)) {
            return Constants.literal(value.expression())
                    .filter(literal -> literal.kind().equals("STRING"))
                    .map(literal -> cast(literals.translate(literal), type))
                    .orElseGet(() -> fromText(toText(value), type));
        }
        if (type == PostgresType.NUMERIC && value.type().isFloat()) {
            return numerics.fromFloat(value);
        }
        if (type == PostgresType.TIMESTAMPTZ && value.type().isDateOrTimestamp() && !zone.isModelZone()) {
            return zone.toInstant(value);
        }
        if (value.is(PostgresType.TIMESTAMPTZ) && (type == PostgresType.TIME || !zone.isModelZone())) {
            return cast(zone.toLocal(value), type);
        }
        if (value.isInexact() && type == PostgresType.FLOAT8) {
            return Typed.of(value.expression(), SqlType.DOUBLE);
        }
        return builder.cast(
                value.isInexact() && type.isInteger() ? numerics.round("round", value, 0) : value, type.sqlType());
    }

    /** Like {@link #cast}, but it leaves to DuckDB what that does by itself beside a value of the type. */
    Typed coerce(Typed value, PostgresType type) {
        if (value.is(PostgresType.UNKNOWN)) {
            return read(value, type).as(type);
        }
        if (value.is(PostgresType.TIMESTAMP) && type == PostgresType.TIMESTAMPTZ && zone.isModelZone()) {
            // DuckDB does not convert nanoseconds by itself.
            return builder.storeAs(value, SqlType.TIMESTAMP).as(type);
        }
        boolean implied = value.is(type)
                || (value.type().isNumber() && type.isNumber() && !(value.isInexact() && type == PostgresType.FLOAT4))
                || (value.type().isDateOrTimestamp() && (type == PostgresType.TIMESTAMP || zone.isModelZone()));
        return implied ? value.as(type) : cast(value, type);
    }

    private Typed read(Typed value, PostgresType type) {
        return value.expression() instanceof Expression.Literal literal && !value.isNull()
                ? literals.read(value, literal, type)
                : value;
    }

    private Typed fromText(Typed text, PostgresType type) {
        if (type == PostgresType.NUMERIC) {
            return builder.guard(
                    builder.cast(text, SqlType.DOUBLE).as(type).with(Typed.Precision.APPROXIMATE),
                    "Text with more than 15 digits needs a cast with a scale, such as numeric(38, 10).",
                    "regexp_matches($1, '[1-9](\\.?\\d){14,}\\.?[1-9]')",
                    text);
        }
        if (type == PostgresType.BYTEA) {
            return builder.guard(
                    builder.build(type, "encode($1)", text),
                    "Text with a backslash cannot be cast to bytea. Use decode.",
                    "contains($1, '\\')",
                    text);
        }
        Typed value = builder.cast(text, type.sqlType());
        if (type.isInteger()) {
            return builder.guard(value, "The text is not a valid integer.", "regexp_matches($1, '[^\\d\\s+-]')", text);
        }
        if (!type.isDateOrTimestamp()) {
            return value;
        }
        Typed local = Typed.text(LiteralTranslator.LOCAL_TIME);
        return builder.guard(
                type == PostgresType.TIMESTAMPTZ && !zone.isModelZone()
                        ? builder.build(
                                type,
                                "CASE WHEN regexp_full_match($1, $2) THEN $3 ELSE CAST($1 AS TIMESTAMPTZ) END",
                                text,
                                local,
                                zone.toInstant(text))
                        : value,
                "The text is not a time such as 2024-01-31 12:00:00.123456. Use to_date or to_timestamp.",
                "NOT regexp_full_match($1, $2)",
                text,
                Typed.text(LiteralTranslator.LOCAL_TIME + "|" + LiteralTranslator.ABSOLUTE_TIME));
    }

    Typed toText(Typed value) {
        PostgresType text = PostgresType.TEXT;
        return switch (value.type()) {
            case TEXT -> value;
            case UNKNOWN -> value.hasNoValue() ? cast(value, text) : value.as(text);
            case BPCHAR -> builder.build(text, "rtrim($1, ' ')", value);
            case NUMERIC -> {
                if (value.precision() != Typed.Precision.SAME_SCALE) {
                    throw Refusal.of(
                            "the text of a number whose digits after the point vary",
                            "Round it first, or use to_char.");
                }
                // DuckDB prints no zero before the point if the type has no digit there.
                SqlType stored = value.stored();
                boolean fraction = stored.isDecimal() && stored.scale() == stored.precision();
                yield builder.cast(
                        fraction ? builder.cast(value, SqlType.decimal(MAX_DIGITS, stored.scale())) : value,
                        SqlType.VARCHAR);
            }
            case FLOAT8 -> builder.build(text, FLOAT_TEXT, value);
            case BYTEA -> builder.build(text, "'\\x' || lower(hex($1))", value);
            case INTERVAL -> builder.build(text, INTERVAL_TEXT, value);
            case TIMESTAMPTZ ->
                zone.isModelZone()
                        ? builder.cast(value, SqlType.VARCHAR)
                        : builder.build(
                                text,
                                "CAST($1 AS VARCHAR) || coalesce($2, '')",
                                zone.toLocal(value),
                                zone.offsetText(value));
            case FLOAT4 -> throw Refusal.of("the text of a real", "Round it as a numeric first.");
            case ARRAY, RECORD -> throw Refusal.of("the text of an array or a row", "Use array_to_string or concat.");
            case BOOL, INT2, INT4, INT8, DATE, TIMESTAMP, TIME, UUID, JSON, OTHER ->
                builder.cast(value, SqlType.VARCHAR);
        };
    }

    /** The text that {@code concat} and {@code format} make of a value. */
    Typed print(Typed value) {
        return switch (value.type()) {
            case BOOL -> builder.build(PostgresType.TEXT, "left(CAST($1 AS VARCHAR), 1)", value);
            case BPCHAR -> value.as(PostgresType.TEXT);
            default -> toText(value);
        };
    }
}
