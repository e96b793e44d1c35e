package dev.galena.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBScalarFunction;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/** A scalar function from two texts to one, which hands its results to DuckDB in batches. It gives NULL for NULL. */
record BatchedTextFunction(BinaryOperator<String> function) implements DuckDBScalarFunction {
    /** Bounds the heap that a batch takes, since one result can have megabytes. */
    private static final int BATCH_CHARACTERS = 1 << 18;

    @Override
    public void apply(DuckDBDataChunkReader input, DuckDBWritableVector output) {
        DuckDBReadableVector firsts = input.vector(0);
        DuckDBReadableVector seconds = input.vector(1);
        long rows = input.rowCount();
        long row = 0;
        while (row < rows) {
            List<@Nullable String> batch = new ArrayList<>();
            for (long characters = 0; row < rows && characters < BATCH_CHARACTERS; row++) {
                String result = firsts.isNull(row) || seconds.isNull(row)
                        ? null
                        : function.apply(firsts.getString(row), seconds.getString(row));
                batch.add(result);
                characters += result == null ? 0 : result.length();
            }
            output.setStrings(row - batch.size(), batch.toArray(String[]::new));
        }
    }
}
