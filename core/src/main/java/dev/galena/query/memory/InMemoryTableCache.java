package dev.galena.query.memory;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.galena.measure.StoredColumn;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/**
 * The tables in memory and their dictionaries, within a budget of bytes. Thread-safe.
 *
 * <p>To make room for a table, it evicts only those that have not been used since that table was last asked for. So
 * when the tables in use do not all fit, those in memory stay there, and do not evict each other in turn.
 */
final class InMemoryTableCache {
    private static final int MAX_REMEMBERED_MISSES = 10_000;

    private final long budget;
    private final Map<Object, Entry> entries = new ConcurrentHashMap<>();
    private final AtomicLong clock = new AtomicLong();
    private final Cache<Object, Long> lastMisses = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(MAX_REMEMBERED_MISSES)
            .build();

    /** By column name. A dictionary stays for as long as a table or a load uses it. */
    private final Map<String, SharedDictionary> dictionaries = new HashMap<>();

    /** The bytes of the tables, and of the loads under way. */
    private long tableBytes;

    private static final class Entry {
        final InMemoryTable table;
        volatile long lastUsed;

        Entry(InMemoryTable table, long lastUsed) {
            this.table = table;
            this.lastUsed = lastUsed;
        }
    }

    private static final class SharedDictionary {
        final ColumnDictionary dictionary;
        int users;

        SharedDictionary(SqlType type) {
            dictionary = new ColumnDictionary(type);
        }
    }

    InMemoryTableCache(long budget) {
        this.budget = budget;
    }

    /** A table with these columns, which then counts as used. */
    Optional<InMemoryTable> get(Object key, Collection<StoredColumn> columns) {
        Entry entry = entries.get(key);
        if (entry == null) {
            return Optional.empty();
        }
        entry.lastUsed = clock.incrementAndGet();
        return entry.table.has(columns) ? Optional.of(entry.table) : Optional.empty();
    }

    /** Whatever is held for a key. It does not count as used. */
    Optional<InMemoryTable> peek(Object key) {
        return Optional.ofNullable(entries.get(key)).map(entry -> entry.table);
    }

    /** Notes that a query lacks a table. Returns the time before which a table must have been used last to yield to it. */
    long recordMiss(Object key) {
        Long previous = lastMisses.asMap().put(key, clock.incrementAndGet());
        return previous == null ? 1 : previous;
    }

    synchronized void removeIf(Predicate<Object> test) {
        entries.keySet().stream().filter(test).toList().forEach(this::remove);
    }

    /** The bytes of all tables, dictionaries and loads. */
    synchronized long bytes() {
        long bytes = tableBytes;
        for (SharedDictionary shared : dictionaries.values()) {
            bytes += shared.dictionary.bytes();
        }
        return bytes;
    }

    synchronized long dictionaryBytes(StoredColumn column) {
        SharedDictionary shared = dictionaries.get(column.name());
        return shared == null ? 0 : shared.dictionary.bytes();
    }

    private void remove(Object key) {
        InMemoryTable table = Objects.requireNonNull(entries.remove(key)).table;
        tableBytes -= table.bytes();
        table.columns().keySet().forEach(this::releaseDictionary);
    }

    private void releaseDictionary(String column) {
        dictionaries.computeIfPresent(column, (name, shared) -> --shared.users == 0 ? null : shared);
    }

    /**
     * Reserves memory for one load. Closing it frees what has not been {@linkplain #put put} into the cache. For one
     * thread.
     */
    final class Reservation implements AutoCloseable {
        private static final int STEP_BYTES = 32 << 10;

        private final Object key;
        private final long evictsBefore;
        private final List<String> usedDictionaries = new ArrayList<>();
        private long reserved;
        private long used;
        private boolean freesDictionary;

        /** @param evictsBefore from {@link #recordMiss}; 0 evicts nothing */
        Reservation(Object key, long evictsBefore) {
            this.key = key;
            this.evictsBefore = evictsBefore;
        }

