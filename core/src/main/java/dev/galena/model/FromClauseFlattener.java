package dev.galena.model;

import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.OpaqueSyntax;
import dev.galena.sql.Operator;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Flattens a FROM clause by inlining the subqueries and CTEs that only join, filter and rename. */
public final class FromClauseFlattener {
    /** Without a limit, a chain of CTEs that each use the previous one twice would double the work at every level. */
    private static final int MAX_TABLES = 64;

    private static final int MAX_COLUMN_NODES = 2_000;

    /**
     * Inlining adds up the depths of a column at every level of subquery, so the parser's own limit does not bound it.
     */
    private static final int MAX_COLUMN_DEPTH = 50;

    private final Dialect dialect;
    private final TableResolver resolver;
    private final boolean orderMatters;
    private int tableCount;

    /** Resolves the table names in a statement. */
    public interface TableResolver {
        /** The CTE that a name stands for. */
        Optional<Query.Cte> cte(Relation.Table reference);

        /** The schema of a table of the model. */
        TableSchema schema(Relation.Table reference);
    }

    private FromClauseFlattener(Dialect dialect, TableResolver resolver, boolean orderMatters) {
        this.orderMatters = orderMatters;
        this.dialect = dialect;
        this.resolver = resolver;
    }

    /** Fails with {@link UnsupportedSqlException} if the clause has no flat form. */
    public static FlatFromClause flatten(Relation from, Dialect dialect, TableResolver tableResolver) {
        return new FromClauseFlattener(dialect, tableResolver, false).relation(from);
    }

    /**
     * Like {@link #flatten}, but refuses a subquery's ORDER BY instead of dropping it, for a query that depends on row
     * order.
     */
    public static FlatFromClause flattenInOrder(Relation from, Dialect dialect, TableResolver tableResolver) {
        return new FromClauseFlattener(dialect, tableResolver, true).relation(from);
    }

    private FlatFromClause relation(Relation relation) {
        if (relation instanceof Relation.Table table) {
            Optional<Query.Cte> cte = resolver.cte(table);
            FlatFromClause flat = cte.isPresent()
                    ? renamed(subquery(cte.get().query()), "", cte.get().columnAliases())
                    : table(table);
            return renamed(flat, table.visibleName(), table.columnAliases());
        }
        if (relation instanceof Relation.Derived derived) {
            return renamed(subquery(derived.query()), derived.alias(), derived.columnAliases());
        }
        if (relation instanceof Relation.Join join) {
            return join(join);
        }
        throw new UnsupportedSqlException("FROM holds something other than tables with inner, left and right joins,"
                + " such as a full or natural join, a sample or a table function.");
    }

    private FlatFromClause table(Relation.Table table) {
        if (++tableCount > MAX_TABLES) {
            throw new UnsupportedSqlException("FROM joins more than " + MAX_TABLES + " tables.");
        }
        String id = "t" + tableCount;
        TableSchema schema = resolver.schema(table);
        return new FlatFromClause(
                List.of(new FlatFromClause.TableRef(id, table.name(), table.visibleName(), schema, Optional.empty())),
                List.of(),
                new NameScope(schema.names().stream()
                        .map(name -> new NameScope.VisibleColumn("", name, new Expression.Column(id, name), true))
                        .toList()));
    }

    private static FlatFromClause renamed(FlatFromClause flat, String alias, List<String> columnAliases) {
        List<NameScope.VisibleColumn> renamed = new ArrayList<>();
        Set<String> taken = new HashSet<>();
        for (NameScope.VisibleColumn column : flat.scope().columns()) {
            String name = renamed.size() < columnAliases.size() ? columnAliases.get(renamed.size()) : column.name();
            // DuckDB numbers repeated names.
            String unique = name;
            for (int repeat = 1; !taken.add(Sql.fold(unique)); repeat++) {
                unique = name + "_" + repeat;
            }
            renamed.add(new NameScope.VisibleColumn(alias, unique, column.expression(), true));
        }
        return new FlatFromClause(flat.tables(), flat.filters(), new NameScope(renamed));
    }

    private FlatFromClause subquery(Query query) {
        if (query instanceof Query.With with) {
            return withoutCtes(with);
        }
        if (!(query instanceof Query.Select select)
                || !select.grouping().equals(Query.Grouping.NONE)
                || select.having().isPresent()
                || select.qualify().isPresent()
                || !select.modifiers().stream().allMatch(this::isDroppableOrderBy)) {
            throw new UnsupportedSqlException("A subquery in FROM does more than join, filter and rename.");
        }
        FlatFromClause flat = relation(select.from());
        List<NameScope.VisibleColumn> columns = new ArrayList<>();
        NameScope aliased = flat.scope();
        for (Expression item : select.items()) {
            if (item instanceof Expression.Star star) {
                columns.addAll(starColumns(flat, star));
            } else {
                NameScope.VisibleColumn column = column(item, flat, aliased);
                columns.add(column);
                // Later items and WHERE may use an alias that is not a column's name. The alias of a constant is left
                // out, because the constant would take its type from each place that uses it.
                if (item instanceof Expression.Named
                        && !item.columns().isEmpty()
                        && flat.scope().columns().stream()
                                .noneMatch(visibleColumn -> Sql.sameName(visibleColumn.name(), column.name()))) {
                    aliased = aliased.concat(new NameScope(List.of(column)));
                }
            }
        }
        return new FlatFromClause(flat.tables(), flat.filters(), new NameScope(columns))
                .filteredBy(select.where()
                        .map(aliased::resolve)
                        .map(Expression::conjuncts)
                        .orElse(List.of()));
    }

