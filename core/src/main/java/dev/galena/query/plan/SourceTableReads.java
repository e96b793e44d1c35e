package dev.galena.query.plan;

import dev.galena.engine.Engine;
import dev.galena.engine.SqlWithFiles;
import dev.galena.model.Cube;
import dev.galena.model.CubeDefinition;
import dev.galena.model.FlatFromClause;
import dev.galena.model.FromClauseFlattener;
import dev.galena.model.StarSchema;
import dev.galena.model.TableSchema;
import dev.galena.model.TimeAxis;
import dev.galena.model.UnsupportedSqlException;
import dev.galena.model.time.PeriodSet;
import dev.galena.query.QueryPlan;
import dev.galena.query.analyze.AnalyzedStatement;
import dev.galena.query.analyze.CubeFailurePolicy;
import dev.galena.query.analyze.FactTableResolver;
import dev.galena.snapshot.Snapshot;
import dev.galena.source.SourceFile;
import dev.galena.source.Table;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Node;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the source tables that a statement reads directly, and defines a view of each that is pruned to the periods it
 * can need.
 */
final class SourceTableReads {
    private final Snapshot snapshot;
    private final PeriodSelector selector;
    private final AnalyzedStatement statement;
    private final Map<String, Query.Cte> ctes = new HashMap<>();
    private final Set<String> visited = new HashSet<>();
    private final List<Read> reads = new ArrayList<>();
    private final Map<String, SqlWithFiles> views = new LinkedHashMap<>();
    private final Map<Table, List<SourceFile>> files = new LinkedHashMap<>();

    /**
     * One use of a table.
     *
     * @param conditions the conjuncts that its rows must pass to affect the result, with the table's id as
     *     {@link StarSchema#FACT}
     */
    record Read(String table, List<Expression> conditions) {
        /** The read of one table of a FROM clause, with the conjuncts that use that table alone. */
        static Read of(FlatFromClause.TableRef tableRef, FlatFromClause from) {
            return new Read(
                    tableRef.table(),
                    tableRef.outerConditions().orElse(from.filters()).stream()
                            .filter(condition -> condition.columns().stream()
                                    .allMatch(column -> column.qualifier().equals(tableRef.id())))
                            .map(condition -> condition.replaceColumns(
                                    column -> new Expression.Column(StarSchema.FACT, column.name())))
                            .toList());
        }

        /** The pure conditions that use only a cube's time. */
        List<Expression> timeConditions(Cube cube, Snapshot snapshot) {
            TableSchema schema = snapshot.source().table(table).schema();
            TableSchema facts = cube.star().factSchema();
            return conditions.stream()
                    // A union and its members can differ in a column's type.
                    .filter(condition -> condition.columns().stream()
                            .allMatch(column -> facts.find(column.name())
                                    .filter(same -> same.type()
                                            .equals(schema.require(column.name())
                                                    .type()))
                                    .isPresent()))
                    .filter(condition ->
                            snapshot.dialect().firstImpurePart(condition).isEmpty())
                    .map(condition -> cube.star().canonical(condition, Map.of(), snapshot.dialect()))
                    .filter(cube.time()::readsOnlyTime)
                    .toList();
        }
    }

    SourceTableReads(
            Snapshot snapshot, PeriodSelector selector, AnalyzedStatement statement, Query query, boolean prune) {
        this.snapshot = snapshot;
        this.selector = selector;
        this.statement = statement;
        visit(query);
        for (Relation relation : query.collect(Relation.class)) {
            statement
                    .tableOf(relation)
                    .filter(table -> !views.containsKey(table.name()))
                    .ifPresent(table -> defineView(table, prune));
        }
    }

    Map<String, SqlWithFiles> views() {
        return views;
    }

    Map<Table, List<SourceFile>> files() {
        return files;
    }

    boolean readsFacts() {
        return reads.stream()
                .anyMatch(read ->
                        !FactTableResolver.cubesSharing(read.table(), snapshot).isEmpty());
    }

