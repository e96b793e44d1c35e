package dev.galena.query.postgres;

import dev.galena.sql.Expression;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Translates a call of a function or an operator by its {@link Overload}. */
final class FunctionTranslator {
    /** DuckDB's own functions that do not depend on the zone in which an instant is read. */
    private static final Pattern ZONE_FREE =
            Pattern.compile("epoch\\w*|isinf|if|ifnull|typeof|hash|list_\\w+|contains|struct_pack|row");
    /** Those that read only its local date and time. */
    private static final Pattern LOCAL_FIELDS = Pattern.compile(
            "(iso)?year|quarter|month(name)?|week\\w*|yearweek|day\\w*|isodow|hour|minute|second|date|last_day|strftime");

    private static final Pattern CATALOG_FUNCTION = Pattern.compile("(?!pg_typeof)(pg|has|inet)_\\w+");

    private final ExpressionBuilder builder;
    private final Zone zone;
    private final CastTranslator casts;
    private final CommonType common;
    private final NumericFunctions numerics;
    private final TimeFunctions times;
    private final TextFunctions texts;
    private final Map<String, String> sessionValues;
    private final BiFunction<String, List<Typed>, Typed> postgres;

    /** @param postgres translates a template in PostgreSQL's SQL */
    FunctionTranslator(
            ExpressionBuilder builder,
            Zone zone,
            CastTranslator casts,
            CommonType common,
            NumericFunctions numerics,
            Map<String, String> sessionValues,
            BiFunction<String, List<Typed>, Typed> postgres) {
        this.builder = builder;
        this.zone = zone;
        this.casts = casts;
        this.common = common;
        this.numerics = numerics;
        this.sessionValues = sessionValues;
        this.postgres = postgres;
        times = new TimeFunctions(builder, zone, casts);
        texts = new TextFunctions(builder, casts, common, postgres);
    }

    Typed translate(Invocation call) {
        String name = call.name();
        if (CATALOG_FUNCTION.matcher(name).matches()) {
            throw Refusal.of(name + " in a query of the data", "Call it in a query of its own.");
        }
        if (!Overload.exists(name) || isDuckDbRounding(call)) {
            return duckDb(name.equals(TokenRewriter.FULL_MATCH) ? call.withName("regexp_full_match") : call);
        }
        Optional<Overload> overload = Overload.resolve(name, call.arguments(), builder.constants());
        if (overload.isPresent()) {
            return apply(overload.get(), name.equals("every") ? call.withName("bool_and") : call);
        }
        // PostgreSQL has no overload for a type that it lacks. Asking for the type fails if it is not known.
        if (call.arguments().stream()
                .anyMatch(argument -> argument.is(PostgresType.OTHER)
                        && !argument.stored().name().isEmpty())) {
            return duckDb(call);
        }
        throw Refusal.ofCall(name, call.arguments());
    }

    /** Only DuckDB rounds a float to digits. As an overload it would also win for integers. */
    private static boolean isDuckDbRounding(Invocation call) {
        return call.name().matches("round|trunc")
                && call.arguments().size() == 2
                && call.argument(0).type().isFloat();
    }

    private Typed apply(Overload overload, Invocation written) {
        for (int i = 0; i < written.arguments().size(); i++) {
            if (written.argument(i).hasNoValue() && overload.standIn(i).isPresent()) {
                return withoutConstant(overload, written, i);
            }
        }
        String body = overload.body();
        boolean narrowsIntegers = !written.manyRows() && !body.equals("@arithmetic");
        Invocation call =
                written.withArguments(IntStream.range(0, written.arguments().size())
                        .mapToObj(i -> overload.parameterType(i)
                                .map(type -> convert(written.argument(i), type, narrowsIntegers))
                                .orElse(written.argument(i)))
                        .toList());
        Typed[] arguments = call.arguments().toArray(Typed[]::new);
        Typed value;
        if (body.startsWith("@")) {
            value = special(body.substring(1), call);
        } else if (body.startsWith(":= ")) {
            value = postgres.apply(body.substring(3), call.arguments());
        } else if (body.startsWith("= ")) {
            value = builder.build(
                    PostgresType.OTHER,
                    body.substring(2).replace("$0", "$" + (arguments.length + 1)),
                    Stream.concat(Stream.of(arguments), Stream.of(call.asWritten(builder)))
                            .toArray(Typed[]::new));
        } else {
            value = call.asWritten(builder);
        }
        Typed result = overload.withResultType(value, call.arguments()).resolved();
        if (call.name().equals("sum") && result.isInexact()) {
            result = result.with(Typed.Precision.APPROXIMATE);
        } else if (overload.result().equals("quotient") && !call.argument(0).isInexact()) {
            builder.repeat(call.argument(0), 1);
            result = result.asQuotientOf(translate(call.withName("sum")), translate(call.withName("count")));
        }
        return overload.failsIf().isEmpty()
                ? result
                : builder.guard(result, overload.error(), overload.failsIf(), arguments);
    }

