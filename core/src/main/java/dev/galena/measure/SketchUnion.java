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
    private long[] bits = NO_BITS;

    /** The numbers that lie beyond the bit set. */
    private int[] listed = NO_NUMBERS;

    private int listedCount;

    public void add(DecodedSketch state) {
        states.add(state);
    }

    /** Adds the unsigned 32-bit numbers between two positions. */
    public void add(long[] numbers, int from, int to) {
        for (int i = from; i < to; i++) {
            add(numbers[i]);
        }
    }

    private void add(long number) {
        int word = (int) (number >>> 6);
        if (word < bits.length) {
            bits[word] |= 1L << number;
        } else {
            if (listedCount == listed.length) {
                makeRoom();
            }
            listed[listedCount++] = (int) number;
        }
    }

    /** Moves the listed numbers into the bit set, unless that would take much more memory than a longer list. */
    private void makeRoom() {
        int words = 0;
        for (int i = 0; i < listedCount; i++) {
            words = Math.max(words, (listed[i] >>> 6) + 1);
        }
        if (listedCount == 0 || words > 2L * (bits.length + listedCount)) {
            listed = Arrays.copyOf(listed, Math.max(8, listedCount * 2));
            return;
        }
        // The spare words keep ascending numbers from copying the bit set again and again.
        bits = Arrays.copyOf(bits, Math.max(bits.length, words + words / 16));
        for (int i = 0; i < listedCount; i++) {
            bits[listed[i] >>> 6] |= 1L << listed[i];
        }
        listed = new int[8];
        listedCount = 0;
    }

    /** Takes over another union, which must not be used afterwards. */
    public void addAll(SketchUnion other) {
        states.addAll(other.states);
        long[] shorter = bits.length < other.bits.length ? bits : other.bits;
        bits = bits.length < other.bits.length ? other.bits : bits;
        for (int word = 0; word < shorter.length; word++) {
            bits[word] |= shorter[word];
        }
        for (int i = 0; i < other.listedCount; i++) {
            add(Integer.toUnsignedLong(other.listed[i]));
        }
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
