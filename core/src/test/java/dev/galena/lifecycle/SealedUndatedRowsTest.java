package dev.galena.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Rows without a time outlive the sealed files that held them, and the others still follow their source. */
class SealedUndatedRowsTest extends LifecycleTestBase {
    /** The same in every file, so that nothing can tell them apart by their content. */
    private static final String UNDATED = "SELECT * REPLACE (NULL::DATE AS dt, id + 5 AS id) FROM ("
            + ordersOf("2024-01-31") + ") WHERE amount IS NOT NULL";

    @BeforeEach
    void threeDays() {
        project.model(MODEL + "    merge: []\n");
        List.of(1, 2, 3).forEach(this::file);
        project.view("orders", "FROM '@/orders/*.parquet'");
        assertSync("built undated new", "built [01-01, 01-04) new");
    }

    private static String rowsOf(int day) {
        return ordersOf("2024-01-0" + day) + " UNION ALL " + UNDATED;
    }

    private void file(int day) {
        project.write("orders/" + day + ".parquet", rowsOf(day));
    }

    private void arrive(int day) {
        file(day);
        project.oracle().execute("INSERT INTO recorded " + rowsOf(day));
    }

    private void seal(String before) {
        galena().seal("sales", before, DEFAULTS).requireSuccess();
    }

    private void assertRecorded(Route route) {
        project.assertQueryAs(route, BY_DAY, BY_DAY.replace("orders", "recorded"));
    }

    @Test
    void theyAreKeptWhenTheirFilesGo() {
        assertUpdate(options -> galena().seal("sales", "2024-01-03", options), "sealed [01-01, 01-03) requested");
        assertSync();
        assertThat(galena().audit("sales", AuditOptions.defaults().withAll(true))
                        .mismatches())
                .isEmpty();
        Consumer<String> recorded = recordOrders();
        project.delete("orders/1.parquet").delete("orders/2.parquet");
        recorded.accept(BY_DAY);
        assertFails(() -> galena().query("SELECT sum(id) FROM orders WHERE dt IS NULL"), ErrorCode.SEALED, "undated");
        project.assertQuery(Route.SOURCE, "SELECT sum(id) FROM orders WHERE dt >= '2024-01-03'");

        arrive(4);
        assertRecorded(Route.MIXED);
        assertSync("built undated appended", "built [01-04, 01-05) new");
        recorded.accept(BY_DAY);
        seal("2024-01-05");
        project.delete("orders/3.parquet");
        assertSync();
        recorded.accept(BY_CHANNEL);

        file(1);
        assertSync();
        recorded.accept(BY_DAY);
    }

    @Test
    void theyFollowASealedFileThatIsStillThere() {
        seal("2024-01-03");
        recordOrders();
        project.delete("orders/1.parquet");
        project.write("orders/2.parquet", "SELECT * REPLACE (DATE '2024-01-02' AS dt) FROM (" + rowsOf(2) + ")");
        project.oracle().execute("CREATE OR REPLACE TABLE recorded AS FROM orders UNION ALL " + rowsOf(1));
        assertRecorded(Route.MIXED);
        assertSync("built [01-02, 01-03) changed", "removed undated changed");
        assertRecorded(Route.CUBE);
    }

    @Test
    void theFirstSyncStoresThemSeparatelyUnderASealOfFormat1() throws SQLException {
        project.model(MODEL + "    merge: []\n");
        try (Connection catalog = DriverManager.getConnection("jdbc:sqlite:" + project.path("warehouse/catalog.db"));
                Statement statement = catalog.createStatement()) {
            statement.execute("""
                    UPDATE cubes SET settings = json_set(
                        json_remove(settings, '$.sealScope'), '$.sealed', json('[{"from": 19723, "to": 19725}]'))""");
        }
        project.assertQuery(Route.CUBE, BY_DAY);
        assertSync();

        project.delete("orders/1.parquet");
        fillInTheTimesOfTheThird();
        project.oracle().execute("CREATE TABLE recorded AS FROM orders UNION ALL " + rowsOf(1));
        assertRecorded(Route.MIXED);
        galena().sync().requireSuccess();
        assertRecorded(Route.CUBE);
    }

    @Test
    void fillingInTheTimesOfFrozenOnesIsReported() {
        project.delete("orders/1.parquet");
        seal("2024-01-02");
        assertSync();

        fillInTheTimesOfTheThird();
        assertSync("built [01-03, 01-04) changed", "ignored undated changed");
    }

    private void fillInTheTimesOfTheThird() {
        project.write("orders/3.parquet", "SELECT * REPLACE (DATE '2024-01-03' AS dt) FROM (" + rowsOf(3) + ")");
    }

    @Test
    void theyVanishWithTheirDayAndALateSealKeepsThem() {
        recordOrders();
        project.delete("orders/1.parquet");
        arrive(4);
        assertFails(() -> galena().sync(), ErrorCode.SOURCE_VANISHED, "undated, [2024-01-01");
        project.assertQuery(Route.MIXED, BY_DAY);

        seal("2024-01-02");
        assertRecorded(Route.CUBE);
        arrive(5);
        seal("2024-01-06");
        project.delete("orders/2.parquet").delete("orders/5.parquet");
        assertSync();
        assertRecorded(Route.CUBE);
    }

