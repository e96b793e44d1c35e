package dev.galena.model.time;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.List;

/**
 * Numbers periods by the wall clock of a zone, from 0 at the start of 1970. So the hour that repeats when daylight
 * saving ends is one period, and a day is one period however long it is.
 */
public record Timeline(ZoneId zone, Grain grain) {
    /** The period of rows whose time is NULL, unreadable or outside the years 1 to 9999. It sorts first. */
    public static final int UNDATED = -1_000_000_000;

    /**
     * The undated rows of sealed files are stored in periods of their own, numbered from here up to {@link #UNDATED}.
     */
    public static final int FIRST_UNDATED = -1_600_000_000;

    private static final LocalDateTime ORIGIN = LocalDate.EPOCH.atStartOfDay();

    public static boolean isUndated(int period) {
        return period <= UNDATED;
    }

    public int periodOf(LocalDateTime time) {
        LocalDateTime start = grain == Grain.MONTH
                ? time.toLocalDate().withDayOfMonth(1).atStartOfDay()
                : time.truncatedTo(grain.unit());
        return Math.toIntExact(grain.unit().between(ORIGIN, start));
    }

    public int periodOf(Instant instant) {
        return periodOf(LocalDateTime.ofInstant(instant, zone));
    }

    public LocalDateTime start(int period) {
        return ORIGIN.plus(period, grain.unit());
    }

    /** The periods of the merge window that holds a period. */
    public PeriodRange window(MergeWindow window, int period) {
        LocalDate day = start(period).toLocalDate();
        return new PeriodRange(
                periodOf(window.start(day).atStartOfDay()),
                periodOf(window.end(day).atStartOfDay()));
    }

    /** The oldest period that lies at least partly within an age, counted back from the end of the given period. */
    public int oldestWithin(int period, CalendarAge age) {
        return periodOf(start(period + 1).minus(age.amount(), age.unit()));
    }

    /**
     * The wall-clock times inside a period at which clocks resume after skipping forward. The period's start is left
     * out.
     */
    public List<LocalDateTime> clockGapEnds(int period) {
        if (isUndated(period)) {
            return List.of();
        }
        List<LocalDateTime> ends = new ArrayList<>();
        LocalDateTime start = start(period);
        LocalDateTime end = start(period + 1);
        for (ZoneOffsetTransition change = zone.getRules().nextTransition(start.toInstant(ZoneOffset.MAX));
                change != null && change.getDateTimeAfter().isBefore(end);
                change = zone.getRules().nextTransition(change.getInstant())) {
            if (change.isGap() && change.getDateTimeAfter().isAfter(start)) {
                ends.add(change.getDateTimeAfter());
            }
        }
        return ends;
    }

    /** The start of a dated period as ISO text. */
    public String label(int period) {
        return grain == Grain.HOUR
                ? DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(start(period))
                : start(period).toLocalDate().toString();
    }

    /** A range as text for a message, such as {@code [2024-01-01, 2024-01-08)}. */
    public String format(PeriodRange range) {
        return isUndated(range.from()) ? "undated" : "[" + label(range.from()) + ", " + label(range.to()) + ")";
    }

    /** A set's ranges as text for a message, cut short if there are many. */
    public String format(PeriodSet periods) {
        List<String> ranges =
                periods.ranges().stream().map(this::format).distinct().toList();
        int shown = Math.min(ranges.size(), 5);
        return String.join(", ", ranges.subList(0, shown))
                + (shown < ranges.size() ? " and " + (ranges.size() - shown) + " more" : "");
    }

    public PeriodRange parseRange(String from, String to) {
        int first = parseBound(from);
        int end = parseBound(to);
        if (first >= end) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    "The range from " + from + " to " + to + " is empty. Ranges leave out their end: one "
                            + grain.word() + " runs from " + label(first) + " to " + label(first + 1) + ".");
        }
        return new PeriodRange(first, end);
    }

    /** The period that starts at an ISO date or date-time. */
    public int parseBound(String text) {
        LocalDateTime time = parseTime(text);
        int period = periodOf(time);
        if (!start(period).equals(time)) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    text + " is not the start of a period: the grain is " + grain.word() + " in " + zone + ". Use "
                            + label(period) + " or " + label(period + 1) + ".");
        }
        return period;
    }

    private LocalDateTime parseTime(String text) {
        String iso = text.strip().replace(' ', 'T');
        try {
            if (!iso.matches("\\d{4}-.*")) {
                throw new DateTimeException("The year must have four digits");
            }
            if (iso.indexOf('T') < 0) {
                return LocalDate.parse(iso).atStartOfDay();
            }
            var time = DateTimeFormatter.ISO_DATE_TIME.parseBest(iso, ZonedDateTime::from, LocalDateTime::from);
            return time instanceof ZonedDateTime zoned
                    ? zoned.withZoneSameInstant(zone).toLocalDateTime()
                    : (LocalDateTime) time;
        } catch (DateTimeException fault) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    "\"" + text + "\" is not an ISO date or date-time, such as 2024-01-31 or 2024-01-31T08:00.",
                    fault);
        }
    }
}
