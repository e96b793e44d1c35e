package dev.galena.bench.workload;

import dev.galena.bench.data.DashboardQueries;
import dev.galena.bench.data.OrdersData;
import dev.galena.bench.data.OrdersProject;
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
    private static final List<String> DOORS = List.of("HTTP", "pgjdbc");
    private static final PeerComparison.Effort WARM_UP = new PeerComparison.Effort(3, 1_500, Duration.ofSeconds(2));

    private ServerWorkload() {}

    static void run(BenchRun bench) throws IOException {
        OrdersProject project = bench.orders();
        List<List<QueryTimings>> laps = List.of(new ArrayList<>(), new ArrayList<>());
        try (PlainDuckDb parquet = OrdersData.parquet(project.data());
                PlainDuckDb table = project.nativeTable(bench);
                ServerProcess server = new ServerProcess(project.folder());
                Connection postgres = server.connect()) {
            List<Function<String, ComparableResult>> doors =
                    List.of(sql -> server.overHttp(sql).result(), sql -> ComparableResult.of(postgres, sql));
            for (BenchQuery benchQuery : DashboardQueries.QUESTIONS) {
                long seed = benchQuery.name().hashCode();
                RandomLiterals randomLiterals = RandomLiterals.varied(seed);
                Peer summary = Peer.summary(table, "orders", benchQuery);
                LatencySamples cold = new LatencySamples();
                cold.time(() -> server.overHttp(randomLiterals.statement(benchQuery)));
                double settling = PeerComparison.settle(() ->
                        server.overHttp(randomLiterals.statement(benchQuery)).fromMemory());
                LatencySamples source = new LatencySamples();
                RandomLiterals typical = RandomLiterals.typical(seed + 1);
                for (int run = 0; run < PeerComparison.SLOW_RUNS; run++) {
                    String sql = typical.statement(benchQuery);
                    ComparableResult expected = source.time(() -> parquet.query(sql));
                    doors.forEach(door -> door.apply(sql).requireSameRows(expected, sql));
                }
                for (int door = 0; door < doors.size(); door++) {
                    Function<String, ComparableResult> client = doors.get(door);
                    RandomLiterals timed = RandomLiterals.varied(seed + 2 + door);
                    WARM_UP.repeat(() -> new LatencySamples()
                            .time(() -> client.apply(benchQuery.sql().apply(randomLiterals))));
                    LatencySamples ours = new LatencySamples();
                    PeerComparison.Effort.USUAL.repeat(() -> {
                        String sql = timed.statement(benchQuery);
                        ours.time(() -> client.apply(sql))
                                .requireSameRows(summary.answer().apply(sql), sql);
                    });
                    laps.get(door)
                            .add(new QueryTimings(
                                    benchQuery.name(),
                                    ours,
                                    cold.median(),
                                    settling,
                                    source,
                                    Map.of(PeerComparison.PARQUET, source),
                                    timed.repeats()));
                }
            }
            if (server.count(Route.MIXED) + server.count(Route.SOURCE) > 0) {
                throw new IllegalStateException("Some queries read the source.");
            }
        } catch (SQLException fault) {
            throw new IllegalStateException(fault);
        }
        for (int door = 0; door < DOORS.size(); door++) {
            bench.report().note("Over " + DOORS.get(door) + ":");
            QueryTimings.print(laps.get(door), bench.report());
            bench.report()
                    .atLeast(
                            "Dashboard over " + DOORS.get(door) + ": speed-up over DuckDB on Parquet",
                            QueryTimings.speedup(laps.get(door), PeerComparison.PARQUET),
                            300,
                            NumberText::times);
        }
    }
}
