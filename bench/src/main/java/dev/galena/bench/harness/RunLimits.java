package dev.galena.bench.harness;

import java.time.Duration;

/**
 * How often to run something: at least {@code minRuns} times, and then until {@code maxRuns} or {@code maxTime} is
 * reached.
 */
public record RunLimits(int minRuns, int maxRuns, Duration maxTime) {
    public static final RunLimits DEFAULT = new RunLimits(10, 300, Duration.ofSeconds(3));

    /** The limits for the warm-up before one query is timed. */
    public RunLimits warmUp() {
        return new RunLimits(minRuns / 3, maxRuns / 3, maxTime.dividedBy(3));
    }

    public void repeat(Runnable work) {
        long start = System.nanoTime();
        for (int run = 0; run < minRuns || (run < maxRuns && System.nanoTime() - start < maxTime.toNanos()); run++) {
            work.run();
        }
    }
}
