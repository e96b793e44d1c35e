package dev.galena.server.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.server.testing.ReferencePostgres;
import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import dev.galena.sql.Sql;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Superset itself, from the folder of programs that GALENA_TEST_SUPERSET names. charts.py holds the charts. */
@Tag("superset")
class SupersetTest {
    private static final String MODEL = """
            tables:
              orders: {path: orders}
              regions: {path: regions.csv}
            cubes:
              sales_cube:
                from: orders o LEFT JOIN regions r ON o.region_id = r.region_id
                time: o.ordered_at
                dimensions: [o.channel, r.province, r.city]
                measures:
                  orders: count(*)
                  gmv: sum(o.amount)
                  average: avg(o.amount)
                  smallest: min(o.amount)
                  largest: max(o.amount)
                  buyers: count(DISTINCT o.user_id)
            """;

    /** Five months around a new year, with NULLs, and with a region that does not exist. */
    private static final String ORDERS = """
            SELECT i AS order_id, 'u' || i * i % 487 AS user_id, (i * 7 % 11 % 4)::INTEGER AS region_id,
                ['app', 'web', 'shop', 'phone', NULL][i % 13 % 5 + 1] AS channel,
                CASE WHEN i % 31 > 0 THEN (i * i % 99991 / 100)::DECIMAL(12, 2) END AS amount,
                TIMESTAMP '2023-12-01' + to_minutes(i * 53) AS ordered_at, ordered_at::DATE AS dt
            FROM range(4000) AS t(i)""";

    @Test
    void chartsAgreeWithPostgresAndComeFromTheCube(@TempDir Path folder) throws IOException, SQLException {
        ClientProgram python =
                ClientProgram.in(Path.of(System.getenv().getOrDefault("GALENA_TEST_SUPERSET", "")), "python3");
        Shop shop = Shop.in(folder.resolve("shop"), 0);
        shop.write("galena.yaml", MODEL);
        Path file = Files.createDirectories(shop.folder().resolve("orders/all")).resolve("part.parquet");
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:")) {
            PostgresFixture.run(duck, "COPY (" + ORDERS + ") TO " + Sql.text(file.toString()));
        }
        ReferencePostgres reference = ReferencePostgres.shared();
        reference.load("shop", shop);

        try (PostgresFixture postgres = new PostgresFixture(new ServerFixture(shop.synced()));
                InputStream script = SupersetTest.class.getResourceAsStream("charts.py")) {
            String output = python.run(
                    postgres.port(),
                    Map.of(
                            "REFERENCE_PORT",
                            String.valueOf(reference.port()),
                            "SUPERSET_HOME",
                            folder.resolve("superset").toString()),
                    new String(script.readAllBytes(), UTF_8),
                    "-");
            assertThat(output).doesNotContain("FAULT").endsWith("finished\n");
        }
    }
}
