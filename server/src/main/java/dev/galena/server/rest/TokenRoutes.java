package dev.galena.server.rest;

import static io.javalin.http.HandlerType.DELETE;
import static io.javalin.http.HandlerType.GET;
import static io.javalin.http.HandlerType.POST;

import dev.galena.server.audit.AuditLog;
import dev.galena.server.auth.Authenticator;
import dev.galena.server.auth.Role;
import dev.galena.server.auth.Token;
import dev.galena.server.auth.TokenStore;
import dev.galena.server.auth.User;
import dev.galena.server.format.JsonObject;
import dev.galena.server.http.JsonBody;
import dev.galena.server.http.RequestAuthenticator;
import dev.galena.server.http.RouteAccess;
import dev.galena.server.http.RouteRegistry;
import dev.galena.server.project.ServerLimits;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.time.Clock;
import java.util.List;

/** Makes, lists and revokes named tokens. A user makes only their own, and an operator sees and revokes all. */
public record TokenRoutes(
        TokenStore tokens, Authenticator authenticator, AuditLog audit, ServerLimits limits, Clock clock) {
    public void addTo(RouteRegistry routes) {
        routes.json(
                GET,
                "/api/tokens",
                RouteAccess.READERS,
                context -> new JsonObject()
                        .put(
                                "tokens",
                                visibleTo(RequestAuthenticator.user(context)),
                                token -> token.json(clock.instant())));
        routes.json(POST, "/api/tokens", RouteAccess.READERS, this::create);
        routes.add(DELETE, "/api/tokens/{id}", RouteAccess.READERS, this::revoke);
    }

    private List<Token> visibleTo(User user) {
        return user.role() == Role.OPERATOR ? tokens.all() : tokens.of(user.name());
    }

    private JsonObject create(Context context) {
        if (RequestAuthenticator.usesToken(context)) {
            throw new GalenaException(
                    ErrorCode.FORBIDDEN, "A token cannot make tokens. Log in with a password or with single sign-on.");
        }
        User user = RequestAuthenticator.user(context);
        JsonBody body = JsonBody.of(context, limits.requestBytes()).allowOnly(List.of("name", "days"));
        TokenStore.Created created = tokens.create(
                user, body.requireText("name"), body.integer("days").orElse((long) TokenStore.DEFAULT_DAYS));
        audit.record("token_created", user.name(), created.token().auditDetails());
        return created.token().json(clock.instant()).put("token", created.secret());
    }

    private void revoke(Context context) {
        User user = RequestAuthenticator.user(context);
        Token token = visibleTo(user).stream()
                .filter(candidate -> candidate.id().equals(context.pathParam("id")))
                .findFirst()
                .orElseThrow(() -> new GalenaException(ErrorCode.NOT_FOUND, "There is no such token."));
        tokens.revoke(token);
        authenticator.refresh(token.user());
        audit.record("token_revoked", user.name(), token.auditDetails());
        context.status(HttpStatus.NO_CONTENT);
    }
}
