package dev.galena.server.postgres.types;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An interval, whose three parts are independent in PostgreSQL and in DuckDB alike. */
record Interval(int months, int days, long micros) {
    private static final Pattern TEXT = Pattern.compile("(?:([+-]?\\d+) years? ?)?(?:([+-]?\\d+) mon(?:th)?s? ?)?"
            + "(?:([+-]?\\d+) days? ?)?(?:([+-]?)(\\d+):(\\d\\d):(\\d\\d(?:\\.\\d{1,6})?))?");

    /** Parses the text that PostgreSQL or DuckDB writes. */
    static Optional<Interval> parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (text.isEmpty() || !parts.matches()) {
            return Optional.empty();
        }
        long micros = 0;
        if (parts.group(5) != null) {
            BigDecimal seconds = new BigDecimal(parts.group(7))
                    .add(BigDecimal.valueOf(Math.addExact(
                            Math.multiplyExact(number(parts, 5), 3600), Math.multiplyExact(number(parts, 6), 60))));
            micros = (parts.group(4).equals("-") ? seconds.negate() : seconds)
                    .movePointRight(6)
                    .longValueExact();
        }
        return Optional.of(new Interval(
                Math.toIntExact(Math.addExact(Math.multiplyExact(number(parts, 1), 12), number(parts, 2))),
                Math.toIntExact(number(parts, 3)),
                micros));
    }

    private static long number(Matcher parts, int group) {
        return parts.group(group) == null ? 0 : Long.parseLong(parts.group(group));
    }

    static Interval read(ByteBuffer bytes) {
        long micros = bytes.getLong();
        int days = bytes.getInt();
        return new Interval(bytes.getInt(), days, micros);
    }

    byte[] binary() {
        return ByteBuffer.allocate(16)
                .putLong(micros)
                .putInt(days)
                .putInt(months)
                .array();
    }

    String forDuckDb() {
        return months + " months " + days + " days " + micros + " microseconds";
    }

    /** In the style that PostgreSQL calls {@code postgres}, where a part after a negative one has a plus sign. */
    String text() {
        List<String> parts = new ArrayList<>();
        add(parts, months / 12, "year");
        add(parts, months % 12, "mon");
        add(parts, days, "day");
        if (micros != 0 || parts.isEmpty()) {
            Duration time = Duration.of(micros, ChronoUnit.MICROS).abs();
            parts.add((micros < 0 ? "-" : plus(parts))
                    + DateTimeCodec.clock(
                            time.toHours(), time.toMinutesPart(), time.toSecondsPart(), time.toNanosPart()));
        }
        return String.join(" ", parts);
    }

    private static void add(List<String> parts, int count, String unit) {
        if (count != 0) {
            parts.add((count < 0 ? "" : plus(parts)) + count + " " + unit + (count == 1 ? "" : "s"));
        }
    }

    private static String plus(List<String> parts) {
        return !parts.isEmpty() && parts.get(parts.size() - 1).startsWith("-") ? "+" : "";
    }
}
