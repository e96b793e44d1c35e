package dev.galena.query.rewrite;

import dev.galena.measure.AggregateFormula;
import dev.galena.measure.AggregateFormulas;
import dev.galena.measure.Measure;
import dev.galena.measure.SketchMeasure;
import dev.galena.model.AggregateCall;
import dev.galena.model.Cube;
import dev.galena.snapshot.CuboidLayout;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Operator;
import dev.galena.sql.Query;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the states in a cuboid from which an aggregate can be computed: stored ones, or ones derived from those. */
final class StateFinder {
    private final RowTranslator rows;
    private final StarSchemaMatch star;
    private final CuboidLayout layout;
    private final Cube cube;
    private final Dialect dialect;
    private final AggregateFormulas formulas;
    /** The conjuncts of WHERE that the rows of the cuboid cannot decide, so that each aggregate must. */
    private final List<Expression> impliedConditions = new ArrayList<>();

    /**
     * The SQL of the states that a formula needs, and the conditions that must still be applied to the cuboid's rows.
     */
    record Match(AggregateFormula formula, List<List<String>> states, List<Expression> conditions) {}

    StateFinder(
            RowTranslator rows,
            StarSchemaMatch star,
            CuboidLayout layout,
            Dialect dialect,
            AggregateFormulas formulas) {
        this.rows = rows;
        this.star = star;
        this.layout = layout;
        this.dialect = dialect;
        this.formulas = formulas;
        cube = layout.cube();
    }

    /**
     * Finds states for an aggregate. Each of its conditions must either be part of a stored measure or use only
     * dimensions. The stored measure with the most conditions is tried first.
     */
    Optional<Match> find(AggregateCall written) {
        AggregateCall aggregate =
                written.withConditions(Stream.concat(written.conditions().stream(), impliedConditions.stream())
                        .toList());
        return findWithConditions(aggregate).or(() -> rows.attempt(() -> splitByNull(aggregate)));
    }

    private Optional<Match> findWithConditions(AggregateCall aggregate) {
        // Every aggregate that has states skips NULLs anyway.
        Expression redundant = new Expression.Operation(Operator.IS_NOT_NULL, aggregate.argument());
        return Stream.concat(
                        cube.measures().stream()
                                .map(measure -> AggregateCall.of(measure.call()).conditions()),
                        Stream.of(List.<Expression>of()))
                .distinct()
                .filter(aggregate.conditions()::containsAll)
                .sorted(Comparator.comparingInt(stored -> -stored.size()))
                .map(stored -> rows.attempt(() -> find(
                        aggregate.withConditions(stored),
                        aggregate.conditions().stream()
                                .filter(condition -> !stored.contains(condition) && !condition.equals(redundant))
                                .map(this::translateCondition)
                                .toList())))
                .filter(Optional::isPresent)
                .findFirst()
                .flatMap(Function.identity());
    }

    private Optional<Match> find(AggregateCall aggregate, List<Expression> conditions) {
        if (aggregate.argument().contains(Query.class::isInstance)) {
            return Optional.empty();
        }
        for (AggregateFormula formula : candidateFormulas(aggregate)) {
            Optional<List<List<String>>> states =
                    storedStates(formula).or(() -> rows.attempt(() -> derivedStates(aggregate, formula)));
            if (states.isPresent()) {
                return Optional.of(new Match(formula, states.get(), conditions));
            }
        }
        Optional<Match> uncast = withoutLosslessCast(aggregate.argument())
                .flatMap(operand -> rows.attempt(() -> find(aggregate.withArgument(operand), conditions)));
        if (uncast.isPresent()) {
            return uncast;
        }
        Expression asStored = star.asStored(aggregate.argument());
        if (asStored.equals(aggregate.argument())) {
            return Optional.empty();
        }
        for (AggregateFormula formula : candidateFormulas(aggregate.withArgument(asStored))) {
            Optional<List<List<String>>> states = storedStates(formula);
            if (states.isPresent()) {
                star.requireJoinsOf(asStored);
                return Optional.of(new Match(formula, states.get(), conditions));
            }
        }
        return Optional.empty();
    }

    /** The operand of a cast that changes no value and cannot fail. */
    private Optional<Expression> withoutLosslessCast(Expression value) {
        return value instanceof Expression.Cast cast
                        && !cast.columns().isEmpty()
                        && star.typeOfExpression(cast.operand()).fitsIn(star.typeOfExpression(cast))
                ? Optional.of(cast.operand())
                : Optional.empty();
    }

