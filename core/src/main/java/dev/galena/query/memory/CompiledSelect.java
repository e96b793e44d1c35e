package dev.galena.query.memory;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * What a SELECT does after grouping, for Java to run.
 *
 * @param filters the conjuncts that apply before windows: those of HAVING, or of the WHERE on a subquery
 */
record CompiledSelect(
        List<VectorExpression> filters,
        List<VectorExpression> items,
        List<VectorExpression> qualify,
        RowOrder order,
        int offset,
        int limit) {
    ColumnBatch run(ColumnBatch input) {
        ColumnBatch rows = filters.isEmpty() ? input : input.select(passing(filters, input));
        int end = (int) Math.min(rows.size(), (long) offset + limit);
        int[] sorted = RowOrder.first(end, passing(qualify, rows), order.comparator(rows));
        List<long[]> columns = new ArrayList<>(items.size());
        items.forEach(item -> columns.add(item.evaluate(rows)));
        return new ColumnBatch(rows.size(), columns)
                .select(Arrays.copyOfRange(sorted, Math.min(offset, sorted.length), sorted.length));
    }

    private static int[] passing(List<VectorExpression> conditions, ColumnBatch rows) {
        int[] positions = new int[rows.size()];
        Arrays.setAll(positions, row -> row);
        for (VectorExpression condition : conditions) {
            long[] results = condition.evaluate(rows);
            positions =
                    Arrays.stream(positions).filter(row -> results[row] == 1).toArray();
        }
        return positions;
    }
}
