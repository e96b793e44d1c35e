package dev.galena.server.kylin;

import dev.galena.server.http.RouteAccess;
import dev.galena.server.http.RouteRegistry;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.util.List;

/** Answers the calls of Kylin that have no meaning here with the reason, and with what to do instead. */
final class UnsupportedCalls {
    private static final List<Group> GROUPS = List.of(
            new Group(
                    "A cube is always enabled, also while it is built or changed. Leave the call out.",
                    "PUT /cubes/{name}/enable",
                    "PUT /cubes/{name}/disable"),
            new Group(
                    "A range can be built again without a purge. To remove data, delete its segments, or run `galena drop`.",
                    "PUT /cubes/{name}/purge"),
            new Group(
                    "Cubes, models and tables are defined in galena.yaml. Edit that file, and the server reloads it.",
                    "POST /cubes",
                    "PUT /cubes",
                    "DELETE /cubes/{name}",
                    "PUT /cubes/{name}/clone",
                    "POST /models",
                    "PUT /models",
                    "DELETE /models/{name}",
                    "PUT /models/{name}/clone",
                    "POST /tables/*",
                    "PUT /tables/*",
                    "DELETE /tables/*",
                    "GET /tables/hive",
                    "GET /tables/hive/*"),
            new Group(
                    "A server has one project, and accepts any name for it.",
                    "POST /projects",
                    "PUT /projects",
                    "DELETE /projects/{name}"),
            new Group(
                    "There are no streaming cubes or source offsets. Call /build with startTime and endTime.",
                    "PUT /cubes/{name}/build2",
                    "PUT /cubes/{name}/rebuild2",
                    "PUT /cubes/{name}/init_start_offsets"),
            new Group("Cuboids are chosen by `galena advise`.", "PUT /cubes/{name}/optimize"),
            new Group(
                    "A build reads the joined tables again when they have changed. Leave the call out.",
                    "PUT /cubes/{name}/refresh_lookup"),
            new Group(
                    "A job cannot be paused or rolled back. Cancel it and resume it; what it has built stays.",
                    "PUT /jobs/{id}/pause",
                    "PUT /jobs/{id}/resubmit",
                    "PUT /jobs/{id}/steps/{step}/rollback"),
            new Group("No answer is cached, so there is nothing to clear. Leave the call out.", "PUT /cache/*"),
            new Group(
                    "Files that are no longer needed are deleted automatically. Leave the call out.",
                    "DELETE /admin/storage"),
            new Group(
                    "Give users roles and groups with `galena user`, and grant groups their tables under `access` in galena.yaml.",
                    "GET /access/*",
                    "POST /access/*",
                    "PUT /access/*",
                    "DELETE /access/*"));

    private record Group(String explanation, List<String> calls) {
        Group(String explanation, String... calls) {
            this(explanation, List.of(calls));
        }
    }

    private UnsupportedCalls() {}

    static void addTo(RouteRegistry routes) {
        for (Group group : GROUPS) {
            for (String call : group.calls()) {
                String[] parts = call.split(" ", 2);
                routes.add(
                        HandlerType.findOrCreate(parts[0]),
                        KylinApi.PREFIX + parts[1],
                        RouteAccess.READERS,
                        context -> {
                            throw new GalenaException(
                                    ErrorCode.INVALID_ARGUMENT,
                                    describe(context) + " has no meaning in Galena. " + group.explanation());
                        });
            }
        }
    }

    /** Matches every path, so it must be added after the other routes. */
    static void addFallbackTo(RouteRegistry routes) {
        for (HandlerType method : List.of(HandlerType.GET, HandlerType.POST, HandlerType.PUT, HandlerType.DELETE)) {
            routes.add(method, KylinApi.PREFIX + "/*", RouteAccess.READERS, context -> {
                throw new GalenaException(
                        ErrorCode.NOT_FOUND,
                        "Galena does not answer " + describe(context)
                                + ". docs/kylin.md lists the calls that it does.");
            });
        }
    }

    private static String describe(Context context) {
        return context.req().getMethod() + " " + context.path();
    }
}
