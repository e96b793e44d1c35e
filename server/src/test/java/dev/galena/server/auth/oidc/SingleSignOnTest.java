package dev.galena.server.auth.oidc;

import static dev.galena.server.testing.ServerFixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.oauth2.sdk.util.URLUtils;
import dev.galena.server.auth.Role;
import dev.galena.server.testing.MovableClock;
import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a provider must not get away with. {@code SingleSignOnPageTest} uses a real one. */
class SingleSignOnTest {
    private static final String SECRET = "a client secret of at least 32 bytes";
    private static final MovableClock CLOCK = new MovableClock(Instant.now().toString());

    private static FakeProvider provider;
    private static ServerFixture server;

    @BeforeAll
    static void startWhileTheProviderIsDown(@TempDir Path folder) throws IOException {
        provider = new FakeProvider();
        provider.down = true;
        server = new ServerFixture(
                Shop.in(folder, 0), options -> options.withClock(CLOCK).withOidc(options(provider.issuer(), "api")));
        assertThat(location(server.sendAs(null, "GET", "/api/sso", ""))).isEqualTo("../?sso=unavailable");
        whoIs(signed(claims("ann"))).error(503, "BUSY");
        server.get("/api/session").expect(200);
        assertThat(server.log()).anyMatch(line -> line.contains(provider.issuer() + " cannot be used"));
        provider.down = false;
        eventually(() -> whoIs(signed(claims("ann"))).expect(200));
    }

    @AfterAll
    static void stop() {
        provider.close();
        server.close();
    }

    private static OidcOptions options(String issuer, String audience) {
        return new OidcOptions(
                URI.create(issuer),
                "console",
                Optional.of(SECRET),
                OidcOptions.DEFAULT_SCOPES,
                Optional.of(audience),
                new ClaimMapping("preferred_username", "groups", "realm.roles", Optional.of("boss")),
                Optional.empty(),
                Duration.ofSeconds(10));
    }

    private static JWTClaimsSet.Builder claims(String name) {
        return new JWTClaimsSet.Builder()
                .issuer(provider.issuer())
                .audience("api")
                .subject("id of " + name)
                .claim("preferred_username", name)
                .issueTime(in(0))
                .expirationTime(in(3_600));
    }

    private static Date in(int seconds) {
        return Date.from(CLOCK.instant().plusSeconds(seconds));
    }

    private static String signed(JWTClaimsSet.Builder claims) {
        return FakeProvider.sign(provider.key, claims);
    }

    private static ServerFixture.Reply whoIs(String token) {
        return server.sendAs("Bearer " + token, "GET", "/api/session", "");
    }

    private static String location(ServerFixture.Reply reply) {
        assertThat(reply.status()).isEqualTo(303);
        return reply.headers().firstValue("Location").orElseThrow();
    }

    private static String lastCookie(ServerFixture.Reply reply) {
        List<String> cookies = reply.headers().allValues("Set-Cookie");
        return cookies.get(cookies.size() - 1).split(";", -1)[0];
    }

    /** A browser that is at the provider's login page. */
    private record Attempt(String cookie, String state, String nonce) {
        static Attempt begin() {
            ServerFixture.Reply reply = server.sendAs(null, "GET", "/api/sso", "");
            Map<String, List<String>> sent =
                    URLUtils.parseParameters(URI.create(location(reply)).getRawQuery());
            assertThat(sent.get("code_challenge_method")).containsExactly("S256");
            return new Attempt(
                    lastCookie(reply),
                    sent.get("state").get(0),
                    sent.get("nonce").get(0));
        }

        ServerFixture.Reply finish(String name, UnaryOperator<JWTClaimsSet.Builder> change) {
            provider.idToken =
                    signed(change.apply(claims(name).audience("console").claim("nonce", nonce)));
            return server.sendAs(null, "GET", "/api/sso-callback?code=1&state=" + state, "", "Cookie", cookie);
        }
    }

    @Test
    void aLoginNeedsItsOwnBrowserAndATokenThatWasMadeForIt() {
        Attempt attempt = Attempt.begin();
        Attempt other = Attempt.begin();
        assertThat(List.of(
                        new Attempt(other.cookie(), attempt.state(), other.nonce()).finish("ann", same -> same),
                        new Attempt("other=1", attempt.state(), attempt.nonce()).finish("ann", same -> same),
                        attempt.finish("ann", token -> token.claim("nonce", other.nonce())),
                        attempt.finish("ann", token -> token.audience("another client")),
                        attempt.finish("ann", token -> token.issuer("https://elsewhere.example")),
                        attempt.finish("ann", token -> token.expirationTime(in(-600))),
                        attempt.finish("ann", token -> token.claim("preferred_username", null))))
                .map(SingleSignOnTest::location)
                .containsOnly("../?sso=refused");
        assertThat(location(attempt.finish("ann", same -> same))).isEqualTo("../?sso=done");
        assertThat(server.get("/api/audit-log").body())
                .contains("nonce", "single_sign_on")
                .doesNotContain(SECRET, provider.idToken, attempt.state());
    }

