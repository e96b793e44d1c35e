package dev.galena.bench.harness;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Asks statements that are never timed, to bring a newly opened project or server to its full speed. */
public final class WarmUp {
    private static final Duration MAX_LOAD_TIME = Duration.ofSeconds(30);
    private static final Duration MAX_BUSY_TIME = Duration.ofMinutes(2);
    private static final Duration PAUSE = Duration.ofMillis(200);

    private final RandomLiterals literals = RandomLiterals.warmUp(1);
    private final Client client;

    /** Runs a statement, and returns whether it was answered from memory. */
    @FunctionalInterface
    public interface Client {
        boolean ask(String sql);
    }

    public WarmUp(Client client) {
        this.client = client;
    }

    /**
     * Waits until each of the queries is answered from memory, and reports how long that took. Then it waits for
     * the other cuboids, whose loading would take the cores from the timed statements.
     *
     * @param opened the {@link System#nanoTime} at which the project was opened
     */
    public void awaitInMemory(List<BenchQuery> queries, long opened, MarkdownReport report) {
        for (BenchQuery query : queries) {
            while (!client.ask(literals.statement(query))) {
                if (System.nanoTime() - opened > MAX_LOAD_TIME.toNanos()) {
                    report.note("\"" + query.name() + "\" was not answered from memory within "
                            + NumberText.time(MAX_LOAD_TIME.toNanos()) + " of opening the project.");
                    return;
                }
                // The pause leaves the cores free for loading.
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        }
        report.note("Each query had been answered from memory " + NumberText.time(System.nanoTime() - opened)
                + " after opening the project.");
        awaitIdle();
    }

    /** Waits until this process and its children, such as a server, use less than a quarter of a core. */
    private static void awaitIdle() {
        long deadline = System.nanoTime() + MAX_BUSY_TIME.toNanos();
        Duration interval = PAUSE.multipliedBy(5);
        long used;
        do {
            long before = cpuNanos();
            LockSupport.parkNanos(interval.toNanos());
            used = cpuNanos() - before;
        } while (used > interval.toNanos() / 4 && System.nanoTime() - deadline < 0);
    }

    private static long cpuNanos() {
        return Stream.concat(
                        Stream.of(ProcessHandle.current()),
                        ProcessHandle.current().descendants())
                .flatMap(process -> process.info().totalCpuDuration().stream())
                .mapToLong(Duration::toNanos)
                .sum();
    }

    /** Asks the queries in turn. A run is one statement of each. */
    public void repeat(List<BenchQuery> queries, RunLimits limits) {
        limits.repeat(() -> queries.forEach(query -> client.ask(literals.statement(query))));
    }
}
