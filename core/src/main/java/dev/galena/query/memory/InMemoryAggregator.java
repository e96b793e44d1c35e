package dev.galena.query.memory;

import dev.galena.engine.Cancellation;
import dev.galena.measure.DecodedSketch;
import dev.galena.measure.SketchUnion;
import dev.galena.measure.StoredColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Filters and groups the rows of tables in memory, and merges their states. */
final class InMemoryAggregator {
    private static final int BLOCK = InMemoryTable.BLOCK_ROWS;

    private static final int[] ALL_ROWS = IntStream.range(0, BLOCK).toArray();

    /** Less work than this, in blocks, is not worth another thread. */
    private static final int MIN_BLOCKS_PER_THREAD = 128;

    private final Groups groups;
    private final int[] selected;
    private final int[] slots;
    private final long[] groupKeys;
    private final long[] values;
    private final int[] ends;
    private int[] numbers = {};

    /** A table, and the conditions that its rows must pass. */
    record Scan(InMemoryTable table, List<Filter> filters) {}

    /** The codes of one column that pass a condition. */
    static final class Filter {
        private final String column;
        private final BitSet mask;
        private final long[] words;
        private final double selectivity;

        /** The dictionary's size must be read after the tables were loaded, so that it covers all their codes. */
        Filter(String column, BitSet mask, int dictionarySize) {
            this.column = column;
            this.mask = mask;
            words = Arrays.copyOf(mask.toLongArray(), dictionarySize / Long.SIZE + 2);
            selectivity = (double) mask.cardinality() / dictionarySize;
        }

        /** The share of the codes that pass. */
        double selectivity() {
            return selectivity;
        }
    }

    /** A scan with its columns looked up. */
    private static final class Columns {
        final int rows;
        final Filter[] filters;
        final PackedColumn[] filtered;
        final PackedColumn[] keys;
        final InMemoryTable.Column[] states;

        Columns(Scan scan, List<Groups.Key> groupKeys, List<StoredColumn> merged) {
            InMemoryTable table = scan.table();
            rows = table.rows();
            filters = scan.filters().toArray(Filter[]::new);
            filtered = new PackedColumn[filters.length];
            Arrays.setAll(filtered, i -> table.column(filters[i].column).values());
            keys = new PackedColumn[groupKeys.size()];
            Arrays.setAll(keys, i -> table.column(groupKeys.get(i).column()).values());
            states = new InMemoryTable.Column[merged.size()];
            Arrays.setAll(states, i -> table.column(merged.get(i).name()));
        }

        /** False if the block's range of codes shows that no row passes. A merged file is sorted, so this is common. */
        boolean mayPass(int block) {
            for (int i = 0; i < filters.length; i++) {
                int passing = filters[i].mask.nextSetBit((int) filtered[i].least(block));
                if (passing < 0 || passing > filtered[i].greatest(block)) {
                    return false;
                }
            }
            return true;
        }
    }

    private record Block(Columns columns, int number) {}

    private InMemoryAggregator(Groups groups, int blockRows) {
        this.groups = groups;
        selected = new int[blockRows];
        slots = new int[blockRows];
        groupKeys = new long[blockRows];
        values = new long[blockRows];
        ends = new int[blockRows];
    }

    /** @param reserve is given the bytes that the groups grow by, and may end the work by throwing */
    static Groups aggregate(
            List<Scan> scans,
            List<Groups.Key> keys,
            List<StoredColumn> states,
            LongConsumer reserve,
            Cancellation cancellation) {
        List<Block> blocks = new ArrayList<>();
        int blockRows = 0;
        for (Scan scan : scans) {
            Columns columns = new Columns(scan, keys, states);
            blockRows = Math.max(blockRows, Math.min(BLOCK, columns.rows));
            for (int block = 0; block < InMemoryTable.blocks(columns.rows); block++) {
                if (columns.mayPass(block)) {
                    blocks.add(new Block(columns, block));
                }
            }
        }
        long greatestNumber = greatestNumber(blocks);
        Groups groups = new Groups(keys, states, greatestNumber);
        int threads = blocks.size() < 2 * MIN_BLOCKS_PER_THREAD
                ? 1
                : Math.min(Runtime.getRuntime().availableProcessors(), blocks.size() / MIN_BLOCKS_PER_THREAD);
        if (threads == 1) {
            return new InMemoryAggregator(groups, blockRows).add(blocks, reserve, cancellation);
        }
        IntStream.range(0, threads)
                .parallel()
                .mapToObj(part -> new InMemoryAggregator(new Groups(keys, states, greatestNumber), BLOCK)
                        .add(
                                blocks.subList(blocks.size() * part / threads, blocks.size() * (part + 1) / threads),
                                reserve,
                                cancellation))
                .toList()
                .forEach(groups::addAll);
        return groups;
    }

