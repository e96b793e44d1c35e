package dev.galena.bench.workload;

import dev.galena.bench.data.OrdersData;
import dev.galena.bench.data.OrdersProject;
import dev.galena.bench.data.SharedProjects;
import dev.galena.bench.harness.BenchQuery;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.Peer;
import dev.galena.bench.harness.PeerComparison;
import dev.galena.bench.harness.PeerSample;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.bench.harness.QueryTimings;
import dev.galena.bench.harness.RunLimits;
import dev.galena.query.Route;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Queries that no cube serves, where Galena can only add to DuckDB's time. */
final class MissWorkload {
    private static final List<BenchQuery> QUERIES = List.of(
            new BenchQuery("large orders by region", "dt, region, amount", literals ->
                    """
                    SELECT region, count(*) AS orders FROM orders WHERE %s AND amount > %d
                    GROUP BY region ORDER BY region
                    """.formatted(OrdersData.days(literals, 30, 30), literals.between(400, 600))),
            new BenchQuery(
                    "orders by hour", "dt, order_time", literals -> """
                    SELECT hour(order_time) AS hour, sum(amount) AS gmv FROM orders WHERE %s GROUP BY 1 ORDER BY 1
                    """.formatted(OrdersData.days(literals, 14, 14))),
            new BenchQuery("one user's orders", "dt, user_id", literals ->
                    """
                    SELECT order_id, dt, amount FROM orders WHERE %s AND user_id = 'u%d' ORDER BY order_id
                    """.formatted(OrdersData.days(literals, 7, 7), 100_000_000 + literals.between(0, 4_999))));

    private MissWorkload() {}

    static void run(BenchRun bench, SharedProjects projects) throws IOException {
        OrdersProject project = projects.orders();
        List<QueryTimings> timings = new ArrayList<>();
        try (PlainDuckDb parquet = OrdersData.parquet(project.data());
                PeerComparison comparison = new PeerComparison(
                        project.folder(), Route.SOURCE, new RunLimits(9, 50, Duration.ofSeconds(4)))) {
            for (BenchQuery query : QUERIES) {
                timings.add(comparison
                        .run(query, new Peer(PeerSample.PARQUET, parquet::query), List.of())
                        .withReferenceAsPeer(PeerSample.PARQUET));
            }
        }
        QueryTimings.print(timings, bench.report());
        bench.report()
                .atMost(
                        "No cube serves: mean time against DuckDB on Parquet",
                        1 / QueryTimings.speedup(timings, PeerSample.PARQUET),
                        1.1,
                        NumberText::ratio);
    }
}