    /**
     * Makes {@code x IS NOT NULL} a condition of every aggregate, and returns the condition that finds the cuboid's rows
     * with such an x. Absent for another filter, or if no count of x is stored.
     */
    Optional<Expression> restrictToNotNull(Expression filter) {
        Optional<Expression> value = Optional.of(filter)
                .flatMap(test -> operandOf(test, Operator.IS_NOT_NULL)
                        .or(() -> operandOf(test, Operator.NOT).flatMap(inner -> operandOf(inner, Operator.IS_NULL))))
                .filter(operand -> !operand.contains(Query.class::isInstance));
        Optional<Expression> rowFilter = value.flatMap(operand -> storedCount(operand, false)
                .map(count -> new Expression.Operation(Operator.GREATER, count, Expression.Literal.of(0)))
                .or(() -> storedCount(operand, true)
                        .map(bitmap -> new Expression.Operation(Operator.IS_NOT_NULL, bitmap))));
        if (rowFilter.isPresent()) {
            impliedConditions.add(new Expression.Operation(Operator.IS_NOT_NULL, value.orElseThrow()));
        }
        return rowFilter;
    }

    private static Optional<Expression> operandOf(Expression expression, Operator operator) {
        return expression instanceof Expression.Operation operation && operation.operator() == operator
                ? Optional.of(operation.operand(0))
                : Optional.empty();
    }

    /** The column that holds the count of a value, or the bitmap of its distinct count. */
    private Optional<Expression> storedCount(Expression value, boolean distinct) {
        AggregateFormula formula = formulas.of(
                new AggregateCall("count", distinct, value, List.of(), List.of()), AggregateFormulas.DEFAULT_PRECISION);
        return storedStates(formula)
                .map(states ->
                        CuboidRows.column(formula.measures().get(0).columns().get(0)));
    }

    /** The one value that an aggregate reads besides dimensions, if it asks only whether that value is NULL. */
    Optional<Expression> nullTestedValue(AggregateCall aggregate) {
        Expression input = aggregate.input();
        if (aggregate.distinct()
                || !aggregate.function().matches("count|sum|avg|min|max")
                || input.contains(Query.class::isInstance)) {
            return Optional.empty();
        }
        return input.collect(Expression.Operation.class).stream()
                .flatMap(test -> operandOf(test, Operator.IS_NULL)
                        .or(() -> operandOf(test, Operator.IS_NOT_NULL))
                        .filter(value -> rows.tryTranslate(test).isEmpty())
                        .stream())
                .filter(value -> rows.tryTranslate(assuming(input, value, true)).isPresent())
                .findFirst();
    }

    /** An expression in which the tests of whether a value is NULL are replaced by their answers. */
    private static Expression assuming(Expression expression, Expression value, boolean isNull) {
        return expression.replace(part -> part instanceof Expression.Operation test
                        && (test.operator() == Operator.IS_NULL || test.operator() == Operator.IS_NOT_NULL)
                        && test.operand(0).equals(value)
                ? Optional.of(
                        (test.operator() == Operator.IS_NULL) == isNull
                                ? Expression.Literal.TRUE
                                : Expression.Literal.FALSE)
                : Optional.empty());
    }

    /**
     * States for an aggregate with a {@link #nullTestedValue}. Its input has two values in each row of the cuboid, and
     * the stored count tells how many source rows have each.
     */
    private Optional<Match> splitByNull(AggregateCall aggregate) {
        return nullTestedValue(aggregate)
                .flatMap(value -> storedCount(value, false).map(count -> {
                    String present = dialect.print(count);
                    String absent = "(" + rows.use(layout.rowCount()).get(0) + " - " + present + ")";
                    AggregateFormula formula = formulas.of(aggregate, AggregateFormulas.DEFAULT_PRECISION);
                    return new Match(
                            formula,
                            eachState(formula, (index, column) -> {
                                Measure measure = formula.measures().get(index);
                                return combine(
                                        aggregate.function(),
                                        repeatedState(measure, assuming(aggregate.input(), value, true), absent),
                                        repeatedState(measure, assuming(aggregate.input(), value, false), present));
                            }),
                            List.of());
                }));
    }

    private String repeatedState(Measure measure, Expression value, String count) {
        String sql = "CASE WHEN " + count + " > 0 THEN " + dialect.print(rows.translate(value)) + " END";
        return measure.statesOfRepeatedValue(sql, count).orElseThrow().get(0);
    }

    /** Merges two states, either of which may be NULL. DuckDB's least and greatest would lose a collation. */
    private static String combine(String function, String one, String other) {
        String choice = "CASE WHEN %2$s IS NULL OR %1$s %3$s %2$s THEN %1$s ELSE %2$s END";
        return switch (function) {
            case "min" -> choice.formatted(one, other, "<");
            case "max" -> choice.formatted(one, other, ">");
            default -> "coalesce(" + one + " + " + other + ", " + one + ", " + other + ")";
        };
    }

