package dev.galena.query.memory;

import dev.galena.measure.StoredColumn;
import dev.galena.model.Cube;
import dev.galena.query.analyze.AnalyzedStatement;
import dev.galena.query.analyze.RowRule;
import dev.galena.query.plan.SealedSourceGuard;
import dev.galena.query.rewrite.AggregateBlock;
import dev.galena.query.rewrite.DateTruncComparisons;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.CuboidLayout;
import dev.galena.snapshot.Snapshot;
import dev.galena.snapshot.Workspace;
import dev.galena.source.Table;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A plan in which the literals of WHERE and ON can be replaced, so that a statement with the same fingerprint needs no
 * parsing or planning. It is valid while the catalog and its tables are unchanged.
 *
 * @param slots the literals that may change, as nodes of the blocks' conditions
 */
record PlanTemplate(
        InMemoryPlan plan,
        IdentityHashMap<Expression.Literal, QueryFingerprint.Slot> slots,
        long version,
        List<Table> tables) {
    /** Absent if the rules on sealed periods must be checked for each statement, or if its periods depend on the clock. */
    static Optional<PlanTemplate> of(InMemoryPlan plan, QueryFingerprint fingerprint, Snapshot snapshot) {
        AnalyzedStatement statement = plan.statement().analyzed();
        if (statement.dependsOnClock()) {
            return Optional.empty();
        }
        Set<String> tables = new HashSet<>(statement.tables());
        IdentityHashMap<Expression.Literal, QueryFingerprint.Slot> candidates =
                plan.statement().dependsOnLiterals()
                        ? new IdentityHashMap<>()
                        : slotsInConditions(statement, fingerprint, snapshot.dialect());
        List<Expression> variable = new ArrayList<>();
        List<Expression> fixed = new ArrayList<>(plan.otherConditions());
        for (InMemoryBlock block : plan.blocks()) {
            CubeStatus status = block.planner().status();
            if (SealedSourceGuard.mayRefuse(
                    status, block.planner().requiredColumns().joins(), snapshot)) {
                return Optional.empty();
            }
            status.cube().star().joins().forEach(join -> tables.add(join.table()));
            variable.addAll(block.timeConditions());
            block.conditions()
                    .forEach(
                            condition -> (isServedForAnyLiteral(condition.column(), status.layout()) ? variable : fixed)
                                    .add(condition.expression()));
        }
        tables.addAll(RowRule.tablesLookedUp(snapshot, statement.tables()).toList());
        IdentityHashMap<Expression.Literal, QueryFingerprint.Slot> slots = new IdentityHashMap<>();
        literals(variable.stream())
                .filter(candidates::containsKey)
                .forEach(literal -> slots.put(literal, Objects.requireNonNull(candidates.get(literal))));
        // Whether a cube may serve such a comparison depends on its literal.
        variable.stream()
                .filter(condition -> !DateTruncComparisons.findIn(
                                condition, snapshot.model().zone())
                        .isEmpty())
                .forEach(fixed::add);
        literals(fixed.stream()).forEach(slots::remove);
        return Optional.of(new PlanTemplate(
                plan,
                slots,
                snapshot.catalog().version(),
                tables.stream().map(snapshot.source()::table).toList()));
    }

    /**
     * False for a period's start, which stands for a timestamp only beside some literals ({@code PeriodBoundaryRewriter}),
     * and for a TIMESTAMPTZ where clocks change ({@link DateTruncComparisons}).
     */
    private static boolean isServedForAnyLiteral(StoredColumn column, CuboidLayout layout) {
        Cube cube = layout.cube();
        return !(cube.time().instant().isPresent()
                        && column.equals(layout.timeKeys().get(0).column()))
                && !(column.type().equals(SqlType.TIMESTAMPTZ)
                        && !cube.timeline().zone().getRules().isFixedOffset());
    }

    /**
     * The slots of the literals in WHERE and ON. Other literals must not change, since they can determine a name, a
     * type or a measure.
     */
    private static IdentityHashMap<Expression.Literal, QueryFingerprint.Slot> slotsInConditions(
            AnalyzedStatement statement, QueryFingerprint fingerprint, Dialect dialect) {
        IdentityHashMap<Expression.Literal, QueryFingerprint.Slot> slots = new IdentityHashMap<>();
        Query query = statement.query();
        // Each use of a CTE that does not aggregate copies its conditions, and only some of the copies might be
        // evaluated for each query. So no literal may change.
        List<String> uses = query.collect(Relation.class).stream()
                .map(relation -> Sql.fold(relation.bareName()))
                .toList();
        if (query.allCtes().stream()
                .anyMatch(cte -> Collections.frequency(uses, Sql.fold(cte.name())) > 1
                        && !(cte.query() instanceof Query.Select select
                                && AggregateBlock.isGrouped(select, dialect)))) {
            return slots;
        }
        IdentityHashMap<Expression.Literal, QueryFingerprint.Slot> all = fingerprint.slots(statement::parse);
        List<Query.Select> selects = query.collect(Query.Select.class);
        literals(Stream.concat(
                        selects.stream().flatMap(select -> select.where().stream()),
                        query.collect(Relation.Join.class).stream().flatMap(join -> join.condition().stream())))
                .filter(all::containsKey)
                .forEach(literal -> slots.put(literal, Objects.requireNonNull(all.get(literal))));
        // A subquery's text can be part of a column's name, or be compared with a group key's.
        literals(selects.stream()
                        .flatMap(select -> Stream.concat(select.items().stream(), select.grouping().keys().stream())))
                .forEach(slots::remove);
        // The parser copies the operand of a simple CASE. One copy could be replaced by a dimension, so a copied
        // literal must not change.
        Map<Integer, Long> copies = all.values().stream()
                .collect(Collectors.groupingBy(QueryFingerprint.Slot::index, Collectors.counting()));
        slots.values().removeIf(slot -> copies.getOrDefault(slot.index(), 0L) > 1);
        return slots;
    }

    private static Stream<Expression.Literal> literals(Stream<Expression> expressions) {
        return expressions.flatMap(expression -> expression.collect(Expression.Literal.class).stream());
    }

    /** The indexes of the fingerprint's literals that may change. */
    BitSet variableLiterals() {
        BitSet variable = new BitSet();
        slots.values().forEach(slot -> variable.set(slot.index()));
        return variable;
    }

    boolean isValidIn(Workspace.UnleasedSnapshot now) {
        return now.version() == version
                && tables.stream()
                        .allMatch(table -> now.source().table(table.name()).equals(table));
    }

    /** The blocks, with the literals of another statement that has the same fingerprint. */
    List<InMemoryBlock> fill(QueryFingerprint fingerprint) {
        List<InMemoryBlock> blocks = new ArrayList<>(plan.blocks());
        blocks.replaceAll(block ->
                block.map(condition -> condition.replace(part -> part instanceof Expression.Literal literal
                        ? Optional.ofNullable(slots.get(literal)).map(slot -> slot.fill(literal, fingerprint))
                        : Optional.empty())));
        return blocks;
    }
}
