package dev.galena.model;

import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import java.util.List;
import java.util.Optional;

/**
 * A half-open range as users see it: ISO text in the model's zone. The undated period has no bounds. It prints as
 * {@link Timeline} prints a range in messages.
 */
public record TimeRange(Optional<String> from, Optional<String> to) {
    public static TimeRange of(Timeline timeline, PeriodRange range) {
        return Timeline.isUndated(range.from())
                ? new TimeRange(Optional.empty(), Optional.empty())
                : new TimeRange(Optional.of(timeline.label(range.from())), Optional.of(timeline.label(range.to())));
    }

    /** The ranges of a set, in order. All undated periods appear as one. */
    public static List<TimeRange> listOf(Timeline timeline, PeriodSet periods) {
        return periods.ranges().stream()
                .map(range -> of(timeline, range))
                .distinct()
                .toList();
    }

    @Override
    public String toString() {
        return from.isPresent() && to.isPresent() ? "[" + from.get() + ", " + to.get() + ")" : "undated";
    }
}
