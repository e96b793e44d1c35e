package dev.galena.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.storage.LocalFiles;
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
    private static final int QUERIES = Integer.getInteger("galena.differential.queries", 400);
    private static final long SEED = Long.getLong("galena.differential.seed", 0);

    /** At least one for each kind of time. A long run asks more of each, since building one takes as long as many queries. */
    private static final int PROJECTS = Math.max(TimeColumn.values().length, QUERIES / 300);

    private static final int MOST_FAILURES = Integer.getInteger("galena.differential.examples", 5);
    private static final double FLOOR = 0.99;

    /** Low, since a parameter, or a new constant outside the filters, makes a new plan. */
    private static final double MEMORY_FLOOR = 0.5;

    @Test
    void answersAsDuckDbDoesAndFromCubes(@TempDir Path folder) {
        Tally tally = new Tally();
        for (long seed = SEED; seed < SEED + PROJECTS && tally.wrong.size() < MOST_FAILURES; seed++) {
            Path project = folder.resolve("project" + seed);
            try (Trial trial = new Trial(seed, project, tally)) {
                trial.run(QUERIES / PROJECTS);
            }
            LocalFiles.deleteTree(project);
        }
        System.out.println(tally);
        assertThat(String.join("\n", tally.wrong.subList(0, Math.min(tally.wrong.size(), MOST_FAILURES))))
                .isEmpty();
        assertThat(tally.kinds).containsExactly(TimeColumn.values());
        assertThat(tally.midnightZones).hasSizeGreaterThanOrEqualTo(3);
        assertThat(tally.answersWithNan).as("answers with NaN").isPositive();
        assertThat(tally.fresh.value()).as(tally.fresh.examples()).isGreaterThanOrEqualTo(FLOOR);
        assertThat(tally.memory.value()).as("answers from memory").isGreaterThanOrEqualTo(MEMORY_FLOOR);
        assertThat(tally.stale.value()).as(tally.stale.examples()).isGreaterThanOrEqualTo(FLOOR);
    }
}
