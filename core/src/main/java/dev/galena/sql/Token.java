package dev.galena.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A piece of SQL text, and where it starts. Spaces and comments are not tokens. */
public record Token(Kind kind, String text, int start) {
    /** The kinds of token that can be told apart without parsing. */
    public enum Kind {
        /** A keyword or a bare name. */
        WORD,
        /** A name in double quotes or backticks. */
        QUOTED_NAME,
        /** Text in single quotes. */
        STRING,
        /** A string with a prefix, such as {@code E'\n'} or {@code X'41'}, or in dollar quotes. */
        SPECIAL_STRING,
        /** A number. Its sign is a separate token. */
        NUMBER,
        /** Such as {@code $1}. */
        PARAMETER,
        /** One character of an operator, or a punctuation mark. */
        SYMBOL,
        /** The rest of the text, from a quote or comment that is never closed. */
        UNCLOSED
    }

    /** All the tokens of a text. This never fails, even if the text is not valid SQL. */
    public static List<Token> of(String sql) {
        List<Token> tokens = new ArrayList<>();
        for (Optional<Token> next = first(sql, 0);
                next.isPresent();
                next = first(sql, next.get().end())) {
            tokens.add(next.get());
        }
        return tokens;
    }

    /** The first token at or after a position, which must not lie within a token or comment. */
    public static Optional<Token> first(String sql, int position) {
        return new Tokenizer(sql).next(position);
    }

    /** The text with each of Unicode's spaces that DuckDB knows replaced by a plain one. */
    public static String withPlainSpaces(String sql) {
        StringBuilder plain = new StringBuilder(sql.length());
        sql.chars().forEach(unit -> plain.append(unit > 127 && Tokenizer.isSpace((char) unit) ? ' ' : (char) unit));
        return plain.toString();
    }

    public int end() {
        return start + text.length();
    }

    /** Whether it is this keyword, in any case, or this symbol. */
    public boolean is(String keyword) {
        return Sql.sameName(text, keyword);
    }

    /** A word in lower case, or a quoted name or plain string without its quotes. Any other token is its own text. */
    public String value() {
        if (kind != Kind.QUOTED_NAME && kind != Kind.STRING) {
            return kind == Kind.WORD ? Sql.fold(text) : text;
        }
        String quote = text.substring(0, 1);
        return text.substring(1, text.length() - 1).replace(quote + quote, quote);
    }

    public boolean isName() {
        return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
    }

    /** Whether it is this name, with or without quotes. */
    public boolean isName(String name) {
        return isName() && Sql.sameName(value(), name);
    }
}
