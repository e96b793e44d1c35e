package dev.galena.server.rest;

import static io.javalin.http.HandlerType.GET;

import dev.galena.server.audit.AuditFilter;
import dev.galena.server.audit.AuditLog;
import dev.galena.server.format.JsonObject;
import dev.galena.server.http.RouteAccess;
import dev.galena.server.http.RouteRegistry;
import dev.galena.server.http.UrlParameters;
import io.javalin.http.Context;

/** Lets operators read the audit log. */
public record AuditLogRoutes(AuditLog audit) {
    public void addTo(RouteRegistry routes) {
        routes.json(GET, "/api/audit-log", RouteAccess.OPERATORS, this::read);
    }

    private JsonObject read(Context context) {
        AuditFilter filter = new AuditFilter(
                UrlParameters.text(context, "user"),
                UrlParameters.text(context, "event"),
                UrlParameters.text(context, "before").map(AuditFilter::parseTime),
                UrlParameters.count(context, "limit", AuditFilter.DEFAULT_LIMIT));
        return new JsonObject().put("entries", audit.read(filter));
    }
}
