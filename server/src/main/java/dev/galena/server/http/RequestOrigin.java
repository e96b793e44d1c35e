package dev.galena.server.http;

import io.javalin.http.Context;

/** What a browser's headers say about the page that made a request. */
public final class RequestOrigin {
    private RequestOrigin() {}

    /**
     * Prevents cross-site request forgery. A browser sends a saved password or a cookie with requests from any site, but its
     * headers also say which site that is.
     */
    static boolean isSameOrigin(Context context) {
        String site = context.header("Sec-Fetch-Site");
        String origin = context.header("Origin");
        return site != null
                ? site.equals("same-origin") || site.equals("none")
                : origin == null || origin.replaceFirst("^https?://", "").equalsIgnoreCase(context.header("Host"));
    }

    /** Over plain HTTP a browser says nothing of a GET's origin. But a page of another origin cannot add a header. */
    static boolean isProvenSameOrigin(Context context) {
        return isSameOrigin(context)
                && (context.header("Sec-Fetch-Site") != null || context.header("X-Requested-With") != null);
    }

    /** Whether the browser uses TLS, to this server or to a proxy. */
    public static boolean isSecure(Context context) {
        return context.req().isSecure()
                || String.valueOf(context.header("Origin")).startsWith("https://")
                || "https".equalsIgnoreCase(context.header("X-Forwarded-Proto"));
    }
}
