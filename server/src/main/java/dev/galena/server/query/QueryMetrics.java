package dev.galena.server.query;

import dev.galena.query.Answer;
import dev.galena.query.QueryPlan;
import dev.galena.query.Route;
import dev.galena.sql.GalenaException;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;

/** The Prometheus metrics of queries. */
final class QueryMetrics {
    private final MeterRegistry registry;
    private final Map<Route, Timer> times = new EnumMap<>(Route.class);
    private final DistributionSummary segments;
    private final Counter hits;

    QueryMetrics(MeterRegistry registry, Collection<?> running) {
        this.registry = registry;
        for (Route route : Route.values()) {
            times.put(
                    route,
                    Timer.builder("galena.queries")
                            .description("Answered queries, and the time to their first row")
                            .tag("route", route.word())
                            .serviceLevelObjectives(LongStream.of(1, 10, 100, 1_000, 10_000)
                                    .mapToObj(Duration::ofMillis)
                                    .toArray(Duration[]::new))
                            .register(registry));
        }
        segments = DistributionSummary.builder("galena.query.segments")
                .description("Segments read by each query that a cube served")
                .register(registry);
        hits = Counter.builder("galena.query.hits")
                .description("Queries in which cubes served every block that reads facts")
                .register(registry);
        Gauge.builder("galena.query.hit.ratio", this::hitRatio)
                .description("The share of queries since the start in which cubes served every block that reads facts")
                .register(registry);
        Gauge.builder("galena.queries.running", running::size)
                .description("Queries that are computing now")
                .register(registry);
    }

    void answered(Answer answer) {
        QueryPlan plan = answer.plan();
        Objects.requireNonNull(times.get(plan.route())).record(answer.elapsed());
        if (plan.countsAsHit()) {
            hits.increment();
        }
        if (plan.route() != Route.SOURCE) {
            segments.record(plan.blocks().stream()
                    .mapToInt(block -> block.segments().size())
                    .sum());
        }
    }

    GalenaException failed(GalenaException fault) {
        Counter.builder("galena.query.errors")
                .description("Queries that failed or were refused")
                .tag("code", fault.code().name())
                .register(registry)
                .increment();
        return fault;
    }

    private double hitRatio() {
        return hits.count()
                / (double) times.values().stream().mapToLong(Timer::count).sum();
    }
}
