package dev.galena.sql;

import dev.galena.sql.Token.Kind;
import java.util.Optional;

/** The one place that knows where DuckDB's strings, names, numbers and comments start and end. */
record Tokenizer(String sql) {
    /** Returned as the end position of a quote or comment that is never closed. */
    private static final int UNCLOSED = -1;

    Optional<Token> next(int from) {
        int position = from;
        while (position < sql.length()) {
            int end = isSpace(charAt(position)) ? position + 1 : commentEnd(position);
            if (end == position) {
                return Optional.of(tokenAt(position));
            }
            if (end == UNCLOSED) {
                return Optional.of(tokenBetween(Kind.UNCLOSED, position, end));
            }
            position = end;
        }
        return Optional.empty();
    }

    private Token tokenAt(int start) {
        char first = charAt(start);
        if (first == '\'' || first == '"' || first == '`') {
            return tokenBetween(first == '\'' ? Kind.STRING : Kind.QUOTED_NAME, start, quoteEnd(start, false));
        }
        if (charAt(start + 1) == '\'' && "EeXxBbNn".indexOf(first) >= 0) {
            return tokenBetween(Kind.SPECIAL_STRING, start, quoteEnd(start + 1, first == 'E' || first == 'e'));
        }
        if (first == '$') {
            return dollarToken(start);
        }
        if (isDigit(first) || (first == '.' && isDigit(charAt(start + 1)))) {
            return tokenBetween(Kind.NUMBER, start, numberEnd(start));
        }
        if (!isLetter(first)) {
            return tokenBetween(Kind.SYMBOL, start, start + 1);
        }
        // Take the whole word, so that the e of date'...' or the $b$ of a$b$ does not start a string.
        int end = start + 1;
        while (isLetter(charAt(end)) || isDigit(charAt(end)) || charAt(end) == '$') {
            end++;
        }
        return tokenBetween(Kind.WORD, start, end);
    }

    private Token dollarToken(int start) {
        int end = digitsEnd(start + 1);
        if (end > start + 1) {
            return tokenBetween(Kind.PARAMETER, start, end);
        }
        while (isLetter(charAt(end)) || isDigit(charAt(end))) {
            end++;
        }
        if (charAt(end) != '$') {
            return tokenBetween(Kind.SYMBOL, start, start + 1);
        }
        String tag = sql.substring(start, end + 1);
        int close = sql.indexOf(tag, end + 1);
        return tokenBetween(Kind.SPECIAL_STRING, start, close < 0 ? UNCLOSED : close + tag.length());
    }

    private int numberEnd(int start) {
        int end = start;
        while (true) {
            char next = charAt(end);
            boolean exponent = next == 'e' || next == 'E';
            if (isDigit(next) || next == '.') {
                end++;
            } else if ((exponent || (next == '_' && isDigit(charAt(end - 1)))) && isDigit(charAt(end + 1))) {
                end += 2;
            } else if (exponent && (charAt(end + 1) == '+' || charAt(end + 1) == '-') && isDigit(charAt(end + 2))) {
                end += 3;
            } else {
                return end;
            }
        }
    }

    private int digitsEnd(int start) {
        int end = start;
        while (isDigit(charAt(end))) {
            end++;
        }
        return end;
    }

    private int quoteEnd(int start, boolean backslashEscapes) {
        char quote = charAt(start);
        int position = start + 1;
        while (position < sql.length()) {
            char next = charAt(position++);
            if ((next == quote && charAt(position) == quote) || (backslashEscapes && next == '\\')) {
                position++;
            } else if (next == quote) {
                return position;
            }
        }
        return UNCLOSED;
    }

    /** The end of the comment that begins at a position, or that position if none does. Block comments nest. */
    private int commentEnd(int start) {
        int position = start;
        if (sql.startsWith("--", start)) {
            while (position < sql.length() && charAt(position) != '\n' && charAt(position) != '\r') {
                position++;
            }
            return position;
        }
        if (!sql.startsWith("/*", start)) {
            return start;
        }
        int depth = 0;
        do {
            int change = sql.startsWith("/*", position) ? 1 : sql.startsWith("*/", position) ? -1 : 0;
            depth += change;
            position += change == 0 ? 1 : 2;
        } while (depth > 0 && position < sql.length());
        return depth == 0 ? position : UNCLOSED;
    }

    private Token tokenBetween(Kind kind, int start, int end) {
        return end == UNCLOSED
                ? new Token(Kind.UNCLOSED, sql.substring(start), start)
                : new Token(kind, sql.substring(start, end), start);
    }

    /** Positions past the end read as spaces. */
    private char charAt(int position) {
        return position < sql.length() ? sql.charAt(position) : ' ';
    }

    private static boolean isDigit(char character) {
        return character >= '0' && character <= '9';
    }

    /** DuckDB takes any character outside printable ASCII, other than a space, as part of a name. */
    private static boolean isLetter(char character) {
        return (character > ' ' && character < 127)
                ? character == '_' || Character.isLetter(character)
                : !isSpace(character);
    }

    /** DuckDB's whitespace, which differs from Java's. */
    static boolean isSpace(char character) {
        return character < 127
                ? character == ' ' || (character >= '\t' && character <= '\r')
                : (character >= '\u2000' && character <= '\u200B')
                        || "\u00A0\u202F\u205F\u2060\u3000\uFEFF".indexOf(character) >= 0;
    }
}
