package dev.galena.query.analyze;

import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Node;
import dev.galena.sql.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Keeps a result column's name when its expression is rewritten. DuckDB names a column without an alias by its text. */
public final class ResultColumnNames {
    private ResultColumnNames() {}

    /** A mapper that applies a rule to a whole tree, children first. */
    static Node.Mapper rewriting(Dialect dialect, UnaryOperator<Node> rule) {
        return new Node.Mapper() {
            @Override
            public Node apply(Node node) {
                return preserve(node, rule.apply(node.mapChildren(this)), dialect);
            }
        };
    }

    /** The new node, with an alias for each select item that changed and has none. */
    public static Node preserve(Node before, Node after, Dialect dialect) {
        if (!(before instanceof Query.Select old) || !(after instanceof Query.Select select)) {
            return after;
        }
        List<Expression> items = new ArrayList<>(select.items());
        for (int i = 0; i < items.size(); i++) {
            Expression original = old.items().get(i);
            if (!(items.get(i) instanceof Expression.Named)
                    && !items.get(i).equals(original)
                    && !expandsToColumns(original)) {
                items.set(i, new Expression.Named(items.get(i), of(original, dialect)));
            }
        }
        return select.withItems(items);
    }

    static String of(Expression item, Dialect dialect) {
        if (item instanceof Expression.Named named) {
            return named.alias();
        }
        return item instanceof Expression.Column column ? column.name() : dialect.printAsWritten(item);
    }

    /** Whether an expression contains {@code *} or {@code COLUMNS}, and so can stand for several columns. */
    public static boolean expandsToColumns(Expression item) {
        return item instanceof Expression.Star
                || (item instanceof Expression.Other other
                        && other.syntax().kind().equals("STAR"))
                || item.children().stream()
                        .anyMatch(child -> child instanceof Expression inner && expandsToColumns(inner));
    }
}
