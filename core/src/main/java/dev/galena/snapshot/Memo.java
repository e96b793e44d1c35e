package dev.galena.snapshot;

import dev.galena.engine.CancellableLock;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Caches the last few computed values for as long as their inputs stay equal. Finding one never waits for the
 * computation of another. Thread-safe.
 */
final class Memo<T> {
    private final CancellableLock lock = new CancellableLock();
    /** The newest first. */
    private volatile List<Entry<T>> entries = List.of();

    private record Entry<T>(T value, Object inputs) {}

    /**
     * Finds or computes a value.
     *
     * @param inputsOf gives the present state of the inputs that a value was computed from
     * @param kept how many values to keep
     */
    T get(Function<T, Object> inputsOf, Supplier<T> compute, int kept) {
        return find(inputsOf)
                .orElseGet(() -> lock.withLock(() -> find(inputsOf).orElseGet(() -> {
                    T value = compute.get();
                    entries = Stream.concat(Stream.of(new Entry<>(value, inputsOf.apply(value))), entries.stream())
                            .limit(kept)
                            .toList();
                    return value;
                })));
    }

    private Optional<T> find(Function<T, Object> inputsOf) {
        for (Entry<T> entry : entries) {
            if (entry.inputs().equals(inputsOf.apply(entry.value()))) {
                return Optional.of(entry.value());
            }
        }
        return Optional.empty();
    }
}
