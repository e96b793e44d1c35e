package dev.galena.server.rest;

import static io.javalin.http.HandlerType.GET;

import dev.galena.server.auth.RandomTokens;
import dev.galena.server.auth.User;
import dev.galena.server.auth.oidc.SingleSignOn;
import dev.galena.server.http.BrowserCookie;
import dev.galena.server.http.RequestAuthenticator;
import dev.galena.server.http.RequestOrigin;
import dev.galena.server.http.RouteAccess;
import dev.galena.server.http.RouteRegistry;
import dev.galena.server.http.UrlParameters;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.net.URI;
import java.time.Duration;

/** Sends a browser to the OpenID provider, and takes it back to the console. */
record SingleSignOnRoutes(SingleSignOn provider, RequestAuthenticator authenticator) {
    private static final String CALLBACK = "/api/sso-callback";
    /** Relative to these routes, since a proxy may add a prefix. */
    private static final String CONSOLE = "../";
    /** Lax, because the browser comes back from the provider's site. */
    private static final BrowserCookie ATTEMPT = new BrowserCookie("galena_login", "Lax", Duration.ofMinutes(15));

    void addTo(RouteRegistry routes) {
        routes.add(GET, "/api/sso", RouteAccess.ANYONE, this::begin);
        routes.add(GET, CALLBACK, RouteAccess.ANYONE, this::finish);
    }

    private void begin(Context context) {
        String secret = RandomTokens.token();
        URI callback = callback(context);
        try {
            URI login = provider.beginLogin(secret, callback);
            ATTEMPT.set(context, secret, isSecure(callback));
            redirect(context, login.toString());
        } catch (GalenaException fault) {
            fail(context, fault);
        }
    }

    private void finish(Context context) {
        URI callback = callback(context);
        ATTEMPT.clear(context);
        try {
            User user =
                    provider.finishLogin(ATTEMPT.read(context), callback, name -> UrlParameters.text(context, name));
            authenticator.openConsoleSession(context, user, isSecure(callback));
            redirect(context, CONSOLE + "?sso=done");
        } catch (GalenaException fault) {
            fail(context, fault);
        }
    }

    /** The address holds a word, and not the message, so that a link cannot make the console show a stranger's text. */
    private void fail(Context context, GalenaException fault) {
        authenticator.recordRefusal(context, fault);
        String outcome = fault.code() == ErrorCode.UNAUTHENTICATED
                ? "refused"
                : fault.code() == ErrorCode.CONFLICT ? "name" : "unavailable";
        redirect(context, CONSOLE + "?sso=" + outcome);
    }

    /** The Host header need not be trusted: the provider sends browsers only to addresses that are registered there. */
    private URI callback(Context context) {
        String console = provider.publicUrl()
                .map(url -> url.toString().replaceFirst("/$", ""))
                .orElseGet(() -> (RequestOrigin.isSecure(context) ? "https://" : "http://") + context.host());
        return URI.create(console + CALLBACK);
    }

    private static boolean isSecure(URI callback) {
        return callback.getScheme().equals("https");
    }

    private static void redirect(Context context, String location) {
        context.status(HttpStatus.SEE_OTHER).header("Location", location).header("Referrer-Policy", "no-referrer");
    }
}
