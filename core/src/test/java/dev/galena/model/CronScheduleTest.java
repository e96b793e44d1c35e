package dev.galena.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.ZoneId;
import java.util.stream.Stream;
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

    /** January 2024 starts on a Monday. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            * * SUN-TUE    | 1 2 7 8 9
            * * 7-2        | 1 2 7 8 9
            * * fri-sun    | 5 6 7 12 13
            * * 0-7        | 1 2 3 4 5
            * * 0-0        | 7 14 21 28 4
            * * */2        | 2 4 6 7 9
            * * 7/2        | 2 4 6 7 9
            /10 * *        | 1 11 21 31 1
            */010 * *      | 1 11 21 31 1
            * * MON-FRI/2  | 1 3 5 8 10
            3,20 * MON     | 1 3 8 15 20
            1-31 * MON     | 1 2 3 4 5
            3 * 0-6        | 1 2 3 4 5
            */2 * MON      | 1 15 29 5 19
            1-7 * */7      | 7 4 3 7 5
            31 FEB MON     | 5 12 19 26 3
            10/10 jan-feb * | 10 20 30 10 20
            """)
    void readsTheDayFieldsAsCronDoes(String dayFields, String days) {
        CronSchedule schedule = new CronSchedule("0 12 " + dayFields);
        assertThat(Stream.iterate(Instant.parse("2024-01-01T00:00:00Z"), run -> schedule.next(run, OSLO))
                        .skip(1)
                        .limit(5)
                        .map(run -> String.valueOf(run.atZone(OSLO).getDayOfMonth())))
                .containsExactly(days.split(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            60 * * * *      | from 0 to 59
            0 0 0 * *       | from 1 to 31
            0 0 * * FRI-MON | two ranges
            */0 * * * *     | step of 0
            0 0 1, * *      | is not *
            0 0 L * *       | not "L"
            """)
    void namesWhatIsWrong(String cron, String message) {
        assertThatThrownBy(() -> new CronSchedule(cron).everRuns()).hasMessageContaining(message);
    }
}
