package dev.galena.query.memory;

import dev.galena.measure.StoredColumn;

/** How Java merges one column of states. */
enum StateMerge {
    ADD,
    ADD_DOUBLES,
    LEAST,
    GREATEST,
    UNION,
    /** A minimum or maximum that is not a number. Java groups by it, since a repeated value changes nothing. */
    DISTINCT,
    /** Java only filters the rows, and DuckDB merges them. */
    NONE;

    static StateMerge of(StoredColumn column) {
        ColumnEncoding encoding = ColumnEncoding.of(column);
        return switch (column.prefix()) {
            case "min" -> encoding == ColumnEncoding.CODE ? DISTINCT : LEAST;
            case "max" -> encoding == ColumnEncoding.CODE ? DISTINCT : GREATEST;
            case "count", "sum" -> encoding == ColumnEncoding.EXACT ? ADD : ADD_DOUBLES;
            default -> encoding == ColumnEncoding.SKETCH ? UNION : NONE;
        };
    }

    /**
     * Merges each of the first {@code count} values into the total at its slot.
     *
     * @param highs gains the multiples of 2⁶⁴ by which sums overflow
     */
    void merge(long[] totals, long[] highs, int[] slots, long[] values, int count) {
        for (int i = 0; i < count; i++) {
            long value = values[i];
            long total = totals[slots[i]];
            if (value == ColumnEncoding.NULL || total == ColumnEncoding.NULL) {
                totals[slots[i]] = value == ColumnEncoding.NULL ? total : value;
            } else if (this == ADD) {
                long sum = ColumnEncoding.requireNotNull(total + value);
                totals[slots[i]] = sum;
                if (((total ^ sum) & (value ^ sum)) < 0) {
                    highs[slots[i]] = Math.addExact(highs[slots[i]], Long.signum(value));
                }
            } else {
                totals[slots[i]] = combine(total, value);
            }
        }
    }

    private long combine(long total, long value) {
        if (this == ADD_DOUBLES) {
            return ColumnEncoding.encode(ColumnEncoding.decode(total) + ColumnEncoding.decode(value));
        }
        return this == LEAST ? Math.min(total, value) : Math.max(total, value);
    }
}
