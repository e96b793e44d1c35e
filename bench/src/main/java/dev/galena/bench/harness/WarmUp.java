package dev.galena.bench.harness;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Asks statements that are never timed, to bring a newly opened project or server to its full speed. */
public final class WarmUp {
    private static final Duration MAX_LOAD_TIME = Duration.ofSeconds(30);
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
     * Waits until each of the queries is answered from memory, and reports how long that took.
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
    }

    /** Asks the queries in turn. A run is one statement of each. */
    public void repeat(List<BenchQuery> queries, RunLimits limits) {
        limits.repeat(() -> queries.forEach(query -> client.ask(literals.statement(query))));
    }
}
