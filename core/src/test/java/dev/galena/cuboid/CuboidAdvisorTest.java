package dev.galena.cuboid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.galena.catalog.QueryLog;
import dev.galena.lifecycle.Advice;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.query.Route;
import dev.galena.testing.Project;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CuboidAdvisorTest {
    private static final int[] VALUES = {2, 3, 4, 5, 1000};
    private static final String SINGLES = "cuboids: [{max: 1}]";
    private static final String USERS = "SELECT d0, d1, count(DISTINCT visitor) FROM facts GROUP BY ALL";
    private static final String TOTALS = "SELECT d1, d2, d3, sum(amount) FROM facts GROUP BY ALL";

    @TempDir
    Path folder;

    private static void log(Project project, int times, boolean sketches, String... needs) {
        log(
                project,
                times,
                new QueryLog.Entry(
                        "SELECT",
                        "cube",
                        Optional.of("wide"),
                        List.of(needs),
                        true,
                        sketches,
                        List.of(),
                        false,
                        1,
                        1,
                        1,
                        Optional.empty(),
                        Optional.empty(),
                        false,
                        false,
                        Optional.empty()));
    }

    private static void log(Project project, int times, QueryLog.Entry entry) {
        FactFixture.withCatalog(project, catalog -> {
            Collections.nCopies(times, entry).forEach(copy -> catalog.queryLog().add(copy, Instant.EPOCH));
            return times;
        });
    }

    private static List<String> cuboid(Project project, String sql) {
        return project.assertQuery(Route.CUBE, sql).plan().blocks().get(0).cuboid();
    }

    @Test
    void appliedAdviceServesTheLoggedQueriesAndPersists() {
        try (Project project = FactFixture.create(folder, 2, 3_000, VALUES)) {
            project.model(FactFixture.model(5, SINGLES)).sync();
            log(project, 40, true, "d0", "d1");
            log(project, 30, false, "d1", "d2", "d3");
            log(project, 5, false, "d4");
            log(project, 5, false, "gone");
            long version = FactFixture.state(project).version();

            CuboidAdvice advice = project.galena().advise("wide", false).cuboids();
            assertThat(FactFixture.state(project).version()).isEqualTo(version);
            assertThat(advice.queries()).isEqualTo(75);
            assertThat(advice.add())
                    .extracting(CuboidAdvice.Item::dimensions, CuboidAdvice.Item::sketches)
                    .containsExactly(tuple(List.of("d0", "d1"), true), tuple(List.of("d1", "d2", "d3"), false));
            assertThat(advice.drop())
                    .flatExtracting(CuboidAdvice.Item::dimensions)
                    .containsExactly("d0", "d1", "d2", "d3");
            assertThat(advice.gain()).isGreaterThan(5);

            Advice applied = project.galena().advise("wide", true);
            assertThat(applied.cuboids()).isEqualTo(advice);
            assertThat(applied.applied().requireSuccess().items(UpdateReport.Action.RESHAPED))
                    .isNotEmpty();
            assertThat(project.galena().advise("wide", false).cuboids().changesCuboids())
                    .isFalse();
            assertThat(project.galena().sync()).isEqualTo(UpdateReport.NOTHING);

            FactFixture.writeDay(project, 3, 3_000, VALUES);
            project.sync();
            assertThat(cuboid(project, USERS)).containsExactly("dt", "d0", "d1");
            assertThat(cuboid(project, TOTALS)).containsExactly("dt", "d1", "d2", "d3");

            // An edit of the groups brings back what was dropped; an addition stays while its dimensions do.
            project.model(FactFixture.model(5, SINGLES).replace("d2, ", ""));
            assertThat(FactFixture.plannedCuboids(project))
                    .containsExactly("*", "d0*", "d1*", "d0 d1*", "d3*", "d4*", "d0 d1 d3 d4*");

            project.galena().forgetAdvice("wide", UpdateOptions.defaults()).requireSuccess();
            assertThat(FactFixture.plannedCuboids(project)).doesNotContain("d0 d1*");
        }
    }

    @Test
    void applyingReadsNoSourceForStaleOrSealedPeriods() {
        try (Project project = FactFixture.create(folder, 2, 3_000, VALUES)) {
            project.sync();
            project.galena()
                    .seal("wide", "2024-01-02", UpdateOptions.defaults())
                    .requireSuccess();
            project.oracle().execute("CREATE TABLE kept AS FROM facts WHERE dt = '2024-01-01'");
            project.delete("facts/dt=2024-01-01");
            FactFixture.writeDay(project, 2, 10, VALUES);
            project.view("facts", "FROM kept UNION ALL FROM '@/facts/*/*.parquet'");
            log(project, 3, true, "d0", "d1");

            Advice advice = project.galena().advise("wide", true);
            assertThat(advice.applied().requireSuccess().sourceRowsRead()).isZero();
            assertThat(advice.cuboids().drop())
                    .as("too few queries to call a cuboid unused")
                    .isEmpty();
            assertThat(project.assertQuery(Route.MIXED, USERS)
                            .plan()
                            .blocks()
                            .get(0)
                            .cuboid())
                    .containsExactly("dt", "d0", "d1");
            assertThat(project.sync()).containsExactly("[2024-01-02, 2024-01-03) changed");
        }
    }

    @Test
    void addsNothingThatExceedsTheBudget() {
        try (Project project = FactFixture.create(folder, 1, 20_000, VALUES)) {
            project.model(FactFixture.model(5, "storage_budget: 1%")).sync();
            log(project, 60, true, "d4", "d0");
            assertThat(project.galena().advise("wide", false).cuboids().add())
                    .extracting(CuboidAdvice.Item::dimensions)
                    .doesNotContain(List.of("d0", "d4"));
            project.model(FactFixture.model(5, "storage_budget: 200%"));
            assertThat(project.galena().advise("wide", false).cuboids().add())
                    .extracting(CuboidAdvice.Item::dimensions)
                    .contains(List.of("d0", "d4"));
        }
    }

    @Test
    void namesMergesThatAreDue() {
        try (Project project = FactFixture.create(folder, 8, 10, VALUES)) {
            project.model(FactFixture.model(2, "merge: []")).sync();
            project.model(FactFixture.model(2, ""));
            assertThat(project.galena().advise("wide", false).merges())
                    .map(Object::toString)
                    .containsExactly("[2024-01-01, 2024-01-08)");
        }
    }
}
