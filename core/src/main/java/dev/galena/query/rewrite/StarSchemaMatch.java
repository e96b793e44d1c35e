package dev.galena.query.rewrite;

import dev.galena.model.Cube;
import dev.galena.model.FlatFromClause;
import dev.galena.model.Join;
import dev.galena.model.StarSchema;
import dev.galena.query.analyze.FactTableResolver;
import dev.galena.snapshot.Snapshot;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Lays a block's tables over a cube's star. A table that the cube joins in the same way is served by the cuboids.
 * Any other is joined to the cuboids' rows when the query runs, which is right because a row stands for equal rows.
 */
public final class StarSchemaMatch {
    private final FlatFromClause rows;
    private final StarSchema star;
    private final Dialect dialect;
    private final FlatFromClause.TableRef fact;
    private final Map<String, String> ids = new HashMap<>();
    /** The ids as they would be if none of the cube's joins were looked up. */
    private final Map<String, String> storedIds;

    private final List<Expression> filters;
    private final List<Join> joins = new ArrayList<>();
    private final List<Join> innerJoins = new ArrayList<>();

    /** Leaves out the stored joins whose ids are in {@code lookedUp}. */
    public StarSchemaMatch(FlatFromClause rows, Cube cube, Set<String> lookedUp, Snapshot snapshot) {
        this.rows = rows;
        star = cube.star();
        dialect = snapshot.dialect();
        fact = rows.tables().stream()
                .filter(tableRef -> Sql.sameName(tableRef.table(), star.factTable()) && !tableRef.isOuter())
                .findFirst()
                .orElseThrow(() -> new CubeMissException(star.factTable()
                        + " is on the optional side of an outer join. Aggregate it in a subquery, and join that."));
        ids.put(fact.id(), StarSchema.FACT);
        filters = new ArrayList<>(rows.filters());
        cube.storedJoins().stream()
                .filter(join -> !lookedUp.contains(join.id()))
                .forEach(this::find);
        storedIds = lookedUp.isEmpty() ? ids : new StarSchemaMatch(rows, cube, Set.of(), snapshot).ids;
        for (FlatFromClause.TableRef tableRef : lookups()) {
            Optional<Join> history = star.joins().stream()
                    .filter(join -> Sql.sameName(join.table(), tableRef.table()) && join.isTemporal())
                    .findFirst();
            if (history.isPresent()) {
                throw new CubeMissException(
                        "The join to " + tableRef.table() + " is not the one in " + cube.name() + ", which is ON "
                                + star.describe(Expression.and(history.get().conditions()), dialect) + ".");
            }
            if (!FactTableResolver.cubesSharing(tableRef.table(), snapshot).isEmpty()) {
                throw new CubeMissException("It joins the rows of the fact table " + tableRef.table()
                        + ". Aggregate each side in a subquery, and join those.");
            }
        }
    }

    private void find(Join join) {
        for (FlatFromClause.TableRef tableRef : lookups()) {
            if (Sql.sameName(tableRef.table(), join.table())) {
                ids.put(tableRef.id(), join.id());
                Set<Expression> written = tableRef.outerConditions().orElse(filters).stream()
                        .map(this::canonical)
                        .collect(Collectors.toSet());
                if (tableRef.isOuter() ? written.equals(join.conditions()) : written.containsAll(join.conditions())) {
                    joins.add(join);
                    if (!tableRef.isOuter()) {
                        innerJoins.add(join);
                        filters.removeIf(filter -> join.conditions().contains(canonical(filter)));
                    }
                    return;
                }
                ids.remove(tableRef.id());
            }
        }
    }

    Expression canonical(Expression flat) {
        return star.canonical(flat, ids, dialect);
    }

    /** An expression as a stored measure has it. The cube may have joined a table that is also looked up for a derived dimension. */
    Expression asStored(Expression canonical) {
        return star.canonical(canonical, storedIds, dialect);
    }

    /** Notes that source rows need the joins of a stored measure's argument. */
    void requireJoinsOf(Expression stored) {
        List<String> tables =
                stored.columns().stream().map(Expression.Column::qualifier).toList();
        star.withParents(tables).stream().filter(join -> !joins.contains(join)).forEach(joins::add);
        joins.sort(Comparator.comparingInt(star.joins()::indexOf));
    }

    public FlatFromClause.TableRef fact() {
        return fact;
    }

    /** The cube's joins that the block makes. */
    List<Join> joins() {
        return joins;
    }

    List<Join> innerJoins() {
        return innerJoins;
    }

    /** The tables to join when the query runs. Their columns keep their ids. */
    List<FlatFromClause.TableRef> lookups() {
        return rows.tables().stream()
                .filter(tableRef -> !ids.containsKey(tableRef.id()))
                .toList();
    }

    /** The conjuncts that are not conditions of the cube's joins, in canonical form. */
    List<Expression> filters() {
        return filters.stream()
                .map(this::canonical)
                .flatMap(filter -> filter.conjuncts().stream())
                .toList();
    }

    boolean isLookedUp(Expression.Column canonical) {
        return !ids.containsValue(canonical.qualifier());
    }

    SqlType typeOf(Expression.Column canonical) {
        boolean inCube = !isLookedUp(canonical) || storedIds.containsValue(canonical.qualifier());
        return inCube ? star.typeOf(canonical) : rows.typeOf(canonical);
    }
}
