package dev.galena.bench.data;

import dev.galena.bench.harness.BenchQuery;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.ComparableResult;
import dev.galena.bench.harness.Peer;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.sql.Sql;
import java.io.IOException;
import java.nio.file.Path;

/**
 * The count and sum of the orders by day and all dimensions, which plain DuckDB has aggregated from the source. It is
 * fast enough to check every additive answer. It also has the day after the last, which some workloads add.
 */
public final class OrdersSummary implements AutoCloseable {
    private static final String SUMS = "CAST(sum(amount) AS DECIMAL(18,2)) AS amount";

    private final PlainDuckDb duck;

    public OrdersSummary(BenchRun bench) throws IOException {
        OrdersData orders = OrdersData.of(bench);
        String create = "CREATE TABLE summary AS SELECT dt, " + OrdersData.DIMENSIONS + ", count(*) AS row_count, "
                + SUMS + " FROM read_parquet([" + Sql.list(orders.filesWithNextDay(bench), Sql::file)
                + "], hive_partitioning = true) GROUP BY ALL ORDER BY ALL";
        Path kept = bench.source("orders-summary", orders.select(0) + create, target -> {
            try (PlainDuckDb writer = new PlainDuckDb(target.resolve("orders.duckdb"))) {
                writer.execute(create);
            }
        });
        duck = new PlainDuckDb(kept.resolve("orders.duckdb"));
    }

    /** From now on, summarizes the table that {@link OrdersData#overlappingSource} makes. */
    public void overlap(int filesPerDay) {
        String first = "DATE '" + OrdersData.date(0) + "'";
        duck.execute("CREATE TEMP TABLE summary AS SELECT " + first + " + CAST((dt - " + first + " - i + "
                + OrdersData.DAYS + ") % " + OrdersData.DAYS + " AS INTEGER) AS dt, " + OrdersData.DIMENSIONS
                + ", CAST(sum(row_count) AS BIGINT) AS row_count, " + SUMS + " FROM " + before(OrdersData.DAYS)
                + ", range(" + filesPerDay + ") AS files(i) GROUP BY ALL ORDER BY 1");
    }

    private static String before(int endDay) {
        return "(FROM summary WHERE dt < DATE '" + OrdersData.date(endDay) + "')";
    }

    /** Answers an additive statement about the days before {@code endDay}. */
    public ComparableResult answer(String sql, int endDay) {
        return duck.query(Peer.onSummary(sql, "orders", before(endDay)));
    }

    /** The same table as {@link Peer#summary} would make from the source. It replaces the previous one. */
    public Peer summaryTable(BenchQuery query) {
        return Peer.summary(duck, "orders", query, sql -> Peer.onSummary(sql, "orders", before(OrdersData.DAYS)));
    }

    @Override
    public void close() {
        duck.close();
    }
}
