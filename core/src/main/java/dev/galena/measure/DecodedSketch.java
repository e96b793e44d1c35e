package dev.galena.measure;

import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** A sketch's state, decoded once so that queries in memory can merge it many times. Thread-safe. */
public final class DecodedSketch {
    private static final int OBJECT_OVERHEAD_BYTES = 48;

    private final byte[] state;
    private final @Nullable RoaringBitmap bitmap;
    private final long bytes;

    private DecodedSketch(byte[] state, @Nullable RoaringBitmap bitmap, long bytes) {
        this.state = state;
        this.bitmap = bitmap;
        this.bytes = bytes;
    }

    public static DecodedSketch of(String kind, String base64) {
        byte[] state = Base64.getDecoder().decode(base64);
        if (!kind.equals(SketchFunctions.BITMAP) || state[0] == Sketch.LIST_FORMAT) {
            return new DecodedSketch(state, null, state.length + OBJECT_OVERHEAD_BYTES);
        }
        BitmapSketch sketch = new BitmapSketch();
        sketch.merge(Sketch.wrap(state));
        RoaringBitmap bitmap = sketch.toBitmap();
        return new DecodedSketch(
                new byte[0], bitmap, state.length + (long) OBJECT_OVERHEAD_BYTES * bitmap.getContainerCount());
    }

    /** About how much of the heap it takes. */
    public long bytes() {
        return bytes;
    }

    /** The number of distinct values in some states. */
    public static long count(String kind, List<DecodedSketch> states) {
        return (long) union(kind, states).finish("");
    }

    /** The merged state in base64; absent if there are none. */
    public static Optional<String> merge(String kind, List<DecodedSketch> states) {
        return states.isEmpty() ? Optional.empty() : Optional.of(SketchFunctions.encode(union(kind, states)));
    }

    private static Sketch union(String kind, List<DecodedSketch> states) {
        Sketch sketch = SketchFunctions.create(kind);
        for (DecodedSketch decoded : states) {
            if (decoded.bitmap == null) {
                sketch.merge(Sketch.wrap(decoded.state));
            } else {
                ((BitmapSketch) sketch).merge(decoded.bitmap);
            }
        }
        return sketch;
    }
}
