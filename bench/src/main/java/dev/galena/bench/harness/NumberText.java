package dev.galena.bench.harness;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** Numbers as the report prints them, to three digits. */
public final class NumberText {
    private NumberText() {}

    public static String number(double value) {
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3));
        return value >= 1000 ? count(rounded.longValue()) : rounded.toPlainString();
    }

    public static String count(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    public static String time(long nanos) {
        return time((double) nanos);
    }

    public static String time(double nanos) {
        return nanos < 1e9 ? number(nanos / 1e6) + " ms" : number(nanos / 1e9) + " s";
    }

    public static String ratio(double ratio) {
        return number(ratio) + "×";
    }

    public static String percent(double share) {
        return number(100 * share) + "%";
    }

    public static String bytes(long bytes) {
        return bytes((double) bytes);
    }

    public static String bytes(double bytes) {
        if (bytes < 1 << 20) {
            return number(bytes / (1 << 10)) + " KiB";
        }
        return bytes < 1 << 30 ? number(bytes / (1 << 20)) + " MiB" : number(bytes / (1 << 30)) + " GiB";
    }
}
