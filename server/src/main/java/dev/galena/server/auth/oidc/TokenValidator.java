package dev.galena.server.auth.oidc;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.source.RateLimitReachedException;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.DefaultJOSEObjectTypeVerifier;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jwt.JWT;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.jwt.proc.DefaultJWTClaimsVerifier;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import com.nimbusds.oauth2.sdk.id.ClientID;
import com.nimbusds.oauth2.sdk.id.Issuer;
import com.nimbusds.openid.connect.sdk.Nonce;
import com.nimbusds.openid.connect.sdk.validators.IDTokenValidator;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.text.ParseException;
import java.util.Set;
import java.util.stream.Stream;

/** Checks the signature, issuer, audience and times of the provider's tokens, and returns their claims. */
final class TokenValidator {
    private static final JOSEObjectType ACCESS_TOKEN = new JOSEObjectType("at+jwt");
    private static final JOSEObjectType ACCESS_TOKEN_IN_FULL = new JOSEObjectType("application/at+jwt");

    private final OidcOptions options;
    private final ProviderDiscovery discovery;

    TokenValidator(OidcOptions options, ProviderDiscovery discovery) {
        this.options = options;
        this.discovery = discovery;
    }

    JWTClaimsSet idToken(JWT token, Nonce nonce) {
        try {
            new IDTokenValidator(
                            new Issuer(options.issuer()),
                            new ClientID(options.clientId()),
                            discovery.provider().keys(),
                            null)
                    .validate(token, nonce);
            return token.getJWTClaimsSet();
        } catch (BadJOSEException | JOSEException | ParseException fault) {
            throw failure(fault);
        }
    }

    JWTClaimsSet accessToken(String text) {
        String audience = options.audience()
                .orElseThrow(() -> new GalenaException(
                        ErrorCode.UNAUTHENTICATED,
                        "This server takes no access tokens. Start it with --oidc-audience."));
        try {
            SignedJWT token = SignedJWT.parse(text);
            DefaultJWTProcessor<SecurityContext> processor = new DefaultJWTProcessor<>();
            processor.setJWSTypeVerifier(
                    new DefaultJOSEObjectTypeVerifier<>(ACCESS_TOKEN, ACCESS_TOKEN_IN_FULL, JOSEObjectType.JWT, null));
            processor.setJWSKeySelector(discovery.provider().keys());
            processor.setJWTClaimsSetVerifier(new DefaultJWTClaimsVerifier<>(
                    audience,
                    new JWTClaimsSet.Builder()
                            .issuer(options.issuer().toString())
                            .build(),
                    Set.of("sub", "iat", "exp")));
            JWTClaimsSet claims = processor.process(token, null);
            if (!isAccessToken(token.getHeader().getType(), claims)) {
                throw refused("It is not an access token.");
            }
            return claims;
        } catch (BadJOSEException | JOSEException | ParseException fault) {
            throw failure(fault);
        }
    }

    /**
     * A provider may add the API's audience to ID tokens too. RFC 9068, Keycloak and Cognito each say what kind a token
     * is. Of other tokens, those that have a mark of an ID token are refused.
     */
    private boolean isAccessToken(JOSEObjectType type, JWTClaimsSet claims) {
        if (ACCESS_TOKEN.equals(type) || ACCESS_TOKEN_IN_FULL.equals(type)) {
            return true;
        }
        if (claims.getClaim("typ") instanceof String kind) {
            return kind.equalsIgnoreCase("Bearer");
        }
        if (claims.getClaim("token_use") instanceof String use) {
            return use.equals("access");
        }
        return !claims.getAudience().contains(options.clientId())
                && !(claims.getClaim("azp") instanceof String client
                        && claims.getAudience().contains(client))
                && Stream.of("nonce", "at_hash", "c_hash").allMatch(mark -> claims.getClaim(mark) == null);
    }

    private GalenaException failure(Exception fault) {
        if (fault instanceof RateLimitReachedException) {
            return refused("Its key is unknown.");
        }
        if (fault instanceof KeySourceException) {
            return discovery.unavailable(fault);
        }
        // A parser's message may quote the token.
        return refused(fault instanceof ParseException ? "It is not a signed JWT." : fault.getMessage() + ".");
    }

    static GalenaException refused(String why) {
        return new GalenaException(ErrorCode.UNAUTHENTICATED, "The provider's token is refused. " + why);
    }
}
