package dev.galena.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.testing.Project;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An expression of the timestamp comes from the cube in the periods where it is constant, and from the source in the others. */
class TimeExpressionTest {
    private static final String SUNDAY_WEEK = "date_trunc('week', ts + INTERVAL '1 day') - INTERVAL '1 day'";

    @TempDir
    Path folder;

    @Test
    void whatToolsWriteComesFromADayCubeAcrossChangesOfClocks() {
        for (String type : List.of("TIMESTAMPTZ", "TIMESTAMP")) {
            try (Project project = events("America/New_York", "day", type, "2024-03-07", "2024-10-31")) {
                assertKeys(
                        project,
                        Route.CUBE,
                        "date_trunc('month', CAST(ts AS timestamp))",
                        SUNDAY_WEEK,
                        "strftime(ts::TIMESTAMPTZ, '%Y') || '-' || CAST(date_part('dow', ts - INTERVAL 1 MONTH) AS DOUBLE)",
                        "CASE WHEN ts IS NULL OR isinf(ts) THEN NULL ELSE date_diff('day', DATE '2024-01-01', ts) // 7 END",
                        "timezone('America/Toronto', date_trunc('day', timezone('America/Toronto', ts::TIMESTAMPTZ)))");
                assertKeys(
                        project,
                        type.equals("TIMESTAMP") ? Route.CUBE : Route.SOURCE,
                        "floor(extract(epoch FROM ts) / 86400) * 86400",
                        "time_bucket(INTERVAL 1 DAY, ts)");
                assertKeys(project, Route.CUBE, "(ts AT TIME ZONE 'America/New_York')::DATE");
                assertKeys(project, Route.SOURCE, "hour(ts)", "(ts + INTERVAL 1 HOUR)::DATE", "ts::VARCHAR");
            }
        }
    }

    @Test
    void anotherZoneIsServedWhereTheOffsetsAgree() {
        // Shanghai kept daylight saving until 1991, and Singapore did not.
        try (Project project = events("Asia/Shanghai", "day", "TIMESTAMPTZ", "1991-09-12", "2024-01-29")) {
            String day = "CAST(timezone('Asia/Singapore', ts) AS DATE)";
            QueryResult result = project.assertQuery(Route.MIXED, grouped(day));
            assertThat(result.plan().blocks().get(0).source())
                    .extracting(read -> read.range() + " " + read.why())
                    .containsExactly("[1991-09-12, 1991-09-16) partial");
            assertThat(result.fromMemory()).isTrue();
            assertKeys(
                    project,
                    Route.CUBE,
                    "timezone('Asia/Singapore', date_trunc('month', timezone('Asia/Singapore', ts)))");
            assertKeys(project, Route.MIXED, "month(timezone('Asia/Tokyo', ts))");

            // Each statement is offered the plan of the one before, whose literals served other periods.
            String filtered =
                    "SELECT count(*), count(DISTINCT person) FROM events WHERE CAST(timezone('%s', ts) AS DATE) BETWEEN '%s' AND '%s'";
            project.assertQuery(Route.CUBE, filtered.formatted("Asia/Singapore", "2024-01-30", "2024-02-01"));
            project.assertQuery(Route.MIXED, filtered.formatted("Asia/Tokyo", "2024-01-30", "2024-02-01"));
            project.assertQuery(Route.MIXED, filtered.formatted("Asia/Singapore", "1991-09-14", "2024-02-01"));
            project.assertQuery(Route.SOURCE, filtered.formatted("Asia/Tokyo", "2024-01-30", "2024-01-30"));

            String either = "SELECT count(*) FROM events WHERE timezone('%s', ts) >= '2024-01-31' OR kind = 1";
            project.assertQuery(Route.CUBE, either.formatted("Asia/Singapore"));
            project.assertQuery(Route.MIXED, either.formatted("Asia/Tokyo"));
        }
    }

    @Test
    void anHourCubeServesEveryZoneWithWholeHours() {
        try (Project project = events("America/New_York", "hour", "TIMESTAMPTZ", "2024-10-25", "2024-10-31")) {
            assertKeys(
                    project,
                    Route.CUBE,
                    "timezone('Europe/London', date_trunc('day', timezone('Europe/London', ts)))",
                    "hour(timezone('Europe/London', ts))",
                    "time_bucket(INTERVAL 6 HOUR, ts, TIMESTAMPTZ '2000-01-01')",
                    "floor(epoch(ts) / 3600)");
            assertKeys(project, Route.MIXED, "timezone('Asia/Kolkata', ts)::DATE");
            assertKeys(project, Route.SOURCE, "hour(timezone('Asia/Kolkata', ts))");
        }
    }

