package dev.galena.server.rest;

import dev.galena.Galena;
import dev.galena.lifecycle.CubeProfile;
import dev.galena.model.CubeDefinition;
import dev.galena.server.http.RequestAuthenticator;
import dev.galena.server.jobs.Job;
import dev.galena.server.jobs.JobManager;
import dev.galena.server.project.ReloadingProject;
import dev.galena.server.query.InspectionService;
import dev.galena.server.query.Visibility;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import io.javalin.http.Context;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** The gauges of cubes and jobs, which are read at each scrape. */
final class StatusMetrics {
    private static final String SCRAPE_TIMEOUT = "X-Prometheus-Scrape-Timeout-Seconds";
    private static final double SHARE_FOR_CUBES = 0.9;

    private final ReloadingProject project;
    private final InspectionService inspections;
    private final Visibility visibility;
    private final Duration timeLimit;
    private final PrometheusMeterRegistry registry;
    private final MultiGauge readable;
    private final Map<MultiGauge, ToLongFunction<CubeProfile>> gauges = new HashMap<>();

    StatusMetrics(
            ReloadingProject project,
            InspectionService inspections,
            JobManager jobs,
            PrometheusMeterRegistry registry,
            Visibility visibility,
            Duration timeLimit) {
        this.visibility = visibility;
        this.project = project;
        this.registry = registry;
        this.timeLimit = timeLimit;
        this.inspections = inspections;
        readable = MultiGauge.builder("galena.cube.up")
                .description("1 if the cube can be compared with its source")
                .register(registry);
        add(
                "freshness.lag.seconds",
                "From the end of the newest built period to the end of the newest source period",
                cube -> cube.freshness().lag().toSeconds());
        add(
                "stale.periods",
                "Built periods that are behind the source or the model",
                cube -> cube.freshness().stalePeriods());
        add(
                "unbuilt.periods",
                "Periods with source rows and no segment",
                cube -> cube.freshness().unbuiltPeriods());
        add(
                "damaged.periods",
                "Periods whose stored files or values were found wrong, and are not repaired",
                cube -> cube.freshness().damagedPeriods());
        add(
                "frozen.periods",
                "Sealed periods that have lost part of their source",
                cube -> cube.freshness().frozenPeriods());
        add("segments", "Live segments", cube -> cube.listing().segments().size());
        add("bytes", "The size of the cube's files", CubeProfile::bytes);
        for (Job.Status status : List.of(Job.Status.PENDING, Job.Status.RUNNING)) {
            Gauge.builder("galena.jobs.active", () -> jobs.count(status))
                    .description("Jobs that have not ended")
                    .tag("status", status.word())
                    .register(registry);
        }
        Gauge.builder("galena.model.refused", () -> project.refusedEdit().isPresent() ? 1 : 0)
                .description("1 while an invalid edit of galena.yaml keeps an older model in use")
                .register(registry);
        new JvmMemoryMetrics().bindTo(registry);
        new UptimeMetrics().bindTo(registry);
    }

    private void add(String name, String description, ToLongFunction<CubeProfile> value) {
        gauges.put(
                MultiGauge.builder("galena.cube." + name)
                        .description(description)
                        .register(registry),
                value);
    }

    String scrape(Context context) {
        if (!visibility.readsEverything(RequestAuthenticator.user(context))) {
            throw new GalenaException(
                    ErrorCode.FORBIDDEN,
                    "The metrics tell of all cubes. Put this user in a group that may read every table whole.");
        }
        List<String> names =
                project.model().cubes().stream().map(CubeDefinition::name).toList();
        return render(inspections.startAll(names, waitTime(context), Galena::profile).entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, cube -> await(cube.getValue()))));
    }

    /**
     * Waits less than the scrape timeout that Prometheus sends, so that one slow cube does not fail the whole scrape.
     */
    private Duration waitTime(Context context) {
        return Optional.ofNullable(context.header(SCRAPE_TIMEOUT))
                .filter(seconds -> seconds.matches("\\d{1,9}(\\.\\d+)?"))
                .map(seconds -> Duration.ofMillis((long) (Double.parseDouble(seconds) * 1000 * SHARE_FOR_CUBES)))
                .filter(asked -> asked.compareTo(timeLimit) < 0)
                .orElse(timeLimit);
    }

    private synchronized String render(Map<String, Optional<CubeProfile>> cubes) {
        readable.register(
                cubes.entrySet().stream()
                        .map(cube -> row(cube.getKey(), cube.getValue().isPresent() ? 1 : 0))
                        .toList(),
                true);
        gauges.forEach((gauge, value) -> gauge.register(
                cubes.values().stream()
                        .flatMap(Optional::stream)
                        .map(cube -> row(cube.definition().name(), value.applyAsLong(cube)))
                        .toList(),
                true));
        return registry.scrape();
    }

    private static Optional<CubeProfile> await(Supplier<CubeProfile> profile) {
        try {
            return Optional.of(profile.get());
        } catch (GalenaException unreadable) {
            return Optional.empty();
        }
    }

    private static MultiGauge.Row<?> row(String cube, long value) {
        return MultiGauge.Row.of(Tags.of("cube", cube), value);
    }
}
