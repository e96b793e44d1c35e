package dev.galena.bench.harness;

import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Another way to answer a statement, with which Galena is compared. */
public record Peer(String name, Function<String, ComparableResult> answer) {
    /**
     * Creates the in-memory summary table that a user would make by hand for one query. It replaces the previous one.
     */
    public static Peer summary(PlainDuckDb duck, String table, BenchQuery query) {
        return summary(duck, table, query, UnaryOperator.identity());
    }

    /** The same, where {@code rewrite} makes the statement that fills the table read something smaller. */
    public static Peer summary(PlainDuckDb duck, String table, BenchQuery query, UnaryOperator<String> rewrite) {
        duck.execute("ATTACH IF NOT EXISTS ':memory:' AS hand");
        duck.execute("CREATE OR REPLACE TABLE hand.summary AS "
                + rewrite.apply("SELECT " + query.columns() + ", count(*) AS row_count, sum(amount) AS amount FROM "
                        + table + " GROUP BY ALL ORDER BY ALL"));
        return new Peer("summary table", sql -> duck.query(onSummary(sql, table, "hand.summary")));
    }

    /** Rewrites a statement for a summary table, which has the sums {@code row_count} and {@code amount}. */
    public static String onSummary(String sql, String table, String summary) {
        return sql.replace("FROM " + table, "FROM " + summary)
                .replace("count(*)", "CAST(sum(row_count) AS BIGINT)")
                .replace("avg(amount)", "sum(amount) / sum(row_count)");
    }
}
