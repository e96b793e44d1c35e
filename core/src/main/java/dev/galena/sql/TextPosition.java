package dev.galena.sql;

import java.io.Serializable;

/** A place in a text. Both numbers count from 1, and a column counts Unicode characters. */
public record TextPosition(int line, int column) implements Serializable {
    public static final TextPosition START = new TextPosition(1, 1);

    /** The position after a text that starts here. */
    public TextPosition after(String text) {
        int lastLine = text.lastIndexOf('\n') + 1;
        int lineBreaks =
                (int) text.chars().filter(character -> character == '\n').count();
        return resolve(new TextPosition(1 + lineBreaks, 1 + text.codePointCount(lastLine, text.length())));
    }

    /** Where a position lies in the whole text, if it is counted in a part that starts here. */
    public TextPosition resolve(TextPosition inPart) {
        return new TextPosition(line + inPart.line - 1, inPart.line == 1 ? column + inPart.column - 1 : inPart.column);
    }
}
