package dev.galena.bench.workload;

import dev.galena.bench.data.DashboardQueries;
import dev.galena.bench.data.OrdersData;
import dev.galena.bench.data.OrdersProject;
import dev.galena.bench.data.OrdersSummary;
import dev.galena.bench.data.SharedProjects;
import dev.galena.bench.harness.BenchQuery;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.ComparableResult;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.Peer;
import dev.galena.bench.harness.PeerSample;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.bench.harness.QueryTimings;
import dev.galena.bench.harness.RandomLiterals;
import dev.galena.bench.harness.RunLimits;
import dev.galena.bench.harness.ServerProcess;
import dev.galena.bench.harness.TimedAnswer;
import dev.galena.bench.harness.WarmUp;
import dev.galena.query.Route;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The dashboard queries from another process, over HTTP and over PostgreSQL's JDBC driver. */
final class ServerWorkload {
    /** Rounds of all the queries, until the server's and the client's code is compiled. */
    static final RunLimits WARM_UP = new RunLimits(1, 1_000, Duration.ofSeconds(12));

    private record Protocol(String name, Function<String, TimedAnswer> client, List<QueryTimings> timings) {
        Protocol(String name, Function<String, TimedAnswer> client) {
            this(name, client, new ArrayList<>());
        }
    }

    private ServerWorkload() {}

    static void run(BenchRun bench, SharedProjects projects) throws IOException {
        OrdersProject project = projects.orders();
        List<Protocol> protocols;
        try (PlainDuckDb parquet = OrdersData.parquet(project.data());
                OrdersSummary summary = new OrdersSummary(bench);
                ServerProcess server = new ServerProcess(project.folder());
                Connection postgres = server.connect()) {
            protocols =
                    List.of(new Protocol("HTTP", server::askCube), new Protocol("pgjdbc", sql -> ask(postgres, sql)));
            WarmUp warmUp = new WarmUp(sql -> {
                ask(postgres, sql);
                return server.askCube(sql).isFromMemory();
            });
            warmUp.awaitInMemory(DashboardQueries.ALL, server.startTime(), bench.report());
            warmUp.repeat(DashboardQueries.ALL, WARM_UP);
            for (BenchQuery query : DashboardQueries.ALL) {
                PeerSample source = projects.sourceSample(parquet, query);
                Peer reference = summary.summaryTable(query);
                // One sequence for both protocols, so that the second repeats no statement of the first.
                RandomLiterals literals = RandomLiterals.varied(query.name().hashCode());
                warmUp.repeat(List.of(query), RunLimits.DEFAULT.warmUp());
                for (Protocol protocol : protocols) {
                    protocol.timings.add(
                            QueryTimings.measure(query, literals, RunLimits.DEFAULT, protocol.client, reference)
                                    .withPeers(List.of(source)));
                }
                for (Protocol protocol : protocols) {
                    source.requireSameRows(sql -> protocol.client.apply(sql).result());
                }
            }
            if (server.queryCount(Route.MIXED) + server.queryCount(Route.SOURCE) > 0) {
                throw new IllegalStateException("Some queries read the source.");
            }
        } catch (SQLException fault) {
            throw new IllegalStateException(fault);
        }
        for (Protocol protocol : protocols) {
            bench.report().note("Over " + protocol.name + ":");
            QueryTimings.print(protocol.timings, bench.report());
            bench.report()
                    .atLeast(
                            "Dashboard over " + protocol.name + ": speed-up over DuckDB on Parquet",
                            QueryTimings.speedup(protocol.timings, PeerSample.PARQUET),
                            300,
                            NumberText::ratio);
        }
    }

    private static TimedAnswer ask(Connection postgres, String sql) {
        long start = System.nanoTime();
        ComparableResult result = ComparableResult.of(postgres, sql);
        return new TimedAnswer(result, Optional.empty(), System.nanoTime() - start);
    }
}
