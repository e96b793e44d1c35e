package dev.galena.query.kylin;

import dev.galena.query.ClientDialect;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Node;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.List;

/** Translates a statement from Kylin's meaning to DuckDB's. It walks the tree, and tracks the names that are in scope. */
public final class KylinTranslator {
    private final Dialect dialect;
    private final Analyzer analyzer;

    /** What the translation needs from the analysis of statements. */
    public interface Analyzer {
        /** The type of the only column of a validated query. Fails if the query is invalid. */
        SqlType typeOf(Query query);

        /** The new node, with the names that the old one gave its result columns. */
        Node keepColumnNames(Node before, Node after);
    }

    private KylinTranslator(Dialect dialect, Analyzer analyzer) {
        this.dialect = dialect;
        this.analyzer = analyzer;
    }

    /** Leaves the statements of other clients as they are. */
    public static Query translate(Query query, ClientDialect client, Dialect dialect, Analyzer analyzer) {
        return client.kind() == ClientDialect.Kind.KYLIN
                ? (Query)
                        new KylinTranslator(dialect, analyzer).translate(query, TypeScope.outermost(dialect, analyzer))
                : query;
    }

    private Node translate(Node node, TypeScope scope) {
        if (node instanceof Query.With with) {
            return with(with, scope);
        }
        if (node instanceof Query.Select select) {
            return analyzer.keepColumnNames(select, NullOrder.translate(select(select, scope)));
        }
        if (node instanceof Relation relation) {
            return relation(relation, scope);
        }
        if (node instanceof Expression.Other lambda && lambda.syntax().kind().equals("LAMBDA")) {
            // Kylin has no lambdas, so their bodies keep DuckDB's meaning. The arrow may also be that of JSON.
            Node left = lambda.syntax().child("lhs").orElseThrow();
            return lambda.mapChildren(child -> child.equals(left) ? translate(child, scope) : child);
        }
        Node parent = NullOrder.translate(node.mapChildren(child -> translate(child, scope)));
        return parent instanceof Expression expression
                ? new ExpressionTranslator(dialect, scope).translate(expression)
                : parent;
    }

    private Query with(Query.With with, TypeScope outer) {
        TypeScope scope = outer;
        List<Query.Cte> tables = new ArrayList<>();
        for (Query.Cte table : with.tables()) {
            Query.Cte translated = table.withQuery(cteQuery(table, scope));
            tables.add(translated);
            scope = scope.withCte(translated);
        }
        return new Query.With(tables, (Query) translate(with.body(), scope));
    }

    /** The second half of a recursive CTE reads the CTE itself, whose columns have the types of the first half. */
    private Query cteQuery(Query.Cte table, TypeScope scope) {
        if (!(table.query() instanceof Query.Other recursion
                && recursion.syntax().kind().equals("RECURSIVE_CTE_NODE"))) {
            return (Query) translate(table.query(), scope);
        }
        Node written = recursion.syntax().child("left").orElseThrow();
        Query first = (Query) translate(written, scope);
        TypeScope withSelf = scope.withCte(table.withQuery(first));
        return (Query) NullOrder.translate(
                recursion.mapChildren(child -> child.equals(written) ? first : translate(child, withSelf)));
    }

    private Query select(Query.Select written, TypeScope outer) {
        Query.Select select = HavingAliases.expand(written, dialect);
        Relation from = relation(select.from(), outer);
        TypeScope scope = outer.withFrom(from);
        // The select list comes first, so its aliases are known in the other clauses.
        return select.mapChildren(child -> {
            Node translated = child instanceof Relation ? from : translate(child, scope);
            if (translated instanceof Expression.Named item) {
                scope.addAlias(item);
            }
            return translated;
        });
    }

    /** A join's right side sees the columns of its left side, and its condition those of both. */
    private Relation relation(Relation relation, TypeScope outer) {
        List<Relation> sides = new ArrayList<>();
        Relation translated = relation.mapChildren(child -> {
            Node part = child instanceof Expression ? child : translate(child, scopeOf(sides, outer));
            if (part instanceof Relation side) {
                sides.add(side);
            }
            return part;
        });
        TypeScope scope = scopeOf(sides, outer);
        return translated.mapChildren(child -> child instanceof Expression ? translate(child, scope) : child);
    }

    private static TypeScope scopeOf(List<Relation> sides, TypeScope outer) {
        return sides.stream().reduce(TypeScope::crossJoin).map(outer::withFrom).orElse(outer);
    }
}
