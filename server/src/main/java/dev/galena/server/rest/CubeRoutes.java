package dev.galena.server.rest;

import static io.javalin.http.HandlerType.GET;

import dev.galena.Galena;
import dev.galena.catalog.Event;
import dev.galena.engine.Cancellation;
import dev.galena.lifecycle.CubeProfile;
import dev.galena.lifecycle.SegmentListing;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.model.CubeDefinition;
import dev.galena.model.Model;
import dev.galena.model.TableDefinition;
import dev.galena.query.Queryable;
import dev.galena.server.auth.Role;
import dev.galena.server.auth.User;
import dev.galena.server.format.AdviceJson;
import dev.galena.server.format.JsonObject;
import dev.galena.server.format.ReportJson;
import dev.galena.server.http.RequestAuthenticator;
import dev.galena.server.http.RouteAccess;
import dev.galena.server.http.RouteRegistry;
import dev.galena.server.http.UrlParameters;
import dev.galena.server.jobs.JobScheduler;
import dev.galena.server.project.ReloadingProject;
import dev.galena.server.project.ServerLimits;
import dev.galena.server.query.InspectionService;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import io.javalin.http.Context;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** The read-only routes for cubes: their status, segments, history, advice and query statistics. */
final class CubeRoutes {
    /** A history grows without bound, and its response is built in memory. */
    private static final int MAX_EVENTS = 100_000;

    private final ReloadingProject project;
    private final InspectionService inspections;
    private final ServerLimits limits;
    private final JobScheduler scheduler;
    private final RecentStatements recent;

    CubeRoutes(
            ReloadingProject project,
            InspectionService inspections,
            JobScheduler scheduler,
            RecentStatements recent,
            ServerLimits limits) {
        this.recent = recent;
        this.project = project;
        this.limits = limits;
        this.inspections = inspections;
        this.scheduler = scheduler;
    }

    void addTo(RouteRegistry routes) {
        get(routes, "/api/cubes", context -> overview());
        get(routes, "/api/cubes/{cube}", context -> detail(context.pathParam("cube")));
        get(
                routes,
                "/api/cubes/{cube}/segments",
                context -> ReportJson.of(inspections.segments(context.pathParam("cube"))));
        get(routes, "/api/cubes/{cube}/stored", context -> stored(context.pathParam("cube")));
        get(routes, "/api/cubes/{cube}/history", this::history);
        get(
                routes,
                "/api/cubes/{cube}/advice",
                context -> advice(context.pathParam("cube"), RequestAuthenticator.user(context)));
        get(routes, "/api/check", context -> ReportJson.of(inspections.analyzeProject(Galena::checkWithStoredCopies)));
        get(routes, "/api/queries", context -> queries().json(recent.byShape(RequestAuthenticator.user(context))));
    }

    private static void get(RouteRegistry routes, String path, Function<Context, JsonObject> reply) {
        routes.json(GET, path, RouteAccess.READERS, reply);
    }

    private QueryLogSummary queries() {
        return new QueryLogSummary(project.use(Galena::queryLog));
    }

