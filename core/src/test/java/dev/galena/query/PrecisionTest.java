package dev.galena.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.testing.Project;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Numbers, times and paths that DuckDB would by default change on their way through a cuboid file. */
class PrecisionTest {
    @TempDir
    Path folder;

    private static Project create(Path folder, String zone, String grain, String measure, String rows) {
        Project project = new Project(folder, zone).model("""
                zone: %s
                tables: {facts: {path: facts}}
                cubes:
                  totals:
                    from: facts
                    time: {column: dt, grain: %s}
                    measures: {it: "%s"}
                """.formatted(zone, grain, measure));
        project.oracle().execute("CREATE TABLE facts AS " + rows);
        project.write("facts/first.parquet", "FROM facts").sync();
        return project;
    }

    @Test
    void sumsOfBigIntegersKeepEveryDigit() {
        try (Project project = create(
                folder,
                "UTC",
                "day",
                "sum(x)",
                "SELECT DATE '2024-01-01' + (i // 2)::INT dt, 9223372036854775807 - i x FROM range(20) t(i)")) {
            BigInteger total = BigInteger.valueOf(Long.MAX_VALUE)
                    .multiply(BigInteger.valueOf(20))
                    .subtract(BigInteger.valueOf(190));
            assertThat(project.assertQuery(Route.CUBE, "SELECT sum(x) FROM facts")
                            .rows())
                    .containsExactly(List.of(total));
        }
    }

    @Test
    void aSmallVarianceSurvivesALargeMean() {
        try (Project project = create(
                folder,
                "UTC",
                "day",
                "variance(x)",
                "SELECT DATE '2024-01-01' + (i // 7)::INT dt, 1e9 + i % 4 x FROM range(80) t(i)")) {
            QueryResult result = project.galena().query("SELECT var_pop(x) FROM facts");
            assertThat(result.route()).isEqualTo(Route.CUBE);
            // A sum of squares would be off by about 100. A double near 1e9 is itself only good to 1e-7.
            assertThat((Double) result.rows().get(0).get(0)).isCloseTo(1.25, Offset.offset(1e-6));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"dt=1999-01-01/project", "a[1]/b*c?", "it's 100% {ours}"})
    void specialCharactersInTheProjectsPathAreNotInterpreted(String path) {
        String rows = "SELECT DATE '2024-01-01' + (i // 2)::INT dt, 'u' || i % 3 x FROM range(20) t(i)";
        // The first path, read as a glob, would also find this one.
        try (Project project = create(folder.resolve(path), "UTC", "day", "count(DISTINCT x)", rows);
                Project decoy = new Project(folder.resolve("a1/bxcy"))) {
            decoy.write("facts/first.parquet", "SELECT DATE '2024-01-01' dt, 'decoy' x");
            project.assertQuery(Route.CUBE, "SELECT dt, count(*), count(DISTINCT x) FROM facts GROUP BY dt");
            project.assertQuery(Route.SOURCE, "SELECT dt, x FROM facts");
        }
    }

    @Test
    void theRepeatedHourKeepsBothItsRuns() {
        try (Project project = create(
                folder,
                "America/New_York",
                "hour",
                "count(*)",
                "SELECT TIMESTAMPTZ '2024-11-03 04:00:00+00' + to_minutes(i * 10) dt FROM range(24) t(i)")) {
            assertThat(project.assertQuery(Route.CUBE, "SELECT hour(dt), count(*) FROM facts GROUP BY 1 ORDER BY 1")
                            .rows())
                    .hasToString("[[0, 6], [1, 12], [2, 6]]");
            project.assertQuery(Route.CUBE, "SELECT date_trunc('hour', dt), count(*) FROM facts GROUP BY 1");
            assertThat(project.assertQuery(
                                    Route.MIXED, "SELECT count(*) FROM facts WHERE dt >= '2024-11-03 06:00:00+00'")
                            .rows())
                    .hasToString("[[12]]");
            project.assertQuery(Route.CUBE, "SELECT count(*) FILTER (dt >= '2024-11-03 01:00:00') FROM facts");
        }
    }

