package dev.galena.bench.workload;

import dev.galena.Galena;
import dev.galena.bench.data.DashboardQueries;
import dev.galena.bench.data.OrdersData;
import dev.galena.bench.data.OrdersProject;
import dev.galena.bench.data.OrdersSummary;
import dev.galena.bench.data.SharedProjects;
import dev.galena.bench.harness.BenchQuery;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.ComparableResult;
import dev.galena.bench.harness.LatencySamples;
import dev.galena.bench.harness.MarkdownReport;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.Peer;
import dev.galena.bench.harness.PeerComparison;
import dev.galena.bench.harness.RandomLiterals;
import dev.galena.bench.harness.WarmUp;
import dev.galena.query.Route;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Eight clients that ask dashboard queries without a pause, first alone and then while a sync adds days. */
final class ConcurrentWorkload {
    private static final int CLIENTS = 8;
    private static final int STATEMENTS_PER_QUERY = 50;
    private static final int NEW_DAYS = 2;
    private static final double MAX_P99_NANOS = 50e6;

    private record Expected(String sql, ComparableResult result) {}

    private record Phase(String name, LatencySamples samples, int errors, long nanos) {
        List<String> row() {
            return List.of(
                    name,
                    NumberText.time(nanos),
                    NumberText.count(samples.count()),
                    NumberText.count(errors),
                    NumberText.time(samples.median()),
                    NumberText.time(samples.percentile(99)));
        }
    }

    private ConcurrentWorkload() {}

    static void run(BenchRun bench, SharedProjects projects) throws IOException {
        OrdersProject project = projects.orders();
        List<Expected> statements = statements(bench, RandomLiterals.varied(1));
        List<Expected> warmUp = statements(bench, RandomLiterals.warmUp(1));
        long opened = System.nanoTime();
        Phase alone;
        Phase syncing;
        try (Galena galena = PeerComparison.openServing(project.folder())) {
            new WarmUp(sql -> galena.query(sql).fromMemory())
                    .awaitInMemory(DashboardQueries.ALL, opened, bench.report());
            phase("warm-up", galena, warmUp, () -> pause(3));
            alone = phase("alone", galena, statements, () -> pause(5));
            project.orders().write(project.data(), OrdersData.DAYS, OrdersData.DAYS + NEW_DAYS);
            long rows = NEW_DAYS * project.orders().rowsPerDay();
            syncing = phase("during a sync", galena, statements, () -> BuildWorkload.requireRows(galena.sync(), rows));
        } finally {
            for (int day = OrdersData.DAYS; day < OrdersData.DAYS + NEW_DAYS; day++) {
                Files.delete(OrdersData.clearDay(project.data(), day).getParent());
            }
            project.sync();
        }
        MarkdownReport report = bench.report();
        report.table(
                List.of("8 clients", "for", "queries", "errors", "median", "p99"), List.of(alone.row(), syncing.row()));
        report.atMost("8 clients: errors", alone.errors + syncing.errors, 0, errors -> NumberText.count((long) errors));
        for (Phase phase : List.of(alone, syncing)) {
            report.atMost(
                    "8 clients: p99 " + phase.name, phase.samples.percentile(99), MAX_P99_NANOS, NumberText::time);
        }
        report.note("The timed queries repeat " + statements.size() + " statements, none of which the warm-up asked.");
    }

    /** Answers are worked out beforehand, so that checking them takes no core from the clients. */
    private static List<Expected> statements(BenchRun bench, RandomLiterals literals) throws IOException {
        List<Expected> statements = new ArrayList<>();
        try (OrdersSummary orders = new OrdersSummary(bench)) {
            for (BenchQuery query : DashboardQueries.ALL) {
                Peer summary = orders.summaryTable(query);
                Stream.generate(() -> literals.statement(query))
                        .limit(STATEMENTS_PER_QUERY)
                        .forEach(sql -> statements.add(
                                new Expected(sql, summary.answer().apply(sql))));
            }
        }
        return statements;
    }

    private static void pause(int seconds) {
        new CompletableFuture<Boolean>()
                .completeOnTimeout(true, seconds, TimeUnit.SECONDS)
                .join();
    }

    private static Phase phase(String name, Galena galena, List<Expected> statements, Runnable during) {
        AtomicBoolean done = new AtomicBoolean();
        AtomicInteger errors = new AtomicInteger();
        ExecutorService threads = Executors.newFixedThreadPool(CLIENTS);
        long start = System.nanoTime();
        List<CompletableFuture<LatencySamples>> clients = IntStream.range(0, CLIENTS)
                .mapToObj(client -> CompletableFuture.supplyAsync(
                        () -> runClient(galena, statements, new Random(client), done, errors), threads))
                .toList();
        LatencySamples all = new LatencySamples();
        try {
            during.run();
        } finally {
            done.set(true);
            threads.shutdown();
            clients.forEach(client -> all.addAll(client.join()));
        }
        return new Phase(name, all, errors.get(), System.nanoTime() - start);
    }

    private static LatencySamples runClient(
            Galena galena, List<Expected> statements, Random random, AtomicBoolean done, AtomicInteger errors) {
        LatencySamples samples = new LatencySamples();
        do {
            Expected expected = statements.get(random.nextInt(statements.size()));
            try {
                PeerComparison.requireRoute(samples.time(() -> galena.query(expected.sql)), Route.CUBE, expected.sql)
                        .requireSameRows(expected.result, expected.sql);
            } catch (GalenaException fault) {
                if (errors.incrementAndGet() == 1) {
                    fault.printStackTrace(System.err);
                }
            }
        } while (!done.get());
        return samples;
    }
}
