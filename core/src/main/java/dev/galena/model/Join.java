package dev.galena.model;

import dev.galena.sql.Expression;
import dev.galena.sql.ExpressionNormalizer;
import dev.galena.sql.Operator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A many-to-one join of a cube.
 *
 * @param id a digest of the table's name and the conditions, so it survives a change of alias or order
 * @param inner whether the model wrote an inner join. Builds always use left joins, so this matters only when the cube
 *     is queried by name.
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

    /**
     * One equality of the join.
     *
     * @param left an expression over the tables that come earlier in FROM
     * @param right an expression over the joined table
     */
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

    /** The ids of the other tables that its conditions read. */
    public Set<String> parents() {
        return Expression.and(conditions()).qualifiers().stream()
                .filter(other -> !other.equals(id))
                .collect(Collectors.toSet());
    }

    /** Whether a column belongs to the joined table. */
    public boolean owns(Expression.Column column) {
        return column.qualifier().equals(id);
    }

    /** The names of the joined table's columns in an expression, sorted. */
    public List<String> columnsIn(Expression expression) {
        return expression.columns().stream()
                .filter(this::owns)
                .map(Expression.Column::name)
                .sorted()
                .toList();
    }

    /**
     * The values of a fact row that the keys need. A key's left side counts whole if it reads only the fact table.
     * Otherwise its fact columns count one by one.
     */
    public List<Expression> factKeys() {
        return keys.stream()
                .map(Key::left)
                .<Expression>flatMap(left -> StarSchema.readsOnlyFacts(left)
                        ? Stream.of(left)
                        : left.columns().stream()
                                .filter(column -> column.qualifier().equals(StarSchema.FACT)))
                .toList();
    }

    /**
     * The keys that select a partition of the joined table by a fact row's value, such as its date. A join that has any
     * is a <em>snapshot join</em>: each partition is a copy of the table as of one time.
     */
    public List<Key> snapshotKeys() {
        return keys.stream()
                .filter(key -> key.right().columns().stream()
                        .allMatch(column -> schema.require(column.name()).partition()))
                .filter(key -> StarSchema.readsOnlyFacts(key.left()))
                .toList();
    }

    /** Whether the matching row depends on when the fact happened, as in a snapshot join or an SCD type 2 join. */
    public boolean isTemporal() {
        return !snapshotKeys().isEmpty()
                || residuals.stream()
                        .anyMatch(other -> !other.columns().stream().allMatch(this::owns));
    }
}
