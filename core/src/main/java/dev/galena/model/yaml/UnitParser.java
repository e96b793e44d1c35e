package dev.galena.model.yaml;

import dev.galena.model.time.CalendarAge;
import dev.galena.sql.Sql;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;

/** Reads the values of galena.yaml that carry a unit. */
final class UnitParser {
    private static final String NUMBER = "(\\d{1,15}(?:\\.\\d{1,9})?|\\.\\d{1,9})\\s*";
    private static final long MIN_MEMORY = 64_000_000;

    private UnitParser() {}

    static long memory(YamlValue value) {
        return size(value, MIN_MEMORY, "a size of at least 64MB, such as 2GB or 512MiB");
    }

    static long size(YamlValue value) {
        return size(value, 0, "a size, such as 10GB or 512MiB");
    }

    private static long size(YamlValue value, long least, String expected) {
        Matcher parts = value.match(NUMBER + "([kmgt])(i?)b", expected);
        int power = "kmgt".indexOf(Sql.fold(parts.group(2))) + 1;
        double bytes =
                Double.parseDouble(parts.group(1)) * Math.pow(parts.group(3).isEmpty() ? 1000 : 1024, power);
        if (bytes < least) {
            throw value.mustBe(expected);
        }
        return (long) bytes;
    }

    static Duration duration(YamlValue value) {
        Matcher parts = value.match("0|(\\d{1,9})\\s*(ms|s|m|h)", "a length of time, such as 500ms, 1s, 5m or 1h");
        return parts.group(1) == null
                ? Duration.ZERO
                : Duration.of(Long.parseLong(parts.group(1)), unit(parts.group(2)));
    }

    static CalendarAge age(YamlValue value) {
        return CalendarAge.parse(value.match(".*", CalendarAge.FORM).group())
                .orElseThrow(() -> value.mustBe(CalendarAge.FORM));
    }

    static double fraction(YamlValue value, int greatest) {
        String expected = "a share from 0% to " + greatest * 100 + "%, such as 50% or 0.5";
        Matcher parts = value.match(NUMBER + "(%?)", expected);
        double share = Double.parseDouble(parts.group(1)) / (parts.group(2).isEmpty() ? 1 : 100);
        if (share > greatest) {
            throw value.mustBe(expected);
        }
        return share;
    }

    private static ChronoUnit unit(String letters) {
        return switch (Sql.fold(letters)) {
            case "ms" -> ChronoUnit.MILLIS;
            case "s" -> ChronoUnit.SECONDS;
            case "m" -> ChronoUnit.MINUTES;
            case "h" -> ChronoUnit.HOURS;
            default -> throw new IllegalArgumentException(letters);
        };
    }
}
