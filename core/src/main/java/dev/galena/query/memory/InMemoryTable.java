package dev.galena.query.memory;

import dev.galena.measure.DecodedSketch;
import dev.galena.measure.StoredColumn;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Some columns of a cuboid's file, or of rows that were aggregated for a query, in blocks of rows. Immutable.
 *
 * @param columns by their stored names
 */
record InMemoryTable(int rows, Map<String, Column> columns) {
    static final int BLOCK_ROWS = 1024;

    /**
     * One column, as its {@link ColumnEncoding} says.
     *
     * @param values for sketches, where each row's numbers end in its block of {@link Sketches#numbers}
     * @param high for sums, the multiple of 2⁶⁴ to add to each value; absent if all are 0
     */
    record Column(
            PackedColumn values,
            Optional<PackedColumn> high,
            Optional<ColumnDictionary> dictionary,
            Optional<Sketches> sketches,
            long bytes) {}

    /**
     * The states of a sketch column. A base cuboid has millions of bitmaps that list a few numbers each, so these are
     * packed together.
     *
     * @param states by block, each row's state unless it is NULL or among the numbers; empty if the block has none
     */
    record Sketches(PackedColumn numbers, List<List<@Nullable DecodedSketch>> states) {}

    static int blocks(long rows) {
        return Math.toIntExact((rows + BLOCK_ROWS - 1) / BLOCK_ROWS);
    }

    Column column(String name) {
        return Objects.requireNonNull(columns.get(name), name);
    }

    boolean has(Collection<StoredColumn> wanted) {
        for (StoredColumn column : wanted) {
            if (!columns.containsKey(column.name())) {
                return false;
            }
        }
        return true;
    }

    /** Without the dictionaries, which tables share. */
    long bytes() {
        return columns.values().stream().mapToLong(Column::bytes).sum();
    }

    /** This table with more columns of the same rows, in the same order. */
    InMemoryTable with(InMemoryTable more) {
        Map<String, Column> all = new HashMap<>(more.columns);
        all.putAll(columns);
        return new InMemoryTable(rows, all);
    }
}
