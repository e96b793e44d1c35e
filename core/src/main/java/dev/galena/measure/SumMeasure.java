package dev.galena.measure;

import dev.galena.model.StarSchema;
import dev.galena.sql.Expression;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;

/** A sum: a 38-digit decimal for integers and decimals, so that it stays exact. NULL if there were no values. */
record SumMeasure(Expression input, StoredColumn column) implements Measure {
    private static final int MAX_PRECISION = 38;

    static SumMeasure of(Expression input, SqlType inputType, StarSchema star) {
        SqlType type = inputType.isFloating() ? SqlType.DOUBLE : SqlType.decimal(MAX_PRECISION, inputType.scale());
        return new SumMeasure(input, StoredColumn.of("sum", input, star, type, ""));
    }

    @Override
    public List<StoredColumn> columns() {
        return List.of(column);
    }

    @Override
    public List<String> build(String value) {
        return List.of("sum(" + value + ")");
    }

    @Override
    public List<String> merge(List<String> states, Reducer reducer) {
        return List.of(reducer.reduce("sum", states.get(0)));
    }

    @Override
    public Optional<List<String>> statesOfRepeatedValue(String value, String rows) {
        return Optional.of(List.of("(" + Sql.cast(value, column.type()) + " * " + rows + ")"));
    }

    /**
     * The SQL of an average. It scales a decimal sum to a whole number before dividing, as DuckDB does. Converting the
     * sum to a double first could change how the average rounds.
     */
    String average(String sum, String count) {
        if (column.type().scale() == 0) {
            return Sql.cast(sum, SqlType.DOUBLE) + " / " + count;
        }
        String unit = BigInteger.TEN.pow(column.type().scale()).toString();
        return Sql.cast(Sql.cast(sum + " * " + unit, SqlType.HUGEINT), SqlType.DOUBLE) + " / (" + count + " * " + unit
                + "e0)";
    }
}
