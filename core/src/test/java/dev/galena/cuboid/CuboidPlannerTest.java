package dev.galena.cuboid;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.catalog.CubeState;
import dev.galena.catalog.CuboidChoice;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.lifecycle.UpdateReport.Action;
import dev.galena.query.Route;
import dev.galena.testing.Project;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CuboidPlannerTest {
    private static final int[] SMALL = {4, 30, 5, 50};

    @TempDir
    Path folder;

    @Test
    void aTinySourceGetsEachDimensionWithSketches() {
        try (Project project = FactFixture.create(folder, 1, 100, 2, 3, 4)) {
            assertThat(FactFixture.plannedCuboids(project)).containsExactly("*", "d0*", "d1*", "d2*", "d0 d1 d2*");
        }
    }

    @Test
    void staysWithinTheBudgetAndNearItsEstimate() throws IOException {
        try (Project project = FactFixture.create(folder, 8, 20_000, SMALL)) {
            project.model(FactFixture.model(4, "merge: [week]"));
            long estimate =
                    project.galena().check().cubes().get(0).estimatedBytes().orElseThrow();
            List<String> planned = FactFixture.plannedCuboids(project);
            assertThat(FactFixture.plannedCuboids(project)).isEqualTo(planned).hasSizeGreaterThan(4);
            project.sync();
            long size = FactFixture.bytes(project, "warehouse/cubes");
            assertThat(size).isLessThan(FactFixture.bytes(project, "facts") / 2);
            assertThat((double) estimate / size).isBetween(0.7, 1.4);
            assertThat(project.assertQuery(Route.CUBE, "SELECT d0, count(DISTINCT visitor) FROM facts GROUP BY d0")
                            .plan()
                            .blocks()
                            .get(0)
                            .rows())
                    .isLessThan(500);

            project.model(FactFixture.model(4, "merge: [week]\n    storage_budget: 10%"));
            UpdateReport report = project.galena().sync().requireSuccess();
            assertThat(report.built()).isEmpty();
            assertThat(report.items(Action.RESHAPED)).isNotEmpty();
            assertThat(FactFixture.bytes(project, "warehouse/cubes")).isLessThan(size);
        }
    }

    @Test
    void keepsTheChoiceUntilPeriodsHaveGrown() {
        try (Project project = FactFixture.create(folder, 3, 7_000, SMALL)) {
            project.sync();
            CubeState first = FactFixture.state(project);
            assertThat(first.settings().choice().orElseThrow().periodRows()).isEqualTo(7_000);
            assertThat(project.galena().sync()).isEqualTo(UpdateReport.NOTHING);
            assertThat(FactFixture.state(project).version()).isEqualTo(first.version());

            FactFixture.writeDay(project, 4, 14_000, SMALL);
            project.model(FactFixture.model(4, "").replace("[d0, d1,", "[d1 AS renamed, d0,"));
            assertThat(project.galena().sync().requireSuccess().items()).hasSize(1);
            assertThat(FactFixture.state(project).settings().choice())
                    .isEqualTo(first.settings().choice());

            FactFixture.writeDay(project, 5, 50_000, SMALL);
            assertThat(project.sync()).hasSize(1);
            assertThat(FactFixture.state(project)
                            .settings()
                            .choice()
                            .orElseThrow()
                            .periodRows())
                    .isGreaterThan(28_000);
            assertThat(project.galena().sync()).isEqualTo(UpdateReport.NOTHING);
        }
    }

    @Test
    void aPeriodWithBadValuesDoesNotBlockTheOthers() {
        try (Project project = FactFixture.create(folder, 1, 20_000, SMALL)) {
            FactFixture.writeDay(project, 2, 21_000, 200, 30, 5, 50);
            project.model(FactFixture.model(4, "").replace("[d0,", "['d0::TINYINT AS d0',"));
            UpdateReport report = project.galena().sync();
            assertThat(report.failures()).hasSize(1);
            assertThat(Project.items(report, Action.BUILT)).containsExactly("[2024-01-01, 2024-01-02) new");
            assertThat(FactFixture.state(project)
                            .settings()
                            .choice()
                            .orElseThrow()
                            .periodRows())
                    .isPositive();
        }
    }

    @Test
    void samplesTheCubeOnceTheSourceHasGone() {
        try (Project project = FactFixture.create(folder, 1, 20_000, SMALL)) {
            project.sync();
            project.galena()
                    .seal("wide", "2024-01-02", UpdateOptions.defaults())
                    .requireSuccess();
            project.delete("facts/dt=2024-01-01");
            String before =
                    FactFixture.state(project).settings().choice().orElseThrow().basis();

            project.model(FactFixture.model(4, "storage_budget: 200%")).sync();
            CuboidChoice choice = FactFixture.state(project).settings().choice().orElseThrow();
            assertThat(choice.basis()).isNotEqualTo(before);
            assertThat(choice.periodRows()).isEqualTo(20_000);
            assertThat(project.galena().query("SELECT count(*) FROM facts").rows())
                    .containsExactly(List.of(20_000L));
        }
    }

    @Test
    void twentyDimensionsGetFewCuboidsThatServeEveryPair() {
        int[] values =
                IntStream.range(0, 20).map(i -> i == 19 ? 1_000_000 : 2 + i % 6).toArray();
        try (Project project = FactFixture.create(folder, 1, 30_000, values)) {
            project.sync();
            assertThat(FactFixture.plannedCuboids(project)).hasSizeLessThanOrEqualTo(CuboidPlanner.MAX_CHOSEN);
            for (int i = 0; i < 19; i++) {
                String sql = "SELECT d" + i + ", d" + (i + 7) % 19 + ", sum(amount) FROM facts GROUP BY ALL";
                assertThat(project.assertQuery(Route.CUBE, sql)
                                .plan()
                                .blocks()
                                .get(0)
                                .rows())
                        .as(sql)
                        .isLessThan(6_000);
            }
            project.assertQuery(Route.CUBE, "SELECT d19, count(DISTINCT visitor) FROM facts WHERE d0 = 1 GROUP BY d19");
        }
    }
}
