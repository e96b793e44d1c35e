package dev.galena.server.postgres.types;

import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import dev.galena.sql.Token;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Interprets the parameter placeholders of a statement, such as {@code $1}. */
public final class Placeholders {
    private static final int MAX_PARAMETERS = 65_535;
    private static final int MAX_TYPE_WORDS = 4;

    private Placeholders() {}

    /** Counted from 0. */
    public static int index(Token parameter) {
        int number = parameter.text().length() > 6
                ? 0
                : Integer.parseInt(parameter.text().substring(1));
        if (number < 1 || number > MAX_PARAMETERS) {
            throw new PostgresException(
                    SqlState.SYNTAX_ERROR, "Parameters are numbered from $1 to $" + MAX_PARAMETERS + ".");
        }
        return number - 1;
    }

    public static BoundParameter argument(Token parameter, List<BoundParameter> arguments) {
        if (index(parameter) >= arguments.size()) {
            throw new PostgresException(SqlState.UNKNOWN_PARAMETER, "No value was given for " + parameter.text() + ".");
        }
        return arguments.get(index(parameter));
    }

    /** Whether a token is the x of {@code ANY(x)} or {@code x::int[]}, where PostgreSQL reads text as an array. */
    public static boolean isArrayPosition(List<Token> tokens, int position) {
        return (position >= 2
                        && (tokens.get(position - 2).is("any")
                                || tokens.get(position - 2).is("all"))
                        && is(tokens, position - 1, "(")
                        && is(tokens, position + 1, ")"))
                || (is(tokens, position + 1, ":") && is(tokens, position + 2, ":") && is(tokens, position + 4, "["));
    }

    /** The type of {@code x::int} or {@code x::int[]}, if the token is that x. */
    public static Optional<WireType> castType(List<Token> tokens, int position) {
        if (!is(tokens, position + 1, ":") || !is(tokens, position + 2, ":")) {
            return Optional.empty();
        }
        // The longest name wins, since "timestamp" also starts "timestamp with time zone".
        for (int end = Math.min(position + 3 + MAX_TYPE_WORDS, tokens.size()); end > position + 3; end--) {
            Optional<WireType> type = ScalarType.named(tokens.subList(position + 3, end).stream()
                            .map(Token::value)
                            .collect(Collectors.joining(" ")))
                    .map(WireType::of);
            if (type.isPresent()) {
                // A precision may stand before the words that decide the type, or before the brackets.
                return is(tokens, end, "(")
                        ? Optional.empty()
                        : is(tokens, end, "[") ? type.map(WireType::asArray) : type;
            }
        }
        return Optional.empty();
    }

    private static boolean is(List<Token> tokens, int position, String mark) {
        return position < tokens.size() && tokens.get(position).is(mark);
    }
}
