package dev.galena.query.postgres;

import dev.galena.sql.Expression;
import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The functions of text that depend on a pattern, a format or the types of their arguments. */
final class TextFunctions {
    private static final Pattern FORMAT_PART = Pattern.compile("(?s)[^%]+|%(?:([1-9]\\d?)\\$)?(.?)");

    private final ExpressionBuilder builder;
    private final Constants constants;
    private final CastTranslator casts;
    private final CommonType common;
    private final BiFunction<String, List<Typed>, Typed> postgres;

    TextFunctions(
            ExpressionBuilder builder,
            CastTranslator casts,
            CommonType common,
            BiFunction<String, List<Typed>, Typed> postgres) {
        this.builder = builder;
        this.casts = casts;
        this.common = common;
        this.postgres = postgres;
        constants = builder.constants();
    }

    /** Concatenates as a balanced tree, which keeps the expression shallow. */
    static Typed join(List<Typed> pieces, ExpressionBuilder builder) {
        int half = pieces.size() / 2;
        return half == 0
                ? pieces.get(0)
                : builder.build(
                        PostgresType.TEXT,
                        "$1 || $2",
                        join(pieces.subList(0, half), builder),
                        join(pieces.subList(half, pieces.size()), builder));
    }

    Typed concatenate(Invocation call) {
        List<Typed> sides = call.arguments();
        if (sides.stream().anyMatch(side -> side.is(PostgresType.ARRAY))) {
            return postgres.apply(
                    "array_cat($1, $2)",
                    sides.stream()
                            .map(side -> side.is(PostgresType.ARRAY) || side.is(PostgresType.UNKNOWN)
                                    ? side
                                    : common.array(List.of(side)))
                            .toList());
        }
        if (sides.stream().anyMatch(side -> side.is(PostgresType.OTHER))) {
            return call.asDuckDb(builder);
        }
        boolean bytes = sides.stream().anyMatch(side -> side.is(PostgresType.BYTEA))
                && sides.stream().allMatch(side -> side.type().coercesTo(PostgresType.BYTEA));
        return call.withArguments(sides.stream()
                        // DuckDB prints an integer by itself.
                        .map(side -> bytes
                                ? casts.cast(side, PostgresType.BYTEA)
                                : side.type().isInteger() ? side : casts.toText(side))
                        .toList())
                .asWritten(builder)
                .as(bytes ? PostgresType.BYTEA : PostgresType.TEXT);
    }

    /** A backslash is PostgreSQL's default escape. */
    Typed like(Invocation call) {
        if (constants
                .text(call.argument(1))
                .filter(pattern -> !pattern.contains("\\"))
                .isPresent()) {
            return call.asWritten(builder).as(PostgresType.BOOL);
        }
        return builder.build(
                PostgresType.BOOL,
                (call.name().startsWith("!") ? "NOT " : "") + (call.name().endsWith("*") ? "i" : "")
                        + "like_escape($1, $2, '\\')",
                call.argument(0),
                call.argument(1));
    }

    Typed regex(Invocation call) {
        String name = call.name();
        Typed text = call.argument(0);
        String written = constants.requireText(call.argument(1), "a pattern");
        int last = call.arguments().size() - 1;
        Optional<String> option = last > (name.equals("regexp_replace") ? 2 : 1)
                ? Optional.of(constants.requireText(call.argument(last), "an option of a pattern"))
                : Optional.empty();
        if (name.equals("regexp_full_match")) {
            if (option.orElse("").length() > 1) {
                throw Refusal.invalid(option.orElseThrow(), "escape character");
            }
            return builder.build(
                    PostgresType.BOOL,
                    "regexp_full_match($1, $2)",
                    text,
                    Typed.text(Regex.similarTo(written, option.orElse("\\")).pattern()));
        }
        String flags = option.orElse("");
        if (!flags.matches(name.equals("regexp_replace") ? "[gi]*" : "i?")) {
            throw Refusal.of("the flags \"" + flags + "\" of " + name, "");
        }
        Regex regex = Regex.of(written, flags.contains("i"));
        Typed pattern = Typed.text(regex.pattern());
        if (name.matches("regexp_matches|regexp_like")) {
            return builder.build(PostgresType.BOOL, "regexp_matches($1, $2)", text, pattern);
        }
        if (regex.ambiguous()
                || (regex.matchesEmpty() && (flags.contains("g") || name.matches("regexp_(count|split.*)")))) {
            throw Refusal.of(
                    "the pattern \"" + written + "\" in " + name + ", since it can match in several ways",
                    "Start its alternatives with different letters, and let it match at least one character.");
        }
        return switch (name) {
            case "regexp_replace" ->
                builder.build(
                        PostgresType.TEXT,
                        flags.contains("g") ? "regexp_replace($1, $2, $3, 'g')" : "regexp_replace($1, $2, $3)",
                        text,
                        pattern,
                        replacement(call.argument(2), regex));
            case "regexp_count" -> builder.build(PostgresType.INT4, "len(regexp_extract_all($1, $2))", text, pattern);
            case "regexp_split_to_array" ->
                builder.build(PostgresType.ARRAY, "string_split_regex($1, $2)", text, pattern)
                        .asArrayOf(PostgresType.TEXT);
            case "regexp_split_to_table" ->
                builder.build(PostgresType.TEXT, "unnest(string_split_regex($1, $2))", text, pattern);
            case "regexp_match" ->
                builder.build(
                                PostgresType.ARRAY,
                                "CASE WHEN regexp_matches($1, $2) THEN ["
                                        + Sql.list(
                                                IntStream.rangeClosed(Math.min(regex.groups(), 1), regex.groups())
                                                        .boxed()
                                                        .toList(),
                                                TextFunctions::group)
                                        + "] END",
                                text,
                                pattern)
                        .asArrayOf(PostgresType.TEXT);
            default ->
                builder.build(
                        PostgresType.TEXT,
                        group(name.equals("substring") ? Math.min(regex.groups(), 1) : 0),
                        text,
                        pattern);
        };
    }

