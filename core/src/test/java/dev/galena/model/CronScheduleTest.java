package dev.galena.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CronScheduleTest {
    private static final ZoneId OSLO = ZoneId.of("Europe/Oslo");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 1 * * *    | 2024-01-01T00:00:00Z | 2024-01-02T00:00:00Z
            0 3 * * SAT  | 2024-01-01T00:00:00Z | 2024-01-06T02:00:00Z
            */15 * * * * | 2024-01-01T00:14:59.9Z | 2024-01-01T00:15:00Z
            30 2 * * *   | 2024-03-30T12:00:00Z | 2024-03-31T01:30:00Z
            30 2 * * *   | 2024-10-27T00:30:00Z | 2024-10-28T01:30:00Z
            0 0 29 2 *   | 2024-03-01T00:00:00Z | 2028-02-28T23:00:00Z
            """)
    void followsTheWallClockAndNeitherSkipsNorRepeatsADay(String cron, Instant after, Instant next) {
        assertThat(new CronSchedule(cron).next(after, OSLO)).isEqualTo(next);
    }
}
