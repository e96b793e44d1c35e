package dev.galena.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.galena.server.testing.ServerFixture;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A real OpenID provider on loopback, with the realm {@code company}. {@code -Psso} unpacks it. */
final class Keycloak implements AutoCloseable {
    static final String SECRET = "the-clients-secret";
    static final String PASSWORD = "the-users-password";

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final int port;
    private final Path log;
    private final Process process;

    Keycloak(Path folder) throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Path home = Path.of(System.getProperty("galena.keycloak"));
        Path realms = Files.createDirectories(home.resolve("data/import"));
        try (InputStream realm = Keycloak.class.getResourceAsStream("keycloak-realm.json")) {
            Files.write(realms.resolve("company-realm.json"), realm.readAllBytes());
        }
        log = folder.resolve("keycloak.log");
        ProcessBuilder command = new ProcessBuilder(
                        "sh",
                        home.resolve("bin/kc.sh").toString(),
                        "start-dev",
                        "--db=dev-mem",
                        "--import-realm",
                        "--http-host=127.0.0.1",
                        "--http-port=" + port)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        command.environment()
                .putAll(Map.of(
                        "JAVA_HOME",
                        System.getProperty("java.home"),
                        "JAVA_OPTS",
                        "-Xms512m -Xmx1g -XX:+UseSerialGC -XX:TieredStopAtLevel=1",
                        "KC_BOOTSTRAP_ADMIN_USERNAME",
                        "root",
                        "KC_BOOTSTRAP_ADMIN_PASSWORD",
                        PASSWORD));
        process = command.start();
    }

    void awaitStart() throws IOException, InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(5);
        while (!Files.readString(log).contains("Listening on")) {
            assertThat(!process.waitFor(200, TimeUnit.MILLISECONDS) && System.nanoTime() - deadline < 0)
                    .as(Files.readString(log))
                    .isTrue();
        }
    }

    /** By another name than the server's, so that a browser takes it for another site. */
    String issuer(String realm) {
        return url("/realms/" + realm);
    }

    private String url(String path) {
        return "http://localhost:" + port + path;
    }

    /** The access token and the ID token that a client gets for a user. */
    JsonNode tokens(String realm, String clientId, String user) {
        return requestTokens(issuer(realm), clientId, user);
    }

    /** Tokens of the realm {@code company}, asked for at the address and not at the name of the host. */
    JsonNode tokensByAddress(String clientId, String user) {
        return requestTokens(issuer("company").replace("localhost", "127.0.0.1"), clientId, user);
    }

    private JsonNode requestTokens(String issuer, String clientId, String user) {
        return send(HttpRequest.newBuilder(URI.create(issuer + "/protocol/openid-connect/token"))
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(BodyPublishers.ofString("grant_type=password&scope=openid&client_id=" + clientId
                        + "&client_secret=" + SECRET + "&username=" + user + "&password=" + PASSWORD)));
    }

    /** Calls the administration API for the realm {@code company}. */
    JsonNode administer(String method, String path, String body) {
        String token =
                tokens("master", "admin-cli", "root").path("access_token").asText();
        return send(HttpRequest.newBuilder(URI.create(url("/admin/realms/company" + path)))
                .header("Authorization", "Bearer " + token)
                .header("Content-Type", "application/json")
                .method(method, BodyPublishers.ofString(body)));
    }

    private JsonNode send(HttpRequest.Builder request) {
        try {
            HttpResponse<String> response = client.send(request.build(), HttpResponse.BodyHandlers.ofString());
            assertThat(response.statusCode()).as(response.body()).isBetween(200, 204);
            return ServerFixture.JSON.readTree(response.body());
        } catch (IOException | InterruptedException fault) {
            throw new AssertionError(fault);
        }
    }

    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
    }
}
