package dev.galena.measure;

import java.util.List;

/**
 * How an aggregate's value is computed from stored states.
 *
 * @param measures the states that it needs
 * @param finisher the SQL for its value, given those measures' state columns
 */
public record AggregateFormula(List<Measure> measures, Finisher finisher, boolean approximate) {
    /** Writes the SQL of the value, given the SQL of each measure's state columns. */
    @FunctionalInterface
    public interface Finisher {
        String finish(List<List<String>> states, Measure.Reducer reducer);
    }

    /** The SQL of the value over all rows of a cuboid, whose columns are in scope under their own names. */
    public String overCuboid() {
        return finisher.finish(
                measures.stream()
                        .map(measure -> measure.columns().stream()
                                .map(StoredColumn::name)
                                .toList())
                        .toList(),
                Measure.Reducer.EVERY_ROW);
    }
}
