package dev.galena.bench.workload;

import com.fasterxml.jackson.databind.JsonNode;
import dev.galena.bench.data.OrdersData;
import dev.galena.bench.data.SoakData;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.ChildProcess;
import dev.galena.bench.harness.ComparableResult;
import dev.galena.bench.harness.MachineInfo;
import dev.galena.bench.harness.MarkdownReport;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.ServerProcess;
import dev.galena.query.Route;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A server under 32 clients, while days arrive, merge and expire. */
final class SoakWorkload {
    private static final int CLIENTS = 32;
    private static final int QUARTERS = 4;
    private static final Duration LENGTH = Duration.ofMinutes(10);
    private static final Duration BETWEEN_DAYS = Duration.ofSeconds(3);

    private final SoakData days;
    private final ServerProcess server;
    private final LongAdder answers = new LongAdder();
    private final AtomicInteger faults = new AtomicInteger();
    private final Map<String, Integer> changes = new TreeMap<>();
    private volatile boolean done;

    private SoakWorkload(SoakData days, ServerProcess server) {
        this.days = days;
        this.server = server;
    }

    static void run(BenchRun bench) throws IOException {
        Path project = bench.project("soak", OrdersData.WITH_USERS + "    retention: " + SoakData.KEPT_DAYS + "d\n");
        SoakData days = new SoakData(project.resolve("data"));
        while (days.count() < SoakData.KEPT_DAYS) {
            days.addDay();
        }
        try (ServerProcess server = new ServerProcess(project)) {
            server.sync("sales");
            new SoakWorkload(days, server).soak(bench.scaled(LENGTH.toNanos()), bench.report());
        }
    }

    private void soak(long nanos, MarkdownReport report) throws IOException {
        List<Thread> clients = IntStream.range(0, CLIENTS)
                .mapToObj(number -> new Thread(() -> runClient(number)))
                .toList();
        List<List<String>> rows = new ArrayList<>();
        List<Long> resident = new ArrayList<>();
        long start = System.nanoTime();
        try {
            clients.forEach(Thread::start);
            for (int quarter = 1; quarter <= QUARTERS; quarter++) {
                addDaysUntil(start + nanos * quarter / QUARTERS);
                resident.add(residentMemory());
                rows.add(List.of(
                        NumberText.time(System.nanoTime() - start),
                        NumberText.count(days.count()),
                        NumberText.count(answers.sum()),
                        NumberText.bytes(resident.get(quarter - 1)),
                        NumberText.bytes(liveHeap())));
            }
        } finally {
            done = true;
            while (clients.stream().anyMatch(Thread::isAlive)) {
                LockSupport.parkNanos(BETWEEN_DAYS.toNanos() / 30);
            }
        }
        report.table(List.of("after", "days", "right answers", "resident memory", "live heap"), rows);
        report.note("Ranges " + changes + ". Queries by route "
                + Stream.of(Route.values()).collect(Collectors.toMap(Route::word, server::queryCount)) + ".");
        report.atMost("Soak: errors and wrong answers", faults.get(), 0, count -> NumberText.count((long) count));
        report.atMost(
                "Soak: resident memory at the end against halfway",
                (double) resident.get(QUARTERS - 1) / resident.get(1),
                1.1,
                NumberText::ratio);
    }

    private void addDaysUntil(long end) throws IOException {
        while (end - System.nanoTime() > 0) {
            long next = System.nanoTime() + BETWEEN_DAYS.toNanos();
            days.addDay();
            JsonNode report = server.sync("sales");
            List.of("built", "merged", "expired")
                    .forEach(action -> changes.merge(action, report.path(action).size(), Integer::sum));
            LockSupport.parkNanos(next - System.nanoTime());
        }
    }

    /** Even clients use HTTP, and odd ones PostgreSQL's protocol. */
    private void runClient(int client) {
        Random random = new Random(client);
        try (Connection postgres = client % 2 == 0 ? null : server.connect()) {
            while (!done) {
                try {
                    SoakData.Check check = days.randomCheck(random);
                    check.test()
                            .accept(
                                    postgres == null
                                            ? server.queryOverHttp(check.sql()).result()
                                            : ComparableResult.of(postgres, check.sql()));
                    answers.increment();
                } catch (RuntimeException fault) {
                    countFault(fault);
                }
            }
        } catch (SQLException fault) {
            countFault(fault);
        }
    }

    private void countFault(Exception fault) {
        if (faults.incrementAndGet() <= 3) {
            fault.printStackTrace(System.err);
        }
    }

    private long residentMemory() throws IOException {
        long bytes = 0;
        for (long pid : server.pids()) {
            bytes += MachineInfo.residentMemory(pid).orElseThrow();
        }
        return bytes;
    }

    /**
     * The live heap of the server and its worker. A class histogram forces a full collection, and its last number is
     * the total.
     */
    private long liveHeap() throws IOException {
        long bytes = 0;
        for (long pid : server.pids()) {
            String histogram = ChildProcess.output(List.of(
                            Path.of(System.getProperty("java.home"), "bin", "jcmd")
                                    .toString(),
                            String.valueOf(pid),
                            "GC.class_histogram"))
                    .strip();
            bytes += Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
        }
        return bytes;
    }
}
