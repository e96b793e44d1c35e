package dev.galena.lifecycle.audit;

import dev.galena.catalog.Layer;
import dev.galena.engine.Engine;
import dev.galena.lifecycle.audit.ValueCheck.Expectation;
import dev.galena.measure.AggregateFormula;
import dev.galena.measure.AggregateFormulas;
import dev.galena.measure.StoredColumn;
import dev.galena.model.AggregateCall;
import dev.galena.model.Cube;
import dev.galena.snapshot.CuboidLayout;
import dev.galena.sql.Expression;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/**
 * Chooses what to compare for each measure, and with what tolerance. The expected values come from DuckDB's own
 * aggregates, so that a bug in the code that builds states cannot affect both sides.
 */
final class ValueCheckPlanner {
    private static final String FLOATING_ERROR = "1e-9";

    /**
     * The tolerance for estimates. It is wide because an audit compares millions of groups, and none may fail by
     * chance.
     */
    private static final int STANDARD_ERRORS = 6;

    private static final double RANK_ERROR = 0.05;

    private final CuboidLayout layout;
    private final Engine engine;
    private final AggregateFormulas formulas;
    private final Function<Expression, String> overRows;

    /** {@code overRows} gives the SQL of a canonical expression over the source's rows. */
    ValueCheckPlanner(CuboidLayout layout, Engine engine, Function<Expression, String> overRows) {
        this.layout = layout;
        this.engine = engine;
        this.overRows = overRows;
        formulas = new AggregateFormulas(
                layout.cube().star(), engine.dialect(), layout.cube().star()::typeOf);
    }

    /** The checks for the measures that a layer holds. */
    List<ValueCheck> of(Layer layer) {
        List<ValueCheck> checks = new ArrayList<>();
        for (Cube.NamedMeasure measure : layout.cube().measures()) {
            AggregateFormula formula = Objects.requireNonNull(layout.formulas().get(measure.name()));
            if (formula.measures().stream().allMatch(state -> layer.columns().containsAll(state.columns()))) {
                checks.addAll(of(measure, formula));
            }
        }
        checks.add(count("the row count", AggregateCall.EVERY_ROW));
        return checks;
    }

    private List<ValueCheck> of(Cube.NamedMeasure measure, AggregateFormula formula) {
        AggregateCall aggregate = AggregateCall.of(measure.call());
        String name = measure.name();
        String call = overRows.apply(measure.call());
        String input = overRows.apply(aggregate.input());
        List<StoredColumn> states = formula.measures().get(0).columns();
        return switch (aggregate.function()) {
            case "sum" ->
                List.of(
                        states.get(0).type().isFloating()
                                ? withRoundingTolerance(
                                        name,
                                        formula,
                                        call,
                                        "sum(" + magnitude(input) + ")",
                                        "sum(" + magnitude(states.get(0).name()) + ")")
                                : exact(name, formula, call),
                        count("the count behind " + name, aggregate.input()));
            case "avg" -> {
                String counts = formula.measures().get(1).columns().get(0).name();
                yield List.of(
                        withRoundingTolerance(
                                name,
                                formula,
                                call,
                                "avg(" + magnitude(input) + ")",
                                "sum(" + magnitude(states.get(0).name()) + ") / sum(" + counts + ")"),
                        count("the count behind " + name, aggregate.input()));
            }
            case "stddev_samp", "stddev_pop", "var_samp", "var_pop" ->
                moments(name, formula, call, input, aggregate.function().startsWith("var"));
            case "approx_count_distinct" ->
                List.of(approximateDistinct(
                        name, formula, input, measure.entry().precision().orElse(AggregateFormulas.DEFAULT_PRECISION)));
            case "approx_quantile" ->
                fractions(aggregate).stream()
                        .map(fraction -> quantile(name, formula, aggregate, input, fraction))
                        .toList();
            default -> List.of(exact(name, formula, call));
        };
    }

    private ValueCheck count(String name, Expression input) {
        AggregateCall count = new AggregateCall("count", false, input, List.of(), List.of());
        return exact(
                name, formulas.of(count, AggregateFormulas.DEFAULT_PRECISION), "count(" + overRows.apply(input) + ")");
    }

    private static ValueCheck exact(String name, AggregateFormula formula, String call) {
        return new ValueCheck(name, formula, Expectation.exactly(call), Expectation.exactly(formula.overCuboid()));
    }

