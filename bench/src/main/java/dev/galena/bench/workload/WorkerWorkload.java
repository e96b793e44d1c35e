package dev.galena.bench.workload;

import dev.galena.Galena;
import dev.galena.bench.data.DashboardQueries;
import dev.galena.bench.harness.BenchQuery;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.LatencySamples;
import dev.galena.bench.harness.MarkdownReport;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.PeerComparison;
import dev.galena.bench.harness.RandomLiterals;
import dev.galena.bench.harness.ServerProcess;
import dev.galena.query.QueryResult;
import dev.galena.query.Route;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * What the server's worker process adds to a query: the time that the server reports, which leaves HTTP out, against that
 * of the same statement in this process.
 */
final class WorkerWorkload {
    private static final PeerComparison.Effort WARM_UP = new PeerComparison.Effort(3, 5_000, Duration.ofSeconds(5));
    private static final double TARGET_NANOS = 300_000;

    private WorkerWorkload() {}

    static void run(BenchRun bench) throws IOException {
        Path project = bench.orders().folder();
        List<List<String>> rows = new ArrayList<>();
        LatencySamples typical = new LatencySamples();
        try (Galena embedded = PeerComparison.serve(project);
                ServerProcess server = new ServerProcess(project)) {
            for (BenchQuery benchQuery : DashboardQueries.QUESTIONS) {
                RandomLiterals randomLiterals =
                        RandomLiterals.varied(benchQuery.name().hashCode());
                PeerComparison.settle(() -> {
                    String sql = randomLiterals.statement(benchQuery);
                    boolean here = embedded.query(sql).fromMemory();
                    return server.overHttp(sql).fromMemory() && here;
                });
                WARM_UP.repeat(() -> ask(benchQuery.sql().apply(randomLiterals), embedded, server, new Times()));
                Times times = new Times();
                PeerComparison.Effort.USUAL.repeat(
                        () -> ask(randomLiterals.statement(benchQuery), embedded, server, times));
                typical.add(Math.round(times.added().middleMean()));
                rows.add(List.of(
                        benchQuery.name(),
                        NumberText.count((long) times.rows().median()),
                        NumberText.time(times.embedded().middleMean()),
                        NumberText.time(
                                times.embedded().middleMean() + times.added().middleMean()),
                        NumberText.time(times.added().middleMean())));
            }
        }
        MarkdownReport report = bench.report();
        report.table(List.of("query", "rows", "in process", "through the worker", "added"), rows);
        report.atMost(
                "Worker: time added to the median dashboard query", typical.median(), TARGET_NANOS, NumberText::time);
        report.atMost("Worker: the most time added to one", typical.percentile(100), TARGET_NANOS, NumberText::time);
    }

    private record Times(LatencySamples embedded, LatencySamples added, LatencySamples rows) {
        Times() {
            this(new LatencySamples(), new LatencySamples(), new LatencySamples());
        }
    }

    private static void ask(String sql, Galena embedded, ServerProcess server, Times times) {
        QueryResult here = embedded.query(sql);
        ServerProcess.Reply there = server.overHttp(sql);
        there.result().requireSameRows(PeerComparison.requireRoute(here, Route.CUBE, sql), sql);
        times.embedded().add(here.elapsed().toNanos());
        times.added().add(there.nanos() - here.elapsed().toNanos());
        times.rows().add(here.rows().size());
    }
}
