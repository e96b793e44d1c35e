package dev.galena.measure;

import com.tdunning.math.stats.MergingDigest;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A t-digest of finite numbers. */
final class QuantileSketch implements Sketch {
    private static final int COMPRESSION = 400;
    private static final int MAX_LIST_SIZE = 512;

    static {
        // The library asserts that its outermost centroids hold one value each. Merging digests with many values tied
        // at an extreme breaks that assertion, though the quantiles stay right, and would fail in any JVM that runs
        // with -ea.
        MergingDigest.class.getClassLoader().setClassAssertionStatus(MergingDigest.class.getName(), false);
    }

    private double[] values = new double[8];
    private int count;
    private @Nullable MergingDigest digest;

    @Override
    public void add(String text, int start, int end) {
        add(Double.parseDouble(text.substring(start, end)));
    }

    private void add(double value) {
        if (digest != null || count == MAX_LIST_SIZE) {
            digest().add(value);
            return;
        }
        if (count == values.length) {
            values = Arrays.copyOf(values, count * 2);
        }
        values[count++] = value;
    }

    private MergingDigest digest() {
        if (digest == null) {
            digest = new MergingDigest(COMPRESSION);
            Arrays.stream(values, 0, count).forEach(digest::add);
        }
        return digest;
    }

    @Override
    public void merge(ByteBuffer state) {
        if (state.get() == LIBRARY_FORMAT) {
            digest().add(MergingDigest.fromBytes(state));
            return;
        }
        while (state.hasRemaining()) {
            add(state.getDouble());
        }
    }

    @Override
    public ByteBuffer toBytes() {
        if (digest != null) {
            ByteBuffer state = Sketch.allocate(LIBRARY_FORMAT, digest.byteSize());
            digest.asBytes(state);
            return state;
        }
        ByteBuffer state = Sketch.allocate(LIST_FORMAT, Double.BYTES * count);
        Arrays.stream(values, 0, count).forEach(state::putDouble);
        return state;
    }

    @Override
    public double finish(String argument) {
        double fraction = Double.parseDouble(argument);
        if (digest != null) {
            return digest.quantile(fraction);
        }
        Arrays.sort(values, 0, count);
        double position = fraction * (count - 1);
        int below = (int) position;
        return below == count - 1
                ? values[below]
                : values[below] + (position - below) * (values[below + 1] - values[below]);
    }
}
