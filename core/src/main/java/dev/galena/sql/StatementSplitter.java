package dev.galena.sql;

import java.util.ArrayList;
import java.util.List;

/** Cuts a script into statements at the semicolons outside quotes and comments. It does not parse them. */
public final class StatementSplitter {
    private StatementSplitter() {}

    /** A statement without its semicolon and the comments around it, and where it starts. */
    public record Statement(String sql, TextPosition start) {}

    /** An unclosed quote or comment takes the rest of the script into a statement, which the parser then refuses. */
    public static List<Statement> split(String script) {
        String text = script.startsWith("\uFEFF") ? script.substring(1) : script;
        List<Token> tokens = Token.of(text);
        List<Statement> statements = new ArrayList<>();
        TextPosition position = TextPosition.START;
        int counted = 0;
        int first = 0;
        for (int next = 0; next <= tokens.size(); next++) {
            if (next < tokens.size() && !tokens.get(next).is(";")) {
                continue;
            }
            if (next > first) {
                int start = tokens.get(first).start();
                position = position.after(text.substring(counted, start));
                counted = start;
                statements.add(
                        new Statement(text.substring(start, tokens.get(next - 1).end()), position));
            }
            first = next + 1;
        }
        return statements;
    }

    /**
     * Strips the semicolon from a single statement, so that a clause can be appended on a new line. Other text is
     * unchanged.
     */
    public static String withoutSemicolon(String statement) {
        List<Statement> parts = statement.indexOf(';') < 0 ? List.of() : split(statement);
        return parts.size() == 1 ? parts.get(0).sql() : statement;
    }
}
