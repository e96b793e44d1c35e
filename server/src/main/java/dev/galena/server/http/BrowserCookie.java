package dev.galena.server.http;

import dev.galena.server.auth.RandomTokens;
import io.javalin.http.Context;
import java.time.Duration;
import java.util.Optional;

/**
 * A cookie of the console's, which scripts cannot read. It has no Path, so a browser keeps it for the folder of the
 * route that set it: {@code /api}, under whatever prefix a proxy adds.
 */
public record BrowserCookie(String prefix, String sameSite, Duration lifetime) {
    public Optional<String> read(Context context) {
        return Optional.ofNullable(context.cookie(name(context))).filter(value -> !value.isEmpty());
    }

    public void set(Context context, String value, boolean secure) {
        write(context, value, lifetime, secure);
    }

    public void clear(Context context) {
        write(context, "", Duration.ZERO, RequestOrigin.isSecure(context));
    }

    private void write(Context context, String value, Duration age, boolean secure) {
        context.res()
                .addHeader(
                        "Set-Cookie",
                        name(context) + "=" + value + "; Max-Age=" + age.toSeconds() + "; HttpOnly; SameSite="
                                + sameSite + (secure ? "; Secure" : ""));
    }

    /** All ports of a host share their cookies, so the name depends on the port. */
    private String name(Context context) {
        return prefix + "_"
                + RandomTokens.digest(String.valueOf(context.header("Host"))).substring(0, 8);
    }
}
