package dev.galena.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.testing.Oracle;
import dev.galena.testing.Project;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A filter such as office hours selects a range of periods for every day. */
class ManyRangesTest {
    private static final String OFFICE_HOURS = " FROM readings WHERE hour(ts) BETWEEN 8 AND 18";
    private static final String MODEL = """
            memory: 128MB
            tables: {readings: {path: readings}}
            cubes:
              hourly:
                from: readings
                time: {column: ts, grain: hour}
                measures: {total: sum(v)}
                merge: [day]
            """;

    @TempDir
    Path folder;

    @Test
    void threeYearsOfHoursAreReadFromTheSource() {
        try (Project project = readings(3 * 365)) {
            project.assertQuery(Route.SOURCE, "SELECT max(v), count(*)" + OFFICE_HOURS);
        }
    }

    @Test
    void cuboidsShareAScanWithoutBringingBackReplacedHours() {
        try (Project project = readings(7)) {
            project.sync();
            String sql = "SELECT sum(v), count(*)" + OFFICE_HOURS;
            project.assertQuery(Route.CUBE, sql);

            project.write(
                    "readings/late.parquet",
                    "SELECT TIMESTAMP '1969-12-27 09:10' + to_days(i) ts, i v FROM range(2) t(i)");
            project.assertQuery(Route.MIXED, sql);
            project.sync();
            project.assertQuery(Route.CUBE, sql);
        }
    }

    @Test
    void theConditionNamesItsExpressionOnlyAFewTimes() throws SQLException {
        PeriodSet periods = PeriodSet.of(IntStream.range(-9_000, 20_000)
                        .filter(hour -> Math.floorMod(hour, 24) < 11)
                        .boxed()
                        .toList())
                .union(PeriodSet.of(List.of(Timeline.UNDATED, 50_000)))
                .union(PeriodSet.of(new PeriodRange(70_000, Integer.MAX_VALUE)));
        String condition = periods.sqlContains("hours");
        assertThat(condition.split("hours", -1)).hasSizeLessThan(8);

        try (Oracle oracle = new Oracle("UTC")) {
            List<Integer> all = IntStream.concat(IntStream.of(Timeline.UNDATED), IntStream.range(-10_000, 71_000))
                    .boxed()
                    .toList();
            assertThat(oracle
                            .query("SELECT hours::INTEGER FROM (FROM range(-10000, 71000) UNION ALL SELECT "
                                    + Timeline.UNDATED + ") t(hours) WHERE " + condition + " ORDER BY 1")
                            .rows()
                            .stream()
                            .map(row -> row.get(0))
                            .toList())
                    .isEqualTo(all.stream().filter(periods::contains).toList());
        }
    }

    private Project readings(int days) {
        return new Project(folder)
                .model(MODEL)
                .write(
                        "readings/all.parquet",
                        "SELECT TIMESTAMP '1969-12-26 00:30' + to_hours(i) ts, i * 7919 % 10007 v FROM range("
                                + days * 24 + ") t(i)")
                .view("readings", "FROM '@/readings/*.parquet'");
    }
}
