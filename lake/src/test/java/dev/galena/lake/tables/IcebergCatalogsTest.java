package dev.galena.lake.tables;

import static dev.galena.lake.tables.RestCatalogServer.TOKEN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.lake.testing.Order;
import dev.galena.lake.testing.Python;
import dev.galena.lake.testing.Spark;
import dev.galena.lake.testing.SparkOrders;
import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("sources")
class IcebergCatalogsTest {
    private static final String CUBE = ReadProject.cube("dt", "", "t.amount");

    private ReadProject read;
    private RestCatalogServer server;

    @BeforeEach
    void start(@TempDir Path folder) throws Exception {
        read = new ReadProject(folder);
        server = new RestCatalogServer(folder.resolve("server"));
    }

    @AfterEach
    void stop() throws Exception {
        read.close();
        server.close();
    }

    private void restModel(String table, String tokenVariable) {
        read.model(
                "{connection: lake, table: " + table + "}",
                "connections: {lake: {iceberg: {type: rest, uri: '%s', token: '${%s}'}}}\n"
                                .formatted(server.uri(), tokenVariable)
                        + CUBE);
    }

    @Test
    void aCubeFollowsSparkThroughTheRestCatalog() {
        String catalog = Spark.catalog("type=rest", "uri=" + server.uri(), "token=" + TOKEN);
        Spark.sql("CREATE NAMESPACE " + catalog + ".shop.web");
        SparkOrders table = SparkOrders.iceberg(
                catalog + ".shop.web.orders",
                "PARTITIONED BY (dt) TBLPROPERTIES ('format-version' = '3', " + OrdersWriter.MERGE_ON_READ + ")");
        restModel("shop.web.orders", "GALENA_TEST_TOKEN");
        table.append(Order.ofDay(1, 10));
        table.append(Order.ofDay(2, 10));
        assertBuilds(table, 1, 2);

        table.delete(Set.of(2001L));
        assertBuilds(table, 2);

        table.compact();
        assertBuilds(table);
    }

    @Test
    void aCatalogsFaultsAreNamedWithoutItsToken() throws Exception {
        Python.PYICEBERG.run("""
                catalog = load_catalog('lake', uri='%s', token='%s')
                catalog.create_namespace('db')
                table = catalog.create_table('db.orders', ORDERS)
                table.append(%s)
                """, server.uri(), TOKEN, Python.orders(Order.ofDay(1, 10)));
        restModel("db.orders", "GALENA_TEST_TOKEN");
        assertThat(read.sync()).containsExactly(1);
        read.assertAsIn(Python.PYICEBERG, "table.scan().to_arrow()");

        restModel("db.misspelt", "GALENA_TEST_TOKEN");
        assertThat(read.assertRefused("db.misspelt").code()).isEqualTo(ErrorCode.SOURCE_MISSING);

        restModel("db.orders", "GALENA_TEST_WRONG_TOKEN");
        assertThat(read.assertRefused("lake", "authorized"))
                .hasMessageNotContaining(System.getenv("GALENA_TEST_WRONG_TOKEN"));

        server.stop();
        restModel("db.orders", "GALENA_TEST_TOKEN");
        assertThat(read.assertRefused("lake")).hasMessageNotContaining(TOKEN);
    }

    @Test
    void anotherCatalogIsNamedByItsClass() {
        SparkOrders table = SparkOrders.iceberg(Spark.iceberg(read.table()), "");
        table.append(Order.ofDay(1, 10));
        String connection = "connections: {lake: {iceberg: {catalog-impl: %s, warehouse: '%s'}}}\n";

        read.model(
                "{connection: lake, table: lake.t}",
                connection.formatted("org.apache.iceberg.hadoop.HadoopCatalog", read.project.path("")) + CUBE);
        assertBuilds(table, 1);

        read.model("{connection: lake, table: lake.t}", connection.formatted("com.example.Missing", "none") + CUBE);
        read.assertRefused("com.example.Missing");
    }

    private void assertBuilds(SparkOrders table, Integer... days) {
        assertThat(read.sync()).containsExactly(days);
        read.assertAsInSpark(table.name());
        read.project.assertQuery(Route.CUBE, SparkTableContract.BY_DAY);
    }
}
