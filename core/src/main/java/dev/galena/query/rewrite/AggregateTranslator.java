package dev.galena.query.rewrite;

import dev.galena.measure.AggregateFormula;
import dev.galena.measure.AggregateFormulas;
import dev.galena.measure.Measure;
import dev.galena.measure.SketchMeasure;
import dev.galena.measure.StoredColumn;
import dev.galena.model.AggregateCall;
import dev.galena.model.Cube;
import dev.galena.model.yaml.YamlQuoting;
import dev.galena.query.analyze.AggregateLowering;
import dev.galena.query.analyze.ResultColumnNames;
import dev.galena.query.analyze.SemiAdditiveCall;
import dev.galena.snapshot.CuboidLayout;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.ExpressionNormalizer;
import dev.galena.sql.OpaqueSyntax;
import dev.galena.sql.Operator;
import dev.galena.sql.Query;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Rewrites one aggregate call to read a cuboid. It first looks for states that give the result. Failing that, a call
 * that ignores duplicates can run over the cuboid's dimensions.
 */
final class AggregateTranslator {
    /**
     * By number of arguments, the functions whose result does not change when a row is duplicated. The number matters,
     * because with one more argument some of them return the top n rows.
     */
    private static final Map<Integer, Set<String>> DUPLICATE_INSENSITIVE = Map.of(
            1, Set.of("min", "max", "any_value", "bool_and", "bool_or", "bit_and", "bit_or", "approx_count_distinct"),
            2, Set.of("arg_min", "arg_max", "min_by", "max_by"),
            3, Set.of(AggregateLowering.INTERSECT_COUNT));

    private final RowTranslator rows;
    private final StarSchemaMatch star;
    private final CuboidLayout layout;
    private final Cube cube;
    private final Dialect dialect;
    private final AggregateFormulas formulas;
    private final Map<Expression, RequiredColumns.PlainAggregate> plainAggregates = new HashMap<>();
    private boolean byPeriod;

    /**
     * The SQL of the states that a formula needs, and the conditions that must still be applied to the cuboid's rows.
     */
    private record StateMatch(AggregateFormula formula, List<List<String>> states, List<String> conditions) {}

    AggregateTranslator(RowTranslator rows, StarSchemaMatch star, CuboidLayout layout, Dialect dialect) {
        this.rows = rows;
        this.star = star;
        this.layout = layout;
        this.dialect = dialect;
        cube = layout.cube();
        formulas = new AggregateFormulas(cube.star(), dialect, star::typeOf);
    }

    Map<Expression, RequiredColumns.PlainAggregate> plainAggregates() {
        return plainAggregates;
    }

    boolean needsPeriod() {
        return byPeriod;
    }

    Expression translate(Expression canonical) {
        if (!(canonical instanceof Expression.Call call)) {
            OpaqueSyntax ordered = ((Expression.Other) canonical).syntax();
            if (!ordered.property("distinct").equals("true")
                    || !ordered.property("export_state").isEmpty()) {
                throw new CubeMissException(ordered.property("function_name")
                        + " has ORDER BY or named arguments, so it needs the rows themselves.");
            }
            return overDimensions(canonical);
        }
        if (ResultColumnNames.expandsToColumns(call)) {
            throw new CubeMissException(call.name() + " takes * or COLUMNS. Name the columns.");
        }
        Optional<SemiAdditiveCall> semiAdditive = SemiAdditiveCall.of(call);
        if (semiAdditive.isPresent()) {
            return semiAdditive(semiAdditive.get(), call);
        }
        Optional<Expression> fromStates = rows.attempt(() -> call.name().equals(AggregateLowering.INTERSECT_COUNT)
                ? intersectCount(call)
                : overStates(AggregateCall.of(call)));
        boolean ignoresDuplicates = call.distinct()
                || DUPLICATE_INSENSITIVE
                        .getOrDefault(call.arguments().size(), Set.of())
                        .contains(call.name());
        return fromStates
                .or(() -> ignoresDuplicates ? rows.attempt(() -> Optional.of(overDimensions(call))) : Optional.empty())
                .orElseThrow(() -> explainMiss(call));
    }

    private Expression overDimensions(Expression call) {
        return call.mapChildren(child -> rows.translate((Expression) child));
    }

    private Optional<Expression> overStates(AggregateCall aggregate) {
        return findStates(aggregate).map(match -> {
            Expression value = withResultType(
                    match.formula().finisher().finish(match.states(), filtering(match.conditions())), aggregate);
            if (match.conditions().isEmpty()
                    && match.formula().measures().stream().allMatch(layout::stores)) {
                plainAggregates.put(
                        value,
                        new RequiredColumns.PlainAggregate(
                                aggregate.function(), match.formula().measures()));
            }
            return value;
        });
    }

