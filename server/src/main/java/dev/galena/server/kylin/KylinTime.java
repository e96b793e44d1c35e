package dev.galena.server.kylin;

import dev.galena.model.TimeRange;
import dev.galena.model.time.Timeline;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Converts segment bounds. Kylin writes a wall-clock time as milliseconds since 1970, as if the time were in UTC. */
final class KylinTime {
    private static final DateTimeFormatter NAME = DateTimeFormatter.ofPattern("uuuuMMddHHmmss", Locale.ROOT);

    private KylinTime() {}

    static LocalDateTime parse(String bound) {
        return bound.contains("T")
                ? LocalDateTime.parse(bound)
                : LocalDate.parse(bound).atStartOfDay();
    }

    static long milliseconds(LocalDateTime time) {
        return time.toInstant(ZoneOffset.UTC).toEpochMilli();
    }

    static String segmentName(TimeRange range) {
        return Stream.of(range.from(), range.to())
                .map(bound -> NAME.format(parse(bound.orElseThrow())))
                .collect(Collectors.joining("_"));
    }

    /**
     * Refuses a time that is not the start of a period. Kylin silently rounds down, so a script that sends midnight in
     * UTC+8 builds the day before.
     */
    static String bound(String field, long milliseconds, Timeline timeline) {
        LocalDateTime time = LocalDateTime.ofInstant(Instant.ofEpochMilli(milliseconds), ZoneOffset.UTC);
        if (time.getYear() < 1 || time.getYear() > 9999 || looksLikeSeconds(milliseconds)) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    field + " " + milliseconds + " is in the year " + time.getYear()
                            + ". Give milliseconds since 1970.");
        }
        int period = timeline.periodOf(time);
        if (!timeline.start(period).equals(time)) {
            IntFunction<String> choice = edge -> milliseconds(timeline.start(edge)) + " for " + timeline.label(edge);
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    field + " " + milliseconds + " is " + time
                            + ", which is not the start of a period: the milliseconds are"
                            + " wall-clock time written as UTC. Use " + choice.apply(period) + ", or "
                            + choice.apply(period + 1) + ".");
        }
        return timeline.label(period);
    }

    private static boolean looksLikeSeconds(long value) {
        return value >= 1_000_000_000L && value < 4_000_000_000L;
    }
}
