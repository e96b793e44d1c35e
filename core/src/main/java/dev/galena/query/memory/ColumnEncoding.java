package dev.galena.query.memory;

import dev.galena.measure.DecodedSketch;
import dev.galena.measure.StoredColumn;
import dev.galena.sql.SqlType;

/** How a cuboid's column is held in memory. Each value is one long, except that of a sketch. */
enum ColumnEncoding {
    /** The value's code in a {@link ColumnDictionary}. It is used for keys, and for states that are not numbers. */
    CODE,
    /** An integer, or a decimal without its point. A sum that passes a long also has a {@linkplain InMemoryTable.Column#high high part}. */
    EXACT,
    /** A double's bits, changed so that they sort as DuckDB sorts doubles, with NaN above all. */
    DOUBLE,
    SKETCH;

    /** Stands for NULL in a number. No loaded number equals it. */
    static final long NULL = Long.MIN_VALUE;

    static ColumnEncoding of(StoredColumn column) {
        SqlType type = column.type();
        if (StoredColumn.isKey(column.name())) {
            return CODE;
        }
        if (DecodedSketch.isSketch(column)) {
            return SKETCH;
        }
        if (type.isFloating()) {
            return DOUBLE;
        }
        return type.isExactNumber() ? EXACT : CODE;
    }

    /** Fails with an {@link ArithmeticException} for the one number that cannot be held. */
    static long requireNotNull(long number) {
        return Math.negateExact(-number);
    }

    static long encode(double value) {
        long bits = Double.doubleToLongBits(value);
        return bits ^ (bits >> 63 & Long.MAX_VALUE);
    }

    static double decode(long value) {
        return Double.longBitsToDouble(value ^ (value >> 63 & Long.MAX_VALUE));
    }
}
