package dev.galena.server.postgres.session;

import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import dev.galena.sql.Token;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** A command's tokens, taken from front to back. */
final class TokenReader {
    private final String sql;
    private final List<Token> tokens;
    private int position;

    TokenReader(String sql, List<Token> tokens) {
        this.sql = sql;
        this.tokens = tokens;
    }

    boolean isAtEnd() {
        return position == tokens.size();
    }

    /** Whether these keywords or symbols come next. Consumes nothing. */
    boolean peek(String... keywords) {
        for (int index = 0; index < keywords.length; index++) {
            if (position + index >= tokens.size()
                    || !tokens.get(position + index).is(keywords[index])) {
                return false;
            }
        }
        return true;
    }

    /** Consumes these keywords if they come next, and returns whether they did. */
    boolean take(String... keywords) {
        boolean seen = peek(keywords);
        position += seen ? keywords.length : 0;
        return seen;
    }

    boolean takeAny(String... choices) {
        return Stream.of(choices).anyMatch(this::take);
    }

    Token next() {
        if (isAtEnd()) {
            throw unexpected();
        }
        return tokens.get(position++);
    }

    String name() {
        if (!isAtEnd() && !tokens.get(position).isName()) {
            throw unexpected();
        }
        return next().value();
    }

    OptionalLong number() {
        return !isAtEnd() && tokens.get(position).text().matches("\\d{1,18}")
                ? OptionalLong.of(Long.parseLong(next().text()))
                : OptionalLong.empty();
    }

    /** Consumes the remaining tokens, and returns their text. */
    String rest() {
        String rest = sql.substring(next().start());
        position = tokens.size();
        return rest;
    }

    void requireEnd() {
        if (!isAtEnd()) {
            throw unexpected();
        }
    }

    PostgresException unexpected() {
        return new PostgresException(
                SqlState.SYNTAX_ERROR,
                isAtEnd()
                        ? "The command ends too early."
                        : "The command cannot have " + tokens.get(position).text() + " there.");
    }
}
