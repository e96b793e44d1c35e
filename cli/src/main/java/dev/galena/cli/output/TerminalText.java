package dev.galena.cli.output;

import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jline.utils.WCWidth;

/** Escapes and measures text for a terminal. */
public final class TerminalText {
    /** Control characters, line separators, and the marks that reverse the direction of the text after them. */
    private static final Pattern UNSAFE =
            Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]");

    private TerminalText() {}

    /** Escapes text to one line, so that data can neither move the cursor nor send commands to the terminal. */
    public static String escape(String text) {
        return UNSAFE.matcher(text)
                .replaceAll(found ->
                        Matcher.quoteReplacement(escapeSequence(found.group().charAt(0))));
    }

    /** Like {@link #escape}, but keeps line breaks. */
    static String escapeLines(String text) {
        return Stream.of(text.split("\r?\n", -1)).map(TerminalText::escape).collect(Collectors.joining("\n"));
    }

    /** Returns the number of terminal columns that escaped text takes. */
    static int width(String text) {
        if (text.chars().allMatch(character -> character < 0x80)) {
            return text.length();
        }
        int width = 0;
        for (int index = 0; index < text.length(); index += WCWidth.charCountForGraphemeCluster(text, index)) {
            width += Math.max(0, WCWidth.wcwidthForGraphemeCluster(text, index));
        }
        return width;
    }

    private static String escapeSequence(char character) {
        return switch (character) {
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            default -> "\\u" + HexFormat.of().toHexDigits(character);
        };
    }
}
