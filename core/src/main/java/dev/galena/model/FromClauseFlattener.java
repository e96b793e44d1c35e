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

/** Flattens a FROM clause, looking through subqueries and CTEs that only join, filter and rename. */
public final class FromClauseFlattener {
    /** CTEs that use each other twice would otherwise double the work with each level. */
    private static final int MOST_TABLES = 64;

    private static final int LARGEST_COLUMN = 2_000;

    /** Each level of subqueries adds to a column's depth, which the parser's limit therefore does not bound. */
    private static final int DEEPEST_COLUMN = 50;

    private final Dialect dialect;
    private final Names names;
    private final boolean orderMatters;
    private int uses;

    /** What the table names in a statement mean. */
    public interface Names {
        /** The CTE that a name stands for. */
        Optional<Query.Common> common(Relation.Table reference);

        /** The schema of a table of the model. */
        TableSchema schema(Relation.Table reference);
    }

    private FromClauseFlattener(Dialect dialect, Names names, boolean orderMatters) {
        this.orderMatters = orderMatters;
        this.dialect = dialect;
        this.names = names;
    }

    /** Fails with {@link UnsupportedSqlException} if the clause has no flat form. */
    public static FlatFromClause flatten(Relation from, Dialect dialect, Names names) {
        return new FromClauseFlattener(dialect, names, false).relation(from);
    }

    /** For a reader that could tell the order of the rows, so that a subquery's ORDER BY may not be dropped. */
    public static FlatFromClause flattenInOrder(Relation from, Dialect dialect, Names names) {
        return new FromClauseFlattener(dialect, names, true).relation(from);
    }

    private FlatFromClause relation(Relation relation) {
        if (relation instanceof Relation.Table table) {
            Optional<Query.Common> common = names.common(table);
            FlatFromClause rows = common.isPresent()
                    ? renamed(derived(common.get().query()), "", common.get().columnAliases())
                    : table(table);
            return renamed(rows, table.visibleName(), table.columnAliases());
        }
        if (relation instanceof Relation.Derived derived) {
            return renamed(derived(derived.query()), derived.alias(), derived.columnAliases());
        }
        if (relation instanceof Relation.Join join) {
            return join(join);
        }
        throw new UnsupportedSqlException("FROM holds something other than tables with inner, left and right joins,"
                + " such as a full or natural join, a sample or a table function.");
    }

    private FlatFromClause table(Relation.Table table) {
        if (++uses > MOST_TABLES) {
            throw new UnsupportedSqlException("FROM joins more than " + MOST_TABLES + " tables.");
        }
        String id = "t" + uses;
        TableSchema schema = names.schema(table);
        return new FlatFromClause(
                List.of(new FlatFromClause.Use(id, table.name(), table.visibleName(), schema, Optional.empty())),
                List.of(),
                new NameScope(schema.names().stream()
                        .map(name -> new NameScope.Name("", name, new Expression.Column(id, name), true))
                        .toList()));
    }

    private static FlatFromClause renamed(FlatFromClause rows, String alias, List<String> columnAliases) {
        List<NameScope.Name> renamed = new ArrayList<>();
        Set<String> taken = new HashSet<>();
        for (NameScope.Name column : rows.scope().names()) {
            String name = renamed.size() < columnAliases.size() ? columnAliases.get(renamed.size()) : column.name();
            // DuckDB numbers repeated names.
            String unique = name;
            for (int repeat = 1; !taken.add(Sql.fold(unique)); repeat++) {
                unique = name + "_" + repeat;
            }
            renamed.add(new NameScope.Name(alias, unique, column.expression(), true));
        }
        return new FlatFromClause(rows.tables(), rows.filters(), new NameScope(renamed));
    }

    private FlatFromClause derived(Query query) {
        if (query instanceof Query.With with) {
            return withoutCommons(with);
        }
        if (!(query instanceof Query.Select select)
                || !select.grouping().equals(Query.Grouping.NONE)
                || select.having().isPresent()
                || select.qualify().isPresent()
                || !select.modifiers().stream().allMatch(this::onlySorts)) {
            throw new UnsupportedSqlException("A subquery in FROM does more than join, filter and rename.");
        }
        FlatFromClause rows = relation(select.from());
        List<NameScope.Name> columns = new ArrayList<>();
        NameScope aliased = rows.scope();
        for (Expression item : select.items()) {
            if (item instanceof Expression.Star star) {
                columns.addAll(starColumns(rows, star));
            } else {
                NameScope.Name column = column(item, rows, aliased);
                columns.add(column);
                // Later items and WHERE may use an alias that is no column's name. A constant's would adapt its type
                // there.
                if (item instanceof Expression.Named
                        && !item.columns().isEmpty()
                        && rows.scope().names().stream().noneMatch(name -> Sql.sameName(name.name(), column.name()))) {
                    aliased = aliased.followedBy(new NameScope(List.of(column)));
                }
            }
        }
        return new FlatFromClause(rows.tables(), rows.filters(), new NameScope(columns))
                .filteredBy(select.where()
                        .map(aliased::resolve)
                        .map(Expression::conjuncts)
                        .orElse(List.of()));
    }

