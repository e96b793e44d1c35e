package dev.galena.query.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.measure.StoredColumn;
import dev.galena.sql.GalenaException;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class InMemoryTableCacheTest {
    private static final long TABLE_BYTES = 1_000_000;
    private static final StoredColumn KEY = new StoredColumn("dim_a", "", SqlType.VARCHAR, "");

    private final InMemoryTableCache cache = new InMemoryTableCache(TABLE_BYTES * 5 / 2);

    @Test
    void aPreloadedTableYieldsToOneThatAQueryNeeds() {
        assertThat(load("a", 0) && load("b", 0)).isTrue();
        assertThat(load("c", 0)).isFalse();
        assertThat(ask("a")).isTrue();

        assertThat(ask("c")).isTrue();
        assertThat(held()).containsExactly("a", "c");
    }

    @Test
    void tablesThatAreAllInUseDoNotEvictEachOther() {
        for (int round = 0; round < 3; round++) {
            assertThat(Stream.of("a", "b", "c").map(this::ask)).containsExactly(true, true, false);
        }
        assertThat(ask("b")).isTrue();

        assertThat(ask("c")).as("once a has fallen out of use").isTrue();
        assertThat(held()).containsExactly("b", "c");
    }

    @Test
    void aDictionaryCountsUntilItsLastTableGoes() {
        load("a", 0);
        load("b", 0);
        assertThat(cache.bytes()).isGreaterThan(2 * TABLE_BYTES);
        cache.removeIf("a"::equals);
        assertThat(cache.bytes()).isGreaterThan(TABLE_BYTES);
        cache.removeIf("b"::equals);
        assertThat(cache.bytes()).isZero();
    }

    private boolean ask(String key) {
        return cache.get(key, List.of(KEY)).isPresent() || load(key, cache.recordMiss(key));
    }

    private boolean load(String key, long evictsBefore) {
        try (InMemoryTableCache.Reservation memory = cache.new Reservation(key, evictsBefore)) {
            ColumnDictionary dictionary = memory.dictionary(KEY);
            dictionary.code(key, memory::use);
            memory.use(TABLE_BYTES);
            memory.put(new InMemoryTable(
                    0,
                    Map.of(
                            KEY.name(),
                            new InMemoryTable.Column(
                                    new PackedColumn(0),
                                    Optional.empty(),
                                    Optional.of(dictionary),
                                    Optional.empty(),
                                    TABLE_BYTES))));
            return true;
        } catch (GalenaException noRoom) {
            return false;
        }
    }

    private List<String> held() {
        return Stream.of("a", "b", "c")
                .filter(key -> cache.peek(key).isPresent())
                .toList();
    }
}
