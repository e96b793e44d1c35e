package dev.galena.query.analyze;

import dev.galena.model.Cube;
import dev.galena.model.CubeDefinition;
import dev.galena.model.time.PeriodTransform;
import dev.galena.sql.Expression;
import dev.galena.sql.Sql;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One aggregate that a call of {@code measure} comes to, once its formula is written out.
 *
 * @param aggregate over the source's hidden columns
 * @param transforms lead from a result row's periods to those that the aggregate reads, in the order to apply them
 * @param conditions the conjuncts of the call's FILTER
 */
record MeasureTerm(
        MeasureSource source,
        Expression.Call aggregate,
        List<PeriodTransform> transforms,
        List<Expression> conditions) {

    /**
     * A measure's formula, with each aggregate replaced by what a function gives for it.
     *
     * @param transforms apply before the measure's own
     */
    static Expression expand(
            MeasureSource source,
            String name,
            List<PeriodTransform> transforms,
            List<Expression> conditions,
            Function<MeasureTerm, Expression> rule) {
        Cube cube = source.view().cube();
        for (Cube.Metric metric : cube.metrics()) {
            if (Sql.sameName(metric.name(), name)) {
                List<PeriodTransform> all = Stream.concat(transforms.stream(), metric.entry().transform().stream())
                        .toList();
                return metric.formula().replaceColumns(used -> expand(source, used.name(), all, conditions, rule));
            }
        }
        CubeDefinition.MeasureEntry entry = cube.measures().stream()
                .map(Cube.NamedMeasure::entry)
                .filter(measure -> Sql.sameName(measure.name(), name))
                .findFirst()
                .orElseThrow();
        Expression.Call aggregate =
                (Expression.Call) source.view().parse(entry.sql()).replaceColumns(source::input);
        if (entry.overTime().isPresent()) {
            aggregate = SemiAdditiveCall.call(entry.overTime().get(), aggregate, source.period());
        }
        return rule.apply(new MeasureTerm(source, aggregate, transforms, conditions));
    }

    /** The aggregate over the rows of its own block. It has the term's type, and its value unless the block is split. */
    Expression.Call inPlace() {
        return aggregate.filteredBy(conditions);
    }
}
