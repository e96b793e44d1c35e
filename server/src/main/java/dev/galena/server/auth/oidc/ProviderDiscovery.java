package dev.galena.server.auth.oidc;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.proc.JWSKeySelector;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.oauth2.sdk.GeneralException;
import com.nimbusds.oauth2.sdk.id.Issuer;
import com.nimbusds.openid.connect.sdk.op.OIDCProviderMetadata;
import dev.galena.server.project.ServerLog;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the provider's endpoints and keys on first use, so that a server starts while it is down. Thread-safe. */
final class ProviderDiscovery {
    static final int TIMEOUT_MILLISECONDS = 5_000;

    private static final Duration RETRY_PAUSE = Duration.ofSeconds(2);
    private static final Duration KEY_LIFETIME = Duration.ofMinutes(5);
    private static final Duration KEY_LIFETIME_IN_OUTAGE = Duration.ofHours(1);
    private static final int MAX_KEY_BYTES = 1 << 20;

    /** With a shared secret, whoever can check a token could also make one. */
    private static final Set<JWSAlgorithm> ASYMMETRIC = Stream.concat(
                    JWSAlgorithm.Family.RSA.stream(),
                    Stream.of(JWSAlgorithm.ES256, JWSAlgorithm.ES384, JWSAlgorithm.ES512))
            .collect(Collectors.toUnmodifiableSet());

    private final URI issuer;
    private final ServerLog log;
    private volatile Optional<Provider> provider = Optional.empty();
    private long nextAttempt = System.nanoTime();
    private String lastFailure = "";

    /** The keys are fetched again when they are old, and when a token names one that is not among them. */
    record Provider(OIDCProviderMetadata metadata, JWSKeySelector<SecurityContext> keys) {}

    ProviderDiscovery(URI issuer, ServerLog log) {
        this.issuer = issuer;
        this.log = log;
    }

    Provider provider() {
        return provider.orElseGet(this::discover);
    }

    private synchronized Provider discover() {
        if (provider.isEmpty() && System.nanoTime() - nextAttempt >= 0) {
            try {
                provider = Optional.of(fetch());
            } catch (IOException | GeneralException fault) {
                nextAttempt = System.nanoTime() + RETRY_PAUSE.toNanos();
                throw unavailable(fault);
            }
        }
        return provider.orElseThrow(ProviderDiscovery::unavailable);
    }

    private Provider fetch() throws IOException, GeneralException {
        OIDCProviderMetadata metadata =
                OIDCProviderMetadata.resolve(new Issuer(issuer), TIMEOUT_MILLISECONDS, TIMEOUT_MILLISECONDS);
        if (!Stream.of(metadata.getAuthorizationEndpointURI(), metadata.getTokenEndpointURI(), metadata.getJWKSetURI())
                .allMatch(url -> url != null
                        && OidcOptions.isSecure(url)
                        && (url.getScheme().equals("https") || url.getScheme().equals(issuer.getScheme())))) {
            throw new GeneralException("It does not give https addresses for its logins, tokens and keys.");
        }
        return new Provider(
                metadata,
                new JWSVerificationKeySelector<>(
                        ASYMMETRIC,
                        JWKSourceBuilder.<SecurityContext>create(
                                        metadata.getJWKSetURI().toURL(),
                                        new DefaultResourceRetriever(
                                                TIMEOUT_MILLISECONDS, TIMEOUT_MILLISECONDS, MAX_KEY_BYTES))
                                .cache(KEY_LIFETIME.toMillis(), 2L * TIMEOUT_MILLISECONDS)
                                .refreshAheadCache(false)
                                .rateLimited(RETRY_PAUSE.toMillis())
                                .outageTolerant(KEY_LIFETIME_IN_OUTAGE.toMillis())
                                .build()));
    }

    /** The cause goes to the server's log, and not to a client that has yet to log in. */
    synchronized GalenaException unavailable(Exception cause) {
        String failure = Objects.requireNonNullElse(cause.getMessage(), "") + " ("
                + cause.getClass().getSimpleName() + ")";
        if (!failure.equals(lastFailure)) {
            log.write("The OpenID provider " + issuer + " cannot be used: " + failure);
        }
        lastFailure = failure;
        return unavailable();
    }

    private static GalenaException unavailable() {
        return new GalenaException(
                ErrorCode.BUSY, "The OpenID provider cannot be used now. The server's log says why.");
    }
}