    @Test
    void aMonthCubeServesWhatIsConstantInAMonth() {
        try (Project project =
                events("America/Havana", "month", "TIMESTAMPTZ", "2023-10-28", "2023-11-04", "2024-01-28")) {
            assertKeys(
                    project,
                    Route.CUBE,
                    "date_trunc('month', ts::DATE)",
                    "quarter(ts + INTERVAL 1 MONTH)",
                    "time_bucket(INTERVAL 2 MONTH, ts, 'America/Havana')");
            assertKeys(project, Route.MIXED, "year(ts + INTERVAL 337 DAY)");
            assertKeys(project, Route.SOURCE, SUNDAY_WEEK);
        }
    }

    /** In each case the first and the last row of a period agree with its start, and a row between them does not. */
    @Test
    void equalEndsAreNotEnough() {
        try (Project project = project(
                "UTC",
                "month",
                "SELECT unnest(['2024-01-30 01:00', '2024-01-30 23:00', '2024-01-31 02:00', '2024-03-01 00:00',"
                        + " '2024-10-27 00:10', '2024-10-27 00:50', '2024-10-27 01:20', '2024-12-01 00:00'])::TIMESTAMPTZ")) {
            project.assertQuery(
                    Route.MIXED, "SELECT count(*) FILTER (ts + INTERVAL 1 MONTH > '2024-02-29 12:00') FROM events");
            project.assertQuery(
                    Route.MIXED,
                    "SELECT count(*) FILTER (timezone('Europe/London', ts) > '2024-10-27 01:30') FROM events");
            project.assertQuery(
                    Route.MIXED,
                    "SELECT count(*) FROM events WHERE ts::TIMESTAMP BETWEEN '2024-01-30 12:00' AND '2024-01-31' OR kind > 9");
        }
    }

    @Test
    void everyPrecisionOfTimestampIsServed() {
        for (String type : List.of("TIMESTAMP_NS", "TIMESTAMP_MS")) {
            try (Project project = events("America/New_York", "month", type, "2024-03-07")) {
                assertKeys(
                        project,
                        Route.CUBE,
                        "month(CAST(ts AS TIMESTAMP)::TIMESTAMPTZ + INTERVAL 1 DAY)",
                        "month(timezone('America/Toronto', ts)::TIMESTAMPTZ)");
            }
        }
    }

    @Test
    void anEqualityOfTypesThatHaveNoOrderReadsTheSource() {
        try (Project project = project("UTC", "day", "SELECT TIMESTAMP_NS '2024-03-07 10:00'")) {
            project.assertQuery(Route.SOURCE, "SELECT count(*) FROM events WHERE ts = TIMESTAMPTZ '2024-03-07 10:00'");
        }
    }

    private static void assertKeys(Project project, Route route, String... keys) {
        for (String key : keys) {
            QueryResult result = project.assertQuery(route, grouped(key));
            assertThat(result.fromMemory()).as(key).isEqualTo(route != Route.SOURCE);
        }
    }

    private static String grouped(String key) {
        return "SELECT CAST(" + key + " AS VARCHAR) AS k, count(*), count(DISTINCT person) FROM events GROUP BY 1";
    }

    /** A row every 20 minutes for five days from each start, and rows that have no date. */
    private Project events(String zone, String grain, String type, String... starts) {
        String first = "CAST(first AS " + (type.equals("TIMESTAMPTZ") ? type : "TIMESTAMP") + ")";
        return project(
                zone,
                grain,
                "SELECT CAST(unnest(range(" + first + ", " + first + " + INTERVAL 5 DAY, INTERVAL 20 MINUTE)) AS "
                        + type
                        + ") FROM unnest(['" + String.join("', '", starts)
                        + "']) t(first) UNION ALL SELECT unnest([NULL, 'infinity', '-infinity'])::" + type);
    }

    private Project project(String zone, String grain, String times) {
        Project project = new Project(folder.resolve(Integer.toHexString(times.hashCode())), zone)
                .onEveryPath()
                .model("""
                        zone: %s
                        tables: {events: {path: events.parquet}}
                        cubes:
                          counts:
                            from: events
                            time: {column: ts, grain: %s}
                            dimensions: [kind]
                            measures: {people: count(DISTINCT person)}
                        """.formatted(zone, grain))
                .write(
                        "events.parquet",
                        "SELECT ts, row_number() OVER () % 211 AS person, person % 2 AS kind FROM (" + times
                                + ") t(ts)")
                .view("events", "FROM '@/events.parquet'");
        project.sync();
        return project;
    }
}
