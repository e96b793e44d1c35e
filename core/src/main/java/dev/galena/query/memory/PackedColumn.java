package dev.galena.query.memory;

import java.util.Arrays;

/**
 * A column of numbers, in blocks. A block stores each number's distance from its least one, in as few bits as that
 * takes. A block that was never set holds zeros. Immutable once loaded.
 */
final class PackedColumn {
    static final int MAX_SELECT_RANGE = Long.SIZE - 1;

    private static final int BLOCK_OVERHEAD_BYTES = 40;

    private final long[][] words;
    private final long[] least;
    private final long[] greatest;

    PackedColumn(int blocks) {
        words = new long[blocks][];
        least = new long[blocks];
        greatest = new long[blocks];
    }

    /** Fills a block with the first {@code count} values, and returns the bytes that it takes. */
    long set(int block, long[] values, int count) {
        long low = count == 0 ? 0 : values[0];
        long high = low;
        for (int i = 1; i < count; i++) {
            low = Math.min(low, values[i]);
            high = Math.max(high, values[i]);
        }
        least[block] = low;
        greatest[block] = high;
        int width = width(block);
        // The spare word lets every value be read from two words.
        long[] packed = new long[width == 0 ? 0 : count * width / Long.SIZE + 2];
        for (int i = 0, bit = 0; i < count && width > 0; i++, bit += width) {
            long distance = values[i] - low;
            packed[bit >>> 6] |= distance << bit;
            packed[(bit >>> 6) + 1] |= distance >>> 1 >>> ~bit;
        }
        words[block] = packed;
        return BLOCK_OVERHEAD_BYTES + (long) Long.BYTES * packed.length;
    }

    long least(int block) {
        return least[block];
    }

    long greatest(int block) {
        return greatest[block];
    }

    /** Copies the values at the first {@code count} of these positions to {@code out}. */
    void gather(int block, int[] positions, int count, long[] out) {
        int width = width(block);
        long[] packed = words[block];
        long low = least[block];
        if (width == 0) {
            Arrays.fill(out, 0, count, low);
            return;
        }
        for (int i = 0; i < count; i++) {
            out[i] = low + unpack(packed, positions[i] * width, width);
        }
    }

    /**
     * Puts the positions of the values that pass a mask into {@code positions}, and returns their number. It takes eight
     * values at a time, so the block's values must lie within {@link #MAX_SELECT_RANGE}.
     *
     * @param passing a bit for each value, from the block's least
     */
    int select(int block, int count, long passing, int[] positions) {
        int width = width(block);
        long[] packed = words[block];
        long lowBits = (1L << width) - 1;
        int kept = 0;
        int i = 0;
        for (; i + 8 <= count; i += 8) {
            long eight = unpack(packed, i * width, 8 * width);
            for (int j = 0; j < 8; j++) {
                positions[kept] = i + j;
                kept += (int) (passing >>> (eight & lowBits)) & 1;
                eight >>>= width;
            }
        }
        for (; i < count; i++) {
            positions[kept] = i;
            kept += (int) (passing >>> unpack(packed, i * width, width)) & 1;
        }
        return kept;
    }

    /** Copies the values between two positions to the same positions of {@code out}. They must fit in 32 bits. */
    void copy(int block, int from, int to, int[] out) {
        int width = width(block);
        long[] packed = words[block];
        int low = (int) least[block];
        if (width == 0) {
            Arrays.fill(out, from, to, low);
            return;
        }
        long lowBits = (1L << width) - 1;
        int i = from;
        for (; i + 1 < to; i += 2) {
            long two = unpack(packed, i * width, 2 * width);
            out[i] = low + (int) (two & lowBits);
            out[i + 1] = low + (int) (two >>> width);
        }
        if (i < to) {
            out[i] = low + (int) unpack(packed, i * width, width);
        }
    }

    private static long unpack(long[] packed, int bit, int width) {
        return (packed[bit >>> 6] >>> bit | packed[(bit >>> 6) + 1] << 1 << ~bit) & -1L >>> -width;
    }

    private int width(int block) {
        return Long.SIZE - Long.numberOfLeadingZeros(greatest[block] - least[block]);
    }
}
