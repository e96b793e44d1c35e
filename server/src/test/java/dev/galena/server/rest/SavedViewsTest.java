package dev.galena.server.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SavedViewsTest {
    private static final String ANN = ServerFixture.basic("ann", "released password");

    /** The released version wrote this store, with the reader ann and two jobs. Never regenerate it. */
    private static Shop withReleasedStore(Path folder) throws IOException {
        Shop shop = Shop.in(folder, 1).synced();
        try (InputStream store =
                SavedViewsTest.class.getResourceAsStream("/dev/galena/server/project/server-store-1.db")) {
            Files.copy(
                    store,
                    Files.createDirectory(folder.resolve("warehouse/server")).resolve("server.db"));
        }
        return shop;
    }

    private static ServerFixture.Reply save(ServerFixture server, String login, String name, String parameters) {
        return server.sendAs(
                login,
                "POST",
                "/api/views",
                ServerFixture.JSON
                        .valueToTree(Map.of("name", name, "cube", "sales_cube", "parameters", parameters))
                        .toString());
    }

    @Test
    void theReleasedStoreKeepsItsUsersAndJobsAndGainsViews(@TempDir Path folder) throws IOException {
        Shop shop = withReleasedStore(folder);
        String admin = ServerFixture.basic("admin", ServerFixture.PASSWORD);
        String admins;
        try (ServerFixture server = new ServerFixture(shop)) {
            assertThat(server.sendAs(ANN, "GET", "/api/jobs", "").expect(200).findValuesAsText("status"))
                    .containsExactly("failed", "finished");
            save(server, ANN, "Mine", "row=city").expect(200);
            save(server, ANN, " Mine ", "row=channel").expect(200);
            admins = "/api/views/"
                    + save(server, admin, "Mine", "row=dt")
                            .expect(200)
                            .path("id")
                            .asText();
            save(server, ANN, " ", "").error(400, "INVALID_ARGUMENT");
            save(server, ANN, "Long", "x".repeat(16_000)).error(422, "LIMIT_EXCEEDED");
        }
        try (ServerFixture server = new ServerFixture(shop)) {
            JsonNode views = server.sendAs(ANN, "GET", "/api/views", "").expect(200);
            assertThat(views.findValuesAsText("parameters")).containsExactly("row=dt", "row=channel");
            server.sendAs(ANN, "DELETE", admins, "").error(403, "FORBIDDEN");
            views.findValuesAsText("id")
                    .forEach(id -> server.send("DELETE", "/api/views/" + id, "").expect(204));
            server.send("DELETE", admins, "").error(404, "NOT_FOUND");
        }
    }
}
