package dev.galena.server.auth.oidc;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The settings of single sign-on.
 *
 * @param clientSecret absent for a public client
 * @param scopes separated by blanks; {@code openid} is always added
 * @param audience what an access token's {@code aud} must hold; without it, no access token is accepted
 * @param publicUrl where browsers reach the console, if that is not the address that the server sees
 * @param tokenGrace how long after a user's last login at the provider their named tokens work
 */
public record OidcOptions(
        URI issuer,
        String clientId,
        Optional<String> clientSecret,
        String scopes,
        Optional<String> audience,
        ClaimMapping claims,
        Optional<URI> publicUrl,
        Duration tokenGrace) {
    public static final String DEFAULT_SCOPES = "profile email";
    public static final int DEFAULT_GRACE_DAYS = 7;

    /** Other names are not looked up, since what they stand for can change. */
    private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[::1]");

    public OidcOptions {
        if (!isSecure(issuer) || issuer.getUserInfo() != null || issuer.getQuery() != null) {
            throw invalid("--oidc-issuer must be an https URL without a login or a query. Only loopback may use http.");
        }
        if (clientId.isBlank()) {
            throw invalid("--oidc-issuer needs --oidc-client-id: the name under which the provider knows Galena.");
        }
        if (audience.filter(name -> name.isBlank() || name.equals(clientId)).isPresent()) {
            throw invalid("--oidc-audience must differ from --oidc-client-id, or ID tokens would pass as access tokens."
                    + " Give the API an audience of its own at the provider.");
        }
        if (publicUrl
                .filter(url -> url.getHost() == null || !url.toString().matches("https?://[^?#]+"))
                .isPresent()) {
            throw invalid("--oidc-public-url must be the console's address, such as https://galena.example.com.");
        }
        if (tokenGrace.isNegative()) {
            throw invalid("--oidc-token-days cannot be negative.");
        }
    }

    static boolean isSecure(URI url) {
        return url.getHost() != null
                && ("https".equals(url.getScheme())
                        || ("http".equals(url.getScheme())
                                && LOOPBACK.matcher(url.getHost()).matches()));
    }

    private static GalenaException invalid(String message) {
        return new GalenaException(ErrorCode.INVALID_ARGUMENT, message);
    }

    /** Leaves out the secret. */
    @Override
    public String toString() {
        return clientId + "@" + issuer;
    }
}
