package dev.galena.query.analyze;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Node;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.Sql;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Estimates how deep DuckDB's plan for a statement is. DuckDB walks a plan by recursion on the caller's stack, and an
 * overflow there ends the process. The weights are chosen to stay well within a stack of 1 MB.
 */
final class PlanDepthEstimator {
    private static final int MAX_DEPTH = 250;
    private static final int SELECT = 2;
    private static final int JOIN = 2;
    private static final int SET_OPERATION = 5;

    private final Map<String, CteDepth> ctes = new HashMap<>();

    /** The deepest of the CTEs that have one name. */
    private static final class CteDepth {
        final Map<String, Integer> columns = new HashMap<>();
        int depth;
    }

    private PlanDepthEstimator() {}

    static void requireShallow(Query query) {
        if (new PlanDepthEstimator().depthOf(query, new HashMap<>()) > MAX_DEPTH) {
            throw new GalenaException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "The statement stacks too many joins, subqueries, CTEs or aliases on each other; the limit is about "
                            + MAX_DEPTH / JOIN + " plain ones. Split it into several statements.");
        }
    }

    /**
     * The depth of a node. The depth of a CTE or a computed column counts where it is used, since DuckDB may inline it
     * there.
     *
     * @param columns the depths of the computed columns in scope. A query or relation adds the columns that it
     *     produces.
     */
    private int depthOf(Node node, Map<String, Integer> columns) {
        if (node instanceof Query.With with) {
            for (Query.Cte table : with.tables()) {
                CteDepth cte = ctes.computeIfAbsent(Sql.fold(table.name()), name -> new CteDepth());
                cte.depth = Math.max(cte.depth, depthOf(table.query(), cte.columns));
            }
            return depthOf(with.body(), columns);
        }
        if (node instanceof Expression.Column column) {
            return columns.getOrDefault(Sql.fold(column.name()), 1);
        }
        if (node instanceof Expression.Named named) {
            int depth = depthOf(named.expression(), columns);
            columns.merge(Sql.fold(named.alias()), depth, Math::max);
            return depth;
        }
        CteDepth cte = node instanceof Relation relation ? ctes.get(Sql.fold(relation.bareName())) : null;
        Map<String, Integer> inner = node instanceof Expression ? columns : new HashMap<>();
        int below = 0;
        if (cte != null) {
            below = cte.depth;
            inner.putAll(cte.columns);
        }
        int own = ownDepth(node);
        for (Node child : childrenWithFromFirst(node)) {
            below = Math.max(below, depthOf(child, inner));
            if (!(node instanceof Expression) && child instanceof Expression expression) {
                own += operatorsIn(expression);
            }
        }
        if (!(node instanceof Expression)) {
            inner.forEach((name, depth) -> columns.merge(name, depth, Math::max));
        }
        return own + below;
    }

    private static List<Node> childrenWithFromFirst(Node node) {
        return node.children().stream()
                .sorted(Comparator.comparing(child -> !(child instanceof Relation)))
                .toList();
    }

    private static int ownDepth(Node node) {
        if (node instanceof Query.Select select) {
            return SELECT + select.modifiers().size() + (select.grouping().equals(Query.Grouping.NONE) ? 0 : 1);
        }
        if (node instanceof Relation) {
            return node instanceof Relation.Join || node instanceof Relation.Other ? JOIN : 0;
        }
        return node instanceof Query ? SET_OPERATION : 1;
    }

    /** Subqueries and windows that are written side by side are stacked in the plan. */
    private static int operatorsIn(Expression expression) {
        int operators = expression instanceof Expression.Other other
                        && other.syntax().kind().equals("WINDOW")
                ? 1
                : 0;
        for (Node child : expression.children()) {
            operators += child instanceof Expression inner ? operatorsIn(inner) : JOIN;
        }
        return operators;
    }
}
