package dev.galena.sql;

import java.util.List;
import java.util.Optional;

/**
 * A SELECT that applies an access rule. DuckDB would otherwise move the expressions around it below its WHERE, where
 * an error could tell of rows that the rule leaves out. It moves none past an OFFSET. The modifier has a kind of its
 * own, so no SQL that a user writes is taken for a fence.
 */
public final class Fence {
    private static final String KIND = "FENCE";

    private Fence() {}

    public static Query.Select of(List<Expression> items, Relation from, List<Expression> conditions, Dialect dialect) {
        OpaqueSyntax offset =
                ((Query.Select) dialect.parse("SELECT 1 OFFSET 0")).modifiers().get(0);
        return new Query.Select(
                        items,
                        from,
                        Optional.empty(),
                        Query.Grouping.NONE,
                        Optional.empty(),
                        Optional.empty(),
                        List.of(new OpaqueSyntax(KIND, offset.json(), List.of(Expression.Literal.of(0)))))
                .filteredBy(conditions);
    }

    /** All columns of the rows that pass the conditions. */
    public static Query.Select around(Relation from, List<Expression> conditions, Dialect dialect) {
        return of(List.of(new Expression.Star("")), from, conditions, dialect);
    }

    public static boolean is(Node node) {
        return node instanceof Query.Select select
                && select.modifiers().stream()
                        .anyMatch(modifier -> modifier.kind().equals(KIND));
    }
}
