package dev.galena.server.rest;

import static io.javalin.http.HandlerType.DELETE;
import static io.javalin.http.HandlerType.GET;
import static io.javalin.http.HandlerType.POST;

import dev.galena.server.format.JsonObject;
import dev.galena.server.http.JsonBody;
import dev.galena.server.http.RequestAuthenticator;
import dev.galena.server.http.RouteAccess;
import dev.galena.server.http.RouteRegistry;
import dev.galena.server.project.ServerLimits;
import dev.galena.server.views.SavedView;
import dev.galena.server.views.SavedViews;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.util.List;

/** The routes that list, save and delete the console's views. */
record ViewRoutes(SavedViews views, ServerLimits limits) {
    void addTo(RouteRegistry routes) {
        routes.json(
                GET,
                "/api/views",
                RouteAccess.READERS,
                context -> new JsonObject().put("views", views.all(), ViewRoutes::json));
        routes.json(POST, "/api/views", RouteAccess.READERS, this::save);
        routes.add(DELETE, "/api/views/{id}", RouteAccess.READERS, context -> {
            views.delete(RequestAuthenticator.user(context), context.pathParam("id"));
            context.status(HttpStatus.NO_CONTENT);
        });
    }

    private JsonObject save(Context context) {
        JsonBody body = JsonBody.of(context, limits.requestBytes()).allowOnly(List.of("name", "cube", "parameters"));
        return json(views.save(
                RequestAuthenticator.user(context),
                body.requireText("name"),
                body.requireText("cube"),
                body.requireText("parameters")));
    }

    private static JsonObject json(SavedView view) {
        return new JsonObject()
                .put("id", view.id())
                .put("name", view.name())
                .put("owner", view.owner())
                .put("cube", view.cube())
                .put("parameters", view.parameters())
                .put("saved_at", view.savedAt().toString());
    }
}