    private JsonObject history(Context context) {
        int limit = (int) Math.min(limits.resultRows(), MAX_EVENTS);
        int wanted = Math.min(UrlParameters.count(context, "last", Integer.MAX_VALUE), limit + 1);
        List<Event> events = project.use(galena -> galena.history(context.pathParam("cube"), wanted));
        if (events.size() > limit) {
            throw new GalenaException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "The history has more than " + limit
                            + " changes, which is the limit. Ask for the latest with ?last=" + limit
                            + ", or run `galena history`.");
        }
        return ReportJson.history(events);
    }

    private JsonObject advice(String cube, User user) {
        return AdviceJson.of(
                inspections.analyze(
                        cube,
                        galena -> galena.advise(
                                cube, false, UpdateOptions.defaults().withCancellation(Cancellation.current()))),
                false,
                user.role() == Role.OPERATOR);
    }

    private JsonObject overview() {
        Model model = project.model();
        List<String> names = model.cubes().stream().map(CubeDefinition::name).toList();
        Map<String, Supplier<CubeProfile>> profiles = inspections.startAll(names, limits.queryTime(), Galena::profile);
        QueryLogSummary queries = queries();
        return new JsonObject()
                .put("project", String.valueOf(model.directory().getFileName()))
                .put("zone", model.zone().getId())
                .put("refused_edit", project.refusedEdit())
                .put("cubes", List.copyOf(profiles.entrySet()), cube -> {
                    try {
                        return summary(cube.getValue().get(), queries);
                    } catch (GalenaException fault) {
                        return JsonObject.error(fault).putAll(identity(model.requireCube(cube.getKey())));
                    }
                });
    }

    private static JsonObject identity(CubeDefinition cube) {
        return new JsonObject()
                .put("name", cube.name())
                .put("description", cube.description())
                .put("grain", cube.time().grain().word());
    }

    private Optional<String> lastChange(String cube) {
        return project.use(galena -> galena.history(cube, 1)).stream()
                .map(Event::at)
                .findFirst();
    }

    /** What can be said of a cube without reading its source. */
    private JsonObject stored(String name) {
        return identity(project.model().requireCube(name))
                .put("changed_at", lastChange(name))
                .putAll(ReportJson.of(project.<SegmentListing>use(galena -> galena.storedSegments(name))));
    }

    private JsonObject summary(CubeProfile cube, QueryLogSummary queries) {
        CubeDefinition definition = cube.definition();
        CubeProfile.Freshness freshness = cube.freshness();
        return identity(definition)
                .put("changed_at", lastChange(definition.name()))
                .put("built_until", freshness.builtUntil())
                .put("source_until", freshness.sourceUntil())
                .put("lag_seconds", freshness.lag().toSeconds())
                .put("stale_periods", freshness.stalePeriods())
                .put("unbuilt_periods", freshness.unbuiltPeriods())
                .put("damaged_periods", freshness.damagedPeriods())
                .put("frozen_periods", freshness.frozenPeriods())
                .put("bytes", cube.bytes())
                .put("source_bytes", cube.sourceBytes())
                .put(
                        "source_rows",
                        cube.listing().segments().stream()
                                .mapToLong(SegmentListing.Entry::sourceRows)
                                .sum())
                .put("hits", queries.hits(definition.name()))
                .put("misses", queries.misses(cube))
                .put(
                        "schedule",
                        List.copyOf(definition.policy().schedule().entrySet()),
                        entry -> new JsonObject()
                                .put("task", entry.getKey().word())
                                .put("cron", entry.getValue().cron())
                                .put(
                                        "next",
                                        scheduler
                                                .next(definition.name(), entry.getKey())
                                                .map(Instant::toString)))
                .putAll(ReportJson.of(cube.listing()));
    }

    private JsonObject detail(String name) {
        CubeProfile cube = inspections.profile(name);
        QueryLogSummary queries = queries();
        Map<Set<String>, Long> hits = queries.hitsByCuboid(cube);
        return summary(cube, queries)
                .put(
                        "dimensions",
                        cube.dimensions(),
                        dimension -> new JsonObject()
                                .put("name", dimension.name())
                                .put("type", dimension.type().name())
                                .put("sql", dimension.sql())
                                .put("aliases", dimension.aliases())
                                .put("derived", dimension.derived())
                                .put("description", dimension.description()))
                .put("time_sql", cube.timeSql())
                .put(
                        "measures",
                        cube.definition().measures(),
                        measure -> MeasureJson.of(Queryable.Measure.of(
                                measure, !cube.storedMeasures().contains(measure))))
                .put(
                        "tables",
                        cube.tables(),
                        table -> new JsonObject()
                                .put("alias", table.alias())
                                .put("table", table.table())
                                .put(
                                        "description",
                                        project.model().table(table.table()).flatMap(TableDefinition::description))
                                .put("parents", table.parents())
                                .put("condition", table.condition()))
                .put(
                        "cuboids",
                        cube.cuboids(),
                        cuboid -> new JsonObject()
                                .put("dimensions", cuboid.dimensions())
                                .put("rows", cuboid.rows())
                                .put("bytes", cuboid.bytes())
                                .put("hits", hits.getOrDefault(Set.copyOf(cuboid.dimensions()), 0L)));
    }
}
