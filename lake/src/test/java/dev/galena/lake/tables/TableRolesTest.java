package dev.galena.lake.tables;

import static dev.galena.lake.tables.OrdersProject.BY_DAY;
import static dev.galena.lake.tables.OrdersProject.CUBE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.init.InitReport;
import dev.galena.init.InitRequest;
import dev.galena.init.ModelInitializer;
import dev.galena.lake.testing.Order;
import dev.galena.lake.testing.OrdersTable;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.lifecycle.UpdateReport.Action;
import dev.galena.query.Route;
import dev.galena.sql.GalenaException;
import dev.galena.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Iceberg and Delta tables in other places than a cube's only table. */
@Tag("sources")
class TableRolesTest {
    private OrdersProject sales;
    private Project project;

    @BeforeEach
    void open(@TempDir Path folder) {
        sales = new OrdersProject(folder);
        project = sales.project;
    }

    @AfterEach
    void close() {
        sales.close();
    }

    @ParameterizedTest
    @EnumSource(names = {"ICEBERG_EQUALITY_DELETES", "DELTA_KERNEL"})
    void aChangedDimensionRebuildsTheDaysThatHoldItsKey(OrdersWriter writer) {
        // Each day has the orders of one shop. A shop's id is its key, and its amount is its size.
        project.write("orders.parquet", Order.select(List.of(order(1, 1), order(2, 2), order(3, 3))))
                .view("orders", "FROM '@/orders.parquet'")
                .model("""
                        tables: {orders: {path: orders.parquet}, shops: {path: lake/shops}}
                        cubes:
                          sales:
                            from: orders o LEFT JOIN shops s ON o.shop = s.id
                            time: o.dt
                            dimensions: [s.amount AS size]
                            measures: {orders: count(*)}
                            merge: []
                        """);
        OrdersTable shops = writer.create(project.path("lake/shops"));
        shops.append(List.of(shop(1, 10)));
        shops.append(List.of(shop(2, 20), shop(3, 30)));
        assertJoinBuilds(shops, Map.of(1, "new", 2, "new", 3, "new"));

        shops.merge(List.of(shop(2, 21)));
        assertJoinBuilds(shops, Map.of(2, "dimension"));

        shops.compact();
        shops.expire();
        assertJoinBuilds(shops, Map.of());

        shops.delete(Set.of(3L));
        assertJoinBuilds(shops, Map.of(3, "dimension"));
    }

    private void assertJoinBuilds(OrdersTable shops, Map<Integer, String> days) {
        sales.assertSync(days, days.size());
        sales.expect("shops", shops.rows());
        project.assertQuery(
                Route.CUBE,
                "SELECT o.dt, s.amount, count(*) AS n FROM orders o LEFT JOIN shops s ON o.shop = s.id GROUP BY ALL");
    }

    @Test
    void aUnionMixesBothFormatsWithPlainFiles() {
        project.write("old.parquet", Order.select(Order.ofDay(1, 10))).model("""
                tables:
                  old: {path: old.parquet}
                  web: {path: lake/web}
                  app: {path: lake/app}
                  orders: {union: [old, web, app]}
                """ + OrdersProject.CUBES);
        OrdersTable web = OrdersWriter.ICEBERG_POSITION_DELETES.create(project.path("lake/web"));
        OrdersTable app = OrdersWriter.DELTA_KERNEL.create(project.path("lake/app"));
        web.append(Order.ofDay(2, 10));
        app.append(Order.ofDay(2, 10, 20));
        sales.assertSync(Map.of(1, "new", 2, "new"), 30);

        app.append(Order.ofDay(1, 10, 12));
        web.delete(Set.of(2001L));
        sales.assertSync(Map.of(1, "appended", 2, "changed"), 21);

        app.compact();
        web.compact();
        sales.assertSync(Map.of(), 0);
        sales.assertRows(
                Route.CUBE,
                Stream.of(Order.ofDay(1, 10), web.rows(), app.rows())
                        .flatMap(List::stream)
                        .toList());
    }