    @Test
    void aFileThatIsTrimmedInPlaceCountsThemOnce() {
        project.write("orders/1.parquet", rowsOf(1) + " UNION ALL (" + ordersOf("2024-01-04") + " LIMIT 1)");
        galena().sync().requireSuccess();
        seal("2024-01-02");
        Consumer<String> recorded = recordOrders();
        project.write("orders/1.parquet", UNDATED + " UNION ALL (" + ordersOf("2024-01-04") + " LIMIT 1)");
        assertSync();
        recorded.accept(BY_DAY);
        seal("2024-01-05");
        project.write("orders/1.parquet", UNDATED);
        assertSync();
        recorded.accept(BY_DAY);
    }

    @Test
    void aFileThatIsTrimmedUnderANewNameCountsThemOnce() {
        String kept = UNDATED + " UNION ALL (" + ordersOf("2024-01-04") + " LIMIT 1)";
        project.write("orders/1.parquet", ordersOf("2024-01-01") + " UNION ALL " + kept);
        galena().sync().requireSuccess();
        seal("2024-01-02");
        Consumer<String> recorded = recordOrders();
        for (String name : List.of("1", "11")) {
            project.delete("orders/" + name + ".parquet").write("orders/" + name + "1.parquet", kept);
            recorded.accept(BY_DAY);
            assertSync();
            recorded.accept(BY_DAY);
        }
        project.delete("orders/111.parquet").write("orders/1.parquet", ordersOf("2024-01-01") + " UNION ALL " + kept);
        assertSync();
        project.assertQuery(Route.CUBE, BY_DAY);
    }

    @Test
    void aFileThatIsCompactedAndTrimmedToABuiltDayCountsThemOnce() {
        project.write("orders/4.parquet", ordersOf("2024-01-04"));
        galena().sync().requireSuccess();
        seal("2024-01-02");
        Consumer<String> recorded = recordOrders();
        project.delete("orders/4.parquet").write("orders/1.parquet", rowsOf(4));
        recorded.accept(BY_DAY);
        assertSync();
        recorded.accept(BY_DAY);
    }

    /** Compacting the file with the new day and trimming it, without a sync between, would leave the same files. */
    @Test
    void aNameThatComesBackWithAnotherDayBringsNewOnes() {
        seal("2024-01-02");
        Consumer<String> recorded = recordOrders();
        project.write("orders/1.parquet", rowsOf(4)).oracle().execute("INSERT INTO recorded " + rowsOf(4));
        galena().sync().requireSuccess();
        assertSync();
        recorded.accept(BY_DAY);
    }

    @Test
    void compactingSealedFilesCountsThemOnce() {
        seal("2024-01-03");
        project.write("orders/both.parquet", rowsOf(1) + " UNION ALL " + rowsOf(2))
                .delete("orders/1.parquet")
                .delete("orders/2.parquet");
        project.assertQuery(Route.MIXED, BY_DAY);
        galena().sync().requireSuccess();
        Consumer<String> recorded = recordOrders();
        project.delete("orders/both.parquet");
        assertSync();
        recorded.accept(BY_DAY);
    }

    @Test
    void theyGoWithADayThatIsDropped() {
        seal("2024-01-03");
        project.delete("orders/1.parquet");
        galena().drop("sales", "2024-01-01", "2024-01-02", DEFAULTS.withForce(true))
                .requireSuccess();
        galena().sync().requireSuccess();
        project.assertQuery(Route.CUBE, BY_DAY);
    }

    @Test
    void theyArePublishedAsOnePartition() {
        seal("2024-01-03");
        project.delete("orders/1.parquet");
        galena().publish("sales", PublishRequest.of(List.of("channel"), project.path("out")));
        project.view("published", "FROM '@/out/dt=__HIVE_DEFAULT_PARTITION__/*.parquet'");
        project.assertQueryAs(
                Route.CUBE,
                "SELECT sum(amount) gmv FROM orders WHERE dt IS NULL",
                "SELECT sum(gmv)::HUGEINT gmv FROM published");
    }

    @Test
    void aCorrectionOfOneOfThemCountsOnce() {
        String corrected = "path: orders, corrections: {path: fixes, key: [id], order_by: rev}";
        project.model(MODEL.replace("path: orders", corrected)
                        .replace("tables:", "tables:\n  customers: {path: customers}")
                        .replace("orders o", "orders o LEFT JOIN customers c ON o.customer = c.customer")
                        .replace("[o.channel]", "[o.channel, c.name]"))
                .write("customers/part.parquet", "SELECT 1 customer, 'Ann' AS name")
                .write(
                        "fixes/1.parquet",
                        "SELECT * REPLACE (1 AS amount), 1 rev FROM (" + UNDATED + ") WHERE id = 1315")
                .view(
                        "orders",
                        "FROM '@/orders/*.parquet' WHERE id <> 1315 UNION ALL SELECT * EXCLUDE (rev) FROM '@/fixes/*.parquet'");
        galena().sync().requireSuccess();
        seal("2024-01-03");
        Consumer<String> recorded = recordOrders();
        project.delete("orders/1.parquet");
        assertSync();
        recorded.accept(BY_DAY);
    }

    @Test
    void oneThatACorrectionBroughtCountsOnceAfterALateSeal() {
        project.model(MODEL.replace(
                        "path: orders", "path: orders, corrections: {path: fixes, key: [id], order_by: rev}"))
                .write("fixes/1.parquet", "SELECT * REPLACE (9 AS id), 1 rev FROM (" + UNDATED + ") LIMIT 1")
                .view("orders", "FROM '@/orders/*.parquet' UNION ALL SELECT * EXCLUDE (rev) FROM '@/fixes/*.parquet'");
        galena().sync().requireSuccess();
        Consumer<String> recorded = recordOrders();
        project.delete("orders/1.parquet");
        seal("2024-01-02");
        assertSync();
        recorded.accept(BY_DAY);
    }
}
