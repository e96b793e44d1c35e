package dev.galena.lifecycle;

import dev.galena.model.TimeRange;
import dev.galena.model.time.Grain;
import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Parses and formats the ranges with which a user confirms that data may be removed. */
public final class ConfirmedRanges {
    private static final String UNDATED = "undated";
    private static final int MAX_SUGGESTED_RANGES = 5;

    private ConfirmedRanges() {}

    /** Reads {@code FROM/TO}, as ISO 8601 writes an interval, or {@code undated}. */
    public static TimeRange parse(String text) {
        if (text.equals(UNDATED)) {
            return new TimeRange(Optional.empty(), Optional.empty());
        }
        int slash = text.indexOf('/');
        if (slash < 0 || slash != text.lastIndexOf('/')) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    "\"" + text + "\" is not a range to confirm. Write it as 2024-01-31/2024-02-01, or as " + UNDATED
                            + ".");
        }
        return new TimeRange(Optional.of(text.substring(0, slash)), Optional.of(text.substring(slash + 1)));
    }

    /**
     * The periods that lie wholly inside the ranges. The bounds need not be period boundaries, because the user may
     * have seen them under another grain.
     */
    public static PeriodSet periods(List<TimeRange> ranges, Timeline timeline) {
        return PeriodSet.unionOf(ranges.stream().map(range -> periods(range, timeline)));
    }

    private static PeriodSet periods(TimeRange range, Timeline timeline) {
        if (range.from().isEmpty() && range.to().isEmpty()) {
            return PeriodSet.UNDATED;
        }
        if (range.from().isEmpty() || range.to().isEmpty()) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    "A range to confirm needs both its start and its end. Only the undated period has neither.");
        }
        Timeline finest = new Timeline(timeline.zone(), Grain.HOUR);
        PeriodRange hours = finest.parseRange(range.from().get(), range.to().get());
        LocalDateTime start = finest.start(hours.from());
        int first = timeline.periodOf(start);
        if (timeline.start(first).isBefore(start)) {
            first++;
        }
        int end = timeline.periodOf(finest.start(hours.to()));
        return first < end ? PeriodSet.of(new PeriodRange(first, end)) : PeriodSet.EMPTY;
    }

    /** The {@code --confirm} option for these periods, to quote in a message. A long list is truncated. */
    static String asCommandOption(Timeline timeline, PeriodSet periods) {
        return TimeRange.listOf(timeline, periods).stream()
                .limit(MAX_SUGGESTED_RANGES)
                .map(range -> range.from()
                        .flatMap(from -> range.to().map(to -> from + "/" + to))
                        .orElse(UNDATED))
                .collect(Collectors.joining(
                        ",", "--confirm ", periods.ranges().size() > MAX_SUGGESTED_RANGES ? ",..." : ""));
    }
}
