package dev.galena.sql;

import java.util.List;
import java.util.Optional;

/** An item of a FROM clause. An alias is empty text when none was written. */
public sealed interface Relation extends Node {
    @Override
    default Relation mapChildren(Mapper mapper) {
        return this;
    }

    /**
     * The name of the table or CTE that it reads, with or without a sample. Empty if the name is qualified or it reads
     * none.
     */
    default String bareName() {
        return path().size() == 1 ? path().get(0) : "";
    }

    /** The qualified name of the table or CTE that it reads; empty if it reads none. */
    default List<String> path() {
        return this instanceof Other other ? other.syntax().qualifiedName() : List.of();
    }

    /** No FROM clause. */
    record None() implements Relation {}

    /** A table or a CTE by name, with any catalog and schema before it. */
    record Table(List<String> path, String alias, List<String> columnAliases) implements Relation {
        public String name() {
            return path.get(path.size() - 1);
        }

        /** The name by which its columns are qualified. */
        public String visibleName() {
            return alias.isEmpty() ? name() : alias;
        }
    }

    /** A derived table: a subquery in FROM. */
    record Derived(Query query, String alias, List<String> columnAliases) implements Relation {
        @Override
        public Derived mapChildren(Mapper mapper) {
            return new Derived(mapper.query(query), alias, columnAliases);
        }
    }

    /** An ordinary join. Without a condition or USING columns it is a cross join. */
    record Join(Kind kind, Relation left, Relation right, Optional<Expression> condition, List<String> using)
            implements Relation {
        /** Which sides keep their unmatched rows. */
        public enum Kind {
            INNER,
            LEFT,
            RIGHT
        }

        @Override
        public Join mapChildren(Mapper mapper) {
            return new Join(
                    kind, mapper.relation(left), mapper.relation(right), condition.map(mapper::expression), using);
        }
    }

    /** A subquery whose text Galena generated. It is printed unchanged. */
    record Verbatim(String select, String alias) implements Relation {}

    /** Anything else: table functions, VALUES, PIVOT, samples and the rarer joins. */
    record Other(OpaqueSyntax syntax) implements Relation {
        @Override
        public Other mapChildren(Mapper mapper) {
            return new Other(syntax.map(mapper));
        }
    }
}
