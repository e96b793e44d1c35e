package dev.galena.server.auth.oidc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.Supplier;

/** An OpenID provider that hands out whatever a test says, including the tokens that a real one would never make. */
final class FakeProvider implements AutoCloseable {
    final ECKey key = newKey();
    volatile String idToken = "";
    volatile boolean down;

    private final HttpServer http;

    FakeProvider() throws IOException {
        http = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        serve("/.well-known/openid-configuration", () -> """
                {"issuer": "%1$s", "authorization_endpoint": "%1$s/login", "token_endpoint": "%1$s/token",
                 "jwks_uri": "%1$s/keys", "subject_types_supported": ["public"]}""".formatted(issuer()));
        serve("/keys", () -> new JWKSet(key).toString());
        serve("/token", () -> """
                {"token_type": "Bearer", "access_token": "unused", "id_token": "%s"}""".formatted(idToken));
        http.start();
    }

    private void serve(String path, Supplier<String> json) {
        http.createContext(path, exchange -> {
            try (exchange) {
                exchange.getResponseHeaders().add("Content-Type", "application/json");
                exchange.sendResponseHeaders(down ? 503 : 200, 0);
                exchange.getResponseBody().write(json.get().getBytes(UTF_8));
            }
        });
    }

    String issuer() {
        return "http://127.0.0.1:" + http.getAddress().getPort();
    }

    static ECKey newKey() {
        try {
            return new ECKeyGenerator(Curve.P_256).keyID("key").generate();
        } catch (JOSEException fault) {
            throw new AssertionError(fault);
        }
    }

    static String sign(ECKey key, JWTClaimsSet.Builder claims) {
        SignedJWT token = new SignedJWT(
                new JWSHeader.Builder(JWSAlgorithm.ES256).keyID(key.getKeyID()).build(), claims.build());
        try {
            token.sign(new ECDSASigner(key));
        } catch (JOSEException fault) {
            throw new AssertionError(fault);
        }
        return token.serialize();
    }

    @Override
    public void close() {
        http.stop(0);
    }
}