    /** Fails rather than give a total that leaves out sealed rows. */
    void requireNoLostRows(List<QueryPlan.Block> reports) {
        SealedSourceGuard guard = new SealedSourceGuard(snapshot, selector, statement.tables());
        for (Read read : reads) {
            Optional<String> violation = guard.violation(read, Optional.empty());
            if (violation.isPresent()) {
                String why = reports.stream()
                        .flatMap(report -> report.reason().stream())
                        .findFirst()
                        .map(reason -> " " + reason)
                        .orElse("");
                throw new GalenaException(
                        ErrorCode.SEALED,
                        violation.get() + why + " Leave that range out, or ask only for what the cube stores.");
            }
        }
    }

    private void visit(Node node) {
        if (AnalyzedStatement.isDescribe(node)) {
            return;
        }
        if (node instanceof Query.With with && !statement.hasAmbiguousCteNames()) {
            // A CTE counts where it is used.
            with.tables().forEach(table -> ctes.put(Sql.fold(table.name()), table));
            visit(with.body());
            return;
        }
        if (node instanceof Query.Select select && !statement.hasAmbiguousCteNames() && visitFlattened(select)) {
            return;
        }
        if (node instanceof Relation relation) {
            statement.tableOf(relation).ifPresent(table -> reads.add(new Read(table.name(), List.of())));
            String name = Sql.fold(
                    relation instanceof Relation.Table table && table.path().size() == 1
                            ? table.name()
                            : relation instanceof Relation.Other other
                                    ? other.syntax().property("table_name")
                                    : "");
            if (ctes.containsKey(name) && visited.add(name)) {
                visit(ctes.get(name).query());
            }
        }
        node.children().forEach(this::visit);
    }

    private boolean visitFlattened(Query.Select select) {
        FlatFromClause from;
        List<Expression> conjuncts = new ArrayList<>();
        try {
            from = FromClauseFlattener.flatten(select.from(), snapshot.dialect(), statement);
            for (Expression conjunct : select.where().map(Expression::conjuncts).orElse(List.of())) {
                if (conjunct.columns().stream()
                        .allMatch(column -> from.scope().find(column).isPresent())) {
                    conjuncts.add(from.scope().resolve(conjunct));
                }
            }
        } catch (UnsupportedSqlException notFlat) {
            return false;
        }
        boolean hasSubquery =
                from.conditions().stream().anyMatch(condition -> condition.contains(Query.class::isInstance));
        if (hasSubquery) {
            // It may use a CTE that flattening has dropped, or one that was rewritten.
            return false;
        }
        FlatFromClause rows = from.filteredBy(conjuncts);
        rows.tables().forEach(tableRef -> reads.add(Read.of(tableRef, rows)));
        select.children().stream().filter(Expression.class::isInstance).forEach(this::visit);
        return true;
    }

    /**
     * Binds a cube to use its periods for pruning. Pruning only saves time, so an error in the cube does not fail the
     * query.
     */
    private Optional<Cube> tryBind(CubeDefinition definition, Table table) {
        try {
            Cube cube = snapshot.layout(definition).cube();
            table.periods(cube.time().spec());
            return Optional.of(cube);
        } catch (GalenaException fault) {
            CubeFailurePolicy.rethrowIfFatal(fault);
            return Optional.empty();
        }
    }

    private void defineView(Table table, boolean prune) {
        List<Read> tableReads = reads.stream()
                .filter(read -> Sql.sameName(read.table(), table.name()))
                .toList();
        if (tableReads.isEmpty()) {
            views.put(table.name(), SqlWithFiles.of(Engine.noRows(table.schema().fields())));
            return;
        }
        Optional<Cube> cube = snapshot.model().cubes().stream()
                .filter(definition -> prune
                        && tableReads.stream()
                                .noneMatch(read -> read.conditions().isEmpty())
                        && Sql.sameName(FactTableResolver.of(definition, snapshot), table.name()))
                .flatMap(definition -> tryBind(definition, table).stream())
                .filter(bound -> tableReads.stream()
                        .noneMatch(read -> read.timeConditions(bound, snapshot).isEmpty()))
                .findFirst();
        if (cube.isEmpty()) {
            views.put(table.name(), table.scan());
            files.put(table, table.files());
            return;
        }
        TimeAxis time = cube.get().time();
        PeriodSet periods = PeriodSet.unionOf(tableReads.stream()
                .map(read -> selector.select(table, time, read.timeConditions(cube.get(), snapshot))
                        .any()));
        views.put(table.name(), table.scan(time.spec(), periods));
        files.put(table, table.files(time.spec(), periods));
    }
}
