package dev.galena.bench.workload;

import dev.galena.Galena;
import dev.galena.bench.data.DashboardQueries;
import dev.galena.bench.data.SharedProjects;
import dev.galena.bench.harness.BenchQuery;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.LatencySamples;
import dev.galena.bench.harness.MarkdownReport;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.PeerComparison;
import dev.galena.bench.harness.RandomLiterals;
import dev.galena.bench.harness.RunLimits;
import dev.galena.bench.harness.ServerProcess;
import dev.galena.bench.harness.WarmUp;
import dev.galena.query.QueryResult;
import dev.galena.query.Route;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Measures what the server's worker process adds to a query. It compares the time that the server reports, which leaves
 * out HTTP, with the time of the same statement in this process.
 */
final class WorkerWorkload {
    private static final double TARGET_NANOS = 300_000;

    private WorkerWorkload() {}

    static void run(BenchRun bench, SharedProjects projects) throws IOException {
        Path project = projects.orders().folder();
        List<List<String>> rows = new ArrayList<>();
        LatencySamples typical = new LatencySamples();
        try (Galena embedded = PeerComparison.openServing(project);
                ServerProcess server = new ServerProcess(project)) {
            WarmUp warmUp = new WarmUp(sql -> {
                boolean here = embedded.query(sql).fromMemory();
                return server.askCube(sql).isFromMemory() && here;
            });
            warmUp.awaitInMemory(DashboardQueries.ALL, server.startTime(), bench.report());
            warmUp.repeat(DashboardQueries.ALL, ServerWorkload.WARM_UP);
            for (BenchQuery query : DashboardQueries.ALL) {
                RandomLiterals literals = RandomLiterals.varied(query.name().hashCode());
                warmUp.repeat(List.of(query), RunLimits.DEFAULT);
                Times times = new Times();
                RunLimits.DEFAULT.repeat(() -> timeBoth(literals.statement(query), embedded, server, times));
                typical.add(Math.round(times.added().interquartileMean()));
                rows.add(List.of(
                        query.name(),
                        NumberText.count((long) times.rows().median()),
                        NumberText.count(literals.repeats()),
                        NumberText.time(times.embedded().interquartileMean()),
                        NumberText.time(times.embedded().interquartileMean()
                                + times.added().interquartileMean()),
                        NumberText.time(times.added().interquartileMean())));
            }
        }
        MarkdownReport report = bench.report();
        report.table(List.of("query", "rows", "repeats", "in process", "through the worker", "added"), rows);
        report.atMost(
                "Worker: time added to the median dashboard query", typical.median(), TARGET_NANOS, NumberText::time);
        report.atMost("Worker: the most time added to one", typical.percentile(100), TARGET_NANOS, NumberText::time);
    }

    private record Times(LatencySamples embedded, LatencySamples added, LatencySamples rows) {
        Times() {
            this(new LatencySamples(), new LatencySamples(), new LatencySamples());
        }
    }

    private static void timeBoth(String sql, Galena embedded, ServerProcess server, Times times) {
        QueryResult here = embedded.query(sql);
        ServerProcess.Reply there = server.queryOverHttp(sql);
        there.result().requireSameRows(PeerComparison.requireRoute(here, Route.CUBE, sql), sql);
        times.embedded().add(here.elapsed().toNanos());
        times.added().add(there.nanos() - here.elapsed().toNanos());
        times.rows().add(here.rows().size());
    }
}
