package dev.galena.server.access;

import static dev.galena.server.testing.ServerFixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.galena.server.auth.Role;
import dev.galena.server.testing.RuledShop;
import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RuleChangesTest {
    private static final String TOTAL = "SELECT sum(amount) FROM orders";

    private static String run(PreparedStatement statement) {
        try {
            return Shop.texts(statement.executeQuery()).toString();
        } catch (SQLException fault) {
            return fault.getSQLState();
        }
    }

    @Test
    void aPreparedStatementOnAnOpenConnectionFollowsRulesGroupsAndRole(@TempDir Path folder) throws SQLException {
        try (RuledShop shop = RuledShop.open(folder, 1);
                Connection connection = shop.connectEve();
                PreparedStatement total = connection.prepareStatement(TOTAL);
                PreparedStatement tables = connection.prepareStatement(
                        "SELECT table_name FROM information_schema.tables WHERE table_schema = 'public' ORDER BY 1")) {
            ServerFixture server = shop.server();
            server.runJob("sync", "", "finished");
            // The driver prepares a statement on the server after its fifth run.
            for (int run = 0; run < 6; run++) {
                assertThat(run(total)).isEqualTo("[[45]]");
                assertThat(run(tables)).isEqualTo("[[orders], [sales_cube]]");
            }
            assertThat(shop.asEve("POST", "/api/query", Map.of("sql", TOTAL))
                            .expect(200)
                            .path("route")
                            .asText())
                    .isEqualTo("cube");

            server.editUsers(users -> users.setGroups("eve", List.of("west")));
            eventually(() -> assertThat(run(total)).isEqualTo("[[18]]"));
            server.editUsers(users -> users.setGroups("eve", List.of()));
            eventually(() -> assertThat(run(total)).isEqualTo("42P01"));
            assertThat(run(tables)).isEqualTo("[]");
            server.editUsers(users -> users.setRole("eve", Role.OPERATOR));
            eventually(() -> assertThat(run(total)).isEqualTo("[[63]]"));
            assertThat(run(tables)).contains("salaries");
            server.editUsers(users -> {
                users.setRole("eve", Role.READER);
                users.setGroups("eve", List.of("east"));
            });

            server.shop().write("galena.yaml", RuledShop.MODEL.replace("'east'", "'east' AND code = 'c0'"));
            eventually(() -> assertThat(run(total)).isEqualTo("[[18]]"));

            for (String mistake : List.of("hide: [emial]", "hid: [email]")) {
                server.shop().write("galena.yaml", RuledShop.MODEL.replace("hide: [email]", mistake));
                eventually(() -> assertThat(server.get("/api/cubes")
                                .json()
                                .path("refused_edit")
                                .asText())
                        .contains(mistake.startsWith("hide") ? "emial" : "\"hid\""));
                assertThat(run(total)).isEqualTo("[[18]]");
            }

            shop.asEve("POST", "/api/explain", Map.of("sql", " ".repeat(5_000) + "FROM salaries"))
                    .error(400, "UNKNOWN_TABLE");
            assertThat(server.get("/api/audit-log?limit=1&event=statement")
                            .expect(200)
                            .findValue("tables"))
                    .hasToString("[\"salaries\"]");
            run(total);

            JsonNode entries =
                    server.get("/api/audit-log?user=eve&event=statement").expect(200);
            JsonNode last = entries.findParents("sql").get(0);
            assertThat(List.of("user", "sql", "route", "rows").stream()
                            .map(field -> last.path(field).asText()))
                    .containsExactly("eve", TOTAL, "cube", "1");
            assertThat(entries.findValuesAsText("error")).contains("UNKNOWN_TABLE");
            assertThat(server.get("/api/queries").expect(200).findValue("users"))
                    .hasToString("[\"eve\"]");
        }
    }
}