    /** A call that is NULL, because a constant that its translation needs is NULL or has no value yet. */
    private Typed withoutConstant(Overload overload, Invocation call, int index) {
        List<Typed> arguments = new ArrayList<>(call.arguments());
        arguments.set(index, Typed.text(overload.standIn(index).orElseThrow()).as(PostgresType.UNKNOWN));
        Typed result = apply(overload, call.withArguments(arguments));
        Typed constant =
                casts.cast(call.argument(index), overload.parameterType(index).orElseThrow());
        return builder.build(result.type(), "CASE WHEN $1 IS NOT NULL THEN $2 END", constant, result)
                .like(result);
    }

    /** Casts as little as it can, so that a call still matches the same one in the model. */
    private Typed convert(Typed argument, PostgresType type, boolean narrowsIntegers) {
        if (type == PostgresType.ARRAY) {
            return argument;
        }
        if (type == PostgresType.TEXT) {
            return casts.toText(argument);
        }
        if (!argument.type().isNumber() || (argument.is(PostgresType.FLOAT4) && type == PostgresType.FLOAT8)) {
            return argument.is(type) ? argument : casts.cast(argument, type);
        }
        boolean narrow = narrowsIntegers && type.isInteger() && !(argument.expression() instanceof Expression.Literal);
        return narrow ? builder.storeAs(argument.as(type), type.sqlType()) : argument.as(type);
    }

    private Typed special(String handler, Invocation call) {
        List<Typed> arguments = call.arguments();
        return switch (handler) {
            case "arithmetic" -> numerics.calculate(call.name(), call.argument(0), call.argument(1));
            case "round" -> numerics.round(call.name(), call.argument(0), arguments.size() == 1 ? 0 : digits(call));
            case "choice" ->
                arguments.isEmpty()
                        ? duckDb(call)
                        : common.choice(arguments, parts -> call.rebuild().apply(call.name(), parts));
            case "nullif" -> nullIf(call);
            case "default" -> withDefault(call);
            case "ordered_set" -> orderedSet(call);
            case "sum_intervals" -> times.sum(call);
            case "average_intervals" ->
                postgres.apply("$1 / nullif($2, 0)", List.of(times.sum(call), translate(call.withName("count"))));
            case "string_agg" -> texts.stringAggregate(call);
            case "shift" -> times.shift(call);
            case "extract" -> times.extract(call);
            case "truncate" -> times.truncate(call);
            case "timezone" -> times.atTimeZone(call);
            case "clock" -> times.clock(call.name());
            case "series" -> times.series(call);
            case "parse" -> new DateTimeFormat(builder, zone, casts).parse(call);
            case "to_char" ->
                call.argument(0).type().isNumber()
                        ? NumberFormat.format(call, builder, numerics)
                        : new DateTimeFormat(builder, zone, casts).format(call);
            case "like" -> texts.like(call);
            case "regex" -> texts.regex(call);
            case "concatenate" -> texts.concatenate(call);
            case "concat" ->
                call.withArguments(arguments.stream().map(casts::print).toList())
                        .asWritten(builder)
                        .as(PostgresType.TEXT);
            case "format" -> texts.format(call);
            case "split_part" -> texts.splitPart(call);
            case "encode" -> texts.encode(call);
            case "json" -> texts.jsonField(call);
            case "array_to_string" -> texts.arrayToString(call);
            case "arrays" -> arrays(call);
            case "session" -> builder.cast(Typed.text(sessionValue(call.name())), SqlType.VARCHAR);
            case "array_agg" -> arrayAggregate(call);
            case "typeof" -> builder.cast(Typed.text(call.argument(0).typeName()), SqlType.VARCHAR);
            case "duckdb" -> duckDb(call);
            default -> throw Refusal.of("the function " + call.name(), "");
        };
    }

    private int digits(Invocation call) {
        return builder.constants()
                .integer(call.argument(1))
                .orElseThrow(() -> Refusal.of(call.name() + " to digits that are not a constant", ""));
    }

    private String sessionValue(String name) {
        return Optional.ofNullable(sessionValues.get(name))
                .orElseThrow(() -> Refusal.of(name + " outside a session", ""));
    }

