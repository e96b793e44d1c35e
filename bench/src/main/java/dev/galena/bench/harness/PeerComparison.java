package dev.galena.bench.harness;

import dev.galena.Galena;
import dev.galena.query.QueryResult;
import dev.galena.query.Route;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Times Galena and its peers on one project, and checks each of Galena's answers and its route. */
public final class PeerComparison implements AutoCloseable {
    public static final String PARQUET = "DuckDB on Parquet";
    public static final int SLOW_RUNS = 3;
    private static final int IN_MEMORY_RUNS = 40;
    private static final Duration MAX_LOAD_TIME = Duration.ofSeconds(90);
    private static final Duration PAUSE = Duration.ofMillis(100);

    private final Path project;
    private final Route route;
    private final RunLimits limits;
    private final boolean serving;
    private final Galena galena;

    /**
     * How often to run a query: at least {@code minRuns} times, and then until {@code maxRuns} or {@code maxTime} is
     * reached.
     */
    public record RunLimits(int minRuns, int maxRuns, Duration maxTime) {
        public static final RunLimits DEFAULT = new RunLimits(10, 300, Duration.ofSeconds(3));

        RunLimits warmUp() {
            return new RunLimits(minRuns / 3, maxRuns / 3, maxTime.dividedBy(3));
        }

        public void repeat(Runnable work) {
            long start = System.nanoTime();
            for (int run = 0;
                    run < minRuns || (run < maxRuns && System.nanoTime() - start < maxTime.toNanos());
                    run++) {
                work.run();
            }
        }
    }

    public PeerComparison(Path project, Route route, RunLimits limits) {
        this(project, route, limits, true);
    }

    /** Without serving, every query is planned and reads the files, as a command's does. */
    public PeerComparison(Path project, Route route, RunLimits limits, boolean serving) {
        this.serving = serving;
        this.project = project;
        this.route = route;
        this.limits = limits;
        galena = serving ? openServing(project) : Galena.open(project);
    }

    public static Galena openServing(Path project) {
        return Galena.open(project, Galena.Options.DEFAULT.withServing(true));
    }

    public static ComparableResult requireRoute(QueryResult answer, Route route, String sql) {
        if (answer.route() != route) {
            throw new IllegalStateException("Route " + answer.route().word() + " instead of " + route.word() + " for "
                    + sql + ": " + answer.plan().blocks());
        }
        return ComparableResult.of(answer);
    }

    /** Times a query. The reference answers every statement, in turn with Galena. The slow peers answer only a few. */
    public QueryTimings run(BenchQuery query, Peer reference, List<Peer> slowPeers) {
        long seed = query.name().hashCode();
        RandomLiterals literals = RandomLiterals.varied(seed);
        RandomLiterals early = RandomLiterals.varied(seed + 2);
        double inMemoryAfter = serving && route != Route.SOURCE
                ? awaitInMemory(() -> galena.query(early.statement(query)).fromMemory())
                : 0;
        limits.warmUp().repeat(() -> check(literals.statement(query), reference));
        int earlierRepeats = literals.repeats();
        LatencySamples ours = new LatencySamples();
        LatencySamples theirs = new LatencySamples();
        limits.repeat(() -> runAndCheck(literals.statement(query), ours, reference, theirs));
        BenchRun.progress(query.name() + ": " + NumberText.time(ours.median()) + ", " + reference.name() + " "
                + NumberText.time(theirs.median()));

        RandomLiterals typical = RandomLiterals.typical(seed + 1);
        Map<String, LatencySamples> peers = new LinkedHashMap<>();
        for (int run = 0; run < SLOW_RUNS && !slowPeers.isEmpty(); run++) {
            String sql = typical.statement(query);
            ComparableResult answer = requireRoute(galena.query(sql), route, sql);
            for (Peer peer : slowPeers) {
                LatencySamples samples = peers.computeIfAbsent(peer.name(), name -> new LatencySamples());
                answer.requireSame(samples.time(() -> peer.answer().apply(sql)), sql);
            }
        }
        double cold = timeColdQuery(typical.statement(query), reference);
        return new QueryTimings(
                query.name(), ours, cold, inMemoryAfter, theirs, peers, literals.repeats() - earlierRepeats);
    }

    /**
     * Repeats a query until it is steadily answered from memory. Returns the nanoseconds until its last answer from the
     * files.
     *
     * @param runQuery runs the query once, and returns whether it was answered from memory
     */
    public static double awaitInMemory(BooleanSupplier runQuery) {
        long start = System.nanoTime();
        long loadTime = 0;
        int fromMemory = 0;
        while (fromMemory < IN_MEMORY_RUNS && loadTime < MAX_LOAD_TIME.toNanos()) {
            if (runQuery.getAsBoolean()) {
                fromMemory++;
            } else {
                fromMemory = 0;
                loadTime = System.nanoTime() - start;
                // The pause grows, so that these queries leave the cores free for loading.
                LockSupport.parkNanos(Math.max(PAUSE.toNanos(), loadTime / 20));
            }
        }
        return (double) loadTime;
    }

    /** Checks one statement without timing it. */
    public void check(String sql, Peer reference) {
        runAndCheck(sql, new LatencySamples(), reference, new LatencySamples());
    }

    private void runAndCheck(String sql, LatencySamples ours, Peer reference, LatencySamples theirs) {
        ComparableResult answer = requireRoute(ours.time(() -> galena.query(sql)), route, sql);
        answer.requireSameRows(theirs.time(() -> reference.answer().apply(sql)), sql);
    }

    private double timeColdQuery(String sql, Peer reference) {
        LatencySamples first = new LatencySamples();
        try (Galena opened = openServing(project)) {
            requireRoute(first.time(() -> opened.query(sql)), route, sql)
                    .requireSameRows(reference.answer().apply(sql), sql);
        }
        return first.median();
    }

    @Override
    public void close() {
        galena.close();
    }
}
