package dev.galena.query.memory;

import dev.galena.engine.Cancellation;
import dev.galena.measure.DecodedSketch;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Filters and groups rows of tables in memory, and merges their states. An overflow is an {@link ArithmeticException}. */
final class InMemoryAggregator {
    /**
     * Limits a statement's groups times its states, and so its heap. A larger one is left to DuckDB, which can spill.
     */
    static final int MAX_VALUES = 1 << 20;

    private static final int BLOCK = InMemoryTable.BLOCK_ROWS;

    private final Cancellation cancellation;

    private final List<InMemoryState> states;
    private final List<Filter> filters;
    private final int[] groupColumns;
    private final int[] dictionarySizes;
    private final GroupIndex groups;
    private final long[][] totals;
    private final List<List<List<DecodedSketch>>> sketches = new ArrayList<>();
    private final int[] selected = new int[BLOCK];
    private final int[] slots = new int[BLOCK];
    private final long[] keys = new long[BLOCK];
    private final long[] values = new long[BLOCK];

    /** The codes of one key column that pass a condition. */
    static final class Filter {
        private final int column;
        private final byte[] mask;
        private final long codeBits;
        private final double selectivity;

        Filter(int column, byte[] mask) {
            this.column = column;
            this.mask = mask;
            long bits = 0;
            int passing = 0;
            for (int code = 0; code < mask.length; code++) {
                bits |= (long) mask[code] << code;
                passing += mask[code];
            }
            codeBits = bits;
            selectivity = (double) passing / mask.length;
        }
    }

    /**
     * All tables must be loaded before this is called, so that the masks and the dictionary sizes cover all their
     * codes.
     */
    InMemoryAggregator(
            CuboidProjection projection, List<Filter> filters, List<Integer> grouped, Cancellation cancellation) {
        this.cancellation = cancellation;
        states = projection.states();
        this.filters = new ArrayList<>(filters);
        this.filters.sort(Comparator.comparingDouble(filter -> filter.selectivity));
        groupColumns = new int[grouped.size()];
        dictionarySizes = new int[grouped.size()];
        long possible = 1;
        for (int i = 0; i < dictionarySizes.length; i++) {
            groupColumns[i] = grouped.get(i);
            dictionarySizes[i] = projection.dictionaries().get(groupColumns[i]).size();
            possible = Math.multiplyExact(possible, dictionarySizes[i]);
        }
        groups = new GroupIndex(possible);
        totals = new long[states.size()][0];
        states.forEach(state -> sketches.add(new ArrayList<>()));
    }

    void add(InMemoryTable table, int from, int to) {
        int start = from;
        while (start < to) {
            cancellation.check();
            int end = Math.min(to, (start | (BLOCK - 1)) + 1);
            InMemoryTable.Block block = table.blockOf(start);
            int count = select(block, start % BLOCK, end - start);
            if (count > 0) {
                assignSlots(block, count);
                for (int state = 0; state < totals.length; state++) {
                    merge(block, state, count);
                }
            }
            start = end;
        }
    }

    private int select(InMemoryTable.Block block, int start, int rows) {
        for (int i = 0; i < filters.size(); i++) {
            Filter filter = filters.get(i);
            if ((block.codeBits[filter.column] & filter.codeBits) == 0) {
                return 0;
            }
        }
        int count = rows;
        for (int i = 0; i < count; i++) {
            selected[i] = start + i;
        }
        for (int f = 0; f < filters.size(); f++) {
            block.codes[filters.get(f).column].gather(selected, count, values);
            byte[] mask = filters.get(f).mask;
            int kept = 0;
            for (int i = 0; i < count; i++) {
                selected[kept] = selected[i];
                kept += mask[(int) values[i]];
            }
            count = kept;
        }
        return count;
    }

    private void assignSlots(InMemoryTable.Block block, int count) {
        Arrays.fill(keys, 0, count, 0);
        for (int g = 0; g < groupColumns.length; g++) {
            block.codes[groupColumns[g]].gather(selected, count, values);
            int size = dictionarySizes[g];
            for (int i = 0; i < count; i++) {
                keys[i] = keys[i] * size + values[i];
            }
        }
        for (int i = 0; i < count; i++) {
            slots[i] = groups.slot(keys[i]);
        }
        ensureCapacity();
    }

    private void ensureCapacity() {
        if ((long) groups.count() * (totals.length + 1) > MAX_VALUES) {
            throw new GalenaException(ErrorCode.LIMIT_EXCEEDED, "Too many groups to hold in memory.");
        }
        for (int state = 0; state < totals.length; state++) {
            int length = totals[state].length;
            if (length < groups.count()) {
                totals[state] = Arrays.copyOf(totals[state], groups.count() * 2);
                Arrays.fill(totals[state], length, totals[state].length, InMemoryState.NULL);
            }
            while (states.get(state).kind() == InMemoryState.Kind.SKETCH
                    && sketches.get(state).size() < groups.count()) {
                sketches.get(state).add(new ArrayList<>());
            }
        }
    }

    private void merge(InMemoryTable.Block block, int state, int count) {
        InMemoryState.Kind kind = states.get(state).kind();
        if (kind == InMemoryState.Kind.SKETCH) {
            for (int i = 0; i < count; i++) {
                DecodedSketch sketch = block.sketches[state][selected[i]];
                if (sketch != null) {
                    sketches.get(state).get(slots[i]).add(sketch);
                }
            }
            return;
        }
        block.numbers[state].gather(selected, count, values);
        long[] merged = totals[state];
        for (int i = 0; i < count; i++) {
            long value = values[i];
            if (value != InMemoryState.NULL) {
                long total = merged[slots[i]];
                merged[slots[i]] = total == InMemoryState.NULL
                        ? value
                        : kind == InMemoryState.Kind.ADD ? sum(total, value) : combine(kind, total, value);
            }
        }
    }

    private static long sum(long total, long value) {
        long sum = Math.addExact(total, value);
        if (sum == InMemoryState.NULL) {
            throw new ArithmeticException("The sum equals the NULL marker");
        }
        return sum;
    }

    private static long combine(InMemoryState.Kind kind, long total, long value) {
        if (kind == InMemoryState.Kind.ADD_DOUBLES) {
            return Double.doubleToRawLongBits(Double.longBitsToDouble(total) + Double.longBitsToDouble(value));
        }
        return kind == InMemoryState.Kind.LEAST ? Math.min(total, value) : Math.max(total, value);
    }

    /** Creates the single group that an aggregate without GROUP BY returns even for no rows. */
    void ensureOneGroup() {
        groups.slot(0);
        ensureCapacity();
    }

    int groupCount() {
        return groups.count();
    }

    /** Each group's code in one group column, given by its position among those columns. */
    int[] codes(int position) {
        long below = 1;
        for (int g = position + 1; g < dictionarySizes.length; g++) {
            below *= dictionarySizes[g];
        }
        int[] codes = new int[groups.count()];
        for (int group = 0; group < codes.length; group++) {
            codes[group] = (int) (groups.key(group) / below % dictionarySizes[position]);
        }
        return codes;
    }

    /** The merged values of a state, by group. The array may be longer than the number of groups. */
    long[] totals(int state) {
        return totals[state];
    }

    List<List<DecodedSketch>> sketches(int state) {
        return sketches.get(state);
    }
}
