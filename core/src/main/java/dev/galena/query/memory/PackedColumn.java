package dev.galena.query.memory;

import java.util.Arrays;

/**
 * A column of numbers, in blocks. A block stores each number's distance from its least one, in as few bits as that
 * takes. A block that was never set holds zeros. Immutable once loaded.
 */
final class PackedColumn {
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

    /** Copies the values between two positions to the same positions of {@code out}. */
    void copy(int block, int from, int to, long[] out) {
        int width = width(block);
        long[] packed = words[block];
        long low = least[block];
        if (width == 0) {
            Arrays.fill(out, from, to, low);
            return;
        }
        for (int i = from; i < to; i++) {
            out[i] = low + unpack(packed, i * width, width);
        }
    }

    private static long unpack(long[] packed, int bit, int width) {
        return (packed[bit >>> 6] >>> bit | packed[(bit >>> 6) + 1] << 1 << ~bit) & -1L >>> -width;
    }

    private int width(int block) {
        return Long.SIZE - Long.numberOfLeadingZeros(greatest[block] - least[block]);
    }
}
