package dev.galena.measure;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.roaringbitmap.FastAggregation;
import org.roaringbitmap.RoaringBitmap;

/** An exact set of 32-bit numbers. */
final class BitmapSketch implements Sketch {
    /** Up to this size, a list is never larger than a Roaring bitmap of scattered numbers, and is quicker to make. */
    static final int MAX_LIST_SIZE = 128;

    private static final int MAX_PENDING = 1 << 20;

    private final List<RoaringBitmap> bitmaps = new ArrayList<>();
    private int[] pending = new int[8];
    private int pendingCount;

    @Override
    public void add(String text, int start, int end) {
        add(Integer.parseUnsignedInt(text, start, end, 10));
    }

    void add(int number) {
        if (pendingCount == MAX_PENDING) {
            toBitmap();
        } else if (pendingCount == pending.length) {
            pending = Arrays.copyOf(pending, pendingCount * 2);
        }
        pending[pendingCount++] = number;
    }

    @Override
    public void merge(ByteBuffer state) {
        if (state.get() == LIST_FORMAT) {
            while (state.hasRemaining()) {
                add(state.getInt());
            }
            return;
        }
        RoaringBitmap bitmap = new RoaringBitmap();
        try {
            bitmap.deserialize(state);
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
        bitmaps.add(bitmap);
    }

    /** Never modifies the given bitmap, so threads may share it. */
    void merge(RoaringBitmap bitmap) {
        bitmaps.add(bitmap);
    }

    private void flushPending() {
        if (pendingCount > 0 || bitmaps.isEmpty()) {
            sortPending();
            RoaringBitmap bitmap = new RoaringBitmap();
            bitmap.addN(pending, 0, pendingCount);
            bitmaps.add(bitmap);
            pendingCount = 0;
        }
    }

    /**
     * A radix sort, in unsigned order. {@link RoaringBitmap#bitmapOfUnordered} needs no sort, but takes microseconds
     * for each container, which makes it up to 40 times slower for scattered numbers.
     */
    private void sortPending() {
        int[] sorted = new int[pendingCount];
        for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
            int[] starts = new int[257];
            for (int i = 0; i < pendingCount; i++) {
                starts[(pending[i] >>> shift & 0xFF) + 1]++;
            }
            for (int digit = 1; digit < starts.length; digit++) {
                starts[digit] += starts[digit - 1];
            }
            for (int i = 0; i < pendingCount; i++) {
                sorted[starts[pending[i] >>> shift & 0xFF]++] = pending[i];
            }
            int[] spare = pending;
            pending = sorted;
            sorted = spare;
        }
    }

    RoaringBitmap toBitmap() {
        flushPending();
        RoaringBitmap union = bitmaps.size() == 1 ? bitmaps.get(0) : FastAggregation.or(bitmaps.iterator());
        bitmaps.clear();
        bitmaps.add(union);
        return union;
    }

    @Override
    public ByteBuffer toBytes() {
        if (bitmaps.isEmpty() && pendingCount <= MAX_LIST_SIZE) {
            return toListFormat();
        }
        RoaringBitmap bitmap = toBitmap().clone();
        bitmap.runOptimize();
        ByteBuffer state = Sketch.allocate(LIBRARY_FORMAT, bitmap.serializedSizeInBytes());
        bitmap.serialize(state);
        return state;
    }

    private ByteBuffer toListFormat() {
        Arrays.sort(pending, 0, pendingCount);
        ByteBuffer state = Sketch.allocate(LIST_FORMAT, Integer.BYTES * pendingCount);
        for (int i = 0; i < pendingCount; i++) {
            if (i == 0 || pending[i] != pending[i - 1]) {
                state.putInt(pending[i]);
            }
        }
        return state;
    }

    @Override
    public double finish(String argument) {
        flushPending();
        return (double) Integer.toUnsignedLong(FastAggregation.orCardinality(bitmaps.toArray(RoaringBitmap[]::new)));
    }
}