        ColumnDictionary dictionary(StoredColumn column) {
            synchronized (InMemoryTableCache.this) {
                SharedDictionary shared =
                        dictionaries.computeIfAbsent(column.name(), name -> new SharedDictionary(column.type()));
                shared.users++;
                usedDictionaries.add(column.name());
                return shared.dictionary;
            }
        }

        void use(long bytes) {
            used += bytes;
            if (used > reserved) {
                reserve(used - reserved + STEP_BYTES);
            }
        }

        /**
         * Takes the bytes of a dictionary's new value. One dictionary may have half of the budget. It cannot drop the
         * values that no table has any more, so when it is full, its idle tables go. If those are all, it starts anew.
         */
        void useForValue(StoredColumn column, long bytes) {
            synchronized (InMemoryTableCache.this) {
                SharedDictionary shared = Objects.requireNonNull(dictionaries.get(column.name()));
                if (shared.dictionary.bytes() + bytes > budget / 2) {
                    List<Object> idle = entries.entrySet().stream()
                            .filter(entry -> entry.getValue().lastUsed < evictsBefore
                                    && entry.getValue().table.has(List.of(column)))
                            .map(Map.Entry::getKey)
                            .toList();
                    freesDictionary = !idle.isEmpty() && idle.size() == shared.users - 1;
                    if (freesDictionary) {
                        idle.forEach(InMemoryTableCache.this::remove);
                    }
                    throw new GalenaException(
                            ErrorCode.LIMIT_EXCEEDED, "A column has too many values to hold in memory.");
                }
            }
            use(bytes);
        }

        /** Whether to try again after a failure. Before a table's second miss, no table that was ever used yields to it. */
        boolean mayFindRoomNextTime() {
            return evictsBefore <= 1 || freesDictionary;
        }

        /** Fails with {@code LIMIT_EXCEEDED}, and evicts nothing, if there is no room. */
        void reserve(long bytes) {
            synchronized (InMemoryTableCache.this) {
                long lacking = bytes() + bytes - budget;
                List<Object> evicted = new ArrayList<>();
                if (lacking > 0 && evictsBefore > 0) {
                    record Candidate(Object key, long lastUsed, long bytes) {}
                    List<Candidate> candidates = entries.entrySet().stream()
                            .map(entry -> new Candidate(
                                    entry.getKey(),
                                    entry.getValue().lastUsed,
                                    entry.getValue().table.bytes()))
                            .filter(other -> other.lastUsed() < evictsBefore
                                    && !other.key().equals(key))
                            .sorted(Comparator.comparingLong(Candidate::lastUsed)
                                    .thenComparingLong(other -> -other.bytes()))
                            .toList();
                    for (int i = 0; i < candidates.size() && lacking > 0; i++) {
                        evicted.add(candidates.get(i).key());
                        lacking -= candidates.get(i).bytes();
                    }
                }
                if (lacking > 0) {
                    throw new GalenaException(ErrorCode.LIMIT_EXCEEDED, "There is no room for the table in memory.");
                }
                evicted.forEach(InMemoryTableCache.this::remove);
                tableBytes += bytes;
                reserved += bytes;
            }
        }

        /** Caches a table. If the key has one, which must have the same rows in the same order, it gains the columns. */
        void put(InMemoryTable table) {
            synchronized (InMemoryTableCache.this) {
                Entry old = entries.get(key);
                InMemoryTable whole = old == null ? table : old.table.with(table);
                whole.columns().forEach((name, column) -> {
                    if (old == null || !old.table.columns().containsKey(name)) {
                        tableBytes += column.bytes();
                        usedDictionaries.remove(name);
                    }
                });
                long lastUsed = old == null ? 0 : old.lastUsed;
                entries.put(key, new Entry(whole, evictsBefore > 0 ? clock.incrementAndGet() : lastUsed));
            }
        }

        @Override
        public void close() {
            synchronized (InMemoryTableCache.this) {
                tableBytes -= reserved;
                usedDictionaries.forEach(InMemoryTableCache.this::releaseDictionary);
            }
        }
    }
}