    /** A group of the first match. Unlike {@code regexp_extract}, this gives NULL if there is none. */
    private static String group(int number) {
        return "regexp_extract_all($1, $2, " + number + ")[1]";
    }

    private Typed replacement(Typed replacement, Regex regex) {
        String text = constants.requireText(replacement, "a replacement");
        return Typed.text(Pattern.compile("(?s)\\\\(.?)").matcher(text).replaceAll(escape -> {
            String next = escape.group(1);
            return Matcher.quoteReplacement(
                    next.matches("[1-9]")
                            ? (Integer.parseInt(next) <= regex.groups() ? escape.group() : "")
                            : next.equals("&") ? "\\0" : next.equals("\\") ? "\\\\" : "\\\\" + next);
        }));
    }

    Typed format(Invocation call) {
        if (call.arguments().isEmpty()) {
            throw Refusal.ofCall(call.name(), call.arguments());
        }
        List<Typed> pieces = new ArrayList<>(List.of(Typed.text("")));
        int index = 0;
        for (MatchResult part : FORMAT_PART
                .matcher(constants.requireText(call.argument(0), "a format"))
                .results()
                .toList()) {
            if (part.group(2) == null || part.group().equals("%%")) {
                pieces.add(Typed.text(part.group(2) == null ? part.group() : "%"));
                continue;
            }
            index = part.group(1) == null ? index + 1 : Integer.parseInt(part.group(1));
            if (!part.group(2).matches("[sL]") || index >= call.arguments().size()) {
                throw Refusal.of(
                        "\"" + part.group() + "\" in this format",
                        "Give an argument for each %s and %L, or use printf.");
            }
            Typed value = casts.print(call.argument(index));
            builder.repeat(value, 1);
            pieces.add(
                    part.group(2).equals("s")
                            ? value
                            : postgres.apply("coalesce(quote_literal($1), 'NULL')", List.of(value)));
        }
        return builder.build(
                PostgresType.TEXT, parts -> Expression.Call.of("concat", parts.toArray(Expression[]::new)), pieces);
    }

    /** With an empty delimiter, PostgreSQL has one field and DuckDB one for each character. */
    Typed splitPart(Invocation call) {
        Typed[] arguments = call.arguments().toArray(Typed[]::new);
        if (constants
                        .text(call.argument(1))
                        .filter(delimiter -> !delimiter.isEmpty())
                        .isPresent()
                && constants.integer(call.argument(2)).orElse(0) != 0) {
            return call.asWritten(builder).as(PostgresType.TEXT);
        }
        return builder.guard(
                builder.build(
                        PostgresType.TEXT,
                        "CASE WHEN $2 = '' THEN repeat($1, CAST(abs($3) = 1 AS INTEGER)) ELSE split_part($1, $2, $3) END",
                        arguments),
                "The position of a field must not be zero.",
                "$3 = 0 AND $1 IS NOT NULL AND $2 IS NOT NULL",
                arguments);
    }

    Typed encode(Invocation call) {
        String format = Sql.fold(constants.requireText(call.argument(1), "a format"));
        return switch (call.name() + " " + format) {
            case "encode hex" -> builder.build(PostgresType.TEXT, "lower(hex($1))", call.argument(0));
            case "encode base64" ->
                builder.build(
                        PostgresType.TEXT,
                        "regexp_replace(to_base64($1), '(.{76})', '\\1' || chr(10), 'g')",
                        call.argument(0));
            case "decode hex" ->
                builder.guard(
                        builder.build(PostgresType.BYTEA, "from_hex($1)", call.argument(0)),
                        "Hexadecimal text needs an even number of digits.",
                        "length($1) % 2 = 1",
                        call.argument(0));
            case "decode base64" -> builder.build(PostgresType.BYTEA, "from_base64($1)", call.argument(0));
            default -> throw Refusal.of(call.name() + " with the format " + format, "");
        };
    }

    /** PostgreSQL takes the text for one key, and DuckDB for a path if it looks like one. */
    Typed jsonField(Invocation call) {
        Typed key = call.argument(1);
        if (key.is(PostgresType.TEXT)) {
            String name = constants.requireText(key, "a key of JSON");
            if (name.isEmpty() || name.equals("*") || name.contains("\"") || name.contains("\\")) {
                throw Refusal.of("the key " + name, "Use json_extract.");
            }
            key = Typed.text("$.\"" + name + "\"");
        }
        return call.name().equals("->")
                ? builder.build(PostgresType.JSON, "json_extract($1, $2)", call.argument(0), key)
                : builder.build(PostgresType.TEXT, "json_extract_string($1, $2)", call.argument(0), key);
    }

    /** A separator that is NULL is empty. */
    Typed stringAggregate(Invocation call) {
        Typed separator = call.argument(1).hasNoValue()
                ? builder.build(PostgresType.TEXT, "coalesce($1, '')", call.argument(1))
                : call.argument(1);
        return call.withArguments(List.of(call.argument(0), separator)).asWritten(builder);
    }

    /** DuckDB prints only some types of elements as PostgreSQL does. */
    Typed arrayToString(Invocation call) {
        PostgresType element = call.argument(0).element();
        if (!element.isInteger() && element != PostgresType.TEXT && element != PostgresType.DATE) {
            throw Refusal.of("array_to_string of " + call.argument(0).typeName(), "Cast the elements to text.");
        }
        return builder.build(
                PostgresType.TEXT,
                "CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN coalesce(array_to_string($1, $2), '') END",
                call.argument(0),
                call.argument(1));
    }
}
