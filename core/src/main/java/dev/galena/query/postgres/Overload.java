package dev.galena.query.postgres;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One signature of a function or an operator. The resource {@code functions.txt} lists them, and explains the parts. */
record Overload(List<String> parameters, String result, String body, String failsIf, String error) {
    private static final Pattern LINE = Pattern.compile("(.+?)\\((.*?)\\) (\\S+) ?(.*?)(?: ?! (.*) ! (.*))?");
    private static final Map<String, List<Overload>> BY_NAME = load();
    private static final int EXACT = 100;

    private static Map<String, List<Overload>> load() {
        Map<String, List<Overload>> overloads = new HashMap<>();
        for (String line : read().lines()
                .filter(text -> !text.isBlank() && !text.startsWith("#"))
                .toList()) {
            Matcher parts = LINE.matcher(line);
            if (!parts.matches()) {
                throw new IllegalStateException("functions.txt has a malformed line: " + line);
            }
            List<String> parameters = parts.group(2).isEmpty()
                    ? List.of()
                    : List.of(parts.group(2).split(", "));
            int count = parameters.stream()
                    .mapToInt(choices -> choices.split("\\|", -1).length)
                    .max()
                    .orElse(1);
            for (int i = 0; i < count; i++) {
                int index = i;
                Overload overload = new Overload(
                        parameters.stream()
                                .map(choices -> choice(choices, index))
                                .toList(),
                        choice(parts.group(3), index),
                        parts.group(4),
                        Objects.requireNonNullElse(parts.group(5), ""),
                        Objects.requireNonNullElse(parts.group(6), ""));
                Stream.of(parts.group(1).split(" ", -1))
                        .forEach(name -> overloads
                                .computeIfAbsent(name, key -> new ArrayList<>())
                                .add(overload));
            }
        }
        return overloads;
    }

    private static String read() {
        try (InputStream text = Objects.requireNonNull(Overload.class.getResourceAsStream("functions.txt"))) {
            return new String(text.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    private static String choice(String choices, int index) {
        String[] each = choices.split("\\|", -1);
        return each[each.length == 1 ? 0 : index];
    }

    static boolean exists(String name) {
        return BY_NAME.containsKey(name);
    }

    /** Chooses as PostgreSQL does: the most exact types, and then the most preferred ones. */
    static Optional<Overload> resolve(String name, List<Typed> arguments, Constants constants) {
        List<PostgresType> known = arguments.stream()
                .map(Typed::type)
                .filter(type -> type != PostgresType.UNKNOWN)
                .toList();
        // Beside one typed operand, an untyped one is first taken to be of the same type.
        Optional<PostgresType> assumed =
                name.matches("\\W+") && known.size() == 1 ? Optional.of(known.get(0)) : Optional.empty();
        Optional<Overload> best = Optional.empty();
        int bestScore = -1;
        for (Overload overload : BY_NAME.getOrDefault(name, List.of())) {
            int score = overload.score(arguments, assumed, constants);
            if (score > bestScore) {
                best = Optional.of(overload);
                bestScore = score;
            }
        }
        return best;
    }

    /** Negative if the arguments do not fit. */
    private int score(List<Typed> arguments, Optional<PostgresType> assumed, Constants constants) {
        if (parameters.equals(List.of("..."))) {
            return 0;
        }
        if (parameters.size() != arguments.size()) {
            return -1;
        }
        int score = 0;
        for (int i = 0; i < arguments.size(); i++) {
            Typed argument = arguments.get(i);
            PostgresType type = parameterType(i).orElse(argument.type());
            if (!argument.type().coercesTo(type)
                    || (parameters.get(i).equals("positive")
                            && (!argument.type().isInteger()
                                    || constants.integer(argument).orElse(0) <= 0))) {
                return -1;
            }
            if (argument.is(type)) {
                score += EXACT;
            } else if (argument.is(PostgresType.UNKNOWN)) {
                score += assumed.equals(Optional.of(type))
                        ? 5
                        : type == PostgresType.TEXT ? 3 : type.isPreferred() ? 1 : 0;
            } else {
                score += type.isPreferred() ? 1 : 0;
            }
        }
        return score;
    }

    /** Absent if the parameter takes any type. */
    Optional<PostgresType> parameterType(int index) {
        String parameter = parameter(index)[0];
        return switch (parameter) {
            case "any", "..." -> Optional.empty();
            case "positive" -> Optional.of(PostgresType.INT4);
            default -> Optional.of(PostgresType.valueOf(parameter.toUpperCase(Locale.ROOT)));
        };
    }

    /** The text that stands in for a constant without a value, so that the call's type can still be told. */
    Optional<String> standIn(int index) {
        return Stream.of(parameter(index)).skip(1).findFirst();
    }

    private String[] parameter(int index) {
        return parameters.get(Math.min(index, parameters.size() - 1)).split("=", -1);
    }

    /** Gives a value this overload's result type. */
    Typed withResultType(Typed value, List<Typed> arguments) {
        Typed.Precision inputs =
                arguments.stream().map(Typed::precision).reduce(Typed.Precision.SAME_SCALE, Typed.Precision::worse);
        Typed numeric = value.as(PostgresType.NUMERIC);
        return switch (result) {
            case "*" -> value;
            case "$1" -> value.like(arguments.get(0));
            case "element" -> value.as(arguments.get(0).element()).with(inputs);
            case "text[]" -> value.asArrayOf(PostgresType.TEXT);
            case "quotient" ->
                numeric.with(arguments.get(0).isInexact() ? Typed.Precision.APPROXIMATE : Typed.Precision.QUOTIENT);
            case "approximate" -> numeric.with(Typed.Precision.APPROXIMATE);
            default -> value.as(PostgresType.valueOf(result.toUpperCase(Locale.ROOT)));
        };
    }
}
