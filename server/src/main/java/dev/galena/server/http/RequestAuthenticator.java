package dev.galena.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.galena.server.auth.Authenticator;
import dev.galena.server.auth.RandomTokens;
import dev.galena.server.auth.Role;
import dev.galena.server.auth.User;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import io.javalin.http.Context;
import java.time.Duration;
import java.util.Base64;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Authenticates and authorizes HTTP requests. Each carries a password, or a token or cookie that was issued for one. */
public final class RequestAuthenticator {
    private static final String USER = "galena.user";
    private static final String BASIC = "Basic ";
    private static final String BEARER = "Bearer ";
    /** Kylin's name, which some scripts look for. */
    private static final String COOKIE = "JSESSIONID";
    /** Only Kylin's API takes the cookie. */
    private static final String COOKIE_PATH = "/kylin";

    private static final Set<String> SAFE_METHODS = Set.of("GET", "HEAD");

    private final Authenticator authenticator;
    private final Cache<String, User> tokens = newSessions();
    /** Apart from the tokens, so that drivers that log in for every connection cannot evict the console's sessions. */
    private final Cache<String, User> cookies = newSessions();

    public RequestAuthenticator(Authenticator authenticator) {
        this.authenticator = authenticator;
    }

    private static Cache<String, User> newSessions() {
        return Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumSize(10_000)
                .expireAfterWrite(Duration.ofHours(12))
                .build();
    }

    /** The user who made a request. Only for routes that need a login. */
    public static User user(Context context) {
        return Objects.requireNonNull(context.attribute(USER));
    }

    /** Issues a token. It needs the password: if a token could get another token, a session would never expire. */
    public String issueToken(Context context) {
        if (credentials(context, BASIC).isEmpty()) {
            throw new GalenaException(ErrorCode.UNAUTHENTICATED, "A session needs a user name and password.");
        }
        String token = RandomTokens.token();
        tokens.put(token, user(context));
        return token;
    }

    /** Sets a session cookie if the request has the password. Like a token, a cookie cannot renew itself. */
    public void issueCookie(Context context) {
        if (credentials(context, BASIC).isPresent()) {
            String session = RandomTokens.token();
            cookies.put(session, user(context));
            context.header(
                    "Set-Cookie",
                    COOKIE + "=" + session + "; Path=" + COOKIE_PATH + "; HttpOnly; SameSite=Strict"
                            + (context.req().isSecure() ? "; Secure" : ""));
        }
    }

    public void revokeToken(Context context) {
        credentials(context, BEARER).ifPresent(tokens::invalidate);
    }

    void authorize(Context context, RouteAccess access) {
        if (access == RouteAccess.ANYONE) {
            return;
        }
        if (!isSameOrigin(context) && !SAFE_METHODS.contains(context.req().getMethod())) {
            throw new GalenaException(ErrorCode.FORBIDDEN, "The request comes from a page of another site.");
        }
        User user = credentials(context, BASIC)
                .map(encoded -> withPassword(context, encoded))
                .or(() -> credentials(context, BEARER).map(token -> withSession(tokens, token)))
                .or(() -> cookie(context).map(session -> withSession(cookies, session)))
                .orElseThrow(() -> new GalenaException(
                        ErrorCode.UNAUTHENTICATED, "Log in with HTTP Basic, as with curl -u admin."));
        if (access == RouteAccess.OPERATORS && user.role() != Role.OPERATOR) {
            throw new GalenaException(
                    ErrorCode.FORBIDDEN, user.name() + " is a reader. Only an operator can start or stop jobs.");
        }
        context.attribute(USER, user);
    }

    /**
     * Prevents cross-site request forgery. A browser sends a saved password or a cookie with requests from any site, but its
     * headers also say which site that is.
     */
    private static boolean isSameOrigin(Context context) {
        String site = context.header("Sec-Fetch-Site");
        String origin = context.header("Origin");
        return site != null
                ? site.equals("same-origin") || site.equals("none")
                : origin == null || origin.replaceFirst("^https?://", "").equalsIgnoreCase(context.header("Host"));
    }

    /** SameSite lets a page on another port or subdomain send the cookie, so the origin is checked for reads too. */
    private static Optional<String> cookie(Context context) {
        return context.path().startsWith(COOKIE_PATH + "/") && isSameOrigin(context)
                ? Optional.ofNullable(context.cookie(COOKIE))
                : Optional.empty();
    }

    private static Optional<String> credentials(Context context, String scheme) {
        return Optional.ofNullable(context.header("Authorization"))
                .filter(header -> header.regionMatches(true, 0, scheme, 0, scheme.length()))
                .map(header -> header.substring(scheme.length()).strip());
    }

    private User withPassword(Context context, String encoded) {
        String[] parts;
        try {
            parts = new String(Base64.getDecoder().decode(encoded), UTF_8).split(":", 2);
        } catch (IllegalArgumentException malformed) {
            throw new GalenaException(
                    ErrorCode.UNAUTHENTICATED, "The Authorization header is not valid Base64.", malformed);
        }
        return authenticator.authenticate(
                new HttpConnection(context).address(), parts[0], parts.length == 2 ? parts[1] : "");
    }

    private User withSession(Cache<String, User> sessions, String token) {
        return Optional.ofNullable(sessions.getIfPresent(token))
                .flatMap(authenticator::revalidate)
                .orElseThrow(
                        () -> new GalenaException(ErrorCode.UNAUTHENTICATED, "The session has ended. Log in again."));
    }
}
