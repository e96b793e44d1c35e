package dev.galena.lake.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.lake.testing.Spark;
import dev.galena.query.Route;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the SQL files and the model of examples/iceberg, and checks what its README says. */
@Tag("sources")
class IcebergExampleTest {
    private static final Path EXAMPLE = Path.of("../examples/iceberg");

    @Test
    void eachSyncBuildsWhatTheReadmeSays(@TempDir Path folder) throws IOException {
        Spark.sql(
                "SET spark.sql.catalog.lake=org.apache.iceberg.spark.SparkCatalog",
                "SET spark.sql.catalog.lake.type=hadoop",
                "SET spark.sql.catalog.lake.warehouse=" + folder.resolve("lake"));
        try (OrdersProject sales = new OrdersProject(folder)) {
            sales.project.model(Files.readString(EXAMPLE.resolve("galena.yaml")));

            write("1-create.sql");
            sales.assertSync(Map.of(1, "new", 2, "new", 3, "new"), 3000);
            write("2-append.sql");
            sales.assertSync(Map.of(3, "appended", 4, "new"), 2);
            write("3-delete.sql");
            sales.assertSync(Map.of(2, "changed"), 990);
            assertThat(write("4-compact.sql")).as("files rewritten and added").startsWith("5\t4\t");
            sales.assertSync(Map.of(), 0);

            Spark.export("lake.shop.orders", folder.resolve("export"));
            List<Object> totals = sales.project
                    .view("orders", "FROM '@/export/*.parquet'")
                    .assertQuery(Route.CUBE, "SELECT count(*), sum(amount) FROM orders")
                    .rows()
                    .get(0);
            assertThat(Files.readString(EXAMPLE.resolve("README.md")))
                    .contains(String.format(Locale.ROOT, "%,d orders worth %s", totals.toArray()));
        }
    }

    private static String write(String file) throws IOException {
        return Spark.sql(Files.readString(EXAMPLE.resolve(file)));
    }
}
