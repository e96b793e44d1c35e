package dev.galena.server.rest;

import static io.javalin.http.HandlerType.DELETE;
import static io.javalin.http.HandlerType.GET;
import static io.javalin.http.HandlerType.POST;

import dev.galena.server.auth.User;
import dev.galena.server.format.JsonObject;
import dev.galena.server.http.JsonBody;
import dev.galena.server.http.RequestAuthenticator;
import dev.galena.server.http.RouteAccess;
import dev.galena.server.http.RouteRegistry;
import dev.galena.server.project.ServerLimits;
import dev.galena.server.query.Visibility;
import dev.galena.server.views.SavedView;
import dev.galena.server.views.SavedViews;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.util.List;

/** The routes that list, save and delete the console's views. */
record ViewRoutes(SavedViews views, Visibility visibility, ServerLimits limits) {
    void addTo(RouteRegistry routes) {
        routes.json(
                GET,
                "/api/views",
                RouteAccess.READERS,
                context ->
                        new JsonObject().put("views", visibleTo(RequestAuthenticator.user(context)), ViewRoutes::json));
        routes.json(POST, "/api/views", RouteAccess.READERS, this::save);
        routes.add(DELETE, "/api/views/{id}", RouteAccess.READERS, context -> {
            views.delete(RequestAuthenticator.user(context), context.pathParam("id"));
            context.status(HttpStatus.NO_CONTENT);
        });
    }

    /** Another user's filters may name values that are kept from a limited reader. */
    private List<SavedView> visibleTo(User user) {
        boolean limited = visibility.isLimited(user);
        return views.all().stream()
                .filter(view -> !limited || view.owner().equals(user.name()))
                .toList();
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
