package dev.galena.cli.shell;

import dev.galena.sql.StatementSplitter;
import dev.galena.sql.Token;
import java.util.List;
import org.jline.reader.CompletingParsedLine;
import org.jline.reader.EOFError;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser;

/** Tells JLine whether Enter ends the input, and which word Tab is to complete. */
final class ShellParser implements Parser {
    private static final String PROBE = "next";

    /** The text of a line from the start of a name to the cursor. An opening quote is part of it. */
    record Word(String line, int start, int cursor) implements CompletingParsedLine {
        @Override
        public String word() {
            return line.substring(start, cursor);
        }

        @Override
        public int wordCursor() {
            return cursor - start;
        }

        @Override
        public int wordIndex() {
            return 0;
        }

        @Override
        public List<String> words() {
            return List.of(word());
        }

        @Override
        public CharSequence escape(CharSequence candidate, boolean complete) {
            return candidate;
        }

        @Override
        public int rawWordCursor() {
            return wordCursor();
        }

        @Override
        public int rawWordLength() {
            return wordCursor();
        }
    }

    @Override
    public ParsedLine parse(String line, int cursor, ParseContext context) {
        if (context == ParseContext.ACCEPT_LINE && !isComplete(line)) {
            throw new EOFError(-1, -1, "The statement goes on.");
        }
        return wordAt(line, Math.min(cursor, line.length()));
    }

    @Override
    public boolean isEscapeChar(char character) {
        return false;
    }

    /** SQL is complete if a word appended to it would start a new statement. */
    static boolean isComplete(String input) {
        if (MetaCommand.isCall(input)) {
            return true;
        }
        List<StatementSplitter.Statement> statements = StatementSplitter.split(input + "\n" + PROBE);
        return statements.get(statements.size() - 1).sql().equals(PROBE);
    }

    static Word wordAt(String line, int cursor) {
        int start = Token.of(line.substring(0, cursor)).stream()
                .filter(token -> token.end() == cursor && isStartOfName(token))
                .mapToInt(Token::start)
                .findFirst()
                .orElse(cursor);
        return new Word(line, start, cursor);
    }

    private static boolean isStartOfName(Token token) {
        return token.kind() == Token.Kind.WORD
                || (token.kind() == Token.Kind.UNCLOSED && token.text().startsWith("\""));
    }
}
