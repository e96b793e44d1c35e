package dev.galena.server.auth.oidc;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.nimbusds.jwt.JWTClaimsSet;
import dev.galena.server.auth.Authenticator;
import dev.galena.server.auth.Credential;
import dev.galena.server.auth.ProviderIdentity;
import dev.galena.server.auth.ProviderUsers;
import dev.galena.server.auth.RandomTokens;
import dev.galena.server.auth.User;
import dev.galena.server.project.ServerLog;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Turns what an OpenID provider says into Galena's users. It throws {@code UNAUTHENTICATED} for a wrong token or reply,
 * {@code CONFLICT} for a name that cannot be had, and {@code BUSY} while the provider is down. Thread-safe.
 */
public final class SingleSignOn {
    private final OidcOptions options;
    private final ProviderUsers users;
    private final Authenticator authenticator;
    private final Clock clock;
    private final TokenValidator validator;
    private final CodeFlow flow;

    /** By the access token's digest, so that not every request costs a signature check and a write to the store. */
    private final Cache<String, User> validated = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(10_000)
            .expireAfterWrite(Duration.ofMinutes(1))
            .build();

    public SingleSignOn(
            OidcOptions options, ProviderUsers users, Authenticator authenticator, Clock clock, ServerLog log) {
        this.options = options;
        this.users = users;
        this.authenticator = authenticator;
        this.clock = clock;
        ProviderDiscovery discovery = new ProviderDiscovery(options.issuer(), log);
        validator = new TokenValidator(options, discovery);
        flow = new CodeFlow(options, discovery, validator);
    }

    public Optional<URI> publicUrl() {
        return options.publicUrl();
    }

    /** Where to send a browser. It must keep the secret, and bring it to {@link #finishLogin}. */
    public URI beginLogin(String browserSecret, URI callback) {
        return flow.begin(browserSecret, callback);
    }

    /** Takes the parameters with which the provider sent the browser back. */
    public User finishLogin(Optional<String> browserSecret, URI callback, Function<String, Optional<String>> reply) {
        return record(profile(flow.finish(browserSecret, callback, reply)));
    }

    public User authenticate(String accessToken) {
        String digest = RandomTokens.digest(accessToken);
        User user = validated.getIfPresent(digest);
        if (user == null) {
            JWTClaimsSet claims = validator.accessToken(accessToken);
            Instant expiresAt = claims.getExpirationTime().toInstant();
            requireUnexpired(expiresAt);
            ProviderUsers.Profile profile = profile(claims);
            user = record(profile).with(new Credential.AccessToken(expiresAt, profile.role(), profile.groups()));
            validated.put(digest, user);
        } else if (user.credential() instanceof Credential.AccessToken token) {
            requireUnexpired(token.expiresAt());
        }
        return authenticator.revalidate(user).orElseThrow(() -> TokenValidator.refused("Its user was removed."));
    }

    /** The library allows a minute more. */
    private void requireUnexpired(Instant expiresAt) {
        if (!clock.instant().isBefore(expiresAt)) {
            throw TokenValidator.refused("It has expired.");
        }
    }

    private User record(ProviderUsers.Profile profile) {
        User user = users.record(profile);
        authenticator.refresh(user.name());
        return user;
    }

    private ProviderUsers.Profile profile(JWTClaimsSet token) {
        ClaimMapping mapping = options.claims();
        Map<String, Object> claims = token.getClaims();
        // A time in the future would make every later statement of the provider look outdated.
        Instant now = clock.instant();
        Instant issuedAt = token.getIssueTime().toInstant();
        Instant confirmedAt = issuedAt.isAfter(now) ? now : issuedAt;
        return new ProviderUsers.Profile(
                new ProviderIdentity(
                        options.issuer().toString(),
                        token.getSubject(),
                        confirmedAt,
                        confirmedAt.plus(options.tokenGrace())),
                mapping.name(claims)
                        .orElseThrow(() -> TokenValidator.refused(
                                "It has no usable claim \"" + mapping.nameClaim() + "\" to name its user.")),
                mapping.role(claims),
                mapping.groups(claims));
    }
}
