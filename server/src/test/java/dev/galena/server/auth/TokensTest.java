package dev.galena.server.auth;

import static dev.galena.server.testing.ServerFixture.PASSWORD;
import static dev.galena.server.testing.ServerFixture.basic;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.galena.server.testing.MovableClock;
import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Named tokens, and the console's cookie. */
class TokensTest {
    private static final MovableClock CLOCK = new MovableClock("2024-02-01T00:00:00Z");
    private static final String ANN = basic("ann", PASSWORD);
    private static final String[] SAME_ORIGIN = {"Sec-Fetch-Site", "same-origin"};

    private static ServerFixture server;
    private static String lasting;

    @BeforeAll
    static void start(@TempDir Path folder) {
        server = new ServerFixture(Shop.in(folder, 0), options -> options.withClock(CLOCK));
        server.editUsers(users -> users.add("ann", Role.READER, PASSWORD));
        lasting = create(ANN, "lasting", 366).path("token").asText();
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    private static JsonNode create(String login, String name, int days) {
        return post(login, name, days).expect(200);
    }

    private static ServerFixture.Reply post(String login, String name, int days) {
        return server.sendAs(login, "POST", "/api/tokens", "{\"name\": \"%s\", \"days\": %d}".formatted(name, days));
    }

    private static ServerFixture.Reply whoIs(String login) {
        return server.sendAs(login, "GET", "/api/session", "");
    }

    private static Connection connect(String user, String password) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + server.server().postgresPort() + "/galena", user, password);
    }

    private static String cookie(ServerFixture.Reply reply) {
        return reply.headers().firstValue("Set-Cookie").orElseThrow().split(";", -1)[0];
    }

    private static ServerFixture.Reply withCookie(String cookie, String method, String path, String... headers) {
        return server.sendAs(
                null,
                method,
                path,
                method.equals("POST") ? "{\"name\": \"by cookie\"}" : "",
                Stream.concat(Stream.of("Cookie", cookie), Stream.of(headers)).toArray(String[]::new));
    }

    @Test
    void aTokenWorksOnEveryPortBesideThePasswordUntilItIsRevoked() throws SQLException {
        JsonNode made = create(ANN, "superset", 30);
        String token = made.path("token").asText();
        assertThat(whoIs("Bearer " + token).expect(200).path("user").asText()).isEqualTo("ann");
        server.sendAs(basic("ANN", token), "GET", "/kylin/api/user/authentication", "")
                .expect(200);
        whoIs(basic("admin", token)).error(401, "UNAUTHENTICATED");
        String session = server.sendAs(basic("ann", token), "POST", "/api/session", "")
                .expect(200)
                .path("token")
                .asText();

        try (Connection revoked = connect("ann", token);
                Connection other = connect("ann", lasting);
                Connection own = connect("ann", PASSWORD)) {
            assertThat(revoked.isValid(10)).isTrue();
            server.send("DELETE", "/api/tokens/" + made.path("id").asText(), "").expect(204);
            for (String login : List.of("Bearer " + token, basic("ann", token), "Bearer " + session)) {
                whoIs(login).error(401, "UNAUTHENTICATED");
            }
            ServerFixture.eventually(() -> assertThat(isValid(revoked)).isFalse());
            assertThat(List.of(other, own)).allMatch(TokensTest::isValid);
        }
        assertThatThrownBy(() -> connect("ann", token)).hasMessageContaining("password is wrong");
        assertThat(server.get("/api/audit-log?event=refusal&user=ann")
                        .expect(200)
                        .findValuesAsText("port"))
                .contains("postgres", "http");
        assertThat(server.get("/api/audit-log?event=login&user=ann").expect(200).path("entries"))
                .anyMatch(login -> login.path("port").asText().equals("postgres")
                        && login.path("token").asText().equals("superset"));
    }

    private static boolean isValid(Connection connection) {
        try {
            return connection.isValid(10);
        } catch (SQLException fault) {
            throw new AssertionError(fault);
        }
    }

    @Test
    void aTokenExpiresWithTheSessionsThatItOpened() {
        String token = create(ANN, "brief", 1).path("token").asText();
        String cookie = cookie(server.sendAs(basic("ann", token), "POST", "/api/login", ""));
        withCookie(cookie, "GET", "/api/session", SAME_ORIGIN).expect(200);
        CLOCK.advance(Duration.ofDays(1));
        assertThat(whoIs("Bearer " + token).error(401, "UNAUTHENTICATED")).contains("\"brief\" has expired");
        withCookie(cookie, "GET", "/api/session", SAME_ORIGIN).error(401, "UNAUTHENTICATED");
        assertThatThrownBy(() -> connect("ann", token)).hasMessageContaining("has expired");
    }

    @Test
    void noTokenMakesAnother() {
        String session = server.sendAs(ANN, "POST", "/api/session", "")
                .expect(200)
                .path("token")
                .asText();
        for (String login : List.of("Bearer " + lasting, basic("ann", lasting), "Bearer " + session)) {
            post(login, "child", 1).error(403, "FORBIDDEN");
        }
        server.sendAs("Bearer " + lasting, "POST", "/api/session", "").error(401, "UNAUTHENTICATED");
        String cookie = cookie(server.sendAs(basic("ann", lasting), "POST", "/api/login", ""));
        withCookie(cookie, "POST", "/api/tokens", SAME_ORIGIN).error(403, "FORBIDDEN");
    }

    @Test
    void aReaderSeesAndRevokesOnlyTheirOwnAndANewPasswordRevokesAll() {
        server.editUsers(users -> users.add("bob", Role.READER, PASSWORD));
        JsonNode bobs = create(basic("bob", PASSWORD), "lasting", 5);
        assertThat(server.sendAs(ANN, "GET", "/api/tokens", "").expect(200).findValuesAsText("user"))
                .containsOnly("ann");
        assertThat(server.get("/api/tokens").expect(200).findValuesAsText("user"))
                .containsOnly("ann", "bob");
        server.sendAs(ANN, "DELETE", "/api/tokens/" + bobs.path("id").asText(), "")
                .error(404, "NOT_FOUND");

        String login = "Bearer " + bobs.path("token").asText();
        server.editUsers(users -> users.setGroups("bob", List.of("West", "east")));
        ServerFixture.eventually(
                () -> assertThat(whoIs(login).expect(200).path("groups")).hasToString("[\"east\",\"west\"]"));
        server.editUsers(users -> users.setPassword("bob", "something else"));
        ServerFixture.eventually(() -> whoIs(login).error(401, "UNAUTHENTICATED"));
    }

    @Test
    void wrongRequestsAreExplained() {
        assertThat(post(ANN, "lasting", 1).error(409, "CONFLICT")).contains("exists already");
        assertThat(post(ANN, "forever", 367).error(400, "INVALID_ARGUMENT")).contains("1 to 366 days");
        assertThat(post(ANN, " ", 1).error(400, "INVALID_ARGUMENT")).contains("name needs");
    }

    @Test
    void theSecretIsNeitherStoredNorShownAgain() throws IOException {
        whoIs("Bearer " + lasting).expect(200);
        String random = lasting.substring("galena_".length());
        assertThat(server.get("/api/tokens").body()).contains("lasting").doesNotContain(random);
        try (Stream<Path> files = Files.walk(server.shop().folder().resolve("warehouse/server"))) {
            for (Path file : files.filter(path -> path.toString().matches(".*\\.(db|db-wal|jsonl)"))
                    .toList()) {
                assertThat(Files.readString(file, ISO_8859_1)).doesNotContain(random, "correct horse");
            }
        }
    }

    @Test
    void theConsolesCookieCountsOnlyFromItsOwnPages() {
        ServerFixture.Reply login = server.sendAs(ANN, "POST", "/api/login", "");
        assertThat(login.expect(200).fieldNames()).toIterable().containsExactly("user", "role", "groups");
        assertThat(login.headers().firstValue("Set-Cookie").orElseThrow()).endsWith("; HttpOnly; SameSite=Strict");
        String cookie = cookie(login);
        withCookie(cookie, "GET", "/api/session", SAME_ORIGIN).expect(200);
        withCookie(cookie, "GET", "/api/session", "X-Requested-With", "console").expect(200);
        withCookie(cookie, "GET", "/api/session").expect(401);
        withCookie(cookie, "GET", "/api/session", "Sec-Fetch-Site", "same-site").expect(401);
        withCookie(cookie, "POST", "/api/tokens", "Origin", "http://127.0.0.1:1")
                .expect(403);
        withCookie(cookie, "POST", "/api/session", SAME_ORIGIN).expect(401);
        withCookie(cookie, "POST", "/api/login", SAME_ORIGIN).expect(401);
        server.sendAs(cookie.replaceFirst(".*=", "Bearer "), "GET", "/api/session", "")
                .expect(401);

        withCookie(cookie, "DELETE", "/api/session", SAME_ORIGIN).expect(204);
        withCookie(cookie, "GET", "/api/session", SAME_ORIGIN).expect(401);
        assertThat(server.sendAs(ANN, "POST", "/api/login", "", "X-Forwarded-Proto", "https")
                        .headers()
                        .firstValue("Set-Cookie")
                        .orElseThrow())
                .endsWith("; Secure");
    }
}
