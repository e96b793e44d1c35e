package dev.galena.query.analyze;

import dev.galena.model.Grants;
import dev.galena.model.Model;
import dev.galena.sql.Dialect;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Node;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.Sql;
import java.util.List;
import java.util.Set;

/** Closes the ways in which a validated statement could reach a table other than through {@link RestrictedTables}. */
record ReaderValidator(Model model, Grants grants, Dialect dialect) {
    /** These describe how a column is stored, which depends on all its rows. */
    private static final Set<String> REFUSED_FUNCTIONS = Set.of("stats", "vector_type");

    Query validate(Query query) {
        return ResultColumnNames.rewriting(dialect, this::validate).query(query);
    }

    private Node validate(Node node) {
        String function = node instanceof Expression.Call call
                ? call.name()
                : node instanceof Expression.Other other
                        ? Sql.fold(other.syntax().property("function_name"))
                        : "";
        if (REFUSED_FUNCTIONS.contains(function)) {
            throw new GalenaException(
                    ErrorCode.NOT_ALLOWED, "The function " + function + " is not allowed under access rules.");
        }
        if (node instanceof Relation.Other other && other.syntax().kind().equals("BASE_TABLE")) {
            String name = other.syntax().property("table_name");
            if (model.table(name).isPresent()
                    && (grants.restrict(name)
                            || grants.tables().stream().noneMatch(table -> Sql.sameName(table, name)))) {
                throw new GalenaException(
                        ErrorCode.NOT_ALLOWED,
                        name + " cannot be sampled by name under access rules. Sample a subquery of it.");
            }
        }
        return withOwnCteNames(node);
    }

    /**
     * Renames each CTE that has the name of a table. If DuckDB resolved a name otherwise than the validator did, it
     * would then find nothing, and not the whole table.
     */
    private Node withOwnCteNames(Node node) {
        if (node instanceof Query.With with) {
            return new Query.With(
                    with.tables().stream()
                            .map(cte ->
                                    new Query.Cte(renamed(cte.name()), cte.columnAliases(), cte.query(), cte.options()))
                            .toList(),
                    with.body());
        }
        if (node instanceof Query.Other other && other.syntax().kind().equals("RECURSIVE_CTE_NODE")) {
            return new Query.Other(other.syntax()
                    .withProperty("cte_name", renamed(other.syntax().property("cte_name"))));
        }
        return node instanceof Relation.Table table && isShadowed(table.bareName())
                ? new Relation.Table(List.of(renamed(table.name())), table.visibleName(), table.columnAliases())
                : node;
    }

    private boolean isShadowed(String name) {
        return model.table(name).isPresent();
    }

    private String renamed(String name) {
        return isShadowed(name) ? name + " (CTE)" : name;
    }
}
