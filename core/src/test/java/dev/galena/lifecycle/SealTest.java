package dev.galena.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.query.QueryRequest;
import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class SealTest extends LifecycleTestBase {
    private static final String UNSERVED = "SELECT sum(id) FROM orders";

    @Test
    void theCubeOutlivesItsSourceAndGivesNoPartialTotal() {
        addDays("2024-01-01", "2024-01-04");
        assertSync("built [01-01, 01-04) new");
        assertUpdate(options -> galena().seal("sales", "2024-01-03", options), "sealed [01-01, 01-03) requested");
        project.assertQuery(Route.SOURCE, UNSERVED);

        addDays("2024-01-08", "2024-01-09");
        Consumer<String> recorded = recordOrders();
        deleteDays("2024-01-01", "2024-01-03");
        assertSync("built [01-08, 01-09) new", "merged [01-01, 01-08) policy");
        assertUpdate(options -> galena().sync(options.withAllowDeletes(true)));
        assertUpdate(
                options -> galena().build("sales", "2024-01-01", "2024-01-04", options.withAllowDeletes(true)),
                "built [01-03, 01-04) requested",
                "ignored [01-01, 01-03) sealed");
        recorded.accept(BY_DAY);
        recorded.accept(BY_CHANNEL);

        for (String sql : List.of(
                UNSERVED,
                "FROM orders LIMIT 1",
                "SELECT id FROM sales",
                "SELECT count(*), (SELECT max(id) FROM orders) FROM orders")) {
            assertFails(() -> galena().query(sql), ErrorCode.SEALED, "2024-01-01");
        }
        assertFails(() -> galena().query(QueryRequest.of(BY_DAY).withSourceOnly(true)), ErrorCode.SEALED, "2024-01-01");
        project.assertQuery(Route.SOURCE, UNSERVED + " WHERE dt >= '2024-01-03'");

        assertFails(() -> galena().drop("sales", "2024-01-01", "2024-01-02", DEFAULTS), ErrorCode.SEALED, "--force");
        assertUpdate(
                options -> galena().drop("sales", "2024-01-01", "2024-01-02", options.withForce(true)),
                "dropped [01-01, 01-02) requested");
        assertUpdate(
                options -> galena().unseal("sales", "2024-01-01", "2024-01-08", options),
                "unsealed [01-02, 01-03) requested");
        project.assertQuery(Route.CUBE, BY_DAY);
        assertFails(() -> galena().sync(), ErrorCode.SOURCE_VANISHED, "2024-01-02");
    }

    @Test
    void aChangeToAFrozenDayIsReportedAndIgnored() {
        addDays("2024-01-01", "2024-01-04");
        addLateRows("2024-01-01");
        galena().sync().requireSuccess();
        addLateRows("2024-01-02");
        assertUpdate(
                options -> galena().seal("sales", "2024-01-04", options),
                "built [01-02, 01-03) appended",
                "sealed [01-01, 01-04) requested");

        Consumer<String> recorded = recordOrders();
        project.delete("orders/dt=2024-01-01/late.parquet");
        writeDay("2024-01-01", "* REPLACE (amount + 1 AS amount)");
        assertSync("ignored [01-01, 01-02) changed");
        recorded.accept(BY_DAY);
        assertFails(() -> galena().query(UNSERVED), ErrorCode.SEALED, "2024-01-01");
        assertFails(
                () -> galena().seal("sales", "2024-01-04", DEFAULTS), ErrorCode.CONFLICT, "2024-01-01", "part.parquet");

        galena().unseal("sales", "2024-01-01", "2024-01-02", DEFAULTS).requireSuccess();
        assertSync("built [01-01, 01-02) changed");
        project.assertQuery(Route.CUBE, BY_DAY);
    }

    @Test
    void everyFileMayGoOnceAllIsSealed() {
        addDays("2024-01-01", "2024-01-03");
        galena().sync().requireSuccess();
        Consumer<String> recorded = recordOrders();
        deleteDays("2024-01-01", "2024-01-03");
        assertUpdate(options -> galena().seal("sales", "2024-01-03", options), "sealed [01-01, 01-03) requested");
        project.model(MODEL);
        assertSync();
        recorded.accept(BY_DAY);
    }

    @Test
    void aSealGoesWithItsSegment() {
        addDays("2024-01-01", "2024-01-02");
        addDays("2024-01-08", "2024-01-09");
        galena().sync().requireSuccess();
        galena().seal("sales", "2024-01-08", DEFAULTS).requireSuccess();
        galena().drop("sales", "2024-01-01", "2024-01-02", DEFAULTS.withForce(true))
                .requireSuccess();
        assertThat(segments()).containsExactly("[01-08, 01-09) FRESH");
        addDays("2024-01-02", "2024-01-03");
        assertSync("built [01-01, 01-03) new");
        project.assertQuery(Route.CUBE, BY_DAY);
    }

    @Test
    void aDayGetsANewMeasureBeforeItIsSealed() {
        addDays("2024-01-01", "2024-01-02");
        galena().sync().requireSuccess();
        project.model(MODEL.replace("{gmv:", "{ids: sum(o.id), gmv:"));
        assertUpdate(
                options -> galena().seal("sales", "2024-01-02", options),
                "built [01-01, 01-02) model",
                "sealed [01-01, 01-02) requested");
    }

    @Test
    void sealedDataIsGuardedAfterItsCubeLeavesTheModel() {
        Consumer<String> recorded = sealAndDeleteTheFirstOfTwoDays();
        String renamed = MODEL.replace("sales:", "revenue:")
                .replace(
                        "orders: {path: orders}",
                        "renamed: {path: orders/*/*.parquet}\n  united: {union: [renamed, others]}\n  others: {path: others}")
                .replace("from: orders", "from: renamed");
        project.model(renamed);
        assertFails(() -> galena().sync(), ErrorCode.SEALED, "sales has left the model", "2024-01-01", "--force");
        assertThat(galena().check().failures()).map(UpdateReport.Failure::code).containsExactly(ErrorCode.SEALED);
        for (String table : List.of("renamed", "united", "revenue")) {
            assertFails(() -> galena().query("SELECT count(*) FROM " + table), ErrorCode.SEALED, "sales has left");
        }
        project.assertQuery(Route.SOURCE, "SELECT count(*) FROM others");

        project.model(MODEL);
        recorded.accept(BY_DAY);

        project.model(renamed);
        galena().dropAll("sales", DEFAULTS.withForce(true)).requireSuccess();
        galena().sync().requireSuccess();
        project.assertQueryAs(Route.CUBE, BY_DAY.replace("orders", "renamed"), BY_DAY);
    }

    @Test
    void sealedDataDoesNotAnswerForAnotherFactTable() {
        Consumer<String> recorded = sealAndDeleteTheFirstOfTwoDays();
        project.model(
                MODEL.replace("tables:", "tables:\n  others: {path: others}").replace("from: orders", "from: others"));
        assertFails(() -> galena().query("SELECT count(*) FROM others"), ErrorCode.SEALED, "rows of orders");
        assertFails(() -> galena().query("SELECT count(*) FROM orders"), ErrorCode.SEALED, "rows of orders");
        assertFails(() -> galena().sync(), ErrorCode.SEALED, "rows of orders");

        // A table that has only moved keeps its sealed days.
        project.write("moved/dt=2024-01-02/part.parquet", "SELECT * EXCLUDE (dt) FROM (" + ordersOf("2024-01-02") + ")")
                .model(MODEL.replace("path: orders", "path: moved"));
        galena().sync().requireSuccess();
        recorded.accept(BY_DAY);
    }

    @Test
    void aTypeThatNarrowsWithTheSealedFilesIsNamed() {
        writeDay("2024-01-01", "* REPLACE (amount + 0.5::DOUBLE AS amount)");
        addDays("2024-01-02", "2024-01-03");
        galena().sync().requireSuccess();
        galena().seal("sales", "2024-01-02", DEFAULTS).requireSuccess();
        Consumer<String> recorded = recordOrders();
        deleteDays("2024-01-01", "2024-01-02");
        assertFails(() -> galena().query(BY_DAY), ErrorCode.SEALED, "as DOUBLE", "`columns`");
        project.model(MODEL.replace("path: orders", "path: orders, columns: {amount: DOUBLE}"));
        galena().sync().requireSuccess();
        recorded.accept(BY_DAY);
    }

    @Test
    void aDamagedCatalogSaysHowToRecover() {
        project.text("warehouse/catalog.db", "not a database");
        assertFails(this::galena, ErrorCode.STORAGE, "catalog.db", "galena recover");
    }

    @Test
    void aLostCatalogOfRemoteSegmentsIsNotReplacedByAnEmptyOne() {
        project.text("warehouse/id", "0".repeat(32));
        assertFails(this::galena, ErrorCode.STORAGE, "catalog.db", "is missing", "galena recover");
    }

    private Consumer<String> sealAndDeleteTheFirstOfTwoDays() {
        project.write("others/part.parquet", ordersOf("2024-01-05")).view("others", "FROM '@/others/part.parquet'");
        addDays("2024-01-01", "2024-01-03");
        galena().sync().requireSuccess();
        galena().seal("sales", "2024-01-02", DEFAULTS).requireSuccess();
        Consumer<String> recorded = recordOrders();
        deleteDays("2024-01-01", "2024-01-02");
        return recorded;
    }
}