    /** The flat form has no WITH clause, so a condition's subquery would find another table by the CTE's name. */
    private FlatFromClause withoutCommons(Query.With with) {
        FlatFromClause rows = derived(with.body());
        boolean usesOne = rows.conditions().stream()
                .flatMap(condition -> condition.collect(Relation.class).stream())
                .map(Relation::bareName)
                .anyMatch(name -> with.tables().stream().anyMatch(table -> Sql.sameName(table.name(), name)));
        if (usesOne) {
            throw new UnsupportedSqlException(
                    "A subquery in FROM filters by a CTE of its own. Move that CTE to the start of the statement.");
        }
        return rows;
    }

    private boolean onlySorts(OpaqueSyntax modifier) {
        return !orderMatters
                && modifier.kind().equals("ORDER_MODIFIER")
                && modifier.holes().stream()
                        .allMatch(term ->
                                dialect.firstImpurePart((Expression) term).isEmpty());
    }

    private static List<NameScope.Name> starColumns(FlatFromClause rows, Expression.Star star) {
        List<NameScope.Name> columns = rows.scope().star(star.qualifier());
        if (columns.isEmpty()) {
            throw new UnsupportedSqlException("A subquery in FROM expands a struct.");
        }
        return columns;
    }

    private NameScope.Name column(Expression item, FlatFromClause rows, NameScope scope) {
        Expression written = item instanceof Expression.Named named ? named.expression() : item;
        dialect.firstImpurePart(written).ifPresent(part -> {
            boolean star = part instanceof Expression.Other other
                    && other.fragment().kind().equals("STAR");
            throw new UnsupportedSqlException(
                    star
                            ? "A subquery in FROM selects " + dialect.print(part)
                                    + ". Name the columns, or write a plain *."
                            : "A subquery in FROM computes " + dialect.print(part)
                                    + ", which does not depend on one row alone.");
        });
        Expression value = scope.resolve(written);
        if (value.size() > LARGEST_COLUMN || value.depth() > DEEPEST_COLUMN) {
            throw new UnsupportedSqlException("A subquery in FROM computes too large an expression.");
        }
        if (value.columns().isEmpty()) {
            // A bare constant would adapt its type, or be taken for an ordinal.
            value = dialect.cast(value, dialect.typeOf(value, rows::typeOf));
        }
        String name = item instanceof Expression.Named named
                ? named.alias()
                : written instanceof Expression.Column column ? scope.nameOf(column) : dialect.print(written);
        return new NameScope.Name("", name, value, true);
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
            rightScope = rightScope.hiding(name);
            if (swapped) {
                leftScope = leftScope.redirecting(name, right.scope().resolve(column));
            }
        }
        NameScope scope = leftScope.followedBy(rightScope);
        join.condition()
                .ifPresent(
                        condition -> conditions.addAll(scope.resolve(condition).conjuncts()));

        FlatFromClause kept = swapped ? right : left;
        FlatFromClause other = swapped ? left : right;
        List<FlatFromClause.Use> tables = new ArrayList<>(kept.tables());
        conditions.addAll(other.filters());
        if (join.kind() == Relation.Join.Kind.INNER) {
            tables.addAll(other.tables());
            return new FlatFromClause(tables, kept.filters(), scope).filteredBy(conditions);
        }
        if (other.tables().size() > 1
                || !other.scope().names().stream().allMatch(name -> name.expression() instanceof Expression.Column)) {
            throw new UnsupportedSqlException(
                    "The optional side of an outer join is itself a join, or computes columns.");
        }
        FlatFromClause.Use use = other.tables().get(0);
        tables.add(new FlatFromClause.Use(use.id(), use.table(), use.alias(), use.schema(), Optional.of(conditions)));
        return new FlatFromClause(tables, kept.filters(), scope);
    }
}
