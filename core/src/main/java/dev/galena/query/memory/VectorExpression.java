package dev.galena.query.memory;

import dev.galena.sql.SqlType;
import java.util.Arrays;
import java.util.function.Function;

/**
 * An expression over groups, which Java evaluates for all of them at once. Each value is one long, or
 * {@link ColumnEncoding#NULL}. The arrays that it returns must not be modified.
 */
record VectorExpression(Type type, Function<ColumnBatch, long[]> evaluator) {
    static final Type DOUBLE = new Floating();

    /** What the longs stand for. */
    sealed interface Type {}

    /** The ranks of one of the block's group keys. */
    record Key(int index, SqlType sqlType) implements Type {}

    /**
     * Integers, or decimals without their point.
     *
     * @param wide whether the SQL type holds every long, so that DuckDB overflows only if Java does
     */
    record Exact(int scale, boolean wide) implements Type {}

    /** {@linkplain ColumnEncoding#encode Encoded} doubles. */
    record Floating() implements Type {}

    static VectorExpression column(int index, Type type) {
        return new VectorExpression(type, rows -> rows.columns().get(index));
    }

    static VectorExpression constant(long value, Type type) {
        return new VectorExpression(type, rows -> {
            long[] values = new long[rows.size()];
            Arrays.fill(values, value);
            return values;
        });
    }

    long[] evaluate(ColumnBatch rows) {
        return evaluator.apply(rows);
    }
}
