package dev.galena.server.rest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DatabaseTableTest {
    private static final String TOTALS = "SELECT shop, sum(amount) FROM pay GROUP BY shop ORDER BY shop";

    @Test
    void aJobCopiesTheTableAndTheWorkerReadsTheCopy(@TempDir Path folder) throws SQLException {
        String url = "jdbc:sqlite:" + folder.resolve("erp.db");
        Shop shop = new Shop(folder);
        shop.write("galena.yaml", """
                connections: {erp: {jdbc: '%s'}}
                tables: {pay: {connection: erp, table: pay}}
                cubes:
                  sales_cube: {from: pay, time: {column: day, format: yyyy-MM-dd}, dimensions: [shop], measures: {total: sum(amount)}}
                """.formatted(url));
        try (Connection database = DriverManager.getConnection(url);
                Statement statement = database.createStatement();
                ServerFixture server = new ServerFixture(shop)) {
            statement.execute("CREATE TABLE pay (day TEXT, shop INTEGER, amount INTEGER)");
            assertThat(server.query(TOTALS).body()).contains("has not been copied from erp yet");
            // A reader's request must not reach the database.
            assertThat(server.get("/api/check").body()).contains("has not been copied from erp yet");
            for (int round = 1; round <= 2; round++) {
                statement.execute("INSERT INTO pay VALUES ('2024-01-01', 1, 5), ('2024-01-02', " + round + ", 7)");
                server.runJob("sync", "{}", "finished");
                var answer = server.query(TOTALS).expect(200);
                assertThat(ServerFixture.texts(answer.path("rows")))
                        .isEqualTo(Shop.texts(statement.executeQuery(TOTALS)));
                assertThat(answer.path("route").asText()).isEqualTo("cube");
                assertThat(answer.at("/copies/0/table").asText()).isEqualTo("pay");
            }
            assertThat(server.post("/api/explain", Map.of("sql", TOTALS))
                            .expect(200)
                            .at("/copies/0/taken_at")
                            .asText())
                    .matches("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\dZ");
        }
    }
}
