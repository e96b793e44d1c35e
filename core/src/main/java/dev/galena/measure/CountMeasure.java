package dev.galena.measure;

import dev.galena.model.AggregateCall;
import dev.galena.model.StarSchema;
import dev.galena.sql.Expression;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Optional;

/** The number of rows whose input is not NULL. */
record CountMeasure(Expression input, StoredColumn column) implements Measure {
    static CountMeasure of(Expression input, StarSchema star) {
        return new CountMeasure(input, StoredColumn.of("count", input, star, SqlType.BIGINT, ""));
    }

    @Override
    public List<StoredColumn> columns() {
        return List.of(column);
    }

    @Override
    public List<String> build(String value) {
        return List.of(input.equals(AggregateCall.EVERY_ROW) ? "count(*)" : "count(" + value + ")");
    }

    @Override
    public List<String> merge(List<String> states, Reducer reducer) {
        return List.of("coalesce(" + reducer.reduce("sum", states.get(0)) + ", 0)");
    }

    @Override
    public Optional<List<String>> statesOfRepeatedValue(String value, String rows) {
        return Optional.of(List.of("CASE WHEN " + value + " IS NULL THEN 0 ELSE " + rows + " END"));
    }
}
