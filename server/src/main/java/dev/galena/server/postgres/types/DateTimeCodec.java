package dev.galena.server.postgres.types;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads and writes PostgreSQL's dates and times. As text they are ISO with an optional BC. In binary they count from
 * the year 2000. Both forms have microsecond precision.
 */
final class DateTimeCodec {
    static final String INFINITY = "infinity";
    static final String MINUS_INFINITY = "-infinity";

    private static final LocalDateTime EPOCH = LocalDateTime.of(2000, 1, 1, 0, 0);
    private static final long MICROS = 1_000_000;

    /** JDBC puts a date's era before its offset. */
    private static final Pattern TEXT = Pattern.compile("(?<year>\\d{4,7})-(?<month>\\d\\d)-(?<day>\\d\\d)(?<era> BC)?"
            + "(?:[ T](?<time>\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?))?"
            + " ?(?<offset>Z|[+-]\\d\\d(?::\\d\\d){0,2})?(?<lateEra> BC)?");

    private DateTimeCodec() {}

    /** The parts of a parsed date or timestamp. */
    record Parts(LocalDate date, Optional<LocalTime> time, Optional<ZoneOffset> offset) {
        LocalDateTime wallClock() {
            return date.atTime(time.orElse(LocalTime.MIDNIGHT));
        }

        /** As in PostgreSQL, a local time that occurs twice is the later instant. */
        Instant instant(ZoneId unlessOffset) {
            return wallClock()
                    .atZone(offset.isPresent() ? offset.get() : unlessOffset)
                    .withLaterOffsetAtOverlap()
                    .toInstant();
        }
    }

    static Optional<Parts> parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        int year = Integer.parseInt(parts.group("year"));
        return Optional.of(new Parts(
                LocalDate.of(
                        parts.group("era") == null && parts.group("lateEra") == null ? year : 1 - year,
                        Integer.parseInt(parts.group("month")),
                        Integer.parseInt(parts.group("day"))),
                Optional.ofNullable(parts.group("time")).map(LocalTime::parse),
                Optional.ofNullable(parts.group("offset")).map(ZoneOffset::of)));
    }

    static String text(Object value) {
        if (value instanceof LocalDate date) {
            return dated(date, "");
        }
        if (value instanceof LocalDateTime time) {
            return dated(time.toLocalDate(), " " + text(time.toLocalTime()));
        }
        if (value instanceof OffsetDateTime time) {
            return dated(time.toLocalDate(), " " + text(time.toOffsetTime()));
        }
        if (value instanceof LocalTime time) {
            return clock(time.getHour(), time.getMinute(), time.getSecond(), time.getNano());
        }
        if (value instanceof OffsetTime time) {
            String offset = time.getOffset().getId();
            return text(time.toLocalTime())
                    + (offset.equals("Z") ? "+00" : offset.endsWith(":00") ? offset.substring(0, 3) : offset);
        }
        return value.toString();
    }

    private static String dated(LocalDate date, String time) {
        int year = date.getYear();
        return padded(year > 0 ? year : 1 - year, 4) + "-" + padded(date.getMonthValue(), 2) + "-"
                + padded(date.getDayOfMonth(), 2) + time + (year > 0 ? "" : " BC");
    }

    static String clock(long hours, int minutes, int seconds, int nanos) {
        String whole = padded(hours, 2) + ":" + padded(minutes, 2) + ":" + padded(seconds, 2);
        int fraction = nanos / 1000;
        int digits = 6;
        for (; fraction != 0 && fraction % 10 == 0; digits--) {
            fraction /= 10;
        }
        return fraction == 0 ? whole : whole + "." + padded(fraction, digits);
    }

    private static String padded(long number, int width) {
        String digits = Long.toString(number);
        return "0".repeat(Math.max(0, width - digits.length())) + digits;
    }

    static int days(Object value) {
        if (value instanceof LocalDate date) {
            return Math.toIntExact(ChronoUnit.DAYS.between(EPOCH.toLocalDate(), date));
        }
        return value.equals(INFINITY) ? Integer.MAX_VALUE : Integer.MIN_VALUE;
    }

    static long micros(Object value) {
        if (value instanceof LocalTime time) {
            return time.toNanoOfDay() / 1000;
        }
        if (value instanceof LocalDateTime time) {
            return micros(time.atOffset(ZoneOffset.UTC));
        }
        if (value instanceof OffsetDateTime time) {
            long seconds = time.toEpochSecond() - EPOCH.toEpochSecond(ZoneOffset.UTC);
            return Math.addExact(Math.multiplyExact(seconds, MICROS), time.getNano() / 1000);
        }
        return value.equals(INFINITY) ? Long.MAX_VALUE : Long.MIN_VALUE;
    }

    static Object date(int days) {
        return days == Integer.MAX_VALUE
                ? INFINITY
                : days == Integer.MIN_VALUE
                        ? MINUS_INFINITY
                        : EPOCH.toLocalDate().plusDays(days);
    }

    static LocalTime time(long micros) {
        return LocalTime.ofNanoOfDay(Math.multiplyExact(micros, 1000));
    }

    static Object timestamp(long micros, boolean zoned) {
        if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
            return micros > 0 ? INFINITY : MINUS_INFINITY;
        }
        LocalDateTime time = EPOCH.plus(micros, ChronoUnit.MICROS);
        return zoned ? time.toInstant(ZoneOffset.UTC) : time;
    }
}
