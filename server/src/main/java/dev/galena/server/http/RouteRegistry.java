package dev.galena.server.http;

import dev.galena.sql.GalenaException;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Where the parts of the server add their routes. None can be added without saying who may call it. */
public interface RouteRegistry {
    void add(HandlerType method, String path, RouteAccess access, Handler handler);

    /** A route that answers with JSON. */
    default void json(HandlerType method, String path, RouteAccess access, Function<Context, ?> reply) {
        add(method, path, access, context -> HttpResponses.json(context, reply.apply(context)));
    }

    /** Gives the errors of the paths under a prefix a form of their own. */
    void addErrorWriter(String prefix, BiConsumer<Context, GalenaException> reply);
}