    private List<AggregateFormula> candidateFormulas(AggregateCall aggregate) {
        if (!aggregate.function().equals("approx_count_distinct")) {
            return List.of(formulas.of(aggregate, AggregateFormulas.DEFAULT_PRECISION));
        }
        Stream<AggregateFormula> sketches = cube.measures().stream()
                .map(measure -> measure.entry().precision().orElse(AggregateFormulas.DEFAULT_PRECISION))
                .distinct()
                .sorted(Comparator.reverseOrder())
                .map(precision -> formulas.of(aggregate, precision));
        AggregateCall exact = new AggregateCall("count", true, aggregate.argument(), aggregate.conditions(), List.of());
        return Stream.concat(sketches, Stream.of(formulas.of(exact, AggregateFormulas.DEFAULT_PRECISION)))
                .toList();
    }

    private Optional<List<List<String>>> storedStates(AggregateFormula formula) {
        return formula.measures().stream().allMatch(layout::stores)
                ? Optional.of(formula.measures().stream().map(rows::use).toList())
                : Optional.empty();
    }

    /**
     * States that are not stored but can be computed: for an argument that uses only dimensions, and for a CASE whose
     * conditions do.
     */
    private Optional<List<List<String>>> derivedStates(AggregateCall aggregate, AggregateFormula target) {
        if (!aggregate.conditions().isEmpty() || target.measures().stream().anyMatch(SketchMeasure.class::isInstance)) {
            return Optional.empty();
        }
        return Optional.of(
                statesOf(aggregate.argument(), star.typeOfExpression(aggregate.argument()), aggregate, target));
    }

    /** The SQL of the states for one argument, by measure and column. Add a rule here for a new form of argument. */
    private List<List<String>> statesOf(
            Expression value, SqlType type, AggregateCall aggregate, AggregateFormula target) {
        Optional<List<List<String>>> stored =
                value.columns().isEmpty() || !star.typeOfExpression(value).widensTo(type)
                        ? Optional.empty()
                        : rows.attempt(() -> storedStates(
                                formulas.of(aggregate.withArgument(value), AggregateFormulas.DEFAULT_PRECISION)));
        if (stored.isPresent()) {
            return eachState(
                    target,
                    (measure, column) -> Sql.cast(
                            stored.get().get(measure).get(column),
                            target.measures().get(measure).columns().get(column).type()));
        }
        Optional<Expression> constant = rows.tryTranslate(value);
        if (constant.isPresent()) {
            String sql = Sql.cast(dialect.print(constant.get()), type);
            String count = rows.use(layout.rowCount()).get(0);
            return target.measures().stream()
                    .map(measure -> measure.statesOfRepeatedValue(sql, count).orElseThrow())
                    .toList();
        }
        // The misses below have no reason, because AggregateTranslator.explainMiss writes one for the whole call.
        if (!star.typeOfExpression(value).widensTo(type)) {
            throw new CubeMissException("");
        }
        if (value instanceof Expression.Cast cast
                && ((cast.type().equals("DOUBLE")
                                && star.typeOfExpression(cast.operand()).isNumber())
                        || withoutLosslessCast(cast).isPresent())) {
            return statesOf(cast.operand(), type, aggregate, target);
        }
        if (aggregate.function().equals("sum")
                && value instanceof Expression.Operation coalesce
                && coalesce.operator() == Operator.COALESCE
                && coalesce.operands().equals(List.of(coalesce.operand(0), Expression.Literal.of(0)))) {
            return List.of(List.of("coalesce("
                    + statesOf(coalesce.operand(0), type, aggregate, target)
                            .get(0)
                            .get(0) + ", 0)"));
        }
        if (!(value instanceof Expression.Case choice)) {
            throw new CubeMissException("");
        }
        List<String> conditions =
                choice.conditions().stream().map(this::conditionSql).toList();
        List<List<List<String>>> results = choice.results().stream()
                .map(result -> statesOf(result, type, aggregate, target))
                .toList();
        List<List<String>> otherwise = statesOf(choice.otherwise(), type, aggregate, target);
        return eachState(
                target,
                (measure, column) -> IntStream.range(0, conditions.size())
                        .mapToObj(i -> " WHEN " + conditions.get(i) + " THEN "
                                + results.get(i).get(measure).get(column))
                        .collect(Collectors.joining(
                                "", "CASE", " ELSE " + otherwise.get(measure).get(column) + " END")));
    }

    private static List<List<String>> eachState(AggregateFormula formula, BiFunction<Integer, Integer, String> state) {
        return IntStream.range(0, formula.measures().size())
                .mapToObj(measure -> IntStream.range(
                                0, formula.measures().get(measure).columns().size())
                        .mapToObj(column -> state.apply(measure, column))
                        .toList())
                .toList();
    }

    /** The SQL of an aggregate's condition over the cuboid's rows. It misses unless dimensions decide the condition. */
    String conditionSql(Expression canonical) {
        return dialect.print(translateCondition(canonical));
    }

    private Expression translateCondition(Expression canonical) {
        if (canonical.contains(Query.class::isInstance)) {
            throw new CubeMissException("An aggregate's condition holds a subquery. Move it to WHERE.");
        }
        return rows.translate(canonical);
    }
}
