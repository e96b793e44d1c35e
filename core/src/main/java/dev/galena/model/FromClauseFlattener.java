package dev.galena.model;

import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Fence;
import dev.galena.sql.Field;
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
    private final SubqueryBinder subqueries;
    private final boolean orderMatters;
    private int tableCount;

    /** Resolves the table names in a statement. */
    public interface TableResolver {
        /** The CTE that a name stands for. */
        Optional<Query.Cte> cte(Relation.Table reference);

        /** The schema of a table of the model. */
        TableSchema schema(Relation.Table reference);
    }

    /** Decides whether a subquery that cannot be inlined may be joined as if it were a table. */
    public interface SubqueryBinder {
        /** The columns of a derived table or CTE; absent if it may not be joined to that clause. */
        Optional<List<Field>> columns(Relation subquery, FlatFromClause joinedTo);
    }

    private FromClauseFlattener(
            Dialect dialect, TableResolver resolver, SubqueryBinder subqueries, boolean orderMatters) {
        this.subqueries = subqueries;
        this.orderMatters = orderMatters;
        this.dialect = dialect;
        this.resolver = resolver;
    }

    /** Fails with {@link UnsupportedSqlException} if the clause has no flat form. */
    public static FlatFromClause flatten(Relation from, Dialect dialect, TableResolver tableResolver) {
        return flatten(from, dialect, tableResolver, (subquery, joinedTo) -> Optional.empty(), false);
    }

    /**
     * The same, but a joined subquery that cannot be inlined may stay whole.
     *
     * @param orderMatters whether to refuse a subquery's ORDER BY instead of dropping it, for a query that depends on
     *     row order
     */
    public static FlatFromClause flatten(
            Relation from,
            Dialect dialect,
            TableResolver tableResolver,
            SubqueryBinder subqueries,
            boolean orderMatters) {
        return new FromClauseFlattener(dialect, tableResolver, subqueries, orderMatters).relation(from);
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

    private String nextTableId() {
        if (++tableCount > MAX_TABLES) {
            throw new UnsupportedSqlException("FROM joins more than " + MAX_TABLES + " tables.");
        }
        return "t" + tableCount;
    }

    /** A derived table or CTE as one table, whose columns are named by position. */
    private FlatFromClause whole(Relation subquery, FlatFromClause joinedTo, UnsupportedSqlException whyNotInlined) {
        String id = nextTableId();
        boolean isSubquery = subquery instanceof Relation.Derived
                || (subquery instanceof Relation.Table table
                        && resolver.cte(table).isPresent());
        // In a join, the rows of either side may decide the order of the result.
        List<Field> fields = Optional.of(subquery)
                .filter(relation -> isSubquery && !orderMatters)
                .flatMap(relation -> subqueries.columns(relation, joinedTo))
                .orElseThrow(() -> whyNotInlined);
        List<TableSchema.Column> columns = new ArrayList<>();
        List<NameScope.VisibleColumn> visible = new ArrayList<>();
        for (Field field : fields) {
            String name = "galena_" + columns.size();
            columns.add(new TableSchema.Column(name, field.type(), "", Optional.empty(), false));
            visible.add(new NameScope.VisibleColumn("", field.name(), new Expression.Column(id, name), true));
        }
        TableSchema schema = new TableSchema(columns);
        String alias;
        Relation renamed;
        if (subquery instanceof Relation.Derived derived) {
            alias = derived.alias();
            renamed = new Relation.Derived(derived.query(), id, schema.names());
        } else {
            alias = ((Relation.Table) subquery).visibleName();
            renamed = new Relation.Table(((Relation.Table) subquery).path(), id, schema.names());
        }
        FlatFromClause.TableRef tableRef = new FlatFromClause.TableRef(
                id, "a subquery", alias, schema, Optional.empty(), Optional.of(renamed), Optional.empty());
        return renamed(new FlatFromClause(List.of(tableRef), List.of(), new NameScope(visible)), alias, List.of());
    }

    private FlatFromClause table(Relation.Table table) {
        String id = nextTableId();
        TableSchema schema = resolver.schema(table);
        return new FlatFromClause(
                List.of(new FlatFromClause.TableRef(
                        id,
                        table.name(),
                        table.visibleName(),
                        schema,
                        Optional.empty(),
                        Optional.empty(),
                        Optional.empty())),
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
                || !(Fence.is(select) || select.modifiers().stream().allMatch(this::isDroppableOrderBy))) {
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
        List<Expression> conditions =
                select.where().map(aliased::resolve).map(Expression::conjuncts).orElse(List.of());
        List<FlatFromClause.TableRef> tables = Fence.is(select) && !conditions.isEmpty()
                ? List.of(flat.tables()
                        .get(0)
                        .withRule(new FlatFromClause.Rule(
                                select.withItems(List.of(new Expression.Star(""))), conditions)))
                : flat.tables();
        return new FlatFromClause(tables, flat.filters(), new NameScope(columns)).filteredBy(conditions);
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
        FlatFromClause left;
        try {
            left = side(join.left(), join.kind() == Relation.Join.Kind.RIGHT);
        } catch (UnsupportedSqlException fault) {
            // A failure counts as a table, so that the limit also ends a search in which every branch fails.
            nextTableId();
            FlatFromClause right = side(join.right(), join.kind() == Relation.Join.Kind.LEFT);
            return join(join, whole(join.left(), right, fault), right);
        }
        FlatFromClause right;
        try {
            right = side(join.right(), join.kind() == Relation.Join.Kind.LEFT);
        } catch (UnsupportedSqlException fault) {
            right = whole(join.right(), left, fault);
        }
        return join(join, left, right);
    }

    private FlatFromClause side(Relation relation, boolean optional) {
        FlatFromClause flat = relation(relation);
        if (optional
                && (flat.tables().size() > 1
                        || !flat.scope().columns().stream()
                                .allMatch(visibleColumn -> visibleColumn.expression() instanceof Expression.Column))) {
            throw new UnsupportedSqlException(
                    "The optional side of an outer join is itself a join, or computes columns.");
        }
        return flat;
    }

    private static FlatFromClause join(Relation.Join join, FlatFromClause left, FlatFromClause right) {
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
        tables.add(other.tables().get(0).joinedOuter(conditions));
        return new FlatFromClause(tables, preserved.filters(), scope);
    }
}
