package dev.galena.server.http;

import io.javalin.security.RouteRole;

/** Who may call a route. */
public enum RouteAccess implements RouteRole {
    ANYONE,
    READERS,
    OPERATORS
}
