package dev.galena.bench.harness;

import dev.galena.Galena;
import dev.galena.query.QueryResult;
import dev.galena.query.Route;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Times Galena in this process on one project, and checks each of its answers and their route. */
public final class PeerComparison implements AutoCloseable {
    private final Route route;
    private final RunLimits limits;
    private final long opened = System.nanoTime();
    private final Galena galena;
    private final WarmUp warmUp = new WarmUp(sql -> ask(sql).isFromMemory());

    public PeerComparison(Path project, Route route, RunLimits limits) {
        this(project, route, limits, true);
    }

    /** Without serving, every query is planned and reads the files, as a command's does. */
    public PeerComparison(Path project, Route route, RunLimits limits, boolean serving) {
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

    /** Waits until the queries are answered from memory, and then warms the JVM up on all of them. */
    public void prepare(List<BenchQuery> queries, MarkdownReport report) {
        warmUp.awaitInMemory(queries, opened, report);
        warmUp.repeat(queries, limits);
    }

    /** Asks a query as often as {@link #run} would, with statements that are never timed. */
    public void warmUp(BenchQuery query) {
        warmUp.repeat(List.of(query), limits);
    }

    /** Times a query. The reference answers every statement, in turn with Galena. */
    public QueryTimings run(BenchQuery query, Peer reference, List<PeerSample> slowPeers) {
        warmUp.repeat(List.of(query), limits.warmUp());
        QueryTimings timings = QueryTimings.measure(
                query, RandomLiterals.varied(query.name().hashCode()), limits, this::ask, reference);
        Function<String, ComparableResult> answer = sql -> ask(sql).result();
        slowPeers.forEach(sample -> sample.requireSame(answer));
        return timings.withPeers(slowPeers);
    }

    /** Checks one statement without timing it. */
    public void check(String sql, Peer reference) {
        ask(sql).result().requireSameRows(reference.answer().apply(sql), sql);
    }

    private TimedAnswer ask(String sql) {
        long start = System.nanoTime();
        QueryResult answer = galena.query(sql);
        long nanos = System.nanoTime() - start;
        return new TimedAnswer(requireRoute(answer, route, sql), Optional.of(answer.fromMemory()), nanos);
    }

    @Override
    public void close() {
        galena.close();
    }
}
