package dev.galena.init;

import java.util.Locale;

/** Formats counts and percentages for comments and notes. */
final class CountFormatter {
    private CountFormatter() {}

    static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    /** Rounds down, so that only a complete match is 100%. */
    static String percent(double share) {
        return (int) (share * 100) + "%";
    }
}
