package dev.galena.query.postgres;

import dev.galena.sql.Expression;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.time.LocalTime;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The functions of dates and times that depend on a field's name or on the session's zone. */
final class TimeFunctions {
    private static final Set<String> DAY_OR_LONGER = Set.of("day", "week", "month", "quarter", "year", "decade");
    private static final Set<String> SAME_FIELDS = Set.of(
            "minute",
            "hour",
            "day",
            "dow",
            "isodow",
            "doy",
            "week",
            "month",
            "quarter",
            "year",
            "isoyear",
            "decade",
            "century",
            "millennium");
    /** Matching a longer text with these patterns could overflow the stack. */
    private static final int MAX_DESCRIPTION = 100;

    private static final Pattern WHOLE_DAYS =
            Pattern.compile("(?i)\\s*-?0*[1-9]\\d*\\s*(day|week|mon|month|year)s?\\s*");
    private static final Pattern UNDER_DAYS =
            Pattern.compile("(?i)(\\s*-?\\d+\\s*(hour|min|minute|sec|second)s?)+\\s*");

    private final ExpressionBuilder builder;
    private final Zone zone;
    private final CastTranslator casts;

    TimeFunctions(ExpressionBuilder builder, Zone zone, CastTranslator casts) {
        this.builder = builder;
        this.zone = zone;
        this.casts = casts;
    }

    private String field(Invocation call) {
        String name = Sql.fold(builder.constants().requireText(call.argument(0), "a field of " + call.name()));
        return name.equals("centuries") ? "century" : name.replaceFirst("(?<=[a-z]{3})s$", "");
    }

    /** {@code extract} gives a numeric, and {@code date_part} a double. */
    Typed extract(Invocation call) {
        String field = field(call);
        Typed value = call.argument(1);
        boolean numeric = call.name().equals("extract");
        Typed name = Typed.text(field);
        Typed result;
        if (field.equals("epoch")) {
            boolean instant = value.is(PostgresType.TIMESTAMP) || value.is(PostgresType.TIMESTAMPTZ);
            String exact = instant
                    ? NumericFunctions.EPOCH
                    : value.is(PostgresType.DATE) ? "CAST(epoch($1) AS BIGINT)" : "CAST(epoch($1) AS DECIMAL(38,6))";
            result = builder.build(PostgresType.NUMERIC, numeric ? exact : "epoch($1)", value);
        } else if (field.matches("(milli|micro)?second") && !(numeric && value.is(PostgresType.DATE))) {
            String unit = field.equals("second") ? " * 0.000001" : field.equals("millisecond") ? " * 0.001" : "";
            result = builder.build(PostgresType.NUMERIC, "date_part('microsecond', $1)" + unit, zone.fields(value));
        } else if (field.startsWith("timezone") && value.is(PostgresType.TIMESTAMPTZ)) {
            String part = field.equals("timezone_hour")
                    ? "$1 // 3600"
                    : field.equals("timezone_minute") ? "$1 // 60 % 60" : "$1";
            result = builder.build(PostgresType.NUMERIC, part, zone.offset(value));
        } else if (SAME_FIELDS.contains(field) && !(value.is(PostgresType.INTERVAL) && field.equals("quarter"))) {
            result = builder.build(PostgresType.NUMERIC, "date_part($1, $2)", name, zone.fields(value));
        } else {
            throw Refusal.of("the field " + field + " of a " + value.type(), "");
        }
        return numeric ? result : builder.storeAs(result.as(PostgresType.FLOAT8), SqlType.DOUBLE);
    }

    /** PostgreSQL takes a date for its midnight in the session's zone, and so returns an instant. */
    Typed truncate(Invocation call) {
        String field = field(call);
        Typed value = call.argument(1);
        boolean daily = DAY_OR_LONGER.contains(field);
        if ((!daily && !field.matches("(milli|micro)?second|minute|hour"))
                || (value.is(PostgresType.INTERVAL) && field.equals("week"))) {
            throw Refusal.of("date_trunc of a " + value.type() + " to the " + field, "");
        }
        if (value.is(PostgresType.DATE)) {
            return casts.cast(truncate(field, value).as(PostgresType.TIMESTAMP), PostgresType.TIMESTAMPTZ);
        }
        if (!value.is(PostgresType.TIMESTAMPTZ)) {
            return truncate(field, value);
        }
        Zone in = call.arguments().size() == 3 ? named(call.argument(2)) : zone;
        // DuckDB goes wrong where the time that it truncates to is repeated.
        boolean repeats = in.transitions()
                .anyMatch(change -> change.isOverlap()
                        && (daily
                                ? change.getDateTimeAfter().toLocalTime().equals(LocalTime.MIDNIGHT)
                                : field.equals("hour")));
        if (in.isModelZone() && !repeats) {
            return truncate(field, value);
        }
        if (daily || in.isFixed() || (field.equals("hour") && !repeats)) {
            return in.toInstant(truncate(field, in.toLocal(value)));
        }
        if (!field.equals("hour")
                || in.transitions().allMatch(change -> change.getOffsetAfter().getTotalSeconds() % 3600 == 0)) {
            return in.utc().toInstant(truncate(field, in.utc().toLocal(value)));
        }
        builder.repeat(value, 1);
        return builder.build(PostgresType.TIMESTAMPTZ, "$1 - ($2 - date_trunc('hour', $2))", value, in.toLocal(value));
    }

    private Typed truncate(String field, Typed value) {
        return builder.build(value.type(), "date_trunc($1, $2)", Typed.text(field), value);
    }

