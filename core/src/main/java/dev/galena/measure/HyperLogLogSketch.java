package dev.galena.measure;

import com.dynatrace.hash4j.distinctcount.HyperLogLog;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the number of distinct 64-bit hashes. It keeps the hashes themselves, and is exact, until they would take
 * more space than the HyperLogLog's registers.
 */
final class HyperLogLogSketch implements Sketch {
    private final int precision;
    private final Set<Long> hashes = new HashSet<>();
    private @Nullable HyperLogLog registers;

    HyperLogLogSketch(int precision) {
        this.precision = precision;
    }

    @Override
    public void add(String text, int start, int end) {
        add(Long.parseUnsignedLong(text, start, end, 10));
    }

    private void add(long hash) {
        if (registers != null) {
            registers.add(hash);
        } else if (hashes.add(hash) && hashes.size() * (long) Long.SIZE > 6L << precision) {
            registers();
        }
    }

    private HyperLogLog registers() {
        if (registers == null) {
            registers = HyperLogLog.create(precision);
            hashes.forEach(registers::add);
        }
        return registers;
    }

    @Override
    public void merge(ByteBuffer state) {
        if (state.get() == LIST_FORMAT) {
            while (state.hasRemaining()) {
                add(state.getLong());
            }
            return;
        }
        byte[] packed = new byte[state.remaining()];
        state.get(packed);
        registers().add(HyperLogLog.wrap(packed));
    }

    @Override
    public ByteBuffer toBytes() {
        if (registers != null) {
            byte[] packed = registers.getState();
            return Sketch.allocate(LIBRARY_FORMAT, packed.length).put(packed);
        }
        ByteBuffer state = Sketch.allocate(LIST_FORMAT, Long.BYTES * hashes.size());
        hashes.forEach(state::putLong);
        return state;
    }

    @Override
    public double finish(String argument) {
        return registers == null ? hashes.size() : Math.rint(registers.getDistinctCountEstimate());
    }
}
