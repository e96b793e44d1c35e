package dev.galena.cli.output;

import dev.galena.query.Route;

/** ANSI text styles. The colours come from the terminal's own palette, so that they suit its theme. */
public enum TextStyle {
    BOLD(1),
    FAINT(2),
    RED(31),
    GREEN(32),
    YELLOW(33),
    CYAN(36);

    private final int code;

    TextStyle(int code) {
        this.code = code;
    }

    static TextStyle of(Route route) {
        return switch (route) {
            case CUBE -> GREEN;
            case MIXED -> CYAN;
            case SOURCE -> YELLOW;
        };
    }

    String apply(String text) {
        return "\033[" + code + "m" + text + "\033[0m";
    }
}
