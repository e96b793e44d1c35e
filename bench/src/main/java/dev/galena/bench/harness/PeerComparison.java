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
    private static final int SETTLED_RUNS = 40;
    private static final Duration LONGEST_SETTLING = Duration.ofSeconds(90);
    private static final Duration PAUSE = Duration.ofMillis(100);

    private final Path project;
    private final Route route;
    private final Effort effort;
    private final boolean serving;
    private final Galena galena;

    /** How long to time a question: so many runs, but no more than the fewest once the time is up. */
    public record Effort(int fewest, int runs, Duration time) {
        public static final Effort USUAL = new Effort(10, 300, Duration.ofSeconds(3));

        Effort warmUp() {
            return new Effort(fewest / 3, runs / 3, time.dividedBy(3));
        }

        public void repeat(Runnable work) {
            long start = System.nanoTime();
            for (int run = 0; run < fewest || (run < runs && System.nanoTime() - start < time.toNanos()); run++) {
                work.run();
            }
        }
    }

    public PeerComparison(Path project, Route route, Effort effort) {
        this(project, route, effort, true);
    }

    /** Without serving, every query is planned and reads the files, as a command's does. */
    public PeerComparison(Path project, Route route, Effort effort, boolean serving) {
        this.serving = serving;
        this.project = project;
        this.route = route;
        this.effort = effort;
        galena = serving ? serve(project) : Galena.open(project);
    }

    public static Galena serve(Path project) {
        return Galena.open(project, Galena.Options.DEFAULT.withServing(true));
    }

    public static ComparableResult requireRoute(QueryResult answer, Route route, String sql) {
        if (answer.route() != route) {
            throw new IllegalStateException("Route " + answer.route().word() + " instead of " + route.word() + " for "
                    + sql + ": " + answer.plan().blocks());
        }
        return ComparableResult.of(answer);
    }

    /** The reference answers every statement, turn about with Galena. The slow peers answer a few. */
    public QueryTimings run(BenchQuery benchQuery, Peer reference, List<Peer> slowPeers) {
        long seed = benchQuery.name().hashCode();
        RandomLiterals randomLiterals = RandomLiterals.varied(seed);
        RandomLiterals early = RandomLiterals.varied(seed + 2);
        double settling = serving && route != Route.SOURCE
                ? settle(() -> galena.query(early.statement(benchQuery)).fromMemory())
                : 0;
        effort.warmUp().repeat(() -> check(randomLiterals.statement(benchQuery), reference));
        int earlierRepeats = randomLiterals.repeats();
        LatencySamples ours = new LatencySamples();
        LatencySamples theirs = new LatencySamples();
        effort.repeat(() -> ask(randomLiterals.statement(benchQuery), ours, reference, theirs));
        BenchRun.progress(benchQuery.name() + ": " + NumberText.time(ours.median()) + ", " + reference.name() + " "
                + NumberText.time(theirs.median()));

        RandomLiterals typical = RandomLiterals.typical(seed + 1);
        Map<String, LatencySamples> peers = new LinkedHashMap<>();
        for (int run = 0; run < SLOW_RUNS && !slowPeers.isEmpty(); run++) {
            String sql = typical.statement(benchQuery);
            ComparableResult answer = requireRoute(galena.query(sql), route, sql);
            for (Peer peer : slowPeers) {
                LatencySamples samples = peers.computeIfAbsent(peer.name(), name -> new LatencySamples());
                answer.requireSame(samples.time(() -> peer.answer().apply(sql)), sql);
            }
        }
        double cold = cold(typical.statement(benchQuery), reference);
        return new QueryTimings(
                benchQuery.name(), ours, cold, settling, theirs, peers, randomLiterals.repeats() - earlierRepeats);
    }

    /** Asks until the cuboids are in memory, and returns how long it was until the last answer from the files. */
    public static double settle(BooleanSupplier askWhetherFromMemory) {
        long start = System.nanoTime();
        long settledAfter = 0;
        int fromMemory = 0;
        while (fromMemory < SETTLED_RUNS && settledAfter < LONGEST_SETTLING.toNanos()) {
            if (askWhetherFromMemory.getAsBoolean()) {
                fromMemory++;
            } else {
                fromMemory = 0;
                settledAfter = System.nanoTime() - start;
                // Ever longer, so that these queries leave the cores to the loading.
                LockSupport.parkNanos(Math.max(PAUSE.toNanos(), settledAfter / 20));
            }
        }
        return (double) settledAfter;
    }

    /** Checks one statement without timing it. */
    public void check(String sql, Peer reference) {
        ask(sql, new LatencySamples(), reference, new LatencySamples());
    }

    private void ask(String sql, LatencySamples ours, Peer reference, LatencySamples theirs) {
        ComparableResult answer = requireRoute(ours.time(() -> galena.query(sql)), route, sql);
        answer.requireSameRows(theirs.time(() -> reference.answer().apply(sql)), sql);
    }

    private double cold(String sql, Peer reference) {
        LatencySamples first = new LatencySamples();
        try (Galena opened = serve(project)) {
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