    private Optional<Expression> intersectCount(Expression.Call call) {
        AggregateCall values = AggregateCall.of(distinctCountOf(call));
        List<String> sets = AggregateLowering.intersectedSets(call).stream()
                .map(ExpressionNormalizer::normalize)
                .map(this::conditionSql)
                .toList();
        return findStates(values)
                .map(match -> withResultType(
                        ((SketchMeasure) match.formula().measures().get(0))
                                .countIntersection(
                                        match.states().get(0).get(0),
                                        sets.stream()
                                                .map(set -> filtering(
                                                        Stream.concat(match.conditions().stream(), Stream.of(set))
                                                                .toList()))
                                                .toList()),
                        values));
    }

    private Expression semiAdditive(SemiAdditiveCall semiAdditiveCall, Expression.Call call) {
        if (!semiAdditiveCall
                .period()
                .equals(ExpressionNormalizer.normalize(cube.time().period()))) {
            throw new CubeMissException(cube.name() + " has other periods than the cube whose measure it is.");
        }
        AggregateCall aggregate = AggregateCall.of(semiAdditiveCall.aggregate());
        StateMatch match = findStates(aggregate).orElseThrow(() -> explainMiss(semiAdditiveCall.aggregate()));
        String filter =
                Sql.and(call.conditions().stream().map(this::conditionSql).toList());
        String period = dialect.print(CuboidRows.column(StoredColumn.PERIOD));
        rows.use(layout.timeKeys().get(0));
        byPeriod = true;
        Measure.Reducer inOnePeriod = (function, arguments) -> SemiAdditiveCall.reduce(
                function,
                semiAdditiveCall.values(
                        "CASE WHEN " + Sql.and(match.conditions()) + " THEN " + arguments[0] + " END", period, filter));
        return withResultType(match.formula().finisher().finish(match.states(), inOnePeriod), aggregate);
    }

    /**
     * Finds states for an aggregate. Each of its conditions must either be part of a stored measure or use only
     * dimensions. The stored measure with the most conditions is tried first.
     */
    private Optional<StateMatch> findStates(AggregateCall aggregate) {
        return Stream.concat(
                        cube.measures().stream()
                                .map(measure -> AggregateCall.of(measure.call()).conditions()),
                        Stream.of(List.<Expression>of()))
                .distinct()
                .filter(aggregate.conditions()::containsAll)
                .sorted(Comparator.comparingInt(stored -> -stored.size()))
                .map(stored -> rows.attempt(() -> findStates(
                        aggregate.withConditions(stored),
                        aggregate.conditions().stream()
                                .filter(condition -> !stored.contains(condition))
                                .map(this::conditionSql)
                                .toList())))
                .filter(Optional::isPresent)
                .findFirst()
                .flatMap(Function.identity());
    }

    private Optional<StateMatch> findStates(AggregateCall aggregate, List<String> conditions) {
        if (aggregate.argument().contains(Query.class::isInstance)) {
            return Optional.empty();
        }
        for (AggregateFormula formula : candidateFormulas(aggregate)) {
            Optional<List<List<String>>> states =
                    storedStates(formula).or(() -> rows.attempt(() -> derivedStates(aggregate, formula)));
            if (states.isPresent()) {
                return Optional.of(new StateMatch(formula, states.get(), conditions));
            }
        }
        Expression asStored = star.asStored(aggregate.argument());
        if (asStored.equals(aggregate.argument())) {
            return Optional.empty();
        }
        for (AggregateFormula formula : candidateFormulas(aggregate.withArgument(asStored))) {
            Optional<List<List<String>>> states = storedStates(formula);
            if (states.isPresent()) {
                star.requireJoinsOf(asStored);
                return Optional.of(new StateMatch(formula, states.get(), conditions));
            }
        }
        return Optional.empty();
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
        return Optional.of(statesOf(aggregate.argument(), typeOf(aggregate.argument()), aggregate, target));
    }

