package dev.galena.measure;

import dev.galena.model.StarSchema;
import dev.galena.sql.Expression;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Optional;

/**
 * The state of a variance: the count, the mean, and M2, which is the sum of squared distances from the mean. A plain
 * sum of squares would lose the variance to rounding.
 */
record MomentsMeasure(Expression input, List<StoredColumn> columns) implements Measure {
    static MomentsMeasure of(Expression input, StarSchema star) {
        return new MomentsMeasure(
                input,
                List.of(
                        StoredColumn.of("n", input, star, SqlType.BIGINT, ""),
                        StoredColumn.of("mean", input, star, SqlType.DOUBLE, ""),
                        StoredColumn.of("m2", input, star, SqlType.DOUBLE, "")));
    }

    @Override
    public List<String> build(String value) {
        String number = Sql.cast(value, SqlType.DOUBLE);
        // regr_avgx keeps a running mean, which is exact for a constant.
        return List.of(
                "count(" + value + ")",
                "regr_avgx(" + number + ", " + number + ")",
                "var_pop(" + number + ") * count(" + value + ")");
    }

    @Override
    public List<String> merge(List<String> states, Reducer reducer) {
        String count = states.get(0);
        String mean = states.get(1);
        String weighted = count + " * " + mean;
        String total = "coalesce(" + reducer.reduce("sum", count) + ", 0)";
        String overall = "least(greatest(" + reducer.reduce("sum", weighted) + " / " + total + ", "
                + reducer.reduce("min", mean) + "), " + reducer.reduce("max", mean) + ")";
        // Over k states, sum(n * (mean - overall)^2) is k * (cov(n * mean, mean) - overall * cov(n, mean)).
        // That takes one pass, and never subtracts squares.
        String between = reducer.reduce("count", mean) + " * (" + reducer.reduce("covar_pop", weighted, mean) + " - "
                + overall + " * " + reducer.reduce("covar_pop", count, mean) + ")";
        return List.of(total, overall, "(" + reducer.reduce("sum", states.get(2)) + " + greatest(" + between + ", 0))");
    }

    @Override
    public Optional<List<String>> statesOfRepeatedValue(String value, String rows) {
        return Optional.of(List.of(
                "CASE WHEN " + value + " IS NULL THEN 0 ELSE " + rows + " END",
                Sql.cast(value, SqlType.DOUBLE),
                "0e0"));
    }

    /** One of the four standard deviations and variances, from merged states. */
    static String finish(String function, List<String> merged) {
        String degreesOfFreedom = "(" + merged.get(0) + (function.endsWith("_samp") ? " - 1)" : ")");
        // One value has no spread, even if it is NaN or infinite.
        String variance = "CASE WHEN " + degreesOfFreedom + " <= 0 THEN NULL WHEN " + merged.get(0)
                + " = 1 THEN 0e0 ELSE " + merged.get(2) + " / " + degreesOfFreedom + " END";
        return function.startsWith("stddev") ? "sqrt(" + variance + ")" : variance;
    }
}
