package dev.galena.cli.output;

import java.util.Map;

/**
 * Which standard streams are terminals, and what they support.
 *
 * @param input whether standard input is a terminal
 * @param output whether standard output is one
 * @param progress whether standard error is one that can redraw a line
 * @param colour whether terminals may be written to in colour
 */
public record TerminalCapabilities(boolean input, boolean output, boolean progress, boolean colour) {
    /** Java knows only whether input and output are both terminals, so bin/galena lists the streams that are. */
    @SuppressWarnings("SystemConsoleNull") // lib/jvm.options makes it null without a terminal, on every Java.
    public static TerminalCapabilities detect() {
        String terminals = System.getProperty("galena.terminals");
        if (terminals == null) {
            terminals = System.console() == null ? "" : "01";
        }
        return of(terminals, System.getenv());
    }

    public static TerminalCapabilities of(String terminals, Map<String, String> environment) {
        boolean capable = !environment.getOrDefault("TERM", "dumb").equals("dumb");
        return new TerminalCapabilities(
                terminals.contains("0"),
                terminals.contains("1"),
                terminals.contains("2") && capable,
                capable && environment.getOrDefault("NO_COLOR", "").isEmpty());
    }

    public boolean coloursOutput() {
        return output && colour;
    }

    boolean coloursErrors() {
        return progress && colour;
    }
}