    /** The SQL of the states for one argument, by measure and column. Add a rule here for a new form of argument. */
    private List<List<String>> statesOf(
            Expression value, SqlType type, AggregateCall aggregate, AggregateFormula target) {
        Optional<List<List<String>>> stored =
                value.columns().isEmpty() || !typeOf(value).widensTo(type)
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
        if (!typeOf(value).widensTo(type)) {
            throw new CubeMissException("");
        }
        if (value instanceof Expression.Cast cast
                && cast.type().equals("DOUBLE")
                && typeOf(cast.operand()).isNumber()) {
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

    private String conditionSql(Expression canonical) {
        if (canonical.contains(Query.class::isInstance)) {
            throw new CubeMissException("An aggregate's condition holds a subquery. Move it to WHERE.");
        }
        return dialect.print(rows.translate(canonical));
    }

    private static Measure.Reducer filtering(List<String> conditions) {
        return (function, arguments) -> Measure.Reducer.EVERY_ROW.reduce(function, arguments)
                + (conditions.isEmpty() ? "" : " FILTER (WHERE " + Sql.and(conditions) + ")");
    }

    private Expression withResultType(String sql, AggregateCall aggregate) {

        SqlType type =
                aggregate.function().contains("count") ? SqlType.BIGINT : typeOf(withoutConditions(aggregate, false));
        return new Expression.Verbatim(Sql.cast(sql, type));
    }

    /** The exact distinct count whose bitmaps an {@code intersect_count} reads. */
    private static Expression.Call distinctCountOf(Expression.Call intersectCount) {
        return new Expression.Call(
                "count", intersectCount.arguments().subList(0, 1), true, intersectCount.filter(), false);
    }

    private static Expression.Call withoutConditions(AggregateCall aggregate, boolean distinct) {
        List<Expression> arguments = Stream.concat(Stream.of(aggregate.argument()), aggregate.parameters().stream())
                .toList();
        return new Expression.Call(aggregate.function(), arguments, distinct, Optional.empty(), false);
    }

    private SqlType typeOf(Expression expression) {
        return dialect.typeOf(expression, star::typeOf);
    }

    private boolean comparesWithFixedTime(Expression.Operation test) {
        boolean compares =
                test.operator().isComparison() || test.operator() == Operator.BETWEEN || test.operator() == Operator.IN;
        if (!compares
                || test.operands().stream()
                        .skip(1)
                        .anyMatch(limit -> !limit.columns().isEmpty())) {
            return false;
        }
        SqlType type = typeOf(test.operand(0));
        return type.isTimestamp() || type.equals(SqlType.DATE);
    }

    /**
     * The miss for a call. Its advice names what to add to the model: the measure, or a dimension that its condition
     * needs.
     */
    private RuntimeException explainMiss(Expression.Call written) {
        boolean intersects = written.name().equals(AggregateLowering.INTERSECT_COUNT);
        if (intersects) {
            AggregateLowering.intersectedSets(written)
                    .forEach(set -> conditionSql(ExpressionNormalizer.normalize(set)));
        }
        Expression.Call call = intersects ? distinctCountOf(written) : written;
        AggregateCall aggregate = AggregateCall.of(call);
        Set<Expression.Column> columns = call.columns();
        if (call.children().stream()
                .anyMatch(child -> dialect.firstImpurePart((Expression) child).isPresent())) {
            return new CubeMissException("The argument or condition of " + call.name()
                    + " holds a subquery, or does not depend on one row alone.");
        }
        if (columns.stream().anyMatch(star::isLookupColumn)) {
            return new CubeMissException(call.name() + " mixes fact columns with those of a table that " + cube.name()
                    + " does not join in this way.");
        }
        formulas.of(aggregate, AggregateFormulas.DEFAULT_PRECISION);
        // A measure with a fixed date in it would serve only that date, so it is never advised. Translating the
        // comparison throws a miss for the missing dimension instead.
        call.collect(Expression.Operation.class).stream()
                .filter(this::comparesWithFixedTime)
                .forEach(rows::translate);
        // Conditions over dimensions are applied when the query runs, so the measure needs only the others.
        List<Expression> needed = aggregate.conditions().stream()
                .filter(condition -> rows.tryTranslate(condition).isEmpty())
                .toList();
        Expression.Call plain = aggregate.argument().equals(AggregateCall.EVERY_ROW)
                        && aggregate.function().equals("count")
                ? Expression.Call.of("count_star")
                : withoutConditions(aggregate, aggregate.distinct());
        String measure = cube.star().describe(plain.filteredBy(needed), dialect);
        String name = aggregate.function()
                + (aggregate.distinct() ? "_distinct" : "")
                + aggregate.input().columns().stream()
                        .limit(2)
                        .map(column -> "_" + column.name())
                        .collect(Collectors.joining());
        return new CubeMissException(
                measure + " is not a measure of " + cube.name() + ".",
                "Add to the measures of " + cube.name() + ": " + YamlQuoting.scalar(name) + ": "
                        + YamlQuoting.scalar(measure),
                columns.stream().map(Expression.Column::qualifier).collect(Collectors.toSet()));
    }
}
