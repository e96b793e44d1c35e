package dev.galena.bench.workload;

import dev.galena.bench.data.DashboardQueries;
import dev.galena.bench.data.OrdersData;
import dev.galena.bench.data.OrdersProject;
import dev.galena.bench.data.SharedProjects;
import dev.galena.bench.harness.BenchQuery;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.ComparableResult;
import dev.galena.bench.harness.LatencySamples;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.Peer;
import dev.galena.bench.harness.PeerComparison;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.bench.harness.QueryTimings;
import dev.galena.bench.harness.RandomLiterals;
import dev.galena.bench.harness.ServerProcess;
import dev.galena.query.Route;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The dashboard queries from another process, over HTTP and over PostgreSQL's JDBC driver. */
final class ServerWorkload {
    private static final List<String> PROTOCOLS = List.of("HTTP", "pgjdbc");
    private static final PeerComparison.RunLimits WARM_UP =
            new PeerComparison.RunLimits(3, 1_500, Duration.ofSeconds(2));

    private ServerWorkload() {}

    static void run(BenchRun bench, SharedProjects projects) throws IOException {
        OrdersProject project = projects.orders();
        List<List<QueryTimings>> timings = List.of(new ArrayList<>(), new ArrayList<>());
        try (PlainDuckDb parquet = OrdersData.parquet(project.data());
                PlainDuckDb table = project.nativeTable(bench);
                ServerProcess server = new ServerProcess(project.folder());
                Connection postgres = server.connect()) {
            List<Function<String, ComparableResult>> protocols =
                    List.of(sql -> server.queryOverHttp(sql).result(), sql -> ComparableResult.of(postgres, sql));
            for (BenchQuery query : DashboardQueries.ALL) {
                long seed = query.name().hashCode();
                RandomLiterals literals = RandomLiterals.varied(seed);
                Peer summary = Peer.summary(table, "orders", query);
                LatencySamples cold = new LatencySamples();
                cold.time(() -> server.queryOverHttp(literals.statement(query)));
                double inMemoryAfter = PeerComparison.awaitInMemory(
                        () -> server.queryOverHttp(literals.statement(query)).fromMemory());
                LatencySamples source = new LatencySamples();
                RandomLiterals typical = RandomLiterals.typical(seed + 1);
                for (int run = 0; run < PeerComparison.SLOW_RUNS; run++) {
                    String sql = typical.statement(query);
                    ComparableResult expected = source.time(() -> parquet.query(sql));
                    protocols.forEach(protocol -> protocol.apply(sql).requireSameRows(expected, sql));
                }
                for (int protocol = 0; protocol < protocols.size(); protocol++) {
                    Function<String, ComparableResult> client = protocols.get(protocol);
                    RandomLiterals timed = RandomLiterals.varied(seed + 2 + protocol);
                    WARM_UP.repeat(() -> new LatencySamples()
                            .time(() -> client.apply(query.sql().apply(literals))));
                    LatencySamples ours = new LatencySamples();
                    PeerComparison.RunLimits.DEFAULT.repeat(() -> {
                        String sql = timed.statement(query);
                        ours.time(() -> client.apply(sql))
                                .requireSameRows(summary.answer().apply(sql), sql);
                    });
                    timings.get(protocol)
                            .add(new QueryTimings(
                                    query.name(),
                                    ours,
                                    cold.median(),
                                    inMemoryAfter,
                                    source,
                                    Map.of(PeerComparison.PARQUET, source),
                                    timed.repeats()));
                }
            }
            if (server.queryCount(Route.MIXED) + server.queryCount(Route.SOURCE) > 0) {
                throw new IllegalStateException("Some queries read the source.");
            }
        } catch (SQLException fault) {
            throw new IllegalStateException(fault);
        }
        for (int protocol = 0; protocol < PROTOCOLS.size(); protocol++) {
            bench.report().note("Over " + PROTOCOLS.get(protocol) + ":");
            QueryTimings.print(timings.get(protocol), bench.report());
            bench.report()
                    .atLeast(
                            "Dashboard over " + PROTOCOLS.get(protocol) + ": speed-up over DuckDB on Parquet",
                            QueryTimings.speedup(timings.get(protocol), PeerComparison.PARQUET),
                            300,
                            NumberText::ratio);
        }
    }
}
