package dev.galena.query.memory;

import dev.galena.engine.Engine;
import dev.galena.measure.StoredColumn;
import dev.galena.query.plan.RewrittenStatement;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Field;
import dev.galena.sql.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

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
        // Java's finisher evaluates nothing on rows that the conditions leave out, so its blocks need no fence.
        Function<Boolean, Query> rest = fenced -> statement.replaceBlocks((index, select) -> {
            BlockDivision division =
                    new BlockDivision(statement.served().get(index).planner(), select, hasFewValues, dialect);
            blocks[index] = division.block();
            otherConditions.addAll(division.otherConditions());
            return RewrittenStatement.withScan(
                    division.remaining(),
                    SqlFinisher.groupsSql(index, blocks[index]),
                    fenced ? division.rulesLeft() : OptionalInt.empty(),
                    dialect);
        });
        Query unfenced = rest.apply(false);
        boolean ranks = blocks[0].keys().stream()
                .map(InMemoryBlock.ColumnExpression::column)
                .allMatch(hasFewValues);
        Optional<JavaFinisherCompiler.Compiled> compiled = mayFinishInJava && blocks.length == 1 && ranks
                ? JavaFinisherCompiler.compile(
                        unfenced, statement.columns().stream().map(Field::type).toList(), blocks[0], dialect)
                : Optional.empty();
        return compiled.map(
                        java -> new InMemoryPlan(List.of(java.block()), otherConditions, java.finisher(), statement))
                .or(() -> {
                    Query finished = Stream.of(blocks).anyMatch(InMemoryBlock::hasRules) ? rest.apply(true) : unfenced;
                    return Optional.of(new InMemoryPlan(
                            List.of(blocks), otherConditions, new SqlFinisher(engine, statement, finished), statement));
                });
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
}
