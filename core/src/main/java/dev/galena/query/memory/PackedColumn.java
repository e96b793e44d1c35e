package dev.galena.query.memory;

import java.util.Arrays;

/** A column of numbers in the narrowest array that holds them. Most codes fit a byte, and most states an int. */
abstract sealed class PackedColumn {
    /** Packs the first {@code count} values. */
    static PackedColumn of(long[] values, int count) {
        long least = 0;
        long greatest = 0;
        for (int i = 0; i < count; i++) {
            least = Math.min(least, values[i]);
            greatest = Math.max(greatest, values[i]);
        }
        if (least == 0 && greatest <= 0xFF) {
            byte[] bytes = new byte[count];
            for (int i = 0; i < count; i++) {
                bytes[i] = (byte) values[i];
            }
            return new Bytes(bytes);
        }
        if (least >= Integer.MIN_VALUE && greatest <= Integer.MAX_VALUE) {
            int[] ints = new int[count];
            Arrays.setAll(ints, i -> (int) values[i]);
            return new Ints(ints);
        }
        return new Longs(Arrays.copyOf(values, count));
    }

    /** Copies the values of the first {@code count} of these rows to {@code out}. */
    abstract void gather(int[] rows, int count, long[] out);

    abstract long bytes();

    private static final class Bytes extends PackedColumn {
        private final byte[] values;

        Bytes(byte[] values) {
            this.values = values;
        }

        @Override
        void gather(int[] rows, int count, long[] out) {
            for (int i = 0; i < count; i++) {
                out[i] = Byte.toUnsignedInt(values[rows[i]]);
            }
        }

        @Override
        long bytes() {
            return values.length;
        }
    }

    private static final class Ints extends PackedColumn {
        private final int[] values;

        Ints(int[] values) {
            this.values = values;
        }

        @Override
        void gather(int[] rows, int count, long[] out) {
            for (int i = 0; i < count; i++) {
                out[i] = values[rows[i]];
            }
        }

        @Override
        long bytes() {
            return (long) Integer.BYTES * values.length;
        }
    }

    private static final class Longs extends PackedColumn {
        private final long[] values;

        Longs(long[] values) {
            this.values = values;
        }

        @Override
        void gather(int[] rows, int count, long[] out) {
            for (int i = 0; i < count; i++) {
                out[i] = values[rows[i]];
            }
        }

        @Override
        long bytes() {
            return (long) Long.BYTES * values.length;
        }
    }
}