    /** Its type is the first argument's, after the conversion that comparing it needs. */
    private Typed nullIf(Invocation call) {
        Typed first = call.argument(0);
        PostgresType other = call.argument(1).type();
        boolean converted = first.is(PostgresType.UNKNOWN)
                || (first.type().isNumber() && !first.type().isFloat() && other.isNumber() && !other.isInteger());
        PostgresType type = other.isFloat() && !first.is(PostgresType.UNKNOWN) ? PostgresType.FLOAT8 : other;
        Typed value =
                !converted ? first : other == PostgresType.UNKNOWN ? casts.toText(first) : casts.cast(first, type);
        List<Typed> compared = common.comparable(List.of(value, call.argument(1)));
        if (compared.get(0).expression().equals(value.expression())) {
            return call.withArguments(compared).asWritten(builder).like(value);
        }
        builder.repeat(value, 1);
        return builder.build(
                        value.type(),
                        "CASE WHEN $1 = $2 THEN NULL ELSE $3 END",
                        compared.get(0),
                        compared.get(1),
                        value)
                .like(value);
    }

    /** DuckDB would convert the default of {@code lag} or {@code lead} to the value's type. */
    private Typed withDefault(Invocation call) {
        List<Typed> pair = List.of(call.argument(0), call.argument(2));
        Typed result = common.choice(pair, parts -> parts.get(0));
        List<Typed> unified = common.unify(pair);
        return call.withArguments(
                        List.of(builder.storeAs(unified.get(0), result.stored()), call.argument(1), unified.get(1)))
                .asWritten(builder)
                .like(result);
    }

    private Typed arrayAggregate(Invocation call) {
        Typed element = builder.storeIntegerExactly(call.argument(0).resolved());
        if (element.is(PostgresType.ARRAY)) {
            throw Refusal.of("an array of arrays", "Use list(…).");
        }
        // With DISTINCT, DuckDB sorts only by the argument itself.
        List<Typed> keys = call.orderKeys().stream()
                .map(key -> key.expression().equals(call.argument(0).expression()) ? element : key)
                .toList();
        return call.withArguments(List.of(element))
                .withOrderKeys(keys)
                .asWritten(builder)
                .asArrayOf(element.type())
                .with(element.precision());
    }

    private Typed orderedSet(Invocation call) {
        if (call.orderKeys().size() != 1
                || call.arguments().size() != (call.name().equals("mode") ? 0 : 1)) {
            return duckDb(call);
        }
        Typed key = call.orderKeys().get(0);
        Typed value = call.name().equals("quantile_cont") && key.type().isNumber()
                ? casts.cast(key, PostgresType.FLOAT8)
                : key;
        Typed result = call.withOrderKeys(List.of(value)).asWritten(builder);
        return call.arguments().stream().anyMatch(fraction -> fraction.is(PostgresType.ARRAY))
                ? result.asArrayOf(value.type()).with(value.precision())
                : result.like(value);
    }

    /** No element equals NULL in PostgreSQL, and two NULL arrays concatenate to NULL. */
    private Typed arrays(Invocation call) {
        Typed[] sides = common.unify(call.arguments()).toArray(Typed[]::new);
        return switch (call.name()) {
            case "array_cat" ->
                builder.build(
                                PostgresType.ARRAY,
                                "CASE WHEN $1 IS NOT NULL OR $2 IS NOT NULL THEN list_concat($1, $2) END",
                                sides)
                        .like(sides[0])
                        .with(sides[0].precision().worse(sides[1].precision()).worse(Typed.Precision.EXACT));
            case "&&" -> builder.build(PostgresType.BOOL, "list_has_any($1, $2)", sides);
            case "<@" -> arrays(call.withName("@>").withArguments(List.of(sides[1], sides[0])));
            default ->
                builder.build(
                        PostgresType.BOOL,
                        "CASE WHEN $1 IS NOT NULL THEN list_has_all($1, $2) AND list_count($2) = len($2) END",
                        sides);
        };
    }

    /** A function of DuckDB's own would read an instant in the model's zone, and not the session's. */
    private Typed duckDb(Invocation call) {
        if (zone.isModelZone()
                || call.manyRows()
                || ZONE_FREE.matcher(call.name()).matches()
                || call.arguments().stream().noneMatch(argument -> argument.is(PostgresType.TIMESTAMPTZ))) {
            return call.asDuckDb(builder);
        }
        boolean printsZone = call.arguments().stream()
                .flatMap(argument -> builder.constants().text(argument).stream())
                .anyMatch(format -> format.matches("(?is).*%z.*"));
        if (printsZone || !LOCAL_FIELDS.matcher(call.name()).matches()) {
            throw Refusal.of(
                    "DuckDB's " + call.name() + " of a timestamptz in the session's time zone",
                    "Cast the argument to timestamp, or SET TIME ZONE to the model's.");
        }
        return call.withArguments(call.arguments().stream().map(zone::fields).toList())
                .asDuckDb(builder);
    }
}
