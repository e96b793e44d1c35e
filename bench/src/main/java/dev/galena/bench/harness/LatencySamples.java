package dev.galena.bench.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Elapsed times in nanoseconds. Not thread-safe. */
public final class LatencySamples {
    private final List<Long> nanos = new ArrayList<>();

    public <T> T time(Supplier<T> work) {
        long start = System.nanoTime();
        T result = work.get();
        add(System.nanoTime() - start);
        return result;
    }

    public void add(long elapsed) {
        nanos.add(elapsed);
    }

    public void addAll(LatencySamples other) {
        nanos.addAll(other.nanos);
    }

    public int count() {
        return nanos.size();
    }

    public double geometricMean() {
        return Math.exp(nanos.stream().mapToDouble(Math::log).average().orElseThrow());
    }

    public double mean() {
        return nanos.stream().mapToLong(Long::longValue).average().orElseThrow();
    }

    public double median() {
        return percentile(50);
    }

    /**
     * The mean of the middle half of the samples. Unlike a median, it can be more precise than samples that were
     * rounded.
     */
    public double interquartileMean() {
        return nanos.stream()
                .sorted()
                .skip(count() / 4)
                .limit(count() - count() / 4 * 2L)
                .mapToLong(Long::longValue)
                .average()
                .orElseThrow();
    }

    /** The percentile by nearest rank, so with fewer than 100 samples the 99th is the slowest. */
    public double percentile(int percent) {
        return (double) nanos.stream().sorted().toList().get((percent * count() + 99) / 100 - 1);
    }
}
