package dev.galena.server.http;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import io.javalin.http.Context;
import java.util.Optional;

/** The parameters in a URL. */
public final class UrlParameters {
    private UrlParameters() {}

    public static Optional<String> text(Context context, String name) {
        return Optional.ofNullable(context.queryParam(name)).filter(value -> !value.isEmpty());
    }

    public static int count(Context context, String name, int absent) {
        String value = text(context, name).orElse(String.valueOf(absent));
        if (!value.matches("\\d{1,18}")) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT, "\"" + name + "\" must be a whole number, not \"" + value + "\".");
        }
        return (int) Math.min(Long.parseLong(value), Integer.MAX_VALUE);
    }
}
