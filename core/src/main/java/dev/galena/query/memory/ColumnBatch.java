package dev.galena.query.memory;

import java.util.ArrayList;
import java.util.List;

/** Rows of {@link VectorExpression} values, stored by column. */
record ColumnBatch(int size, List<long[]> columns) {
    /** The rows at these positions, in their order. */
    ColumnBatch select(int[] rows) {
        List<long[]> selected = new ArrayList<>(columns.size());
        for (long[] column : columns) {
            long[] values = new long[rows.length];
            for (int i = 0; i < rows.length; i++) {
                values[i] = column[rows[i]];
            }
            selected.add(values);
        }
        return new ColumnBatch(rows.length, selected);
    }
}
