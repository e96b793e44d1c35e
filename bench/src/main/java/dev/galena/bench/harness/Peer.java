package dev.galena.bench.harness;

import java.util.function.Function;

/** Something other than Galena that answers a statement. */
public record Peer(String name, Function<String, ComparableResult> answer) {
    /** Makes the in-memory table that a user would make by hand for one question, in place of the last one. */
    public static Peer summary(PlainDuckDb duck, String table, BenchQuery benchQuery) {
        duck.execute("ATTACH IF NOT EXISTS ':memory:' AS hand");
        duck.execute("CREATE OR REPLACE TABLE hand.summary AS SELECT " + benchQuery.columns()
                + ", count(*) AS row_count, sum(amount) AS amount FROM " + table + " GROUP BY ALL ORDER BY ALL");
        return new Peer(
                "summary table",
                sql -> duck.query(sql.replace("FROM " + table, "FROM hand.summary")
                        .replace("count(*)", "CAST(sum(row_count) AS BIGINT)")
                        .replace("avg(amount)", "sum(amount) / sum(row_count)")));
    }
}
