package dev.galena.server.postgres.types;

import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import dev.galena.sql.Token;
import java.util.List;
import java.util.Optional;

/** Interprets the parameter placeholders of a statement, such as {@code $1}. */
public final class Placeholders {
    private static final int MAX_PARAMETERS = 65_535;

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

    /** The type of the elements in {@code x::int[]}, if the token is that x. */
    public static Optional<ScalarType> castElementType(List<Token> tokens, int position) {
        return is(tokens, position + 1, ":") && is(tokens, position + 4, "[")
                ? ScalarType.named(tokens.get(position + 3).value())
                : Optional.empty();
    }

    private static boolean is(List<Token> tokens, int position, String mark) {
        return position < tokens.size() && tokens.get(position).is(mark);
    }
}
