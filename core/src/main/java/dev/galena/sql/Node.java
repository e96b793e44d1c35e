package dev.galena.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** A node of DuckDB's parse tree. A traversal reaches every nested node, even those inside {@link OpaqueSyntax}. */
public sealed interface Node permits Expression, Query, Relation {
    /** This node with each direct child replaced by one of the same kind. */
    Node mapChildren(Mapper mapper);

    default List<Node> children() {
        List<Node> children = new ArrayList<>();
        mapChildren(child -> {
            children.add(child);
            return child;
        });
        return children;
    }

    /** Whether this node or any below it passes the test. */
    default boolean contains(Predicate<Node> test) {
        return test.test(this) || children().stream().anyMatch(child -> child.contains(test));
    }

    /** The number of nodes from this one down. */
    default int size() {
        return collect(Node.class).size();
    }

    /** The number of nodes on the longest path down from this one. */
    default int depth() {
        return 1 + children().stream().mapToInt(Node::depth).max().orElse(0);
    }

    /** All nodes of one class, from this one down, in order of appearance. */
    default <T extends Node> List<T> collect(Class<T> kind) {
        List<T> found = new ArrayList<>();
        contains(node -> {
            if (kind.isInstance(node)) {
                found.add(kind.cast(node));
            }
            return false;
        });
        return found;
    }

    /** Replaces a node by one of the same kind: an expression, a query or a relation. */
    @FunctionalInterface
    interface Mapper {
        Node apply(Node node);

        default Expression expression(Expression expression) {
            return (Expression) apply(expression);
        }

        default List<Expression> expressions(List<Expression> expressions) {
            return expressions.stream().map(this::expression).toList();
        }

        default Query query(Query query) {
            return (Query) apply(query);
        }

        default Relation relation(Relation relation) {
            return (Relation) apply(relation);
        }

        /** A mapper that rewrites a whole tree, children before their parent. */
        static Mapper bottomUp(UnaryOperator<Node> rule) {
            return new Mapper() {
                @Override
                public Node apply(Node node) {
                    return rule.apply(node.mapChildren(this));
                }
            };
        }
    }
}
