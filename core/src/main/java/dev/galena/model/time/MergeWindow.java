package dev.galena.model.time;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.temporal.TemporalAdjusters;
import java.util.Collections;
import java.util.List;

/** A calendar unit into which segments are merged. Each nests in the next, because weeks are cut at month ends. */
public enum MergeWindow {
    DAY,
    WEEK,
    MONTH,
    YEAR;

    /** The first day of the window that holds a day. */
    LocalDate start(LocalDate day) {
        return switch (this) {
            case DAY -> day;
            case WEEK ->
                Collections.max(
                        List.of(day.with(TemporalAdjusters.previousOrSame(DayOfWeek.MONDAY)), MONTH.start(day)));
            case MONTH -> day.withDayOfMonth(1);
            case YEAR -> day.withDayOfYear(1);
        };
    }

    /** The first day after the window that holds a day. */
    LocalDate end(LocalDate day) {
        return switch (this) {
            case DAY -> day.plusDays(1);
            case WEEK -> Collections.min(List.of(day.with(TemporalAdjusters.next(DayOfWeek.MONDAY)), MONTH.end(day)));
            case MONTH -> start(day).plusMonths(1);
            case YEAR -> start(day).plusYears(1);
        };
    }
}
