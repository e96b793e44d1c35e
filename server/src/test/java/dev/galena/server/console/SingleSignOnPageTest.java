package dev.galena.server.console;

import static dev.galena.server.testing.ServerFixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.galena.server.auth.oidc.ClaimMapping;
import dev.galena.server.auth.oidc.OidcOptions;
import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** Single sign-on in a browser, against Keycloak. */
@Tag("sso")
class SingleSignOnPageTest {
    private static Keycloak keycloak;
    private static ServerFixture server;
    private static Browser browser;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException, InterruptedException {
        BrowserProcess.assumeInstalled();
        keycloak = new Keycloak(folder);
        OidcOptions oidc = new OidcOptions(
                URI.create(keycloak.issuer("company")),
                "galena",
                Optional.of(Keycloak.SECRET),
                OidcOptions.DEFAULT_SCOPES,
                Optional.of("galena-api"),
                new ClaimMapping("preferred_username", "groups", "groups", Optional.of("galena-operators")),
                Optional.empty(),
                Duration.ofDays(OidcOptions.DEFAULT_GRACE_DAYS));
        server = new ServerFixture(Shop.in(folder.resolve("shop"), 1), options -> options.withOidc(oidc));
        browser = new Browser(folder);

        browser.open(server.url("/"));
        browser.click("button", "Log in with single sign-on");
        browser.awaitText("[role=alert]", "cannot be reached");
        keycloak.awaitStart();
    }

    @AfterAll
    static void stop() throws Exception {
        try (AutoCloseable first = keycloak;
                AutoCloseable second = server;
                AutoCloseable third = browser) {
            assertThat(server == null ? "" : server.log().toString()).doesNotContain(Keycloak.SECRET);
        }
    }

    /** Logs in afresh, both at the provider and here. */
    private static void signOn(String user, String route) {
        keycloak.administer("POST", "/logout-all", "");
        browser.open(server.url("/#/" + route));
        eventually(() -> assertThat(browser.texts("main")).isNotEmpty());
        if (browser.texts("form.login").isEmpty()) {
            browser.click(".masthead .user");
            browser.click(".menu button", "Log out");
        }
        browser.click("button", "Log in with single sign-on");
        browser.type("#username", user);
        browser.type("#password", Keycloak.PASSWORD, Keys.ENTER);
        eventually(() -> assertThat(browser.url()).startsWith(server.url("/")));
    }

    /** The status and the body that the page gets for a bearer token. */
    private static String whoIs(String token) {
        return browser.script("""
                const headers = { Authorization: `Bearer ${arguments[0]}`, "X-Requested-With": "test" };
                return fetch("api/session", { headers }).then(async (reply) => `${reply.status} ${await reply.text()}`);
                """, token);
    }

    private static String accessToken(String realm, String client) {
        return keycloak.tokens(realm, client, "ann").path("access_token").asText();
    }

    @Test
    void aUserReturnsToTheirPageAndMakesATokenForThePostgresPort() throws SQLException {
        signOn("ann", "tokens");
        browser.awaitText("main", "No tokens");
        assertThat(browser.url()).isEqualTo(server.url("/#/tokens"));
        assertThat(browser.texts("nav a")).contains("Jobs").doesNotContain("Audit log");
        assertThat(browser.<String>script("return document.cookie + JSON.stringify([localStorage, sessionStorage])"))
                .isEqualTo("[{},{}]");
        server.editUsers(users -> assertThat(users.require("ann").groups()).containsExactly("east"));

        browser.click("button", "New token");
        browser.type("dialog [name=name]", "superset", Keys.ENTER);
        browser.awaitText("dialog", "It is not shown again");
        try (Connection connection = DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + server.server().postgresPort() + "/galena",
                "ann",
                browser.texts(".secret").get(0))) {
            assertThat(connection.isValid(10)).isTrue();
        }
        browser.click("dialog button", "Close");
        browser.awaitText("main", "superset", "Is suspended at");
    }

    @Test
    void aGroupMakesAnOperatorButNobodyTakesALocalName() {
        signOn("admin", "");
        browser.awaitText("[role=alert]", "belongs to another user");
        signOn("olga", "audit-log");
        browser.awaitText("main", "single_sign_on", "The name \"admin\" belongs to another user");
    }

    @Test
    void takesOnlyAccessTokensThatAreCurrentAndMeantForIt() {
        browser.open(server.url("/"));
        JsonNode tokens = keycloak.tokens("company", "scripts", "ann");
        assertThat(whoIs(tokens.path("access_token").asText()))
                .startsWith("200 {\"user\":\"ann\",\"role\":\"reader\",\"groups\":[\"east\"]}");
        assertThat(whoIs(tokens.path("id_token").asText())).startsWith("401").contains("not an access token");
        assertThat(whoIs(tokens.path("refresh_token").asText())).startsWith("401");
        assertThat(whoIs(accessToken("company", "galena"))).startsWith("401").contains("aud");
        assertThat(whoIs(keycloak.tokens("master", "admin-cli", "root")
                        .path("access_token")
                        .asText()))
                .startsWith("401");
        // Keycloak takes the issuer from the request's host, so this one differs in nothing else.
        assertThat(whoIs(keycloak.tokensByAddress("scripts", "ann")
                        .path("access_token")
                        .asText()))
                .startsWith("401")
                .contains("iss");
        String brief = accessToken("company", "brief");
        eventually(() -> assertThat(whoIs(brief)).startsWith("401").contains("expired"));
    }

    @Test
    void followsARotationOfKeys() {
        browser.open(server.url("/"));
        String unused = accessToken("company", "scripts");
        assertThat(whoIs(accessToken("company", "scripts"))).startsWith("200");
        JsonNode oldKeys = keycloak.administer("GET", "/components?name=rsa-generated", "");
        keycloak.administer("POST", "/components", """
                {"name": "next", "providerId": "rsa-generated", "providerType": "org.keycloak.keys.KeyProvider",
                 "config": {"priority": ["200"]}}""");
        keycloak.administer("DELETE", "/components/" + oldKeys.at("/0/id").asText(), "");

        String next = accessToken("company", "scripts");
        eventually(() -> assertThat(whoIs(next)).startsWith("200"));
        assertThat(whoIs(unused)).startsWith("401");
        signOn("ann", "jobs");
        browser.awaitText(".masthead", "ann");
    }
}
