package dev.galena.query.memory;

import dev.galena.measure.SketchUnion;
import dev.galena.measure.StoredColumn;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The groups of one aggregate block, and their merged states. For one thread. */
final class Groups {
    private static final int BYTES_PER_GROUP = 32;

    private final List<Key> keys;
    private final List<StoredColumn> states;
    private final StateMerge[] merges;
    private final boolean keepsRows;
    private final GroupIndex index;
    private final long[][] totals;
    private final long[][] highs;
    private final List<List<SketchUnion>> unions = new ArrayList<>();
    private final long greatestNumber;
    private int capacity;

    /**
     * A column to group by.
     *
     * @param ranking if present, rows are grouped by the rank of their code
     * @param size the number of codes or ranks
     */
    record Key(String column, ColumnDictionary dictionary, Optional<DictionaryEvaluator.Ranking> ranking, int size) {}

    /** @param greatestNumber no bitmap that is merged lists a greater one */
    Groups(List<Key> keys, List<StoredColumn> states, long greatestNumber) {
        this.greatestNumber = greatestNumber;
        this.keys = keys;
        this.states = states;
        merges = new StateMerge[states.size()];
        totals = new long[states.size()][0];
        highs = new long[states.size()][0];
        boolean unmerged = false;
        for (int state = 0; state < merges.length; state++) {
            merges[state] = StateMerge.of(states.get(state));
            unmerged |= merges[state] == StateMerge.NONE;
            unions.add(new ArrayList<>());
        }
        keepsRows = unmerged;
        long possible = 1;
        for (Key key : keys) {
            possible = Math.multiplyExact(possible, key.size());
        }
        index = new GroupIndex(possible);
    }

    List<Key> keys() {
        return keys;
    }

    List<StoredColumn> states() {
        return states;
    }

    int count() {
        return index.count();
    }

    /** Finds or adds the group of each of the first {@code count} keys; see {@link GroupIndex}. */
    void assignSlots(long[] groupKeys, int count, int[] slots) {
        for (int i = 0; i < count; i++) {
            slots[i] = keepsRows ? index.newSlot(groupKeys[i]) : index.slot(groupKeys[i]);
        }
        if (capacity < count()) {
            for (int state = 0; state < totals.length; state++) {
                totals[state] = Arrays.copyOf(totals[state], count() * 2);
                highs[state] = Arrays.copyOf(highs[state], count() * 2);
                Arrays.fill(totals[state], capacity, count() * 2, ColumnEncoding.NULL);
            }
            capacity = count() * 2;
        }
        for (int state = 0; state < merges.length; state++) {
            while (merges[state] == StateMerge.UNION && unions.get(state).size() < count()) {
                unions.get(state).add(new SketchUnion(greatestNumber));
            }
        }
    }

    void merge(int state, int[] slots, long[] values, int count) {
        merges[state].merge(totals[state], highs[state], slots, values, count);
    }

    /** Adds the {@linkplain InMemoryTable.Column#high high parts} of sums. */
    void mergeHigh(int state, int[] slots, long[] values, int count) {
        for (int i = 0; i < count; i++) {
            highs[state][slots[i]] = Math.addExact(highs[state][slots[i]], values[i]);
        }
    }

    /** Takes over the groups that another thread has found. */
    void addAll(Groups other) {
        long[] groupKeys = new long[other.count()];
        Arrays.setAll(groupKeys, other.index::key);
        int[] slots = new int[groupKeys.length];
        assignSlots(groupKeys, slots.length, slots);
        for (int state = 0; state < merges.length; state++) {
            merge(state, slots, other.totals[state], slots.length);
            mergeHigh(state, slots, other.highs[state], slots.length);
            for (int group = 0; group < other.unions(state).size(); group++) {
                unions(state).get(slots[group]).addAll(other.unions(state).get(group));
            }
        }
    }

    /**
     * These groups merged by some of their keys. Without a key there is one group, even for no rows. Only numbers are
     * merged again.
     *
     * @param conditions keys whose rank must be 1 for a group's states to count. They do not change the groups' order.
     */
    Groups regroup(List<Integer> kept, List<Integer> conditions) {
        boolean unchanged = conditions.isEmpty()
                && kept.equals(IntStream.range(0, keys.size()).boxed().toList());
        Groups merged = unchanged ? this : mergeBy(kept, passing(conditions));
        if (kept.isEmpty()) {
            merged.assignSlots(new long[1], 1, new int[1]);
        }
        return merged;
    }

    /** For each group, 1 if it has that rank in all these keys, and otherwise 0. */
    private int[] passing(List<Integer> conditions) {
        int[] passing = new int[count()];
        Arrays.fill(passing, 1);
        for (int condition : conditions) {
            int[] ranks = codes(condition);
            Arrays.setAll(passing, group -> passing[group] & ranks[group]);
        }
        return passing;
    }

    private Groups mergeBy(List<Integer> kept, int[] passing) {
        Groups merged = new Groups(kept.stream().map(keys::get).toList(), states, greatestNumber);
        long[] groupKeys = new long[count()];
        for (int key : kept) {
            int[] codes = codes(key);
            int size = keys.get(key).size();
            Arrays.setAll(groupKeys, group -> groupKeys[group] * size + codes[group]);
        }
        int[] slots = new int[count()];
        merged.assignSlots(groupKeys, slots.length, slots);
        long[] values = new long[count()];
        for (int state = 0; state < merges.length; state++) {
            long[] low = totals[state];
            long[] high = highs[state];
            Arrays.setAll(values, group -> passing[group] == 1 ? low[group] : ColumnEncoding.NULL);
            merged.merge(state, slots, values, slots.length);
            Arrays.setAll(values, group -> passing[group] * high[group]);
            merged.mergeHigh(state, slots, values, slots.length);
        }
        return merged;
    }

    /** About how much of the heap it takes. This takes time in proportion to the groups. */
    long bytes() {
        long bytes = (long) capacity * (BYTES_PER_GROUP + 2L * Long.BYTES * totals.length);
        for (List<SketchUnion> state : unions) {
            for (SketchUnion union : state) {
                bytes += union.bytes();
            }
        }
        return bytes;
    }

    /** Each group's code or rank in one of the keys. */
    int[] codes(int key) {
        long below = 1;
        for (int later = key + 1; later < keys.size(); later++) {
            below *= keys.get(later).size();
        }
        int size = keys.get(key).size();
        int[] codes = new int[count()];
        for (int group = 0; group < codes.length; group++) {
            codes[group] = (int) (index.key(group) / below % size);
        }
        return codes;
    }

    /** The merged values of a state, by group. The array may be longer than the number of groups. */
    long[] totals(int state) {
        return totals[state];
    }

    /** Whether {@link #totals} are the whole values of a state, as they are unless a sum has passed a long. */
    boolean fitsLongs(int state) {
        return Arrays.stream(highs[state]).allMatch(high -> high == 0);
    }

    /** The merged value of an exact state that is not NULL. */
    BigDecimal exact(int state, int group, int scale) {
        long high = highs[state][group];
        return high == 0
                ? BigDecimal.valueOf(totals[state][group], scale)
                : new BigDecimal(
                        BigInteger.valueOf(high).shiftLeft(Long.SIZE).add(BigInteger.valueOf(totals[state][group])),
                        scale);
    }

    /** The merged sketches of a state, by group; empty for a state that is a number. */
    List<SketchUnion> unions(int state) {
        return unions.get(state);
    }
}