    @Test
    void aLateEveningInUtcIsTheNextDayInShanghai() {
        try (Project project = create(
                folder,
                "Asia/Shanghai",
                "day",
                "count(*)",
                "SELECT TIMESTAMPTZ '2024-01-01 04:00:00+00' + to_days(i::INT) dt FROM range(2) t(i)")) {
            String late = "SELECT TIMESTAMPTZ '2024-01-01 23:30:00+00' dt";
            project.write("facts/late.parquet", late).oracle().execute("INSERT INTO facts " + late);
            String sql = "SELECT dt::DATE, count(*) FROM facts GROUP BY 1 ORDER BY 1";
            assertThat(project.assertQuery(Route.MIXED, sql).rows()).hasToString("[[2024-01-01, 1], [2024-01-02, 2]]");
            assertThat(project.sync()).containsExactly("[2024-01-02, 2024-01-03) appended");
            project.assertQuery(Route.CUBE, sql);
        }
    }

    @Test
    void anInstantIsNotItsPeriod() {
        try (Project project = create(
                folder,
                "UTC",
                "day",
                "count(*)",
                "SELECT unnest(['2024-01-01 00:00', '2024-01-01 00:01', '2024-01-02 12:00']::TIMESTAMP[]) dt")) {
            assertThat(project.assertQuery(Route.SOURCE, "SELECT count(*) FROM facts WHERE dt = '2024-01-01 00:00'")
                            .rows())
                    .hasToString("[[1]]");
            assertThat(project.assertQuery(Route.MIXED, "SELECT count(*) FROM facts WHERE dt > '2024-01-01'")
                            .rows())
                    .hasToString("[[2]]");
            assertThat(project.assertQuery(
                                    Route.CUBE,
                                    "SELECT count(*) FILTER (dt < '2024-01-02'), count(*) FILTER (dt >= DATE '2024-01-01' + 1) FROM facts")
                            .rows())
                    .hasToString("[[2, 1]]");
            project.assertQuery(Route.MIXED, "SELECT count(*) FILTER (dt <= '2024-01-01') FROM facts");
        }
    }

    @Test
    void aPlanForAPeriodBoundaryIsNotReusedForOtherTimes() {
        try (Project project = create(
                folder,
                "UTC",
                "day",
                "count(*)",
                "SELECT TIMESTAMP '2024-01-01' + to_hours(i * 5) dt FROM range(15) t(i)")) {
            project.onEveryPath();
            String sql = "SELECT count(*) FROM facts WHERE coalesce(dt >= '2024-01-02 %s', true)";
            project.assertQuery(Route.CUBE, sql.formatted("00:00"));
            project.assertQuery(Route.CUBE, sql.formatted("00:00"));
            project.assertQuery(Route.MIXED, sql.formatted("12:00"));
        }
    }

    /** The build runs its tests in Pacific/Chatham, where 03:00 on this day does not exist. */
    @Test
    void theMachinesZoneHasNoEffect() {
        try (Project project = create(folder, "UTC", "hour", "max(dt)", "SELECT TIMESTAMP '2024-09-29 03:00:00' dt")) {
            LocalDateTime time = LocalDateTime.of(2024, 9, 29, 3, 0);
            QueryResult result = project.galena().query("SELECT max(dt), max(dt)::TIMESTAMPTZ, [max(dt)] FROM facts");
            assertThat(result.rows()).containsExactly(List.of(time, time.atOffset(ZoneOffset.UTC), List.of(time)));
            assertThat(result.route()).isEqualTo(Route.CUBE);

            // Hours before its clocks go back, the driver pairs the local time with the later offset.
            OffsetDateTime instant = OffsetDateTime.parse("2024-04-06T03:00Z");
            assertThat(project.galena()
                            .query("SELECT t, [t], {'a': t} FROM (SELECT ? AS t)", instant)
                            .rows())
                    .containsExactly(List.of(instant, List.of(instant), Map.of("a", instant)));
            assertThat(project.galena()
                            .query("SELECT timezone('UTC', '2024-04-06 03:00:00.123456789'::TIMESTAMP_NS)")
                            .rows())
                    .containsExactly(List.of("2024-04-06 03:00:00.123456789+00"));
        }
    }
}
