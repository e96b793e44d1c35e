package dev.galena.server.http;

import dev.galena.sql.GalenaException;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Where the protocols add their HTTP routes. Each route must say who may call it. */
public interface RouteRegistry {
    void add(HandlerType method, String path, RouteAccess access, Handler handler);

    /** A route that answers with JSON. */
    default void json(HandlerType method, String path, RouteAccess access, Function<Context, ?> reply) {
        add(method, path, access, context -> HttpResponses.json(context, reply.apply(context)));
    }

    /** Sets how errors are written for the paths that start with a prefix. */
    void addErrorWriter(String prefix, BiConsumer<Context, GalenaException> reply);
}
