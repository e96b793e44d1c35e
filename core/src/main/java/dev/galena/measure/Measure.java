package dev.galena.measure;

import dev.galena.sql.Expression;
import java.util.List;
import java.util.Optional;

/**
 * One kind of state over one input, such as the sum of a column: its stored columns, and the SQL that builds and merges
 * them. An {@link AggregateFormula} turns states into the value that a query asks for.
 */
public sealed interface Measure permits CountMeasure, SumMeasure, MinMaxMeasure, MomentsMeasure, SketchMeasure {
    /** The value that it aggregates, NULL in the rows that it skips. */
    Expression input();

    List<StoredColumn> columns();

    /** The SQL that builds the state from source rows: one aggregate for each column, given the SQL of the input. */
    List<String> build(String value);

    /** The SQL that merges states: one aggregate for each column, given the SQL of the columns. */
    List<String> merge(List<String> states, Reducer reducer);

    /**
     * The SQL of the state of {@code rows} rows that all have one value. It lets a query aggregate a dimension from the
     * row count. Only a sketch may return empty.
     */
    Optional<List<String>> statesOfRepeatedValue(String value, String rows);

    /** Writes the SQL of an aggregate call. A query passes one that restricts the rows, as with a FILTER clause. */
    @FunctionalInterface
    interface Reducer {
        Reducer EVERY_ROW = (function, arguments) -> function + "(" + String.join(", ", arguments) + ")";

        String reduce(String function, String... arguments);
    }
}
