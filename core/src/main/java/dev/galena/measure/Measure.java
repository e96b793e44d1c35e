package dev.galena.measure;

import dev.galena.sql.Expression;
import java.util.List;
import java.util.Optional;

/** One kind of state over one input: its columns, and the SQL that builds, merges and finishes them. */
public sealed interface Measure permits CountMeasure, SumMeasure, MinMaxMeasure, MomentsMeasure, SketchMeasure {
    /** The value that it aggregates, NULL in the rows that it skips. */
    Expression input();

    List<StoredColumn> columns();

    /** One aggregate for each column, over rows whose input is {@code value}. */
    List<String> build(String value);

    /** One aggregate for each column, over rows of states. */
    List<String> merge(List<String> states, Reducer reducer);

    /** The states of {@code rows} rows that all have one value, if they can be written down without aggregating. */
    Optional<List<String>> statesOfRepeatedValue(String value, String rows);

    /** Writes an aggregate over the rows that a query's call takes in. */
    @FunctionalInterface
    interface Reducer {
        Reducer EVERY_ROW = (function, arguments) -> function + "(" + String.join(", ", arguments) + ")";

        String reduce(String function, String... arguments);
    }
}
