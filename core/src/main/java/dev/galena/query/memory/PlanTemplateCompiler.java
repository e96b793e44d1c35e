package dev.galena.query.memory;

import dev.galena.measure.StoredColumn;
import dev.galena.model.Cube;
import dev.galena.model.Join;
import dev.galena.query.analyze.AnalyzedStatement;
import dev.galena.query.plan.QueryPlanner;
import dev.galena.query.plan.SealedSourceGuard;
import dev.galena.query.rewrite.CuboidRows;
import dev.galena.query.rewrite.DateTruncComparisons;
import dev.galena.query.rewrite.RequiredColumns;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.CuboidLayout;
import dev.galena.snapshot.Snapshot;
import dev.galena.source.Table;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Field;
import dev.galena.sql.Node;
import dev.galena.sql.Operator;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Builds a {@link PlanTemplate} for a statement whose only aggregate block is served by a cube, if that block can run
 * in memory.
 */
final class PlanTemplateCompiler {
    private final Snapshot snapshot;
    private final Dialect dialect;
    private final QueryPlanner.SingleBlockPlan planned;
    private final Query.Select block;
    private final RequiredColumns requiredColumns;
    private final Map<String, Table> lookups = new LinkedHashMap<>();
    private final List<Expression> keyColumns = new ArrayList<>();
    private final List<InMemoryState> states = new ArrayList<>();
    private final List<PlanTemplate.Filter> filters = new ArrayList<>();
    private final List<Expression> timeConditions = new ArrayList<>();
    private final List<Expression> fixedConditions = new ArrayList<>();
    private final BitSet variableLiterals = new BitSet();

    private PlanTemplateCompiler(Snapshot snapshot, QueryPlanner.SingleBlockPlan planned, Query.Select block) {
        this.snapshot = snapshot;
        this.planned = planned;
        this.block = block;
        dialect = snapshot.dialect();
        requiredColumns = planned.block().planner().requiredColumns();
        block.from()
                .collect(Relation.Table.class)
                .forEach(table -> lookups.put(table.alias(), snapshot.source().table(table.name())));
    }

    static Optional<PlanTemplate> compile(
            QueryFingerprint fingerprint,
            Snapshot snapshot,
            QueryPlanner.SingleBlockPlan planned,
            Function<CuboidProjection.Definition, CuboidProjection> projections) {
        // A subquery cannot run in memory, because its literals are part of its column's name. Nor can COLLATE, because
        // a dictionary's type has no collation. Nor can DESCRIBE, because it needs the tables' views, which exist only
        // while a statement runs on the files.
        boolean plain = !planned.query().contains(AnalyzedStatement::isDescribe)
                && !planned.query()
                        .contains(node -> node instanceof Expression.Other other
                                && other.syntax().kind().matches("SUBQUERY|COLLATE"));
        return planned.query().collect(Query.Select.class).stream()
                .filter(select -> plain && readsCuboid(select.from()))
                .findFirst()
                .flatMap(select ->
                        new PlanTemplateCompiler(snapshot, planned, select).compile(fingerprint, projections));
    }

    private static boolean readsCuboid(Relation from) {
        return from instanceof Relation.Verbatim || (from instanceof Relation.Join join && readsCuboid(join.left()));
    }

