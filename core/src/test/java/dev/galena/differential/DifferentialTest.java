package dev.galena.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares Galena with plain DuckDB on generated models, files and queries.
 *
 * <p>For a long run, pass {@code -Dgalena.differential.queries=100000 -Dgalena.differential.seed=7}. Each project has
 * a seed of its own, the next after the last one's. To repeat a failure, pass the seed that it prints, and as many queries as before.
 */
class DifferentialTest {
    private static final int QUERIES = DifferentialRun.QUERIES;

    /**
     * At least one project for each kind of time column. A long run has more queries on each, since building a project
     * takes as long as many queries.
     */
    private static final int PROJECTS = Math.max(TimeColumnKind.values().length, QUERIES / 300);

    private static final double MIN_ROUTE_RATE = 0.99;

    /** Of the statements that a cube serves in a serving project, when they are first asked. */
    private static final double MIN_MEMORY_RATE = 0.95;

    @Test
    void answersAsDuckDbDoesAndFromCubes(@TempDir Path folder) {
        RunStatistics statistics = DifferentialRun.assertNoWrongAnswer(folder, PROJECTS, (seed, project, counts) -> {
            try (RandomProject trial = new RandomProject(seed, project, counts, false)) {
                trial.run(QUERIES / PROJECTS);
            }
        });
        assertThat(statistics.kinds).containsExactly(TimeColumnKind.values());
        assertThat(statistics.midnightZones).hasSizeGreaterThanOrEqualTo(3);
        assertThat(statistics.answersWithNan).as("answers with NaN").isPositive();
        assertThat(statistics.fromNarrowCubes).as("answers from narrow cubes").isPositive();
        assertThat(statistics.fresh.value()).as(statistics.fresh.examples()).isGreaterThanOrEqualTo(MIN_ROUTE_RATE);
        assertThat(statistics.memory.value()).as(statistics.memory.examples()).isGreaterThanOrEqualTo(MIN_MEMORY_RATE);
        assertThat(statistics.stale.value()).as(statistics.stale.examples()).isGreaterThanOrEqualTo(MIN_ROUTE_RATE);
    }
}
