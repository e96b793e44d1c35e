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
 * Matches a block's tables and joins with a cube's star schema. A table that the cube joins in the same way is served
 * by the cuboids. Any other is a lookup table, and is joined to the cuboid's rows when the query runs. That is correct
 * because all source rows behind one cuboid row have the same join key.
 */
public final class StarSchemaMatch {
    private final FlatFromClause from;
    private final StarSchema star;
    private final Dialect dialect;
    private final FlatFromClause.TableRef fact;
    private final Map<String, String> ids = new HashMap<>();
    /** The table ids as they would be if none of the cube's joins were made a lookup. */
    private final Map<String, String> storedIds;

    private final List<Expression> filters;
    private final List<Join> joins = new ArrayList<>();
    private final List<Join> innerJoins = new ArrayList<>();

    /** The stored joins whose ids are in {@code lookupJoins} are not matched, so their tables become lookup tables. */
    public StarSchemaMatch(FlatFromClause from, Cube cube, Set<String> lookupJoins, Snapshot snapshot) {
        this.from = from;
        star = cube.star();
        dialect = snapshot.dialect();
        fact = from.tables().stream()
                .filter(tableRef -> Sql.sameName(tableRef.table(), star.factTable()) && !tableRef.isOuter())
                .findFirst()
                .orElseThrow(() -> new CubeMissException(star.factTable()
                        + " is on the optional side of an outer join. Aggregate it in a subquery, and join that."));
        ids.put(fact.id(), StarSchema.FACT);
        filters = new ArrayList<>(from.filters());
        cube.storedJoins().stream()
                .filter(join -> !lookupJoins.contains(join.id()))
                .forEach(this::matchJoin);
        storedIds = lookupJoins.isEmpty() ? ids : new StarSchemaMatch(from, cube, Set.of(), snapshot).ids;
        for (FlatFromClause.TableRef tableRef : lookups()) {
            Optional<Join> temporal = star.joins().stream()
                    .filter(join -> Sql.sameName(join.table(), tableRef.table()) && join.isTemporal())
                    .findFirst();
            if (temporal.isPresent()) {
                throw new CubeMissException(
                        "The join to " + tableRef.table() + " is not the one in " + cube.name() + ", which is ON "
                                + star.describe(Expression.and(temporal.get().conditions()), dialect) + ".");
            }
            if (!FactTableResolver.cubesSharing(tableRef.table(), snapshot).isEmpty()) {
                throw new CubeMissException("It joins the rows of the fact table " + tableRef.table()
                        + ". Aggregate each side in a subquery, and join those.");
            }
        }
    }

    private void matchJoin(Join join) {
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

    /**
     * An expression with the table ids of a stored measure. They can differ, because a table that the cube joins for a
     * measure may also be a lookup table for a derived dimension.
     */
    Expression asStored(Expression canonical) {
        return star.canonical(canonical, storedIds, dialect);
    }

    /** Records that a source scan must make the joins that a stored measure's argument uses. */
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

    /**
     * The lookup tables, which are joined when the query runs. Their columns keep the ids that they have in the block.
     */
    List<FlatFromClause.TableRef> lookups() {
        return from.tables().stream()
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

    /** Those of the {@link #filters} that are row rules. */
    List<Expression> rules() {
        return from.tables().stream()
                .flatMap(tableRef -> tableRef.rule().stream())
                .flatMap(rule -> rule.conditions().stream())
                .flatMap(condition -> canonical(condition).conjuncts().stream())
                .toList();
    }

    boolean isLookupColumn(Expression.Column canonical) {
        return !ids.containsValue(canonical.qualifier());
    }

    SqlType typeOfExpression(Expression canonical) {
        return dialect.typeOf(canonical, this::typeOf);
    }

    boolean comparesWithFixedTime(Expression.Operation test) {
        if (!test.comparesWithConstants()) {
            return false;
        }
        SqlType type = typeOfExpression(test.operand(0));
        return type.isTimestamp() || type.equals(SqlType.DATE);
    }

    SqlType typeOf(Expression.Column canonical) {
        boolean inCube = !isLookupColumn(canonical) || storedIds.containsValue(canonical.qualifier());
        return inCube ? star.typeOf(canonical) : from.typeOf(canonical);
    }
}