    private Optional<PlanTemplate> compile(
            QueryFingerprint fingerprint, Function<CuboidProjection.Definition, CuboidProjection> projections) {
        CubeStatus status = planned.block().status();
        requiredColumns.measures().forEach(measure -> InMemoryState.of(measure).ifPresent(states::add));
        if (states.size() < requiredColumns.measures().size()
                || requiredColumns.byPeriod()
                || SealedSourceGuard.mayRefuse(status, requiredColumns.joins(), snapshot)
                || planned.directReads()
                        != block.from().collect(Relation.Table.class).size()) {
            return Optional.empty();
        }
        IdentityHashMap<Expression.Literal, QueryFingerprint.Slot> slots = slotsInConditions(fingerprint);
        splitConditions(slots);
        Optional<SimpleSelect> plain = SimpleSelect.of(planned, block, requiredColumns, states, dialect);
        if (plain.isEmpty() && !lookups.isEmpty()) {
            return Optional.empty();
        }
        String rest = plain.isPresent() ? "" : statementOverGroups("SELECT 1");
        List<StoredColumn> keys = requiredColumns.keys().stream()
                .map(CuboidLayout.Key::column)
                .filter(column -> rest.contains(column.name()))
                .toList();
        List<Integer> groupColumns =
                plain
                        .map(SimpleSelect::keys)
                        .orElseGet(() -> keys.stream().map(CuboidRows::column).toList())
                        .stream()
                        .map(this::keyColumnIndex)
                        .toList();
        List<Field> fields = keyColumns.stream()
                .map(key -> new Field(dialect.print(key), dialect.typeOf(key, this::typeOf)))
                .toList();
        if (!fields.stream().map(Field::type).allMatch(ColumnDictionary::canHold)
                || (plain.isEmpty() && keys.isEmpty() && states.isEmpty())) {
            return Optional.empty();
        }
        CuboidProjection projection = projections.apply(new CuboidProjection.Definition(
                status.cube().name(),
                fields,
                List.copyOf(states),
                fromSql(),
                lookups.values().stream().distinct().collect(Collectors.toMap(Table::name, Table::version))));
        ResultFinisher finisher = plain.<ResultFinisher>map(found -> found.finisher(projection, groupColumns))
                .orElseGet(() -> new SqlFinisher(
                        snapshot.workspace().engine(),
                        projection,
                        groupColumns,
                        statementOverGroups(SqlFinisher.groupsSql(keys, states)),
                        planned.columns().stream().map(Field::type).toList()));
        return Optional.of(new PlanTemplate(
                variableLiterals,
                slots,
                snapshot.unleased(),
                tables(status.cube()),
                planned.block().planner(),
                timeConditions,
                projection,
                List.copyOf(lookups.values()),
                filters,
                groupColumns,
                finisher,
                planned.columns(),
                planned.statement().isApproximate()));
    }

    /**
     * Separates the conditions that are evaluated for each query from those that are applied once, when a table is
     * loaded.
     */
    private void splitConditions(IdentityHashMap<Expression.Literal, QueryFingerprint.Slot> slots) {
        for (Expression conjunct : block.where().map(Expression::conjuncts).orElse(List.of())) {
            if (conjunct.columns().size() == 1
                    && conjunct.contains(slots::containsKey)
                    && !readsPeriodStart(conjunct)
                    && !readsZonedTime(conjunct)) {
                filters.add(new PlanTemplate.Filter(
                        keyColumnIndex(conjunct.columns().iterator().next()),
                        conjunct.replaceColumns(column -> ColumnDictionary.VALUE)));
            } else {
                fixedConditions.add(conjunct);
            }
        }
        requiredColumns.timeConditions().stream()
                .flatMap(condition -> condition instanceof Expression.Operation range
                                && range.operator() == Operator.BETWEEN
                                && !ColumnDictionary.split(range).isEmpty()
                        ? ColumnDictionary.split(range).stream()
                        : Stream.of(condition))
                .forEach(timeConditions::add);
        Stream.concat(filters.stream().map(PlanTemplate.Filter::condition), timeConditions.stream())
                .forEach(condition -> markLiterals(condition, slots, true));
        fixedConditions.forEach(condition -> markLiterals(condition, slots, false));
    }

    /**
     * Whether a condition uses a period's start in place of the timestamp. That is valid only for some literals; see
     * {@code PeriodBoundaryRewriter}.
     */
    private boolean readsPeriodStart(Expression conjunct) {
        CuboidLayout layout = planned.block().status().layout();
        return layout.cube().time().instant().isPresent()
                && conjunct.columns()
                        .contains(CuboidRows.column(layout.timeKeys().get(0).column()));
    }

    /**
     * Whether a condition uses a TIMESTAMPTZ where clocks change. Cuboids can serve it only for some literals; see
     * {@link DateTruncComparisons}.
     */
    private boolean readsZonedTime(Expression conjunct) {
        return !snapshot.model().zone().getRules().isFixedOffset()
                && conjunct.columns().stream().map(this::typeOf).anyMatch(SqlType.TIMESTAMPTZ::equals);
    }

