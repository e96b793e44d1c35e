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

/** Authenticates and authorizes HTTP requests. Each carries a password, or a token that was issued for one. */
public final class RequestAuthenticator {
    private static final String USER = "galena.user";
    private static final String BASIC = "Basic ";
    private static final String BEARER = "Bearer ";
    private static final Set<String> SAFE_METHODS = Set.of("GET", "HEAD");

    private final Authenticator authenticator;
    private final Cache<String, User> tokens = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(10_000)
            .expireAfterWrite(Duration.ofHours(12))
            .build();

    public RequestAuthenticator(Authenticator authenticator) {
        this.authenticator = authenticator;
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

    public void revokeToken(Context context) {
        credentials(context, BEARER).ifPresent(tokens::invalidate);
    }

    void authorize(Context context, RouteAccess access) {
        if (access == RouteAccess.ANYONE) {
            return;
        }
        rejectCrossSiteRequest(context);
        User user = credentials(context, BASIC)
                .map(encoded -> withPassword(context, encoded))
                .or(() -> credentials(context, BEARER).map(this::withToken))
                .orElseThrow(() -> new GalenaException(
                        ErrorCode.UNAUTHENTICATED, "Log in with HTTP Basic, as with curl -u admin."));
        if (access == RouteAccess.OPERATORS && user.role() != Role.OPERATOR) {
            throw new GalenaException(
                    ErrorCode.FORBIDDEN, user.name() + " is a reader. Only an operator can start or stop jobs.");
        }
        context.attribute(USER, user);
    }

    /**
     * Prevents cross-site request forgery. A browser sends a saved password with requests from any site, but its
     * headers also say which site that is.
     */
    private static void rejectCrossSiteRequest(Context context) {
        String site = context.header("Sec-Fetch-Site");
        String origin = context.header("Origin");
        boolean sameSite = site != null
                ? site.equals("same-origin") || site.equals("none")
                : origin == null || origin.replaceFirst("^https?://", "").equalsIgnoreCase(context.header("Host"));
        if (!sameSite && !SAFE_METHODS.contains(context.req().getMethod())) {
            throw new GalenaException(ErrorCode.FORBIDDEN, "The request comes from a page of another site.");
        }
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

    private User withToken(String token) {
        return Optional.ofNullable(tokens.getIfPresent(token))
                .flatMap(authenticator::revalidate)
                .orElseThrow(
                        () -> new GalenaException(ErrorCode.UNAUTHENTICATED, "The session has ended. Log in again."));
    }
}
