package dev.galena.measure;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** A sketch's state, decoded once so that queries in memory can merge it many times. Thread-safe. */
public final class DecodedSketch {
    private static final int MAX_SPARSE = 4096;
    private static final int MAX_SPARSE_IN_CONTAINER = 128;
    private static final int OBJECT_OVERHEAD_BYTES = 56;

    private final byte[] state;
    private final @Nullable RoaringBitmap bitmap;
    private final long bytes;

    private DecodedSketch(byte[] state, @Nullable RoaringBitmap bitmap, long bytes) {
        this.state = state;
        this.bitmap = bitmap;
        this.bytes = bytes;
    }

    /** Whether a column holds sketches. Its prefix is then their kind. */
    public static boolean isSketch(StoredColumn column) {
        String prefix = column.prefix();
        return prefix.equals(SketchFunctions.BITMAP)
                || prefix.equals(SketchFunctions.T_DIGEST)
                || prefix.startsWith(SketchFunctions.HYPER_LOG_LOG);
    }

    /** Whether a state is a bitmap that lists its numbers, as unsigned little-endian integers after its first byte. */
    public static boolean listsNumbers(String kind, byte[] state) {
        return state[0] == Sketch.LIST_FORMAT && kind.equals(SketchFunctions.BITMAP);
    }

    public static DecodedSketch of(String kind, byte[] state) {
        if (!kind.equals(SketchFunctions.BITMAP)) {
            return new DecodedSketch(state, null, state.length + OBJECT_OVERHEAD_BYTES);
        }
        BitmapSketch sketch = new BitmapSketch();
        sketch.merge(Sketch.wrap(state));
        RoaringBitmap bitmap = sketch.toBitmap();
        return new DecodedSketch(
                new byte[0], bitmap, state.length + OBJECT_OVERHEAD_BYTES * (bitmap.getContainerCount() + 2L));
    }

    /**
     * The numbers of a bitmap that has few for each of its containers, and so is smaller and far quicker to merge as a
     * list. Absent for any other state.
     */
    public Optional<int[]> sparseNumbers() {
        return Optional.ofNullable(bitmap)
                .filter(set -> set.getLongCardinality()
                        <= Math.min(MAX_SPARSE, (long) MAX_SPARSE_IN_CONTAINER * set.getContainerCount()))
                .map(RoaringBitmap::toArray);
    }

    /** About how much of the heap it takes. */
    public long bytes() {
        return bytes;
    }

    void mergeInto(Sketch sketch) {
        if (bitmap == null) {
            sketch.merge(Sketch.wrap(state));
        } else {
            ((BitmapSketch) sketch).merge(bitmap);
        }
    }
}