    /**
     * The tolerance is relative to the magnitudes that were added, since rounding errors grow with those even if the
     * total is small.
     */
    private static ValueCheck withRoundingTolerance(
            String name, AggregateFormula formula, String call, String ofRows, String ofStates) {
        return new ValueCheck(
                name,
                formula,
                Expectation.within(call, FLOATING_ERROR + " * " + ofRows),
                Expectation.within(formula.overCuboid(), FLOATING_ERROR + " * " + ofStates));
    }

    /**
     * Checks a variance and its stored mean. A wrong mean does not change one group's variance, but it does change
     * every merge.
     */
    private static List<ValueCheck> moments(
            String name, AggregateFormula formula, String call, String input, boolean squared) {
        List<StoredColumn> states = formula.measures().get(0).columns();
        String count = states.get(0).name();
        String mean = states.get(1).name();
        String ofRows = "max(" + magnitude(input) + ")";
        String ofStates = "max(abs(" + mean + ") + sqrt(abs(" + states.get(2).name() + ")))";
        AggregateFormula average = new AggregateFormula(
                formula.measures(),
                (columns, reducer) -> finiteOrNan("sum(" + count + " * " + mean + ") / nullif(sum(" + count + "), 0)"),
                false);
        BinaryOperator<String> scale = (value, magnitude) -> squared
                ? magnitude + " * (sqrt(" + value + ") + " + FLOATING_ERROR + " * " + magnitude + ")"
                : magnitude;
        return List.of(
                withRoundingTolerance(
                        name, formula, call, scale.apply(call, ofRows), scale.apply(formula.overCuboid(), ofStates)),
                withRoundingTolerance(
                        "the mean behind " + name,
                        average,
                        finiteOrNan("avg(" + Sql.cast(input, SqlType.DOUBLE) + ")"),
                        ofRows,
                        ofStates));
    }

    /**
     * A running mean of infinities is infinite or NaN, depending on the order of the rows. Both give the same variance,
     * so both count as NaN.
     */
    private static String finiteOrNan(String mean) {
        return "CASE WHEN isinf(" + mean + ") THEN CAST('nan' AS DOUBLE) ELSE " + mean + " END";
    }

    /** A HyperLogLog does not depend on the order of merges, so only the source's side needs a margin. */
    private static ValueCheck approximateDistinct(String name, AggregateFormula formula, String input, int precision) {
        double factor = Math.exp(STANDARD_ERRORS * 1.04 / Math.sqrt(1 << precision));
        String exact = "count(DISTINCT " + input + ")";
        return new ValueCheck(
                name,
                formula,
                new Expectation(exact, exact + " / " + factor, exact + " * " + factor),
                Expectation.exactly(formula.overCuboid()));
    }

    private ValueCheck quantile(
            String name, AggregateFormula declared, AggregateCall aggregate, String input, double fraction) {
        Function<Double, AggregateFormula> at = rank -> formulas.of(
                new AggregateCall(
                        aggregate.function(),
                        false,
                        aggregate.argument(),
                        aggregate.conditions(),
                        List.of(engine.dialect().parseExpression(clamped(rank)))),
                AggregateFormulas.DEFAULT_PRECISION);
        String number = Sql.cast(input, SqlType.DOUBLE);
        return new ValueCheck(
                name,
                new AggregateFormula(declared.measures(), at.apply(fraction).finisher(), true),
                withinRankError(
                        fraction,
                        RANK_ERROR,
                        rank -> "quantile_cont(" + number + ", " + clamped(rank) + ") FILTER (WHERE isfinite(" + number
                                + "))"),
                // Both sides are estimates.
                withinRankError(fraction, 2 * RANK_ERROR, rank -> at.apply(rank).overCuboid()));
    }

    private static Expectation withinRankError(double fraction, double error, Function<Double, String> valueAt) {
        String least = valueAt.apply(fraction - error);
        String greatest = valueAt.apply(fraction + error);
        return new Expectation(
                valueAt.apply(fraction),
                least + " - " + FLOATING_ERROR + " * abs(" + least + ")",
                greatest + " + " + FLOATING_ERROR + " * abs(" + greatest + ")");
    }

    private List<Double> fractions(AggregateCall aggregate) {
        Expression given = aggregate.parameters().get(0);
        boolean many =
                engine.dialect().typeOf(given, layout.cube().star()::typeOf).isNested();
        String sql = engine.dialect().print(given);
        return engine.list(
                "SELECT " + Sql.cast(many ? "unnest(" + sql + ")" : sql, SqlType.DOUBLE), row -> row.getDouble(1));
    }

    private static String clamped(double fraction) {
        return Double.toString(Math.min(1, Math.max(0, fraction)));
    }

    private static String magnitude(String value) {
        return "abs(" + Sql.cast(value, SqlType.DOUBLE) + ")";
    }
}
