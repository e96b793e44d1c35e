package dev.galena.server.rest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server keeps working when a cube no longer matches its tables. */
class UnboundCubePagesTest {
    @Test
    void theSourceAnswersAndThePagesShowTheFault(@TempDir Path folder) {
        Shop shop = Shop.in(folder, 2).synced();
        try (ServerFixture serverFixture = new ServerFixture(shop)) {
            String count = "SELECT count(*) FROM orders";
            serverFixture.assertQuery("cube", count);
            shop.write("regions.csv", "region_id,province,town\n0,Viken,Oslo\n1,Viken,Asker\n2,Viken,Moss\n");

            serverFixture.assertQuery("source", count);
            assertThat(serverFixture
                            .post("/api/explain", Map.of("sql", count))
                            .expect(200)
                            .at("/plan/0/reason")
                            .asText())
                    .contains("sales_cube does not fit its tables", "city");
            assertThat(serverFixture
                            .get("/api/cubes")
                            .expect(200)
                            .at("/cubes/0/error/code")
                            .asText())
                    .isEqualTo("INVALID_MODEL");
            assertThat(serverFixture.get("/api/tables").expect(200).toString()).contains("town");
            assertThat(serverFixture
                            .get("/api/check")
                            .expect(200)
                            .at("/failures/0/cube")
                            .asText())
                    .isEqualTo("sales_cube");
            assertThat(serverFixture.get("/metrics").body()).contains("galena_cube_up{cube=\"sales_cube\"} 0");
        }
    }
}
