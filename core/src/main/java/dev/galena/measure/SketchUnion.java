package dev.galena.measure;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.RoaringBitmap;

/**
 * The sketches of one group of a query in memory. Numbers of exact distinct counts go into a list, and into a bit set
 * once that is smaller. Other states are only collected, and are merged when a value is asked for. One thread fills it,
 * and then any may read it.
 */
public final class SketchUnion {
    private static final long[] NO_BITS = {};
    private static final int[] NO_NUMBERS = {};
    private static final int OBJECT_OVERHEAD_BYTES = 128;

    private final List<DecodedSketch> states = new ArrayList<>();
    private final int words;
    private long[] bits = NO_BITS;

    private int[] listed = NO_NUMBERS;
    private int listedCount;

    /** @param greatest no number that is added exceeds it */
    public SketchUnion(long greatest) {
        words = (int) (greatest >>> 6) + 1;
    }

    public void add(DecodedSketch state) {
        states.add(state);
    }

    /** Adds the unsigned 32-bit numbers between two positions. */
    public void add(long[] numbers, int from, int to) {
        long[] set = makeRoom(to - from);
        if (set.length == 0) {
            for (int i = from; i < to; i++) {
                listed[listedCount++] = (int) numbers[i];
            }
            return;
        }
        for (int i = from; i < to; i++) {
            set[(int) (numbers[i] >>> 6)] |= 1L << numbers[i];
        }
    }

    /** Returns the bit set, which is empty if the list is still the smaller. */
    private long[] makeRoom(int more) {
        if (bits.length == 0 && listedCount + more > listed.length) {
            if (listedCount + more <= words / 2) {
                listed = Arrays.copyOf(listed, 2 * (listedCount + more));
            } else {
                useBits(new long[words]);
            }
        }
        return bits;
    }

    private void useBits(long[] set) {
        for (int i = 0; i < listedCount; i++) {
            set[listed[i] >>> 6] |= 1L << listed[i];
        }
        for (int word = 0; word < bits.length; word++) {
            set[word] |= bits[word];
        }
        bits = set;
        listed = NO_NUMBERS;
        listedCount = 0;
    }

    /** Takes over another union with the same greatest number, which must not be used afterwards. */
    public void addAll(SketchUnion other) {
        states.addAll(other.states);
        if (other.bits.length > 0) {
            useBits(other.bits);
        }
        add(
                Arrays.stream(other.listed, 0, other.listedCount)
                        .mapToLong(Integer::toUnsignedLong)
                        .toArray(),
                0,
                other.listedCount);
    }

    /** About how much of the heap it takes, without the states that it refers to. */
    public long bytes() {
        return OBJECT_OVERHEAD_BYTES
                + (long) Long.BYTES * (bits.length + states.size())
                + (long) Integer.BYTES * listed.length;
    }

    /** How many states are left to merge, counting its own numbers as one. */
    public int parts() {
        return states.size() + (bits.length + listedCount > 0 ? 1 : 0);
    }

    /** The number of distinct values. */
    public long count(String kind) {
        Sketch sketch = SketchFunctions.create(kind);
        mergeInto(sketch);
        return (long) sketch.finish("");
    }

    void mergeInto(Sketch sketch) {
        states.forEach(state -> state.mergeInto(sketch));
        if (bits.length > 0) {
            ((BitmapSketch) sketch).merge(BitSetUtil.bitmapOf(bits));
        }
        if (listedCount > 0) {
            ((BitmapSketch) sketch).merge(RoaringBitmap.bitmapOfUnordered(Arrays.copyOf(listed, listedCount)));
        }
    }
}
