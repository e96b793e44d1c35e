package dev.galena.measure;

import dev.galena.model.StarSchema;
import dev.galena.sql.Expression;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Optional;

/** A minimum or a maximum. */
record MinMaxMeasure(String function, Expression input, StoredColumn column) implements Measure {
    static MinMaxMeasure of(String function, Expression input, SqlType inputType, StarSchema star) {
        return new MinMaxMeasure(function, input, StoredColumn.of(function, input, star, inputType, ""));
    }

    @Override
    public List<StoredColumn> columns() {
        return List.of(column);
    }

    @Override
    public List<String> build(String value) {
        return List.of(function + "(" + value + ")");
    }

    @Override
    public List<String> merge(List<String> states, Reducer reducer) {
        return List.of(reducer.reduce(function, states.get(0)));
    }

    @Override
    public Optional<List<String>> statesOfRepeatedValue(String value, String rows) {
        return Optional.of(List.of(value));
    }
}
