package dev.galena.source.parquet;

import dev.galena.sql.SqlType;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.TimeZone;
import java.util.function.LongFunction;
import java.util.function.LongUnaryOperator;

/**
 * Reads dates and instants as they were written by Spark 2, or by a later Spark in its legacy mode. Those count days in
 * the Julian calendar before 15 October 1582, and know no zone's history before 1900. Each value is moved to where the
 * same date and time of day lie today.
 */
final class LegacyCalendar {
    /** The first date that is stored alike in both calendars. */
    static final LocalDate SAME_DATES = LocalDate.of(1582, 10, 15);

    /** Likewise for instants, in every zone. */
    static final Instant SAME_INSTANTS = Instant.parse("1900-01-01T00:00:00Z");

    /** A little before the year 1, where Spark's own range begins. */
    private static final long EARLIEST = Instant.parse("0000-12-01T00:00:00Z").getEpochSecond();

    /** The shift between the calendars never changes and changes back within this time. */
    private static final long STRIDE = Duration.ofDays(128).toSeconds();

    private static final long DAY = Duration.ofDays(1).toSeconds();
    private static final long MICROS = 1_000_000;

    private LegacyCalendar() {}

    /** SQL for a stored date. */
    static String date(String stored) {
        long end = SAME_DATES.toEpochDay() * DAY;
        return steps(
                stored,
                ZoneOffset.UTC,
                end,
                second -> "DATE '1970-01-01' + " + second / DAY,
                shift -> stored + " + " + shift / DAY);
    }

    /** SQL for a stored instant, which is a {@code TIMESTAMPTZ}, or a {@code TIMESTAMP} in UTC. */
    static String instant(String stored, SqlType type, ZoneId writer) {
        String make = type.equals(SqlType.TIMESTAMPTZ) ? "make_timestamptz" : "make_timestamp";
        return steps(
                stored,
                writer,
                SAME_INSTANTS.getEpochSecond(),
                second -> make + "(" + second * MICROS + ")",
                shift -> make + "(epoch_us(" + stored + ") + " + shift * MICROS + ")");
    }

    /**
     * A CASE that shifts a value. The shift changes only at a few moments, which are found by bisection. The latest is
     * tested first.
     */
    private static String steps(
            String stored, ZoneId zone, long end, LongFunction<String> moment, LongFunction<String> shifted) {
        Calendar calendar = new GregorianCalendar(TimeZone.getTimeZone(zone), Locale.ROOT);
        LongUnaryOperator shiftAt = second -> rebase(second, calendar, zone) - second;
        StringBuilder sql = new StringBuilder(
                "CASE WHEN " + stored + " IS NULL OR " + stored + " >= " + moment.apply(end) + " THEN " + stored);
        for (long next = end; next > EARLIEST; ) {
            long shift = shiftAt.applyAsLong(next - 1);
            next = firstWith(shift, next - 1, shiftAt);
            sql.append(" WHEN " + stored + " >= " + moment.apply(next) + " THEN " + shifted.apply(shift));
        }
        return sql + " ELSE error('A date before the year 1 in Spark''s legacy calendar cannot be read') END";
    }

    /** The first second of the run of seconds that have this shift and end at {@code last}. */
    private static long firstWith(long shift, long last, LongUnaryOperator shiftAt) {
        long with = last;
        while (shiftAt.applyAsLong(with - STRIDE) == shift) {
            with -= STRIDE;
            if (with <= EARLIEST) {
                return EARLIEST;
            }
        }
        for (long without = with - STRIDE; with - without > 1; ) {
            long middle = without + (with - without) / 2;
            if (shiftAt.applyAsLong(middle) == shift) {
                with = middle;
            } else {
                without = middle;
            }
        }
        return with;
    }

    private static long rebase(long second, Calendar calendar, ZoneId zone) {
        calendar.setTimeInMillis(second * 1000);
        int year = calendar.get(Calendar.YEAR);
        // Days are added, since a Julian 29 February may not exist today.
        return LocalDateTime.of(
                        calendar.get(Calendar.ERA) == GregorianCalendar.BC ? 1 - year : year,
                        calendar.get(Calendar.MONTH) + 1,
                        1,
                        calendar.get(Calendar.HOUR_OF_DAY),
                        calendar.get(Calendar.MINUTE),
                        calendar.get(Calendar.SECOND))
                .plusDays(calendar.get(Calendar.DAY_OF_MONTH) - 1)
                .atZone(zone)
                .withLaterOffsetAtOverlap()
                .toEpochSecond();
    }
}
