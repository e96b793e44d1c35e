package dev.galena.lake.tables;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs random histories with each writer. These system properties begin with {@code galena.simulation.}:
 *
 * <ul>
 *   <li>{@code histories}: how many to run for each writer.
 *   <li>{@code seed}: that of the first history. A failure is replayed by passing its seed and its writer.
 *   <li>{@code writers}: a regular expression for the names of the {@link OrdersWriter}s to use.
 * </ul>
 */
@Tag("sources")
class LakeSimulationTest {
    private static final int STEPS = 60;

    private static final int SPARK_STEPS = 20;

    private static final int HISTORIES = Integer.getInteger("galena.simulation.histories", 1);
    private static final long SEED = Long.getLong("galena.simulation.seed", 1);
    private static final String WRITERS = System.getProperty("galena.simulation.writers", ".*");
    private static final Map<String, Integer> COUNTS = new TreeMap<>();

    @TestFactory
    Stream<DynamicTest> nothingIsLostCountedTwiceOrBuiltWithoutNeed(@TempDir Path parent) {
        List<OrdersWriter> writers = Stream.of(OrdersWriter.values())
                .filter(writer -> writer.name().matches(WRITERS))
                .toList();
        return IntStream.range(0, HISTORIES * writers.size()).mapToObj(number -> {
            OrdersWriter writer = writers.get(number % writers.size());
            long seed = SEED + number;
            return DynamicTest.dynamicTest(writer + ", seed " + seed, () -> {
                try (RandomHistory history = new RandomHistory(parent.resolve("seed" + seed), writer, seed, COUNTS)) {
                    history.run(writer.usesSpark() ? SPARK_STEPS : STEPS);
                }
            });
        });
    }

    /** A run proves little unless it reaches the states that matter. */
    @AfterAll
    static void assertCoverage() {
        System.out.println("Histories from seed " + SEED + ": " + COUNTS);
        if (WRITERS.equals(".*")) {
            assertThat(COUNTS)
                    .containsKeys("built appended", "built changed", "built dimension")
                    .containsKeys("compact", "expire", "roll back", "purge", "confirm", "crash");
        }
    }
}
