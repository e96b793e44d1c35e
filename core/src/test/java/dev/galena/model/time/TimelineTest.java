package dev.galena.model.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TimelineTest {
    private static final ZoneId NEW_YORK = ZoneId.of("America/New_York");
    private static final Timeline DAYS = new Timeline(NEW_YORK, Grain.DAY);

    @Test
    void everyTimeLiesInItsPeriod() {
        Random random = new Random(1);
        for (Grain grain : Grain.values()) {
            Timeline timeline = new Timeline(NEW_YORK, grain);
            for (int round = 0; round < 1_000; round++) {
                LocalDateTime time = LocalDateTime.ofEpochSecond(random.nextInt(), 0, ZoneOffset.UTC);
                int period = timeline.periodOf(time);
                assertThat(time).isAfterOrEqualTo(timeline.start(period)).isBefore(timeline.start(period + 1));
                assertThat(timeline.parseBound(timeline.label(period))).isEqualTo(period);
            }
        }
    }

    @Test
    void theRepeatedHourIsOnePeriod() {
        Timeline hours = new Timeline(NEW_YORK, Grain.HOUR);
        assertThat(hours.periodOf(Instant.parse("2024-11-03T05:30:00Z")))
                .isEqualTo(hours.periodOf(Instant.parse("2024-11-03T06:30:00Z")));
    }

    @Test
    void weeksAreCutAtMonthEnds() {
        assertThat(DAYS.window(MergeWindow.WEEK, DAYS.parseBound("2024-01-30")))
                .isEqualTo(DAYS.parseRange("2024-01-29", "2024-02-01"));
        assertThat(DAYS.window(MergeWindow.WEEK, DAYS.parseBound("2024-02-02")))
                .isEqualTo(DAYS.parseRange("2024-02-01", "2024-02-05"));
    }

    @Test
    void agesCountBackFromTheEndOfAPeriod() {
        assertThat(DAYS.label(DAYS.oldestWithin(DAYS.parseBound("2024-03-10"), new CalendarAge(10, ChronoUnit.DAYS))))
                .isEqualTo("2024-03-01");
    }

    @Test
    void boundsMustBePeriodStartsInTheZone() {
        assertThat(DAYS.parseBound("2024-01-02T05:00Z")).isEqualTo(DAYS.parseBound("2024-01-02"));
        assertThatThrownBy(() -> DAYS.parseBound("2024-01-02T00:00Z"))
                .hasMessageContaining("Use 2024-01-01 or 2024-01-02");
        assertThatThrownBy(() -> DAYS.parseBound("2024-02-30")).hasMessageContaining("not an ISO date");
        assertThatThrownBy(() -> DAYS.parseRange("2024-01-02", "2024-01-02")).hasMessageContaining("is empty");
    }
}
