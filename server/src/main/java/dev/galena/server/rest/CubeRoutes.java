package dev.galena.server.rest;

import static io.javalin.http.HandlerType.GET;

import dev.galena.Galena;
import dev.galena.catalog.Event;
import dev.galena.catalog.QueryLog;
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
import dev.galena.server.query.Visibility;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import io.javalin.http.Context;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** The read-only routes for cubes: their status, segments, history, advice and query statistics. */
record CubeRoutes(
        ReloadingProject project,
        InspectionService inspections,
        JobScheduler scheduler,
        RecentStatements recent,
        Visibility visibility,
        ServerLimits limits) {
    /** A history grows without bound, and its response is built in memory. */
    private static final int MAX_EVENTS = 100_000;

    void addTo(RouteRegistry routes) {
        get(routes, "/api/cubes", (context, user) -> overview(user));
        get(routes, "/api/cubes/{cube}", (context, user) -> detail(user, cube(context)));
        get(routes, "/api/cubes/{cube}/segments", (context, user) -> {
            String name = cube(context).name();
            return ReportJson.of(visibility.segments(user, () -> inspections.segments(name)));
        });
        get(routes, "/api/cubes/{cube}/stored", (context, user) -> stored(user, cube(context)));
        get(routes, "/api/queries", (context, user) -> queries(user).json(recent.byShape(user)));
        getUnlimited(routes, "/api/cubes/{cube}/history", (context, user) -> history(context));
        getUnlimited(routes, "/api/cubes/{cube}/advice", (context, user) -> advice(context.pathParam("cube"), user));
        getUnlimited(
                routes,
                "/api/check",
                (context, user) -> inspections.analyzeProject(
                        galena -> ReportJson.of(galena.checkWithStoredCopies(), galena.checkAccess())));
    }

    private static void get(RouteRegistry routes, String path, BiFunction<Context, User, JsonObject> reply) {
        routes.json(
                GET, path, RouteAccess.READERS, context -> reply.apply(context, RequestAuthenticator.user(context)));
    }

    private void getUnlimited(RouteRegistry routes, String path, BiFunction<Context, User, JsonObject> reply) {
        get(routes, path, (context, user) -> {
            visibility.requireUnlimited(user);
            return reply.apply(context, user);
        });
    }

    private CubeDefinition cube(Context context) {
        return visibility.requireCube(RequestAuthenticator.user(context), context.pathParam("cube"));
    }

    private QueryLogSummary queries(User user) {
        List<QueryLog.Entry> entries = project.use(Galena::queryLog);
        return visibility.isLimited(user)
                ? QueryLogSummary.ofReader(
                        entries,
                        user.name(),
                        visibility.cubes(user).stream()
                                .map(CubeDefinition::name)
                                .toList())
                : new QueryLogSummary(entries);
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

    private JsonObject overview(User user) {
        Model model = project.model();
        List<CubeDefinition> cubes = visibility.cubes(user);
        Map<String, Supplier<CubeProfile>> profiles = inspections.startAll(
                cubes.stream().map(CubeDefinition::name).toList(), limits.queryTime(), Galena::profile);
        QueryLogSummary queries = queries(user);
        return new JsonObject()
                .put("project", String.valueOf(model.directory().getFileName()))
                .put("zone", model.zone().getId())
                .put("refused_edit", project.refusedEdit().filter(why -> !visibility.isLimited(user)))
                .put("cubes", cubes, cube -> {
                    try {
                        return summary(
                                user,
                                visibility.profile(user, Objects.requireNonNull(profiles.get(cube.name()))),
                                queries);
                    } catch (GalenaException fault) {
                        return JsonObject.error(fault).putAll(identity(user, cube));
                    }
                });
    }

    private JsonObject identity(User user, CubeDefinition cube) {
        JsonObject json = new JsonObject()
                .put("name", cube.name())
                .put("description", cube.description())
                .put("grain", cube.time().grain().word());
        return visibility.isLimited(user) ? json.put("limited", true) : json;
    }

    private Optional<String> lastChange(User user, String cube) {
        return visibility.isLimited(user)
                ? Optional.empty()
                : project.use(galena -> galena.history(cube, 1)).stream()
                        .map(Event::at)
                        .findFirst();
    }

    /** What can be said of a cube without reading its source. */
    private JsonObject stored(User user, CubeDefinition cube) {
        return identity(user, cube)
                .put("changed_at", lastChange(user, cube.name()))
                .putAll(ReportJson.of(
                        visibility.segments(user, () -> project.use(galena -> galena.storedSegments(cube.name())))));
    }

    private JsonObject summary(User user, CubeProfile cube, QueryLogSummary queries) {
        CubeDefinition definition = cube.definition();
        CubeProfile.Freshness freshness = cube.freshness();
        return identity(user, definition)
                .put("changed_at", lastChange(user, definition.name()))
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

    private JsonObject detail(User user, CubeDefinition definition) {
        CubeProfile cube = visibility.profile(user, () -> inspections.profile(definition.name()));
        List<Queryable.Measure> measures = visibility.isLimited(user)
                ? visibility.view(user, definition.name()).measures()
                : cube.definition().measures().stream()
                        .map(measure -> Queryable.Measure.of(
                                measure, !cube.storedMeasures().contains(measure)))
                        .toList();
        QueryLogSummary queries = queries(user);
        Map<Set<String>, Long> hits = queries.hitsByCuboid(cube);
        return summary(user, cube, queries)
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
                .put("measures", measures, MeasureJson::of)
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
