package dev.galena.query.execute;

import dev.galena.sql.Dialect;
import dev.galena.sql.GalenaException;
import dev.galena.sql.StatementSplitter;
import dev.galena.sql.Token;
import java.util.List;
import java.util.stream.Stream;

/** Adds LIMIT and OFFSET to a statement. As in Kylin, the statement's own clauses take precedence. */
final class Paging {
    private Paging() {}

    static String apply(String sql, long limit, long offset, Dialect dialect) {
        if ((limit <= 0 && offset <= 0) || describesAnotherQuery(sql)) {
            return sql;
        }
        String paged = StatementSplitter.withoutSemicolon(sql);
        for (String clause : List.of(limit > 0 ? "\nLIMIT " + limit : "", offset > 0 ? "\nOFFSET " + offset : "")) {
            if (!clause.isEmpty() && (!mentionsPaging(sql) || parses(paged + clause, dialect))) {
                paged += clause;
            }
        }
        return paged;
    }

    private static boolean mentionsPaging(String sql) {
        return Token.of(sql).stream().anyMatch(token -> token.is("limit") || token.is("offset") || token.is("fetch"));
    }

    /**
     * Whether it is DESCRIBE, SHOW or SUMMARIZE. An appended clause would apply to the inner query, and so change a
     * summary.
     */
    private static boolean describesAnotherQuery(String sql) {
        return Token.first(sql, 0).stream()
                .anyMatch(first ->
                        Stream.of("describe", "desc", "show", "summarize").anyMatch(first::is));
    }

    /** Used to detect a repeated clause, since the grammar allows each only once. */
    private static boolean parses(String sql, Dialect dialect) {
        try {
            dialect.parse(sql);
            return true;
        } catch (GalenaException repeated) {
            return false;
        }
    }
}
