package dev.galena.server.kylin;

import dev.galena.model.Model;
import dev.galena.server.auth.Role;
import dev.galena.server.auth.User;
import dev.galena.server.format.JsonObject;
import dev.galena.server.http.HttpResponses;
import dev.galena.server.http.RequestAuthenticator;
import dev.galena.server.http.RouteAccess;
import dev.galena.server.http.RouteRegistry;
import dev.galena.server.http.UrlParameters;
import dev.galena.server.jobs.JobManager;
import dev.galena.server.project.ReloadingProject;
import dev.galena.server.project.ServerLimits;
import dev.galena.server.query.InspectionService;
import dev.galena.server.query.QueryService;
import dev.galena.server.query.Visibility;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

/** Registers the Kylin-compatible routes, and writes their errors in Kylin's format. */
public record KylinApi(
        ReloadingProject project,
        QueryService queries,
        InspectionService inspections,
        JobManager jobs,
        RequestAuthenticator authenticator,
        ServerLimits limits,
        Clock clock) {
    static final String PREFIX = "/kylin/api";
    static final String SCHEMA = "DEFAULT";
    private static final Set<Integer> STATUSES_KEPT = Set.of(401, 404, 413, 429);

    public void addTo(RouteRegistry routes) {
        // The first route that matches a path is taken.
        UnsupportedCalls.addTo(routes);
        Visibility visibility = new Visibility(project, queries);
        KylinCubes cubes = new KylinCubes(project, inspections, visibility, limits.queryTime());
        cubes.addTo(routes);
        new KylinDescriptions(project, inspections, queries, visibility).addTo(routes);
        new KylinTables(queries).addTo(routes);
        new KylinJobs(project, inspections, cubes, jobs, visibility, limits, clock).addTo(routes);
        new KylinQueries(queries, limits).addTo(routes);
        for (HandlerType method : List.of(HandlerType.GET, HandlerType.POST)) {
            routes.json(method, PREFIX + "/user/authentication", RouteAccess.READERS, this::authentication);
        }
        UnsupportedCalls.addFallbackTo(routes);
        routes.addErrorWriter(PREFIX, KylinApi::error);
    }

    /** Adds a route that any user may read. */
    static void get(RouteRegistry routes, String path, Function<Context, Object> reply) {
        routes.json(HandlerType.GET, PREFIX + path, RouteAccess.READERS, reply);
    }

    /** Kylin's objects have a name and a UUID. Here the name decides the UUID. */
    static JsonObject named(String name) {
        return new JsonObject().put("uuid", id(name)).put("name", name);
    }

    static String id(String name) {
        return UUID.nameUUIDFromBytes(Sql.fold(name).getBytes(StandardCharsets.UTF_8))
                .toString();
    }

    static String projectName(Model model) {
        return String.valueOf(model.directory().getFileName());
    }

    /** Zero stands for no limit. */
    static int limit(Context context) {
        int limit = UrlParameters.count(context, "limit", 0);
        return limit == 0 ? Integer.MAX_VALUE : limit;
    }

    private JsonObject authentication(Context context) {
        authenticator.issueCookie(context);
        User user = RequestAuthenticator.user(context);
        List<String> roles =
                user.role() == Role.OPERATOR ? List.of("ROLE_ADMIN", "ROLE_ANALYST") : List.of("ROLE_ANALYST");
        return new JsonObject()
                .put(
                        "userDetails",
                        new JsonObject()
                                .put("username", user.name())
                                .put("authorities", roles, role -> new JsonObject().put("authority", role))
                                .put("enabled", true));
    }

    /** Most statuses become 500, because kylinpy shows the error's message for that status and not for the others. */
    private static void error(Context context, GalenaException fault) {
        int status = HttpResponses.status(fault);
        context.status(STATUSES_KEPT.contains(status) || fault.code() == ErrorCode.FORBIDDEN ? status : 500);
        HttpResponses.json(
                context,
                new JsonObject()
                        .put("code", "999")
                        .put("data", null)
                        .put("msg", fault.getMessage())
                        .put("exception", fault.getMessage())
                        .put("url", context.url()));
    }
}
