package dev.galena.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.testing.Project;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where clocks change, a period comes from a cube only if all its rows are sure to pass as they do on the source. */
class ClockChangeTest {
    private static final String COUNT = "SELECT count(*) FROM events WHERE ";

    @TempDir
    Path folder;

    @Test
    void aSkippedTimeSortsAfterLaterOnesAgainstAZonedBound() {
        try (Project project = events(
                "America/New_York",
                "day",
                "TIMESTAMP",
                "2024-03-09 12:00",
                "2024-03-10 01:00",
                "2024-03-10 02:30",
                "2024-03-10 03:10")) {
            String limit = "TIMESTAMPTZ '2024-03-10 03:20:00-04'";
            assertCount(project, Route.SOURCE, "ts >= '2024-03-10' AND ts < " + limit, 2);
            assertCount(project, Route.MIXED, "ts < " + limit, 3);
            assertCount(project, Route.SOURCE, "ts > " + limit, 1);
            assertCount(project, Route.SOURCE, "ts = TIMESTAMPTZ '2024-03-10 03:30:00-04'", 1);
            assertCount(project, Route.SOURCE, "ts BETWEEN '2024-03-10 03:20' AND TIMESTAMPTZ '2025-01-01'", 1);
            assertThat(project.query("SELECT ts FROM events WHERE ts > " + limit)
                            .rows())
                    .hasSize(1);

            assertCount(project, Route.CUBE, "ts >= TIMESTAMPTZ '2024-03-10 00:00:00-05'", 3);
            assertCount(project, Route.CUBE, "ts < TIMESTAMP '2024-03-10 03:20'", 4);
        }
    }

    @Test
    void aSkippedTimeCanCrossMidnight() {
        try (Project project = events(
                "America/Scoresbysund",
                "day",
                "TIMESTAMP",
                "2025-03-29 12:00",
                "2025-03-29 23:30",
                "2025-03-30 12:00")) {
            assertCount(project, Route.MIXED, "ts >= TIMESTAMPTZ '2025-03-30'", 2);
            project.assertQuery(Route.MIXED, "SELECT count(*) FILTER (ts >= TIMESTAMPTZ '2025-03-30') FROM events");
            project.assertQuery(Route.CUBE, "SELECT count(*) FILTER (ts >= TIMESTAMP '2025-03-30') FROM events");
            project.assertQuery(Route.CUBE, "SELECT count(*) FILTER (ts >= TIMESTAMPTZ '2025-03-31') FROM events");
        }
    }

    @Test
    void aTruncatedDayThatBeginsTwiceIsReadFromTheSource() {
        try (Project project = events(
                "America/Havana",
                "day",
                "TIMESTAMPTZ",
                "2023-11-04 12:00-04",
                "2023-11-05 00:30-04",
                "2023-11-05 12:00-05",
                "2023-11-06 12:00-05")) {
            for (String day : List.of("2023-11-06", "2023-11-04")) {
                assertCount(project, Route.CUBE, "date_trunc('day', ts) = '2023-11-06' AND ts >= '" + day + "'", 1);
            }
            assertCount(project, Route.CUBE, "ts::DATE = '2023-11-05'", 2);
            project.assertQuery(Route.SOURCE, COUNT + "date_trunc('day', ts) = '2023-11-05'");
            project.assertQuery(Route.MIXED, COUNT + "date_trunc('day', ts) >= '2023-11-05'");
            project.assertQuery(Route.MIXED, COUNT + "date_trunc('day', ts) <= '2023-11-04'");
            project.assertQuery(Route.MIXED, COUNT + "date_trunc('day', ts) BETWEEN '2023-11-05' AND '2023-11-06'");

            project.assertQuery(
                    Route.CUBE,
                    COUNT
                            + "ts::DATE IN (SELECT ts::DATE FROM events WHERE date_trunc('day', ts) = '2023-11-06' GROUP BY 1)");

            // DuckDB reads these spellings differently from each other.
            String filtered = "SELECT count(*) FILTER (date_trunc('day', ts) >= '%s') FROM events";
            String nested = "SELECT count(*) FROM (SELECT date_trunc('day', ts) d FROM events) WHERE d >= '%s'";
            for (String spelling : List.of(filtered, nested)) {
                project.assertQuery(Route.CUBE, spelling.formatted("2023-11-06"));
                project.assertQuery(Route.SOURCE, spelling.formatted("2023-11-05"));
            }
            assertThat(project.galena()
                            .explain(nested.formatted("2023-11-05"))
                            .blocks()
                            .get(0)
                            .reason())
                    .hasValueSatisfying(reason -> assertThat(reason).contains("clocks change", "::DATE"));
        }
    }

    @Test
    void aTruncatedHourThatRepeatsIsReadFromTheSource() {
        try (Project project = events(
                "America/New_York",
                "hour",
                "TIMESTAMPTZ",
                "2024-11-03 00:30-04",
                "2024-11-03 01:30-04",
                "2024-11-03 01:30-05",
                "2024-11-03 02:30-05")) {
            String nested = "SELECT count(*) FROM (SELECT date_trunc('hour', ts) h FROM events) WHERE h >= '%s'";
            String dimension = COUNT + "date_trunc('hour', shipped) >= '%s'";
            for (String spelling : List.of(nested, dimension)) {
                project.assertQuery(Route.CUBE, spelling.formatted("2024-11-03 02:00"));
                project.assertQuery(Route.SOURCE, spelling.formatted("2024-11-03 01:00"));
            }
            project.assertQuery(Route.MIXED, COUNT + "date_trunc('hour', ts) >= '2024-11-03 01:00'");
        }
    }

    @Test
    void aNestedTimeThatTheMachineMayHaveMovedIsRefused() {
        TimeZone machine = TimeZone.getDefault();
        TimeZone.setDefault(TimeZone.getTimeZone("Europe/Paris"));
        try (Project project =
                new Project(folder).model("tables: {t: {path: t.csv}}").text("t.csv", "a\n1\n")) {
            assertThatThrownBy(() -> project.query("SELECT {moment: TIMESTAMP '2024-03-31 02:30'}"))
                    .hasMessageContaining("Europe/Paris")
                    .hasMessageContaining("VARCHAR");
            assertThat(project.query("SELECT {moment: TIMESTAMP '2024-03-31 04:00'}, TIMESTAMP '2024-03-31 02:30'")
                            .rows())
                    .containsExactly(List.of(
                            Map.of("moment", LocalDateTime.of(2024, 3, 31, 4, 0)),
                            LocalDateTime.of(2024, 3, 31, 2, 30)));
        } finally {
            TimeZone.setDefault(machine);
        }
    }

    private static void assertCount(Project project, Route route, String condition, long count) {
        assertThat(project.assertQuery(route, COUNT + condition).rows()).containsExactly(List.of(count));
    }

    /** Opens the project for serving, so that a plan cached for one literal is offered the next. */
    private Project events(String zone, String grain, String type, String... times) {
        Project project = new Project(folder, zone)
                .onEveryPath()
                .model("""
                        zone: %s
                        tables: {events: {path: events.parquet}}
                        cubes:
                          counts:
                            from: events
                            time: {column: ts, grain: %s}
                            dimensions: ["date_trunc('hour', shipped) AS shipping_hour"]
                        """.formatted(zone, grain))
                .write(
                        "events.parquet",
                        "SELECT unnest(['" + String.join("', '", times) + "'])::" + type + " AS ts, ts AS shipped")
                .view("events", "FROM '@/events.parquet'");
        project.sync();
        return project;
    }
}