    @Test
    void refusesAnAccessTokenThatIsForgedOrMeantForSomethingElse() throws JOSEException {
        SignedJWT symmetric =
                new SignedJWT(new JWSHeader(JWSAlgorithm.HS256), claims("eve").build());
        symmetric.sign(new MACSigner(SECRET));
        for (String token : List.of(
                new PlainJWT(claims("eve").build()).serialize(),
                symmetric.serialize(),
                FakeProvider.sign(FakeProvider.newKey(), claims("eve")),
                "not.a.token",
                signed(claims("eve").issuer("https://elsewhere.example")),
                signed(claims("eve").audience("console")),
                signed(claims("eve").audience(List.of("api", "console"))),
                signed(claims("eve").claim("typ", "ID")),
                signed(claims("eve").claim("nonce", "1")),
                signed(claims("eve").notBeforeTime(in(600))),
                signed(claims("eve").expirationTime(null)),
                signed(claims("eve").expirationTime(in(-1))))) {
            whoIs(token).error(401, "UNAUTHENTICATED");
        }
        server.editUsers(users -> assertThat(users.find("eve")).isEmpty());

        String brief = signed(claims("ann").expirationTime(in(2)));
        whoIs(brief).expect(200);
        server.sendAs("Bearer " + brief, "POST", "/api/tokens", "{\"name\": \"child\"}")
                .error(403, "FORBIDDEN");
        CLOCK.advance(Duration.ofSeconds(2));
        assertThat(whoIs(brief).error(401, "UNAUTHENTICATED")).contains("expired");
    }

    @Test
    void aNameStaysWithTheFirstWhoHadIt() {
        server.editUsers(users -> users.add("kim", Role.READER, ServerFixture.PASSWORD));
        for (String name : List.of("ADMIN", "schedule", "\u212Aim", "Ann", "a' OR 'b")) {
            whoIs(signed(claims(name))).error(403, "FORBIDDEN");
        }
        assertThat(location(Attempt.begin().finish("kim", same -> same))).isEqualTo("../?sso=name");
        JsonNode renamed =
                whoIs(signed(claims("ann").claim("preferred_username", "kim"))).expect(200);
        assertThat(renamed.path("user").asText()).isEqualTo("ann");
        server.editUsers(users -> assertThatThrownBy(() -> users.setPassword("ann", "a way around"))
                .hasMessageContaining("logs in at " + provider.issuer()));
    }

    @Test
    void theNewestTokenDecidesGroupsAndRoleAndNoneGrantsMoreThanItSays() {
        Map<String, List<String>> boss = Map.of("roles", List.of("boss"));
        String first =
                signed(claims("joe").claim("groups", List.of("East", "west")).claim("realm", boss));
        String unseen = signed(claims("joe").claim("groups", "east").claim("realm", boss));
        assertThat(whoIs(first).body()).contains("\"role\":\"operator\",\"groups\":[\"east\",\"west\"]");

        CLOCK.advance(Duration.ofSeconds(1));
        assertThat(whoIs(signed(claims("joe").claim("groups", List.of("west", "boss"))))
                        .body())
                .contains("\"role\":\"reader\",\"groups\":[\"boss\",\"west\"]");
        assertThat(whoIs(first).body()).contains("\"role\":\"reader\",\"groups\":[\"west\"]");
        assertThat(whoIs(unseen).body()).contains("\"role\":\"reader\",\"groups\":[]");
        server.editUsers(users -> assertThat(users.require("joe").groups()).containsExactly("boss", "west"));
        assertThat(server.get("/api/audit-log?event=role_changed").expect(200).findValuesAsText("target"))
                .containsExactly("joe");
    }

    @Test
    void aNamedTokenIsSuspendedUntilItsUserLogsInAgain() {
        String cookie = lastCookie(Attempt.begin().finish("sue", same -> same));
        String token = server.sendAs(
                        null, "POST", "/api/tokens", "{\"name\": \"bi\"}", "Cookie", cookie, "X-Requested-With", "test")
                .expect(200)
                .path("token")
                .asText();
        whoIs(token).expect(200);
        CLOCK.advance(Duration.ofSeconds(10));
        assertThat(whoIs(token).error(401, "UNAUTHENTICATED")).contains("suspended");
        Attempt.begin().finish("sue", same -> same);
        whoIs(token).expect(200);

        server.editUsers(users -> users.remove("sue"));
        Attempt.begin().finish("sue", same -> same);
        whoIs(token).error(401, "UNAUTHENTICATED");
        server.sendAs(null, "GET", "/api/session", "", "Cookie", cookie, "X-Requested-With", "test")
                .error(401, "UNAUTHENTICATED");
    }

    @Test
    void unsafeSettingsAreRefusedAndTheDefaultsTrustLittle() {
        for (String issuer : List.of("http://id.example", "http://localhost.example", "id.example")) {
            assertThatThrownBy(() -> options(issuer, "api")).hasMessageContaining("https");
        }
        assertThatThrownBy(() -> options("https://id.example", "console")).hasMessageContaining("ID tokens");
        assertThat(options("https://id.example", "api").toString()).doesNotContain(SECRET);
        assertThat(ClaimMapping.DEFAULT.role(Map.of("groups", List.of("operator", "admin"))))
                .isEqualTo(Role.READER);
        ClaimMapping byEmail = new ClaimMapping("email", "https://id.example/groups", "roles", Optional.empty());
        assertThat(byEmail.name(Map.of("email", "a@b.example"))).isEmpty();
        assertThat(byEmail.name(Map.of("email", "a@b.example", "email_verified", true)))
                .contains("a@b.example");
        assertThat(byEmail.groups(Map.of("https://id.example/groups", List.of("East", 7, "a\nb"))))
                .containsExactly("east");
    }
}
