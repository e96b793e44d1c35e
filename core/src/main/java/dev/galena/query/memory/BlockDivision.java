package dev.galena.query.memory;

import dev.galena.measure.StoredColumn;
import dev.galena.query.plan.ScanPlanner;
import dev.galena.query.rewrite.RequiredColumns;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Node;
import dev.galena.sql.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;

/** Divides one served block: Java takes each condition on one column, and groups by the columns that the rest needs. */
final class BlockDivision {
    private final List<Expression> others = new ArrayList<>();
    private final Query.Select remaining;
    private final InMemoryBlock block;
    private int rulesLeft;

    /** @param hasFewValues whether to evaluate a column's expressions on its whole dictionary */
    BlockDivision(ScanPlanner planner, Query.Select select, Predicate<StoredColumn> hasFewValues, Dialect dialect) {
        RequiredColumns required = planner.requiredColumns();
        List<StoredColumn> keys = required.columns().stream()
                .filter(column -> StoredColumn.isKey(column.name()))
                .toList();
        List<InMemoryBlock.ColumnExpression> conditions = new ArrayList<>();
        List<Expression> conjuncts = select.where().map(Expression::conjuncts).orElse(List.of());
        for (int at = 0; at < conjuncts.size(); at++) {
            boolean isRule = at < required.ruleConjuncts().orElse(0);
            Optional<InMemoryBlock.ColumnExpression> condition = InMemoryBlock.ColumnExpression.of(
                            conjuncts.get(at), keys, dialect)
                    .filter(found -> hasFewValues.test(found.column()) || DictionaryEvaluator.isLookup(found))
                    .filter(found -> isRule || found.maySeeAllValues(required, dialect));
            if (condition.isPresent()) {
                conditions.add(condition.get());
            } else {
                others.add(conjuncts.get(at));
                rulesLeft += isRule ? 1 : 0;
            }
        }
        remaining = select.filteredBy(others);
        List<InMemoryBlock.ColumnExpression> grouped = new ArrayList<>();
        List<StoredColumn> states = new ArrayList<>();
        for (StoredColumn column : required.columns()) {
            if (ColumnEncoding.of(column) != ColumnEncoding.CODE) {
                states.add(column);
            } else if (!keys.contains(column) || uses(remaining, column.name())) {
                grouped.add(InMemoryBlock.ColumnExpression.of(column));
            }
        }
        block = new InMemoryBlock(planner, required.timeConditions(), conditions, grouped, List.of(), states);
    }

    InMemoryBlock block() {
        return block;
    }

    /** The block without the conditions that Java applies. */
    Query.Select remaining() {
        return remaining;
    }

    List<Expression> otherConditions() {
        return others;
    }

    /** How many of the other conditions, from the first, are row rules; absent if the block has none at all. */
    OptionalInt rulesLeft() {
        return block.hasRules() ? OptionalInt.of(rulesLeft) : OptionalInt.empty();
    }

    /** Whether a block mentions a column of its own cuboid. Aggregates appear in it as verbatim SQL. */
    private static boolean uses(Node node, String column) {
        return (node instanceof Expression.Column reference && reference.name().equals(column))
                || (node instanceof Expression.Verbatim text && text.sql().contains(column))
                || node.children().stream().anyMatch(child -> !(child instanceof Query) && uses(child, column));
    }
}