    @Test
    void initFindsBothFormats() {
        OrdersTable orders = OrdersWriter.ICEBERG_POSITION_DELETES.create(project.path("lake/orders"));
        OrdersTable refunds = OrdersWriter.DELTA_KERNEL.create(project.path("lake/refunds"));
        orders.append(Order.ofDay(1, 40));
        orders.append(Order.ofDay(2, 40));
        orders.delete(Set.of(1001L));
        refunds.append(Order.ofDay(3, 5));
        refunds.delete(Set.of(3001L));
        project.delete("galena.yaml");

        InitReport report = ModelInitializer.run(InitRequest.of(project.path(""), project.path("lake")), step -> {});

        assertThat(report.tables())
                .extracting(table -> table.name() + " " + table.path() + " " + table.rows())
                .containsExactlyInAnyOrder("orders lake/orders 79", "refunds lake/refunds 4");
        assertThat(project.sync()).isNotEmpty();
        sales.expect("orders", orders.rows());
        sales.expect("refunds", refunds.rows());
        project.assertQuery(Route.CUBE, BY_DAY);
        project.assertQuery(Route.SOURCE, "SELECT id FROM refunds");
    }

    @Test
    void rowsWithoutATimeAreNeverSealed() {
        OrdersTable table = OrdersWriter.ICEBERG_POSITION_DELETES.create(sales.table());
        table.append(Stream.of(Order.ofDay(Order.UNDATED, 4), Order.ofDay(1, 4), Order.ofDay(2, 4))
                .flatMap(List::stream)
                .toList());
        project.sync();
        project.galena().seal(CUBE, "2024-01-02", UpdateOptions.defaults()).requireSuccess();
        List<Order> expected = new ArrayList<>(table.rows());

        table.delete(Set.of(0L, 1000L, 1001L, 1002L, 1003L));

        assertThat(OrdersProject.days(project.galena().sync().requireSuccess(), Action.BUILT))
                .containsOnlyKeys(Order.UNDATED);
        expected.removeIf(order -> order.id() == 0);
        sales.expect("orders", expected);
        project.assertQuery(Route.CUBE, BY_DAY);
    }

    @ParameterizedTest
    @EnumSource(names = {"ICEBERG_POSITION_DELETES", "DELTA_KERNEL"})
    void aLostDataFileIsNamedAndTheCubeStillAnswers(OrdersWriter writer) throws IOException {
        OrdersTable table = writer.create(sales.table());
        table.append(Order.ofDay(1, 10));
        sales.assertSync(Map.of(1, "new"), 10);
        Path file = Path.of(table.files().keySet().iterator().next());

        Files.delete(file);

        assertThatThrownBy(() -> project.query("SELECT max(id) FROM orders"))
                .isInstanceOf(GalenaException.class)
                .hasMessageContaining(file.getFileName().toString());
        sales.assertSync(Map.of(), 0);
        sales.expect("orders", table.rows());
        project.assertQuery(Route.CUBE, BY_DAY);
    }

    @Test
    void aDeltaFeatureThatIsNotKnownIsRefusedByName() {
        OrdersWriter.DELTA_KERNEL.create(sales.table()).append(Order.ofDay(1, 1));
        project.text("lake/orders/_delta_log/00000000000000000002.json", """
                {"protocol": {"minReaderVersion": 3, "minWriterVersion": 7,\
                 "readerFeatures": ["rowShuffling"], "writerFeatures": ["rowShuffling"]}}
                """);

        assertThatThrownBy(() -> project.query(BY_DAY))
                .isInstanceOf(GalenaException.class)
                .hasMessageContainingAll("orders", "rowShuffling");
    }

    private static Order order(int day, int shop) {
        return new Order(day, day, shop, 1);
    }

    private static Order shop(int key, int size) {
        return new Order(key, Order.UNDATED, 0, size);
    }
}
