package dev.galena.measure;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.roaringbitmap.BitSetUtil;

/**
 * The sketches of one group of a query in memory. Numbers of exact distinct counts go into a list, which is emptied into
 * a bit set whenever it has grown to a quarter of that size. Other states are only collected, and are merged when a value is asked for. One thread fills it,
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

    /** Adds the unsigned numbers between two positions. */
    public void add(int[] numbers, int from, int to) {
        int count = to - from;
        if (listedCount + count > listed.length) {
            if (listedCount >= words / 2) {
                flush();
            }
            if (listedCount + count > listed.length) {
                listed = Arrays.copyOf(listed, 2 * (listedCount + count));
            }
        }
        System.arraycopy(numbers, from, listed, listedCount, count);
        listedCount += count;
    }

    /** Sets many bits at a time, so that the bit set stays in the processor's cache while the groups take turns. */
    private void flush() {
        bits = bits.length == 0 ? new long[words] : bits;
        setListed(bits);
        listedCount = 0;
    }

    private void setListed(long[] set) {
        for (int i = 0; i < listedCount; i++) {
            set[listed[i] >>> 6] |= 1L << listed[i];
        }
    }

    /** Takes over another union with the same greatest number, which must not be used afterwards. */
    public void addAll(SketchUnion other) {
        states.addAll(other.states);
        if (other.bits.length > 0) {
            for (int word = 0; word < bits.length; word++) {
                other.bits[word] |= bits[word];
            }
            bits = other.bits;
        }
        add(other.listed, 0, other.listedCount);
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
            long[] set = listedCount == 0 ? bits : bits.clone();
            setListed(set);
            ((BitmapSketch) sketch).merge(BitSetUtil.bitmapOf(set));
        } else {
            for (int i = 0; i < listedCount; i++) {
                ((BitmapSketch) sketch).add(listed[i]);
            }
        }
    }
}
