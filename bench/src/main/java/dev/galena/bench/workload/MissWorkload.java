package dev.galena.bench.workload;

import dev.galena.bench.data.OrdersData;
import dev.galena.bench.data.OrdersProject;
import dev.galena.bench.harness.BenchQuery;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.Peer;
import dev.galena.bench.harness.PeerComparison;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.bench.harness.QueryTimings;
import dev.galena.query.Route;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Queries that no cube serves, where Galena can only add to DuckDB's time. */
final class MissWorkload {
    private static final List<BenchQuery> QUESTIONS = List.of(
            new BenchQuery("large orders by region", "dt, region, amount", randomLiterals ->
                    """
                    SELECT region, count(*) AS orders FROM orders WHERE %s AND amount > %d
                    GROUP BY region ORDER BY region
                    """.formatted(randomLiterals.days(30, 30), randomLiterals.between(400, 600))),
            new BenchQuery(
                    "orders by hour", "dt, order_time", randomLiterals -> """
                    SELECT hour(order_time) AS hour, sum(amount) AS gmv FROM orders WHERE %s GROUP BY 1 ORDER BY 1
                    """.formatted(randomLiterals.days(14, 14))),
            new BenchQuery("one user's orders", "dt, user_id", randomLiterals ->
                    """
                    SELECT order_id, dt, amount FROM orders WHERE %s AND user_id = 'u%d' ORDER BY order_id
                    """.formatted(randomLiterals.days(7, 7), 100_000_000 + randomLiterals.between(0, 4_999))));

    private MissWorkload() {}

    static void run(BenchRun bench) throws IOException {
        OrdersProject project = bench.orders();
        List<QueryTimings> laps = new ArrayList<>();
        try (PlainDuckDb parquet = OrdersData.parquet(project.data());
                PeerComparison peerComparison = new PeerComparison(
                        project.folder(), Route.SOURCE, new PeerComparison.Effort(9, 50, Duration.ofSeconds(4)))) {
            for (BenchQuery benchQuery : QUESTIONS) {
                laps.add(peerComparison
                        .run(benchQuery, new Peer(PeerComparison.PARQUET, parquet::query), List.of())
                        .showingReference(PeerComparison.PARQUET));
            }
        }
        QueryTimings.print(laps, bench.report());
        bench.report()
                .atMost(
                        "No cube serves: mean time against DuckDB on Parquet",
                        1 / QueryTimings.speedup(laps, PeerComparison.PARQUET),
                        1.1,
                        NumberText::times);
    }
}