    /**
     * Refuses a condition whose subquery reads one of these CTEs. The flat form has no WITH clause, so the name would
     * refer to another table.
     */
    private FlatFromClause withoutCtes(Query.With with) {
        FlatFromClause flat = subquery(with.body());
        boolean usesOne = flat.conditions().stream()
                .flatMap(condition -> condition.collect(Relation.class).stream())
                .map(Relation::bareName)
                .anyMatch(name -> with.tables().stream().anyMatch(table -> Sql.sameName(table.name(), name)));
        if (usesOne) {
            throw new UnsupportedSqlException(
                    "A subquery in FROM filters by a CTE of its own. Move that CTE to the start of the statement.");
        }
        return flat;
    }

    private boolean isDroppableOrderBy(OpaqueSyntax modifier) {
        return !orderMatters
                && modifier.kind().equals("ORDER_MODIFIER")
                && modifier.children().stream()
                        .allMatch(term ->
                                dialect.firstImpurePart((Expression) term).isEmpty());
    }

    private static List<NameScope.VisibleColumn> starColumns(FlatFromClause flat, Expression.Star star) {
        List<NameScope.VisibleColumn> columns = flat.scope().expandStar(star.qualifier());
        if (columns.isEmpty()) {
            throw new UnsupportedSqlException("A subquery in FROM expands a struct.");
        }
        return columns;
    }

    private NameScope.VisibleColumn column(Expression item, FlatFromClause flat, NameScope scope) {
        Expression written = item.withoutAlias();
        dialect.firstImpurePart(written).ifPresent(part -> {
            boolean star = part instanceof Expression.Other other
                    && other.syntax().kind().equals("STAR");
            throw new UnsupportedSqlException(
                    star
                            ? "A subquery in FROM selects " + dialect.print(part)
                                    + ". Name the columns, or write a plain *."
                            : "A subquery in FROM computes " + dialect.print(part)
                                    + ", which does not depend on one row alone.");
        });
        Expression value = scope.resolve(written);
        if (value.size() > MAX_COLUMN_NODES || value.depth() > MAX_COLUMN_DEPTH) {
            throw new UnsupportedSqlException("A subquery in FROM computes too large an expression.");
        }
        if (value.columns().isEmpty()) {
            // Without a cast, an inlined constant would take its type from its context, or be read as a column
            // position.
            value = dialect.cast(value, dialect.typeOf(value, flat::typeOf));
        }
        String name = item instanceof Expression.Named named
                ? named.alias()
                : written instanceof Expression.Column column ? scope.nameOf(column) : dialect.print(written);
        return new NameScope.VisibleColumn("", name, value, true);
    }

    private FlatFromClause join(Relation.Join join) {
        FlatFromClause left = relation(join.left());
        FlatFromClause right = relation(join.right());
        boolean swapped = join.kind() == Relation.Join.Kind.RIGHT;

        List<Expression> conditions = new ArrayList<>();
        NameScope leftScope = left.scope();
        NameScope rightScope = right.scope();
        for (String name : join.using()) {
            Expression.Column column = new Expression.Column(name);
            conditions.add(new Expression.Operation(
                    Operator.EQUAL, left.scope().resolve(column), right.scope().resolve(column)));
            rightScope = rightScope.requiringQualifier(name);
            if (swapped) {
                leftScope = leftScope.rebindingUnqualified(name, right.scope().resolve(column));
            }
        }
        NameScope scope = leftScope.concat(rightScope);
        join.condition()
                .ifPresent(
                        condition -> conditions.addAll(scope.resolve(condition).conjuncts()));

        FlatFromClause preserved = swapped ? right : left;
        FlatFromClause other = swapped ? left : right;
        List<FlatFromClause.TableRef> tables = new ArrayList<>(preserved.tables());
        conditions.addAll(other.filters());
        if (join.kind() == Relation.Join.Kind.INNER) {
            tables.addAll(other.tables());
            return new FlatFromClause(tables, preserved.filters(), scope).filteredBy(conditions);
        }
        if (other.tables().size() > 1
                || !other.scope().columns().stream()
                        .allMatch(visibleColumn -> visibleColumn.expression() instanceof Expression.Column)) {
            throw new UnsupportedSqlException(
                    "The optional side of an outer join is itself a join, or computes columns.");
        }
        FlatFromClause.TableRef tableRef = other.tables().get(0);
        tables.add(new FlatFromClause.TableRef(
                tableRef.id(), tableRef.table(), tableRef.alias(), tableRef.schema(), Optional.of(conditions)));
        return new FlatFromClause(tables, preserved.filters(), scope);
    }
}
