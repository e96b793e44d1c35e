package dev.galena.query.memory;

import dev.galena.sql.SqlType;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the values of one column, for all the tables in memory that have it. A value is known by its text, and code 0
 * is NULL. Thread-safe; codes never change.
 */
final class ColumnDictionary {
    static final int MAX_TEXT_BYTES = 1024;

    /** The estimated bytes of a value's string, and of its entries in the array and the map. */
    private static final int VALUE_OVERHEAD_BYTES = 104;

    private static final AtomicLong IDS = new AtomicLong();

    private final long id = IDS.incrementAndGet();
    private final SqlType type;
    private final Map<String, Integer> codes = new ConcurrentHashMap<>();
    private volatile @Nullable String[] texts = new String[16];
    private volatile int size = 1;
    private volatile long bytes;

    ColumnDictionary(SqlType type) {
        this.type = type;
    }

    /** Whether equal values of a type always have equal text. Zeros and intervals, for example, do not. */
    static boolean hasCanonicalText(SqlType type) {
        return type.isExactNumber() || type.isTimestamp() || type.name().matches("VARCHAR|DATE|BOOLEAN|TIME|UUID");
    }

    /** Identifies it in a cache, without keeping it in memory. */
    long id() {
        return id;
    }

    SqlType type() {
        return type;
    }

    int size() {
        return size;
    }

    long bytes() {
        return bytes;
    }

    @Nullable
    String text(int code) {
        return texts[code];
    }

    Optional<Integer> find(String text) {
        return Optional.ofNullable(codes.get(text));
    }

    /** A value's code. For a new value, {@code reserve} is first given its bytes, and may refuse it by throwing. */
    int code(@Nullable String text, LongConsumer reserve) {
        if (text == null) {
            return 0;
        }
        Integer known = codes.get(text);
        if (known != null) {
            return known;
        }
        long valueBytes = VALUE_OVERHEAD_BYTES + 2L * text.length();
        reserve.accept(valueBytes);
        return add(text, valueBytes);
    }

    private synchronized int add(String text, long valueBytes) {
        Integer known = codes.get(text);
        if (known != null) {
            return known;
        }
        int code = size;
        @Nullable String[] all = code < texts.length ? texts : Arrays.copyOf(texts, code * 2);
        all[code] = text;
        texts = all;
        size = code + 1;
        bytes += valueBytes;
        codes.put(text, code);
        return code;
    }
}