    Typed atTimeZone(Invocation call) {
        Typed value = call.argument(1);
        if (Constants.literal(call.argument(0).expression()).isEmpty()) {
            return builder.guard(
                    call.asWritten(builder)
                            .as(value.is(PostgresType.TIMESTAMP) ? PostgresType.TIMESTAMPTZ : PostgresType.TIMESTAMP),
                    "A time zone that is not a constant must be UTC or a region, such as Europe/Paris.",
                    "NOT contains($1, '/') AND upper($1) <> 'UTC'",
                    call.argument(0));
        }
        Zone named = named(call.argument(0));
        return value.is(PostgresType.TIMESTAMP) ? named.toInstant(value) : named.toLocal(value);
    }

    private Zone named(Typed name) {
        return zone.named(builder.constants().requireText(name, "a time zone"));
    }

    /** Adds an interval to an instant: its months and then its days on the local calendar, and the rest as elapsed time. */
    Typed shift(Invocation call) {
        Typed instant = call.argument(0);
        Typed interval = call.argument(1);
        String add = "$1 " + call.name() + " $2";
        String text = describe(interval);
        if (UNDER_DAYS.matcher(text).matches() || (zone.isFixed() && zone.isModelZone())) {
            return builder.build(PostgresType.TIMESTAMPTZ, add, instant, interval);
        }
        if (WHOLE_DAYS.matcher(text).matches() || zone.isFixed()) {
            return zone.toInstant(builder.build(PostgresType.TIMESTAMP, add, zone.toLocal(instant), interval));
        }
        for (String calendarPart :
                List.of("to_months(CAST(year($1) * 12 + month($1) AS INTEGER))", "to_days(CAST(day($1) AS INTEGER))")) {
            Typed part = builder.build(PostgresType.INTERVAL, calendarPart, interval);
            builder.repeat(instant, 1);
            builder.repeat(part, 2);
            Typed moved = zone.toInstant(builder.build(PostgresType.TIMESTAMP, add, zone.toLocal(instant), part));
            instant = builder.build(
                    PostgresType.TIMESTAMPTZ,
                    "CASE WHEN $1 = INTERVAL '0 days' THEN $2 ELSE $3 END",
                    part,
                    instant,
                    moved);
        }
        return builder.build(
                PostgresType.TIMESTAMPTZ,
                add,
                instant,
                builder.build(PostgresType.INTERVAL, "$1 - date_trunc('day', $1)", interval));
    }

    /** A constant interval's text, such as "7 days"; empty for any other. */
    private String describe(Typed interval) {
        Expression expression = interval.expression();
        List<Expression.Literal> literals = expression.collect(Expression.Literal.class);
        if (literals.size() != 1 || !expression.columns().isEmpty()) {
            return "";
        }
        String text = builder.constants().valueOf(literals.get(0));
        if (text.length() > MAX_DESCRIPTION) {
            return "";
        }
        if (expression instanceof Expression.Call call && PostgresParser.isIntervalLiteral(call)) {
            return text + " " + call.name().substring("to_".length());
        }
        return Constants.literal(expression).isPresent() ? text : "";
    }

    /** DuckDB has no sum of intervals. Months, days and time are added apart, as in PostgreSQL. */
    Typed sum(Invocation call) {
        if (call.isDistinct()) {
            throw Refusal.of(call.name() + " of distinct intervals", "Select them in a subquery.");
        }
        builder.repeat(call.asWritten(builder), 3);
        return builder.build(
                PostgresType.INTERVAL,
                "to_months(CAST($1 AS INTEGER)) + to_days(CAST($2 AS INTEGER)) + to_microseconds(CAST($3 AS BIGINT))",
                Stream.of("year($1) * 12 + month($1)", "day($1)", "epoch_us($1 - date_trunc('day', $1))")
                        .map(part -> builder.build(PostgresType.INT8, part, call.argument(0)))
                        .map(part -> call.withName("sum")
                                .withArguments(List.of(part))
                                .asWritten(builder))
                        .toArray(Typed[]::new));
    }

    Typed clock(String name) {
        PostgresType type = switch (name) {
            case "localtimestamp" -> PostgresType.TIMESTAMP;
            case "localtime" -> PostgresType.TIME;
            default -> PostgresType.DATE;
        };
        return type == PostgresType.DATE && zone.isModelZone()
                ? builder.build(type, "today()")
                : casts.cast(builder.build(PostgresType.TIMESTAMPTZ, "now()"), type);
    }

    /** A series of instants. Steps of days follow the session's calendar. */
    Typed series(Invocation call) {
        String step = describe(call.argument(2));
        if (zone.isModelZone() || UNDER_DAYS.matcher(step).matches()) {
            return builder.build(PostgresType.TIMESTAMPTZ, "unnest($1)", call.asWritten(builder));
        }
        if (!WHOLE_DAYS.matcher(step).matches()) {
            throw Refusal.of(
                    "this step of generate_series in the session's time zone", "Cast the bounds to timestamp.");
        }
        Typed instant = zone.toInstant(Typed.of(new Expression.Column("galena_time"), SqlType.TIMESTAMP));
        Typed series = builder.build(
                PostgresType.TIMESTAMPTZ,
                "unnest(list_transform(generate_series($1, $2, $3), lambda galena_time: $4))",
                zone.toLocal(call.argument(0)),
                zone.toLocal(call.argument(1)),
                call.argument(2),
                instant);
        return Typed.of(series.expression(), SqlType.TIMESTAMPTZ);
    }
}
