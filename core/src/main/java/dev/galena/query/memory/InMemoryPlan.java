package dev.galena.query.memory;

import dev.galena.engine.Engine;
import dev.galena.measure.StoredColumn;
import dev.galena.query.plan.RewrittenStatement;
import dev.galena.query.plan.ScanPlanner;
import dev.galena.query.rewrite.RequiredColumns;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Field;
import dev.galena.sql.Node;
import dev.galena.sql.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A statement divided between Java, which aggregates its blocks, and a finisher.
 *
 * @param blocks in the order of {@link RewrittenStatement#served}
 * @param otherConditions the conjuncts of the blocks that are left to the finisher
 */
record InMemoryPlan(
        List<InMemoryBlock> blocks,
        List<Expression> otherConditions,
        ResultFinisher finisher,
        RewrittenStatement statement) {
    /**
     * Absent if the statement reads the facts anyway, or uses a column whose values may not survive as text.
     *
     * @param hasFewValues whether to evaluate a column's expressions on its whole dictionary. Otherwise DuckDB evaluates
     *     them on the groups, which are usually fewer.
     */
    static Optional<InMemoryPlan> of(
            RewrittenStatement statement,
            Engine engine,
            Predicate<StoredColumn> hasFewValues,
            boolean mayFinishInJava) {
        if (statement.readsFacts()
                || statement.served().stream()
                        .flatMap(block -> block.planner().requiredColumns().columns().stream())
                        .anyMatch(column -> !canHold(column))) {
            return Optional.empty();
        }
        Dialect dialect = engine.dialect();
        InMemoryBlock[] blocks = new InMemoryBlock[statement.served().size()];
        List<Expression> otherConditions = new ArrayList<>();
        Query rest = statement.replaceBlocks((index, select) -> {
            ScanPlanner planner = statement.served().get(index).planner();
            RequiredColumns required = planner.requiredColumns();
            List<StoredColumn> keys = required.columns().stream()
                    .filter(column -> StoredColumn.isKey(column.name()))
                    .toList();
            List<InMemoryBlock.ColumnExpression> conditions = new ArrayList<>();
            List<Expression> others = new ArrayList<>();
            for (Expression conjunct : select.where().map(Expression::conjuncts).orElse(List.of())) {
                InMemoryBlock.ColumnExpression.of(conjunct, keys, dialect)
                        .filter(condition ->
                                hasFewValues.test(condition.column()) || DictionaryEvaluator.isLookup(condition))
                        .ifPresentOrElse(conditions::add, () -> others.add(conjunct));
            }
            otherConditions.addAll(others);
            Query.Select remaining = select.withFrom(
                    select.from(), others.isEmpty() ? Optional.empty() : Optional.of(Expression.and(others)));
            List<InMemoryBlock.ColumnExpression> grouped = new ArrayList<>();
            List<StoredColumn> states = new ArrayList<>();
            for (StoredColumn column : required.columns()) {
                if (ColumnEncoding.of(column) != ColumnEncoding.CODE) {
                    states.add(column);
                } else if (!keys.contains(column) || uses(remaining, column.name())) {
                    grouped.add(InMemoryBlock.ColumnExpression.of(column));
                }
            }
            blocks[index] =
                    new InMemoryBlock(planner, required.timeConditions(), conditions, grouped, List.of(), states);
            return RewrittenStatement.withScan(remaining, SqlFinisher.groupsSql(index, blocks[index]));
        });
        boolean ranks = blocks[0].keys().stream()
                .map(InMemoryBlock.ColumnExpression::column)
                .allMatch(hasFewValues);
        Optional<JavaFinisherCompiler.Compiled> compiled = mayFinishInJava && blocks.length == 1 && ranks
                ? JavaFinisherCompiler.compile(
                        rest, statement.columns().stream().map(Field::type).toList(), blocks[0], dialect)
                : Optional.empty();
        return compiled.map(
                        java -> new InMemoryPlan(List.of(java.block()), otherConditions, java.finisher(), statement))
                .or(() -> Optional.of(new InMemoryPlan(
                        List.of(blocks), otherConditions, new SqlFinisher(engine, statement, rest), statement)));
    }

    boolean finishesInJava() {
        return finisher instanceof JavaFinisher;
    }

    /** Rows are grouped by each coded column, so a state may be coded only if repeating it changes nothing. */
    private static boolean canHold(StoredColumn column) {
        return !column.type().isNested()
                && (StoredColumn.isKey(column.name())
                        || ColumnEncoding.of(column) != ColumnEncoding.CODE
                        || StateMerge.of(column) == StateMerge.DISTINCT);
    }

    /** Whether a block mentions a column of its own cuboid. Aggregates appear in it as verbatim SQL. */
    private static boolean uses(Node node, String column) {
        return (node instanceof Expression.Column reference && reference.name().equals(column))
                || (node instanceof Expression.Verbatim text && text.sql().contains(column))
                || node.children().stream().anyMatch(child -> !(child instanceof Query) && uses(child, column));
    }
}
