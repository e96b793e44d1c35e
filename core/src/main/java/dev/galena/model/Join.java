package dev.galena.model;

import dev.galena.sql.Expression;
import dev.galena.sql.ExpressionNormalizer;
import dev.galena.sql.Operator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A many-to-one join of a cube.
 *
 * @param id made from the table and the conditions, so it survives a change of alias or order
 * @param inner whether the model wrote an inner join, which matters only to the cube's view
 * @param keys the equalities among the conditions
 * @param residuals the remaining conditions, such as the validity of an SCD type 2 row
 */
public record Join(
        String id,
        String table,
        String alias,
        TableSchema schema,
        boolean inner,
        List<Key> keys,
        List<Expression> residuals) {

    /** An expression over earlier tables that must equal one over the joined table. */
    public record Key(Expression left, Expression right) {
        Expression condition() {
            return ExpressionNormalizer.normalize(new Expression.Operation(Operator.EQUAL, left, right));
        }
    }

    public Set<Expression> conditions() {
        Set<Expression> conditions = new LinkedHashSet<>();
        keys.forEach(key -> conditions.add(key.condition()));
        conditions.addAll(residuals);
        return conditions;
    }

    /** The ids of the tables that its conditions need. */
    public Set<String> parents() {
        return Expression.and(conditions()).columns().stream()
                .map(Expression.Column::qualifier)
                .filter(other -> !other.equals(id))
                .collect(Collectors.toSet());
    }

    public boolean owns(Expression.Column column) {
        return column.qualifier().equals(id);
    }

    /** The keys that choose a partition of the joined table by the fact row's date: those of a snapshot join. */
    public List<Key> snapshotKeys() {
        return keys.stream()
                .filter(key -> key.right().columns().stream()
                        .allMatch(column -> schema.require(column.name()).partition()))
                .filter(key -> key.left().columns().stream()
                        .allMatch(column -> column.qualifier().equals(StarSchema.FACT)))
                .toList();
    }

    /** Whether the row that a key finds depends on when the fact happened. */
    public boolean isTemporal() {
        return !snapshotKeys().isEmpty()
                || residuals.stream()
                        .anyMatch(other -> !other.columns().stream().allMatch(this::owns));
    }
}