    /**
     * The slots of the literals in WHERE and ON. Other literals must not change, since they can determine a name, a
     * type or a measure.
     */
    private IdentityHashMap<Expression.Literal, QueryFingerprint.Slot> slotsInConditions(QueryFingerprint fingerprint) {
        IdentityHashMap<Expression.Literal, QueryFingerprint.Slot> all = fingerprint.slots(dialect);
        IdentityHashMap<Expression.Literal, QueryFingerprint.Slot> slots = new IdentityHashMap<>();
        Query query = planned.statement().query();
        // Each use of a CTE copies its conditions, and only some of the copies might be evaluated for each query. So no
        // literal may change.
        List<String> uses = query.collect(Relation.class).stream()
                .map(relation -> Sql.fold(relation.bareName()))
                .filter(name -> !name.isEmpty())
                .toList();
        if (!(lookups.isEmpty() && requiredColumns.joins().isEmpty())
                && Set.copyOf(uses).size() < uses.size()) {
            return slots;
        }
        Stream.concat(
                        query.collect(Query.Select.class).stream().flatMap(select -> select.where().stream()),
                        query.collect(Relation.Join.class).stream().flatMap(join -> join.condition().stream()))
                .flatMap(condition -> condition.collect(Expression.Literal.class).stream())
                .filter(all::containsKey)
                .forEach(literal -> slots.put(literal, Objects.requireNonNull(all.get(literal))));
        // The parser copies the operand of a simple CASE. One copy could be replaced by a dimension, so a copied
        // literal must not change.
        Map<Integer, Long> copies = all.values().stream()
                .collect(Collectors.groupingBy(QueryFingerprint.Slot::index, Collectors.counting()));
        slots.values().removeIf(slot -> copies.getOrDefault(slot.index(), 0L) > 1);
        return slots;
    }

    private void markLiterals(
            Expression condition, IdentityHashMap<Expression.Literal, QueryFingerprint.Slot> slots, boolean mayChange) {
        condition.collect(Expression.Literal.class).stream()
                .map(slots::get)
                .filter(Objects::nonNull)
                .forEach(slot -> variableLiterals.set(slot.index(), mayChange));
    }

    private int keyColumnIndex(Expression expression) {
        if (!keyColumns.contains(expression)) {
            keyColumns.add(expression);
        }
        return keyColumns.indexOf(expression);
    }

    private SqlType typeOf(Expression.Column column) {
        Table table = lookups.get(column.qualifier());
        return table != null
                ? table.schema().require(column.name()).type()
                : requiredColumns.columns().stream()
                        .filter(stored -> stored.name().equals(column.name()))
                        .findFirst()
                        .orElseThrow()
                        .type();
    }

    private String fromSql() {
        Relation from = Node.Mapper.bottomUp(node -> node instanceof Relation.Verbatim
                        ? new Relation.Table(List.of(CuboidProjection.Definition.ROWS), CuboidRows.ALIAS, List.of())
                        : node)
                .relation(block.from());
        Query.Select select = Query.Select.of(List.of(Expression.Literal.of(1)), from)
                .withFrom(from, Optional.of(Expression.and(fixedConditions)));
        return dialect.print(select).substring("SELECT 1 ".length());
    }

    /** The whole statement, with the block reading from {@code groups}. Those rows have already passed its WHERE. */
    private String statementOverGroups(String groups) {
        Query.Select over = block.withFrom(new Relation.Verbatim(groups, CuboidRows.ALIAS), Optional.empty());
        return planned.statement()
                .print(Node.Mapper.bottomUp(node -> node.equals(block) ? over : node)
                        .query(planned.query()));
    }

    private List<Table> tables(Cube cube) {
        return Stream.concat(
                        planned.statement().tables().stream(),
                        cube.star().joins().stream().map(Join::table))
                .map(snapshot.source()::table)
                .distinct()
                .toList();
    }
}
