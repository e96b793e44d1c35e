package dev.galena.lake.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.galena.Galena;
import dev.galena.lake.testing.DeltaKernelOrders;
import dev.galena.lake.testing.IcebergCoreOrders;
import dev.galena.lake.testing.Order;
import dev.galena.lake.testing.OrdersTable;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.testing.Project;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class IndexTest {
    private static final String TABLES = "freshness: 0s\ntables: {orders: {path: lake/orders}}\n";
    private static final String DAILY =
            "  daily: {from: orders o, time: o.dt, dimensions: [o.shop], measures: {total: sum(o.amount)}, merge: []}\n";
    private static final String MONTHLY =
            "  monthly: {from: orders o, time: {column: o.dt, grain: month}, dimensions: [o.id], measures: {orders: count(*)}}\n";
    private static final String BY_SHOP = "SELECT shop, sum(amount) AS total FROM orders GROUP BY shop";

    private Project project;

    @BeforeEach
    void open(@TempDir Path folder) {
        project = new Project(folder).model(TABLES + "cubes:\n" + DAILY);
    }

    @AfterEach
    void close() {
        project.close();
    }

    private IcebergCoreOrders iceberg(IcebergCoreOrders.Deletes deletes) {
        return IcebergCoreOrders.create(project.path("lake/orders"), deletes);
    }

    private void assertTotals(Route route, OrdersTable table) {
        project.view("orders", Order.select(table.rows())).assertQuery(route, BY_SHOP);
    }

    private static Set<Long> ids(List<Order> orders) {
        return orders.stream().map(Order::id).collect(Collectors.toSet());
    }

    private void inCatalog(String sql) throws SQLException {
        project.model(TABLES + "cubes:\n" + DAILY);
        try (Connection catalog = DriverManager.getConnection("jdbc:sqlite:" + project.path("warehouse/catalog.db"));
                Statement statement = catalog.createStatement()) {
            assertThat(statement.executeUpdate(sql)).isPositive();
        }
    }

    @Test
    void oldFilesAreNotOpenedForAnAppendOrACompaction() throws IOException {
        OrdersTable table = iceberg(IcebergCoreOrders.Deletes.COPY_ON_WRITE);
        table.append(Order.ofDay(1, 5));
        table.append(Order.ofDay(1, 5, 10));
        project.sync();
        table.compact();
        for (String file : table.files().keySet()) {
            Files.writeString(Path.of(file.replaceFirst("^file:", "")), "not Parquet");
        }
        assertThat(project.sync()).isEmpty();
        table.append(Order.ofDay(1, 10, 12));

        assertTotals(Route.MIXED, table);
        assertThat(project.sync()).containsExactly("[2024-01-01, 2024-01-02) appended");
        assertTotals(Route.CUBE, table);
        assertThatThrownBy(() -> project.query("SELECT max(id) FROM orders"))
                .hasMessageContaining("Cannot read")
                .hasMessageContaining(".parquet");
    }

    @Test
    void processesThatSeeDifferentCommitsShareOneIndex() {
        OrdersTable table = DeltaKernelOrders.create(project.path("lake/orders"));
        table.append(Order.ofDay(1, 5));
        project.sync();
        try (Galena reader = Galena.open(project.path(""))) {
            for (int first = 5; first < 8; first++) {
                table.append(Order.ofDay(1, first, first + 1));
                assertThat(reader.query(BY_SHOP).plan().route()).isEqualTo(Route.MIXED);
            }
            table.append(Order.ofDay(1, 8, 9));
            assertThat(project.galena().sync().requireSuccess().sourceRowsRead())
                    .isEqualTo(4);
            assertThat(reader.query(BY_SHOP).plan().route()).isEqualTo(Route.CUBE);
        }
        assertTotals(Route.CUBE, table);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DELETE FROM memory WHERE scope LIKE 'lake %'",
                "DELETE FROM memory WHERE scope LIKE 'lake files%'",
                "UPDATE memory SET value = '{' WHERE scope LIKE 'lake periods%'"
            })
    void aLostIndexRebuildsOnlyWhatHasChanged(String loss) throws SQLException {
        OrdersTable table = iceberg(IcebergCoreOrders.Deletes.POSITION);
        table.append(Order.ofDay(1, 5));
        table.append(Order.ofDay(2, 5));
        table.delete(Set.of(1001L));
        project.sync();
        inCatalog(loss);

        table.delete(Set.of(2001L));
        assertThat(project.sync()).containsExactly("[2024-01-02, 2024-01-03) changed");
        assertTotals(Route.CUBE, table);
    }

    @Test
    void aTableThatIsWrittenAnewIsNotTakenForTheOldOne() {
        DeltaKernelOrders.create(project.path("lake/orders")).append(Order.ofDay(1, 5));
        project.sync();
        project.delete("lake/orders");
        OrdersTable table = DeltaKernelOrders.create(project.path("lake/orders"));
        table.append(Order.ofDay(1, 5, 10));

        assertTotals(Route.SOURCE, table);
        assertThat(project.sync()).containsExactly("[2024-01-01, 2024-01-02) changed");
        assertTotals(Route.CUBE, table);
    }

    @Test
    void aSealedDayTakesLateRowsThatWereCompactedAroundADelete() {
        OrdersTable table = iceberg(IcebergCoreOrders.Deletes.POSITION);
        Stream.of(1, 2, 3).forEach(day -> table.append(Order.ofDay(day, 5)));
        project.sync();
        project.galena().seal("daily", "2024-01-02", UpdateOptions.defaults()).requireSuccess();

        table.append(Order.ofDay(1, 5, 8));
        table.delete(Set.of(3001L));
        table.compact();
        assertThat(project.sync())
                .containsExactly("[2024-01-01, 2024-01-02) changed", "[2024-01-03, 2024-01-04) changed");
        assertTotals(Route.CUBE, table);
    }

    @ParameterizedTest
    @ValueSource(strings = {"append", "merge", "rewritten append"})
    void laterRowsDoNotHideTheDeletionOfSealedOnes(String later) {
        OrdersTable table = iceberg(IcebergCoreOrders.Deletes.COPY_ON_WRITE);
        table.append(Order.ofDay(1, 5));
        table.append(Order.ofDay(2, 5));
        project.sync();
        project.galena().seal("daily", "2024-01-02", UpdateOptions.defaults()).requireSuccess();
        project.view("orders", Order.select(table.rows()));

        List<Order> late = Order.ofDay(1, 5, 20);
        if (later.equals("rewritten append")) {
            table.append(late);
            table.delete(ids(Order.ofDay(1, 6)));
        } else {
            table.delete(ids(Order.ofDay(1, 5)));
            table.append(later.equals("append") ? late : late.subList(0, 1));
            if (later.equals("merge")) {
                table.merge(late);
            }
        }
        assertThat(Project.items(project.galena().sync(), UpdateReport.Action.BUILT))
                .isEmpty();
        project.assertQuery(Route.CUBE, BY_SHOP);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRollbackThawsASealedDayIfItUndoesEveryDelete(boolean every) {
        IcebergCoreOrders table = iceberg(IcebergCoreOrders.Deletes.POSITION);
        table.append(Order.ofDay(1, 9));
        table.append(Order.ofDay(2, 5));
        project.sync();
        project.galena().seal("daily", "2024-01-02", UpdateOptions.defaults()).requireSuccess();
        project.view("orders", Order.select(table.rows()));
        List<Long> versions = new ArrayList<>();
        for (Order order : Order.ofDay(1, 5)) {
            versions.add(table.version());
            table.delete(Set.of(order.id()));
            project.galena().sync().requireSuccess();
        }

        table.rollBack(versions.get(every ? 0 : 4));
        table.append(Order.ofDay(1, 10, 20));

        assertThat(Project.items(project.galena().sync(), UpdateReport.Action.BUILT))
                .hasSize(every ? 1 : 0);
        if (every) {
            project.view("orders", Order.select(table.rows()));
        }
        project.assertQuery(Route.CUBE, BY_SHOP);
    }

    /** Iceberg's specification calls a manifest's entries for removed files "informational only". */
    @ParameterizedTest
    @ValueSource(strings = {"append", "overwrite"})
    void aSnapshotMayRemoveFilesWithoutListingThem(String operation) throws IOException {
        OrdersTable table = iceberg(IcebergCoreOrders.Deletes.COPY_ON_WRITE);
        table.append(Order.ofDay(1, 5));
        long first = table.version();
        project.sync();
        table.delete(ids(Order.ofDay(1, 5)));
        table.append(Order.ofDay(1, 5, 10));

        // The last snapshot now follows the first, and none of its manifests names the first's file.
        ObjectMapper json = new ObjectMapper();
        File file = project.path("lake/orders/metadata/v4.metadata.json").toFile();
        JsonNode metadata = json.readTree(file);
        ((ObjectNode) metadata.at("/snapshots/2")).put("parent-snapshot-id", first);
        ((ObjectNode) metadata.at("/snapshots/2/summary")).put("operation", operation);
        json.writeValue(file, metadata);

        assertTotals(Route.SOURCE, table);
        assertThat(project.sync()).containsExactly("[2024-01-01, 2024-01-02) changed");
        assertTotals(Route.CUBE, table);
    }

    @ParameterizedTest
    @EnumSource
    void cubesOfTwoGrainsBothAnswerForSealedRows(IcebergCoreOrders.Deletes deletes) {
        project.model(TABLES + "cubes:\n" + DAILY + MONTHLY);
        OrdersTable table = iceberg(deletes);
        Stream.of(1, 2, 3, 40).forEach(day -> table.append(Order.ofDay(day, 5)));
        project.sync();
        project.galena().seal("daily", "2024-02-01", UpdateOptions.defaults()).requireSuccess();
        project.galena().seal("monthly", "2024-02-01", UpdateOptions.defaults()).requireSuccess();
        project.view("orders", Order.select(table.rows()));

        table.delete(ids(Order.ofDay(1, 5)));
        assertThat(project.sync()).isEmpty();
        project.assertQuery(Route.CUBE, BY_SHOP);
        project.assertQuery(Route.CUBE, "SELECT id, count(*) AS orders FROM orders GROUP BY id");
    }

    @Test
    void aCubeThatWasNotSealedCannotAnswerForLostRows() {
        project.model(TABLES + "cubes:\n" + DAILY + MONTHLY);
        OrdersTable table = iceberg(IcebergCoreOrders.Deletes.POSITION);
        Stream.of(1, 2, 3).forEach(day -> table.append(Order.ofDay(day, 5)));
        project.sync();
        project.galena().seal("daily", "2024-01-02", UpdateOptions.defaults()).requireSuccess();
        table.delete(ids(Order.ofDay(1, 5)));
        project.sync();

        assertSealed("SELECT id, count(*) FROM orders GROUP BY id");
    }

    @Test
    void theSealGuardsTheTableUnderEveryName() {
        project.model("""
                connections: {lake: {iceberg: {type: hadoop, warehouse: "%s"}}}
                tables:
                  orders: {path: lake/orders}
                  same: {connection: lake, table: lake.orders}
                  both: {union: [same]}
                cubes:
                """.formatted(project.path("")) + DAILY);
        OrdersTable table = iceberg(IcebergCoreOrders.Deletes.COPY_ON_WRITE);
        Stream.of(1, 2).forEach(day -> table.append(Order.ofDay(day, 5)));
        project.sync();
        project.galena().seal("daily", "2024-01-02", UpdateOptions.defaults()).requireSuccess();
        table.delete(ids(Order.ofDay(1, 5)));
        project.sync();

        Stream.of("orders", "same", "\"both\"").forEach(name -> assertSealed("SELECT max(id) FROM " + name));
    }

    private void assertSealed(String sql) {
        assertThatThrownBy(() -> project.query(sql))
                .isInstanceOfSatisfying(
                        GalenaException.class, fault -> assertThat(fault.code()).isEqualTo(ErrorCode.SEALED));
    }

    @Test
    void aNewGrainNeedsNoConfirmation() {
        OrdersTable table = iceberg(IcebergCoreOrders.Deletes.POSITION);
        Stream.of(1, 2).forEach(day -> table.append(Order.ofDay(day, 5)));
        project.sync();
        project.model(TABLES + "cubes:\n" + DAILY.replace("time: o.dt", "time: {column: o.dt, grain: month}"));

        assertThat(project.sync()).containsExactly("[2024-01-01, 2024-02-01) new");
        assertTotals(Route.CUBE, table);
    }

    @Test
    void aUnionAppendsAfterAMemberWasCompacted() {
        project.write("old/a.parquet", Order.select(Order.ofDay(1, 100, 103)))
                .model("tables: {new: {path: lake/orders}, old: {path: old}, orders: {union: [new, old]}}\ncubes:\n"
                        + DAILY);
        OrdersTable table = iceberg(IcebergCoreOrders.Deletes.POSITION);
        table.append(Order.ofDay(1, 3));
        table.append(Order.ofDay(1, 3, 6));
        project.sync();
        table.compact();
        table.append(Order.ofDay(1, 6, 8));

        assertThat(project.galena().sync().requireSuccess().sourceRowsRead()).isEqualTo(2);
        project.view("orders", Order.select(table.rows()) + " UNION ALL FROM '@/old/a.parquet'")
                .assertQuery(Route.CUBE, BY_SHOP);
    }

    @Test
    void oldGroupsAreMergedWithoutARebuild() throws SQLException {
        OrdersTable table = iceberg(IcebergCoreOrders.Deletes.POSITION);
        for (int first = 0; first < 3; first++) {
            table.append(Order.ofDay(1, first, first + 1));
            project.sync();
        }
        // The index never goes back in time, so this moves its clock ten days on.
        inCatalog(
                "UPDATE memory SET value = json_set(value, '$.sequence', (value ->> 'sequence') + 864000000) WHERE key = 'head'");
        table.append(Order.ofDay(1, 3, 5));

        assertThat(project.galena().sync().requireSuccess().sourceRowsRead()).isEqualTo(2);
        table.append(Order.ofDay(2, 5));
        assertThat(project.sync()).containsExactly("[2024-01-02, 2024-01-03) new");
        assertTotals(Route.CUBE, table);
        inCatalog("UPDATE memory SET value = value WHERE key = '19723' AND json_array_length(value, '$.groups') = 2");
    }
}
