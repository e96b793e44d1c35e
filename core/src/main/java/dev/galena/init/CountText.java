package dev.galena.init;

import java.util.Locale;

/** Figures in comments and notes. */
final class CountText {
    private CountText() {}

    static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    /** Rounded down, so that only all is 100%. */
    static String percent(double share) {
        return (int) (share * 100) + "%";
    }
}
