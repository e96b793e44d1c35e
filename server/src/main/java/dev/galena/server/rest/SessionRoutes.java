package dev.galena.server.rest;

import static io.javalin.http.HandlerType.DELETE;
import static io.javalin.http.HandlerType.GET;
import static io.javalin.http.HandlerType.POST;

import dev.galena.server.auth.User;
import dev.galena.server.format.JsonObject;
import dev.galena.server.http.RequestAuthenticator;
import dev.galena.server.http.RouteAccess;
import dev.galena.server.http.RouteRegistry;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.util.List;

/** Logging in and out: a program gets a bearer token, and the console a cookie. */
record SessionRoutes(RequestAuthenticator authenticator) {
    void addTo(RouteRegistry routes) {
        routes.json(
                POST,
                "/api/session",
                RouteAccess.READERS,
                context -> currentUser(context).put("token", authenticator.issueToken(context)));
        routes.json(GET, "/api/session", RouteAccess.READERS, SessionRoutes::currentUser);
        routes.add(DELETE, "/api/session", RouteAccess.READERS, context -> {
            authenticator.closeSession(context);
            context.status(HttpStatus.NO_CONTENT);
        });
        routes.json(
                GET,
                "/api/login",
                RouteAccess.ANYONE,
                context -> new JsonObject()
                        .put("single_sign_on", authenticator.singleSignOn().isPresent()));
        routes.json(POST, "/api/login", RouteAccess.READERS, context -> {
            authenticator.openConsoleSession(context);
            return currentUser(context);
        });
        authenticator
                .singleSignOn()
                .ifPresent(provider -> new SingleSignOnRoutes(provider, authenticator).addTo(routes));
    }

    private static JsonObject currentUser(Context context) {
        User user = RequestAuthenticator.user(context);
        return new JsonObject()
                .put("user", user.name())
                .put("role", user.role().word())
                .put("groups", List.copyOf(user.groups()));
    }
}
