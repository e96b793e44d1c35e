package dev.galena.query.analyze;

import dev.galena.model.Grants;
import dev.galena.model.LocatedText;
import dev.galena.model.TableSchema;
import dev.galena.snapshot.Snapshot;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Fence;
import dev.galena.sql.NameSuggestions;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Puts a reader's rows and columns in the place of each table. This is the one place where access rules change a
 * statement, and it comes before any cube is matched, so they hold on every route.
 */
public final class RestrictedTables {
    private final Snapshot snapshot;
    private final Dialect dialect;
    private final Grants grants;

    public RestrictedTables(Snapshot snapshot, Grants grants) {
        this.snapshot = snapshot;
        this.grants = grants;
        dialect = snapshot.dialect();
    }

    /** The columns of a table that the reader may see. */
    public TableSchema schema(String name) {
        TableSchema all = snapshot.source().table(name).schema();
        requireHiddenColumns(name);
        Set<String> hidden = grants.hiddenColumns(name);
        List<TableSchema.Column> visible = all.columns().stream()
                .filter(column -> !hidden.contains(Sql.fold(column.name())))
                .toList();
        if (visible.isEmpty() && !hidden.isEmpty()) {
            throw snapshot.model()
                    .table(name)
                    .orElseThrow()
                    .position()
                    .error("The access rules hide every column of " + name
                            + ". Leave the table out of the group instead.");
        }
        return new TableSchema(visible);
    }

    /** A misspelt or renamed column would stay visible. */
    private void requireHiddenColumns(String name) {
        TableSchema all = snapshot.source().table(name).schema();
        for (LocatedText column : grants.hide(name)) {
            if (all.find(column.value()).isEmpty()) {
                throw column.position()
                        .error(name + " has no column \"" + column.value() + "\" to hide."
                                + NameSuggestions.didYouMean(column.value(), all.names()));
            }
        }
        grants.members(name).forEach(this::requireHiddenColumns);
    }

    /** A table as a statement may read it. */
    Relation visible(Relation.Table table) {
        if (grants.hiddenColumns(table.name()).isEmpty()) {
            return withAllColumns(table);
        }
        List<Expression> columns = schema(table.name()).names().stream()
                .<Expression>map(Expression.Column::new)
                .toList();
        return new Relation.Derived(rows(table.name()).withItems(columns), table.visibleName(), table.columnAliases());
    }

    /** A table's visible rows, for a cube's FROM clause. Its joins may use the hidden columns. */
    Relation withAllColumns(Relation.Table table) {
        return grants.restrict(table.name())
                ? new Relation.Derived(rows(table.name()), table.visibleName(), table.columnAliases())
                : table;
    }

    private Query.Select rows(String name) {
        requireHiddenColumns(name);
        List<Expression> conditions = new ArrayList<>(new RowRule(snapshot, grants, name).conditions());
        Relation from = AnalyzedStatement.tableReference(name, "", List.of());
        if (grants.members(name).stream().anyMatch(grants::restrictRows)) {
            Optional<List<Expression>> shared = sharedConditions(name);
            shared.ifPresent(conditions::addAll);
            from = shared.isPresent() ? from : new Relation.Derived(unionOfMembers(name), name, List.of());
        }
        return Fence.around(from, conditions.stream().distinct().toList(), dialect);
    }

    /** The conditions of a union's members, if they are the same and mean the same on the union. Its cubes can serve those. */
    private Optional<List<Expression>> sharedConditions(String union) {
        TableSchema schema = snapshot.source().table(union).schema();
        List<Query.Select> members =
                grants.members(union).stream().map(this::rows).toList();
        Optional<Expression> first = members.get(0).where();
        boolean same = members.stream()
                .allMatch(member -> member.from() instanceof Relation.Table table
                        && member.where().equals(first)
                        && first.stream().noneMatch(condition -> condition.contains(Query.class::isInstance))
                        && first.stream()
                                .flatMap(condition -> condition.columns().stream())
                                .allMatch(column -> column.path().size() == 1
                                        && snapshot.source()
                                                .table(table.name())
                                                .schema()
                                                .find(column.name())
                                                .map(TableSchema.Column::type)
                                                .equals(schema.find(column.name())
                                                        .map(TableSchema.Column::type))));
        return first.filter(condition -> same).map(Expression::conjuncts);
    }

    /** The union, written out over the visible rows of its members. */
    private Query unionOfMembers(String union) {
        List<TableSchema.Column> columns =
                snapshot.source().table(union).schema().columns();
        Set<String> computed =
                snapshot.model().table(union).orElseThrow().computed().keySet();
        List<TableSchema.Column> stored = columns.stream()
                .filter(column -> !computed.contains(column.name()))
                .toList();
        Query rows = grants.members(union).stream()
                .<Query>map(member -> Query.Select.of(
                        stored.stream().map(column -> inUnion(column, member)).toList(),
                        new Relation.Derived(rows(member), member, List.of())))
                .reduce(this::unionAll)
                .orElseThrow();
        return Query.Select.of(
                columns.stream()
                        .<Expression>map(column -> computed.contains(column.name())
                                ? new Expression.Named(
                                        dialect.cast(column.computed().orElseThrow(), column.type()), column.name())
                                : new Expression.Column(column.name()))
                        .toList(),
                new Relation.Derived(rows, union, List.of()));
    }

    private Expression inUnion(TableSchema.Column column, String member) {
        boolean has =
                snapshot.source().table(member).schema().find(column.name()).isPresent();
        Expression value = has ? new Expression.Column(member, column.name()) : Expression.Literal.NULL;
        return new Expression.Named(dialect.cast(value, column.type()), column.name());
    }

    private Query unionAll(Query left, Query right) {
        Iterator<Query> sides = List.of(left, right).iterator();
        return dialect.parse("SELECT 1 UNION ALL SELECT 2").mapChildren(placeholder -> sides.next());
    }

    /** Fails unless the reader's rules for a table fit its columns. */
    public void check(String table) {
        schema(table);
        rows(table);
    }
}
