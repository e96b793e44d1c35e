package dev.galena.cli.output;

import dev.galena.server.format.AnswerJson;
import java.time.Duration;
import java.util.Locale;

/** Counts, sizes and times, written for people. */
public final class HumanUnits {
    private HumanUnits() {}

    public static String count(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    public static String count(long number, String noun) {
        return count(number) + " " + noun + (number == 1 ? "" : "s");
    }

    public static String bytes(long bytes) {
        if (bytes < 1000) {
            return bytes + " B";
        }
        int power = Math.min(4, (int) Math.log10((double) bytes) / 3);
        return String.format(Locale.ROOT, "%.1f %cB", (double) bytes / Math.pow(1000, power), "kMGT".charAt(power - 1));
    }

    public static String time(Duration time) {
        double milliseconds = AnswerJson.milliseconds(time);
        return milliseconds < 1000
                ? String.format(Locale.ROOT, milliseconds < 10 ? "%.1f ms" : "%.0f ms", milliseconds)
                : String.format(Locale.ROOT, "%.1f s", milliseconds / 1000);
    }
}
