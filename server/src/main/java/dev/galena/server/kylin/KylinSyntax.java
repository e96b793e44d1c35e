package dev.galena.server.kylin;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.sql.Token;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Rewrites the syntax of Kylin that DuckDB cannot parse, or would take for something else. The rest of the text stays
 * as it is, and {@code KylinTranslator} gives the parsed statement its meaning.
 */
final class KylinSyntax {
    private static final Map<String, String> ESCAPED_LITERALS = Map.of("d", "DATE", "t", "TIME", "ts", "TIMESTAMP");
    /** The functions that have another name outside {@code {fn …}}. */
    private static final Map<String, String> ESCAPED_FUNCTIONS = Map.of(
            "log",
            "ln",
            "char",
            "chr",
            "insert",
            Sql.name("insert"),
            "rand",
            "random",
            "curdate",
            "today",
            "current_date",
            "today",
            "curtime",
            "current_localtime",
            "now",
            "current_localtimestamp");

    private static final Map<String, String> ODBC_TYPES = Map.of(
            "wchar", "varchar",
            "wvarchar", "varchar",
            "longvarchar", "varchar",
            "wlongvarchar", "varchar",
            // JDBC's CHAR has no length, and SQL's has a length of one.
            "char", "varchar",
            "bit", "boolean");

    private final String sql;
    private final List<Token> tokens;
    /** For each token, the index of the opening bracket around it; else -1. */
    private final int[] parents;
    /** For each opening bracket, the index of the closing one; else -1. */
    private final int[] closers;

    private final Map<Integer, String> replacements = new HashMap<>();

    private KylinSyntax(String sql) {
        this.sql = sql;
        tokens = Token.of(sql);
        parents = new int[tokens.size()];
        closers = new int[tokens.size()];
        Arrays.fill(closers, -1);
        int open = -1;
        for (int i = 0; i < tokens.size(); i++) {
            parents[i] = open;
            if (is(i, "(") || is(i, "{") || is(i, "[")) {
                open = i;
            } else if (open >= 0 && (is(i, ")") || is(i, "}") || is(i, "]"))) {
                closers[open] = i;
                open = parents[open];
            }
        }
    }

    static String rewrite(String sql) {
        return new KylinSyntax(sql).rewrite();
    }

    private String rewrite() {
        for (int i = 0; i < tokens.size(); i++) {
            if (is(i, "default") && is(i + 1, ".")) {
                replacements.put(i, Sql.name(KylinApi.SCHEMA));
            } else if (is(i, "{") && is(closers[i], "}")) {
                escape(i);
            } else if (is(i, "to") && is(i - 1, "similar")) {
                throw new GalenaException(
                        ErrorCode.INVALID_QUERY,
                        "SIMILAR TO is not supported on Kylin's API. Use LIKE, or regexp_full_match.");
            } else if (is(i, "to")
                    && is(i + 2, ")")
                    && tokens.get(i + 1).kind() == Token.Kind.WORD
                    && isRounding(parents[i] - 1)) {
                replacements.put(i, ",");
                replacements.put(i + 1, Sql.text(tokens.get(i + 1).value()));
            }
        }
        StringBuilder text = new StringBuilder();
        int copied = 0;
        for (int i = 0; i < tokens.size(); i++) {
            if (replacements.containsKey(i)) {
                text.append(sql, copied, tokens.get(i).start()).append(replacements.get(i));
                copied = tokens.get(i).end();
            }
        }
        return text.append(sql, copied, sql.length()).toString();
    }

    private boolean isRounding(int index) {
        return is(index, "floor") || is(index, "ceil") || is(index, "ceiling");
    }

    /** A JDBC escape. In a struct of DuckDB's, a colon would follow the first word. */
    private void escape(int open) {
        int close = closers[open];
        String keyword = Sql.fold(tokens.get(open + 1).text());
        if (ESCAPED_LITERALS.containsKey(keyword)
                && close == open + 3
                && tokens.get(open + 2).kind() == Token.Kind.STRING) {
            replacements.put(open + 1, ESCAPED_LITERALS.get(keyword) + " ");
        } else if (keyword.equals("fn") && tokens.get(open + 2).kind() == Token.Kind.WORD) {
            replacements.put(open + 1, "");
            if (is(open + 3, "(") && closers[open + 3] == close - 1) {
                escapedCall(open + 2, close - 1);
            }
        } else {
            return;
        }
        replacements.put(open, "(");
        replacements.put(close, ")");
    }

    private void escapedCall(int name, int last) {
        String function = tokens.get(name).value();
        if (ESCAPED_FUNCTIONS.containsKey(function)) {
            replacements.put(name, ESCAPED_FUNCTIONS.get(function));
        } else if (function.equals("current_timestamp")) {
            // Tableau gives it a precision.
            IntStream.rangeClosed(name + 1, last).forEach(index -> replacements.put(index, ""));
        } else if (function.equals("convert")
                && is(last - 2, ",")
                && tokens.get(last - 1).kind() == Token.Kind.WORD) {
            String type = tokens.get(last - 1).value().replaceFirst("^sql_(type_)?", "");
            replacements.put(name, "CAST");
            replacements.put(last - 2, " AS ");
            replacements.put(last - 1, ODBC_TYPES.getOrDefault(type, type));
        }
    }

    private boolean is(int index, String text) {
        return index >= 0 && index < tokens.size() && tokens.get(index).is(text);
    }
}