    private static long greatestNumber(List<Block> blocks) {
        long greatest = 0;
        for (Block block : blocks) {
            for (InMemoryTable.Column column : block.columns().states) {
                if (column.sketches().isPresent()) {
                    greatest =
                            Math.max(greatest, column.sketches().get().numbers().greatest(block.number()));
                }
            }
        }
        return greatest;
    }

    private Groups add(List<Block> blocks, LongConsumer reserve, Cancellation cancellation) {
        long reserved = 0;
        long uncounted = 0;
        for (Block block : blocks) {
            int count = select(block.columns(), block.number());
            if (count > 0) {
                assignSlots(block.columns(), block.number(), count);
                merge(block.columns(), block.number(), count);
            }
            uncounted += BLOCK;
            if (uncounted > 8L * BLOCK + groups.count() / 2) {
                cancellation.check();
                long bytes = Math.max(reserved, groups.bytes());
                reserve.accept(bytes - reserved);
                reserved = bytes;
                uncounted = 0;
            }
        }
        return groups;
    }

    private int select(Columns columns, int block) {
        int rows = Math.min(BLOCK, columns.rows - block * BLOCK);
        int count = rows;
        System.arraycopy(ALL_ROWS, 0, selected, 0, rows);
        for (int f = 0; f < columns.filters.length && count > 0; f++) {
            Filter filter = columns.filters[f];
            PackedColumn codes = columns.filtered[f];
            int least = (int) codes.least(block);
            if (filter.mask.nextClearBit(least) > codes.greatest(block)) {
                continue;
            }
            if (count == rows && codes.greatest(block) - least <= PackedColumn.MAX_SELECT_RANGE) {
                long passing = filter.words[least >>> 6] >>> least | filter.words[(least >>> 6) + 1] << 1 << ~least;
                count = codes.select(block, rows, passing, selected);
            } else {
                codes.gather(block, selected, count, values);
                count = keep(filter.words, count);
            }
        }
        return count;
    }

    private int keep(long[] mask, int count) {
        int kept = 0;
        for (int i = 0; i < count; i++) {
            int code = (int) values[i];
            selected[kept] = selected[i];
            kept += (int) (mask[code >>> 6] >>> code) & 1;
        }
        return kept;
    }

    private void assignSlots(Columns columns, int block, int count) {
        Arrays.fill(groupKeys, 0, count, 0);
        for (int k = 0; k < columns.keys.length; k++) {
            Groups.Key key = groups.keys().get(k);
            columns.keys[k].gather(block, selected, count, values);
            appendKey(key.ranking().isPresent() ? key.ranking().get().ranksByCode : null, key.size(), count);
        }
        groups.assignSlots(groupKeys, count, slots);
    }

    private void appendKey(int @Nullable [] ranks, int size, int count) {
        for (int i = 0; i < count; i++) {
            groupKeys[i] = groupKeys[i] * size + (ranks == null ? values[i] : ranks[(int) values[i]]);
        }
    }

    private void merge(Columns columns, int block, int count) {
        for (int state = 0; state < columns.states.length; state++) {
            InMemoryTable.Column column = columns.states[state];
            if (column.sketches().isPresent()) {
                mergeSketches(column.values(), column.sketches().get(), block, count, groups.unions(state));
            } else {
                column.values().gather(block, selected, count, values);
                groups.merge(state, slots, values, count);
                if (column.high().isPresent()) {
                    column.high().get().gather(block, selected, count, values);
                    groups.mergeHigh(state, slots, values, count);
                }
            }
        }
    }

    private void mergeSketches(
            PackedColumn endColumn, InMemoryTable.Sketches sketches, int block, int count, List<SketchUnion> unions) {
        List<@Nullable DecodedSketch> states = sketches.states().get(block);
        for (int i = 0; i < count && !states.isEmpty(); i++) {
            DecodedSketch state = states.get(selected[i]);
            if (state != null) {
                unions.get(slots[i]).add(state);
            }
        }
        int last = selected[count - 1];
        endColumn.copy(block, 0, last + 1, ends);
        if (numbers.length < ends[last]) {
            numbers = new int[2 * ends[last]];
        }
        sketches.numbers().copy(block, start(selected[0]), ends[last], numbers);
        int i = 0;
        while (i < count) {
            // Neighbouring rows of one group are added at once.
            int from = start(selected[i]);
            while (i + 1 < count && slots[i + 1] == slots[i] && selected[i + 1] == selected[i] + 1) {
                i++;
            }
            unions.get(slots[i]).add(numbers, from, ends[selected[i]]);
            i++;
        }
    }

    /** Where a row's numbers start in its block. */
    private int start(int row) {
        return row == 0 ? 0 : ends[row - 1];
    }
}
