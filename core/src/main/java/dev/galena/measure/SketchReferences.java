package dev.galena.measure;

import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Lets one statement refer to sketches that stay in Java. DuckDB groups and filters the short references as it would
 * the states, and {@link SketchFunctions} looks them up. They are valid until this is closed. Thread-safe.
 */
public final class SketchReferences implements AutoCloseable {
    /** The first byte of a reference, which no stored state has. Its number follows in digits. */
    static final char FORMAT = '#';

    private static final AtomicLong NUMBERS = new AtomicLong();
    private static final Map<Long, SketchUnion> OPEN = new ConcurrentHashMap<>();

    private final Queue<Long> own = new ConcurrentLinkedQueue<>();

    /** A reference, as text that casts to BLOB. */
    public String add(SketchUnion union) {
        long number = NUMBERS.incrementAndGet();
        own.add(number);
        OPEN.put(number, union);
        return FORMAT + Long.toString(number);
    }

    static SketchUnion resolve(byte[] reference) {
        return Objects.requireNonNull(
                OPEN.get(Long.valueOf(new String(reference, 1, reference.length - 1, StandardCharsets.US_ASCII))));
    }

    @Override
    public void close() {
        own.forEach(OPEN::remove);
    }
}
