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
import dev.galena.bench.harness.RandomLiterals;
import dev.galena.bench.harness.RunLimits;
import dev.galena.query.Route;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Queries over nearly all 100 days, when one day inside a merged month has changed since the last sync. */
final class StaleWorkload {
    private static final int DAY = 45;
    private static final List<BenchQuery> QUERIES = List.of(
            query("totals", "dt", "", literals -> ""),
            query("by region", "dt, region", "region", literals -> ""),
            query(
                    "a channel by category",
                    "dt, category, channel",
                    "category",
                    literals -> " AND channel = " + literals.literal(OrdersData.CHANNELS)));

    private StaleWorkload() {}

    private static BenchQuery query(
            String name, String columns, String group, Function<RandomLiterals, String> filter) {
        return new BenchQuery(
                name,
                columns,
                literals -> "SELECT " + (group.isEmpty() ? "" : group + ", ")
                        + "count(*) AS orders, sum(amount) AS gmv FROM orders WHERE "
                        + OrdersData.days(literals, 85, 100)
                        + filter.apply(literals) + " GROUP BY ALL ORDER BY ALL");
    }

    static void run(BenchRun bench, SharedProjects projects) throws IOException {
        OrdersProject project = projects.orders();
        OrdersData orders = project.orders();
        List<QueryTimings> timings = new ArrayList<>();
        orders.withRowsPerDay(orders.rowsPerDay() + 1).write(project.data(), DAY, DAY + 1);
        try (PlainDuckDb parquet = OrdersData.parquet(project.data());
                PeerComparison comparison = new PeerComparison(
                        project.folder(), Route.MIXED, new RunLimits(10, 80, Duration.ofSeconds(3)))) {
            comparison.prepare(QUERIES, bench.report());
            for (BenchQuery query : QUERIES) {
                timings.add(comparison.run(
                        query, Peer.summary(parquet, "orders", query), List.of(PeerSample.onParquet(parquet, query))));
            }
        } finally {
            Files.copy(OrdersData.file(project.source(), DAY), OrdersData.clearDay(project.data(), DAY));
            project.sync();
        }
        QueryTimings.print(timings, bench.report());
        bench.report()
                .atLeast(
                        "One stale day in 100: speed-up over DuckDB on Parquet",
                        QueryTimings.speedup(timings, PeerSample.PARQUET),
                        25,
                        NumberText::ratio);
    }
}
