package dev.galena.server.rest;

import static io.javalin.http.HandlerType.DELETE;
import static io.javalin.http.HandlerType.GET;
import static io.javalin.http.HandlerType.POST;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.galena.server.Services;
import dev.galena.server.auth.User;
import dev.galena.server.format.JsonObject;
import dev.galena.server.http.RequestAuthenticator;
import dev.galena.server.http.RouteAccess;
import dev.galena.server.http.RouteRegistry;
import dev.galena.server.jobs.JobManager;
import dev.galena.server.jobs.JobScheduler;
import dev.galena.server.query.InspectionService;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.util.Objects;

/** Galena's own routes. */
public record RestApi(
        Services services,
        RequestAuthenticator guard,
        JobManager jobs,
        JobScheduler scheduler,
        InspectionService inspections) {
    public void addTo(RouteRegistry routeRegistry) {
        new QueryRoutes(services).addTo(routeRegistry);
        new CubeRoutes(services, inspections, scheduler).addTo(routeRegistry);
        new JobRoutes(services, inspections, jobs).addTo(routeRegistry);
        StatusMetrics metrics = new StatusMetrics(services, inspections, jobs);
        routeRegistry.json(GET, "/health", RouteAccess.ANYONE, context -> new JsonObject().put("status", "ok"));
        routeRegistry.add(
                GET,
                "/metrics",
                RouteAccess.READERS,
                context -> context.contentType("text/plain; version=0.0.4; charset=utf-8")
                        .result(metrics.scrape(context).getBytes(UTF_8)));
        routeRegistry.add(
                GET,
                "/api/openapi.yaml",
                RouteAccess.ANYONE,
                context -> context.contentType("application/yaml; charset=utf-8")
                        .result(Objects.requireNonNull(RestApi.class.getResourceAsStream("openapi.yaml"))));
        routeRegistry.json(
                POST,
                "/api/session",
                RouteAccess.READERS,
                context -> whoIs(context).put("token", guard.issueToken(context)));
        routeRegistry.json(GET, "/api/session", RouteAccess.READERS, RestApi::whoIs);
        routeRegistry.add(DELETE, "/api/session", RouteAccess.READERS, context -> {
            guard.revokeToken(context);
            context.status(HttpStatus.NO_CONTENT);
        });
    }

    private static JsonObject whoIs(Context context) {
        User user = RequestAuthenticator.user(context);
        return new JsonObject().put("user", user.name()).put("role", user.role().word());
    }
}
