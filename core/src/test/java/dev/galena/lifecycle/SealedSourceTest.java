package dev.galena.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** When a period follows its source, freezes or has vanished, and what a seal checks. */
class SealedSourceTest extends LifecycleTestBase {
    private static final String JOIN = "orders o LEFT JOIN customers c ON o.customer = c.customer";
    private static final String JOINED = MODEL.replace("tables:", "tables:\n  customers: {path: customers}")
            .replace("from: orders o", "from: " + JOIN)
            .replace("[o.channel]", "[c.name]");
    private static final String BY_NAME = "SELECT name, " + MEASURES + " FROM " + JOIN + " GROUP BY ALL";

    @Test
    void aSealedDayFollowsItsSourceUntilAFileIsLost() {
        addDays("2024-01-01", "2024-01-03");
        assertUpdate(this::sealTheFirst, "built [01-01, 01-02) new", "sealed [01-01, 01-02) requested");
        assertSync("built [01-02, 01-03) new");
        addLateRows("2024-01-01");
        project.assertQuery(Route.MIXED, BY_DAY);
        assertSync("built [01-01, 01-02) appended");
        project.model(MODEL.replace("{gmv:", "{ids: sum(o.id), gmv:"));
        assertSync("built [01-01, 01-03) model");

        Consumer<String> recorded = recordOrders();
        project.delete("orders/dt=2024-01-01/late.parquet");
        assertSync();
        recorded.accept("SELECT dt, sum(id) FROM orders GROUP BY dt");
        writeDay("2024-01-01", "* REPLACE (amount + 1 AS amount)");
        assertSync("ignored [01-01, 01-02) changed");
        recorded.accept(BY_DAY);

        addLateRows("2024-01-01");
        assertSync("built [01-01, 01-02) changed");
        project.assertQuery(Route.CUBE, BY_DAY);
    }

    @Test
    void aFileThatIsTrimmedInPlaceIsLost() {
        project.write("orders/all.parquet", orders("2024-01-01", "2024-01-04"))
                .view("orders", "FROM '@/orders/*.parquet'");
        galena().sync().requireSuccess();
        galena().seal("sales", "2024-01-03", DEFAULTS).requireSuccess();
        Consumer<String> recorded = recordOrders();
        project.write("orders/all.parquet", "FROM (" + orders("2024-01-01", "2024-01-04") + ") WHERE id > 1020");
        assertSync("ignored [01-02, 01-03) changed");
        recorded.accept(BY_DAY);
    }

    @Test
    void filesThatWereCompactedAreNotLost() {
        project.write("orders/a.parquet", "FROM (" + ordersOf("2024-01-01") + ") WHERE id < 1012")
                .write("orders/b.parquet", "FROM (" + ordersOf("2024-01-01") + ") WHERE id >= 1012")
                .view("orders", "FROM '@/orders/*.parquet'");
        sealTheFirst(DEFAULTS).requireSuccess();
        project.delete("orders").write("orders/both.parquet", ordersOf("2024-01-01"));
        assertSync();
        project.write("orders/late.parquet", ordersOf("2024-01-01") + " LIMIT 1");
        assertSync("built [01-01, 01-02) appended");
        project.assertQuery(Route.CUBE, BY_DAY);
    }

    @Test
    void aLateRowDoesNotReplaceADeletedDay() {
        addDays("2024-01-01", "2024-01-03");
        galena().sync().requireSuccess();
        Consumer<String> recorded = recordOrders();
        deleteDays("2024-01-01", "2024-01-02");
        project.write(
                "orders/dt=2024-01-01/late.parquet",
                "SELECT * EXCLUDE (dt) FROM (" + ordersOf("2024-01-01") + ") LIMIT 1");
        assertFails(() -> galena().sync(), ErrorCode.SOURCE_VANISHED, "--confirm 2024-01-01/2024-01-02");
        project.assertQuery(Route.MIXED, BY_DAY);
        assertFails(() -> sealTheFirst(DEFAULTS), ErrorCode.CONFLICT, "late.parquet", "Restore what was lost");

        project.delete("orders/dt=2024-01-01");
        assertUpdate(this::sealTheFirst, "sealed [01-01, 01-02) requested");
        recorded.accept(BY_DAY);
    }

    @Test
    void aDayThatIsOverwrittenWithMostOfItsRowsHasOnlyChanged() {
        addDays("2024-01-01", "2024-01-02");
        galena().sync().requireSuccess();
        deleteDays("2024-01-01", "2024-01-02");
        project.write(
                "orders/dt=2024-01-01/new.parquet",
                "SELECT * EXCLUDE (dt) FROM (" + ordersOf("2024-01-01") + ") LIMIT 2");
        assertSync("built [01-01, 01-02) changed");
        project.assertQuery(Route.CUBE, BY_DAY);
    }

    @Test
    void aSealRepairsDamagedFilesOrRefuses() throws IOException {
        addDays("2024-01-01", "2024-01-03");
        galena().sync().requireSuccess();
        truncateStoredCuboids();
        assertThat(lines(sealTheFirst(DEFAULTS).requireSuccess()))
                .containsExactly("built [01-01, 01-03) damaged", "sealed [01-01, 01-02) requested");
        galena().sync().requireSuccess();
        Consumer<String> recorded = recordOrders();
        deleteDays("2024-01-01", "2024-01-02");
        recorded.accept(BY_DAY);

        truncateStoredCuboids();
        assertFails(() -> sealTheFirst(DEFAULTS), ErrorCode.STORAGE, "2024-01-01", "backup");
    }

    private void truncateStoredCuboids() throws IOException {
        try (Stream<Path> files = Files.walk(project.path("warehouse"))) {
            for (Path file : files.filter(path -> path.toString().endsWith(".parquet"))
                    .filter(path -> path.getFileName().toString().startsWith("c"))
                    .toList()) {
                Files.write(file, new byte[0]);
            }
        }
    }

    @Test
    void aSealBuildsWhatRetentionLeftOut() {
        project.model(MODEL + "    merge: []\n    retention: 3d\n");
        addDays("2024-01-02", "2024-01-10");
        assertSync("built [01-07, 01-10) new");
        assertUpdate(
                options -> galena().seal("sales", "2024-01-08", options),
                "built [01-02, 01-07) new",
                "sealed [01-02, 01-08) requested");
        // A day that arrives before the bound is covered too, although it is past the retention.
        addDays("2024-01-01", "2024-01-02");
        assertSync("built [01-01, 01-02) new");
        Consumer<String> recorded = recordOrders();
        deleteDays("2024-01-01", "2024-01-08");
        assertSync();
        recorded.accept(BY_DAY);
    }

    @Test
    void aSealByPolicyBuildsWhatRetentionWouldLeaveOut() {
        project.model(MODEL + "    merge: []\n    retention: 1d\n    seal_after: 2d\n");
        addDays("2024-01-01", "2024-01-05");
        assertSync("built [01-01, 01-03) new", "built [01-04, 01-05) new", "sealed [01-01, 01-03) policy");
        addDays("2024-01-05", "2024-01-06");
        Consumer<String> recorded = recordOrders();
        deleteDays("2024-01-01", "2024-01-03");
        galena().sync().requireSuccess();
        deleteDays("2024-01-03", "2024-01-04");
        recorded.accept(between("2024-01-01", "2024-01-04"));
    }

    @Test
    void aBoundInTheFutureSealsNothingThatComesLater() {
        addDays("2024-01-01", "2024-01-02");
        galena().seal("sales", "2030-01-01", DEFAULTS).requireSuccess();
        addDays("2024-01-02", "2024-01-03");
        galena().sync().requireSuccess();
        assertThat(segments()).containsExactly("[01-01, 01-02) SEALED", "[01-02, 01-03) FRESH");
    }

    @Test
    void aMissingDayOfASealedWeekMayStillArrive() {
        addDays("2024-01-01", "2024-01-03");
        addDays("2024-01-04", "2024-01-10");
        galena().sync().requireSuccess();
        galena().seal("sales", "2024-01-08", DEFAULTS).requireSuccess();
        addDays("2024-01-03", "2024-01-04");
        Consumer<String> recorded = recordOrders();
        deleteDays("2024-01-01", "2024-01-03");
        assertSync("built [01-03, 01-04) new");
        deleteDays("2024-01-03", "2024-01-08");
        recorded.accept(BY_DAY);
    }

    @Test
    void aDimensionThatIsBeingExportedChangesAndSealsNothing() {
        project.model(JOINED + "    merge: []\n    seal_after: 1d\n");
        addDays("2024-01-01", "2024-01-03");
        customers("Ann");
        assertSync("built [01-01, 01-03) new", "sealed [01-01, 01-02) policy");

        project.delete("customers").text("customers/_temporary/0/part", "");
        addDays("2024-01-03", "2024-01-05");
        UpdateReport report = galena().sync();
        assertFails(() -> report, ErrorCode.SOURCE_VANISHED, "customers has no rows");
        assertThat(lines(report)).containsExactly("built [01-03, 01-05) new");
        assertFails(() -> galena().seal("sales", "2024-01-04", DEFAULTS), ErrorCode.SOURCE_VANISHED, "customers");
        project.view("customers", "SELECT 1 customer, '' AS name WHERE false").assertQuery(Route.MIXED, BY_NAME);

        customers("Ann");
        assertSync("built [01-04, 01-05) dimension", "sealed [01-02, 01-04) policy");
        project.assertQuery(Route.CUBE, BY_NAME);
    }

    @Test
    void aRenameReachesSealedDaysUntilTheyFreeze() {
        project.model(JOINED);
        addDays("2024-01-01", "2024-01-03");
        customers("Ann");
        galena().seal("sales", "2024-01-03", DEFAULTS).requireSuccess();
        customers("Anna");
        assertSync("built [01-01, 01-02) dimension");
        project.assertQuery(Route.CUBE, BY_NAME);

        project.oracle().execute("CREATE TABLE answer AS " + BY_NAME);
        deleteDays("2024-01-01", "2024-01-02");
        customers("Annette");
        assertSync("ignored [01-01, 01-02) dimension");
        project.assertQueryAs(Route.CUBE, BY_NAME, "FROM answer");
    }

    @Test
    void aCorrectionThatMovesARowOutOfASealedDayCountsOnce() {
        project.model(MODEL.replace(
                        "path: orders", "path: orders, corrections: {path: fixes, key: [id], order_by: rev}"))
                .text("fixes/_empty", "");
        addDays("2024-01-01", "2024-01-03");
        galena().sync().requireSuccess();
        sealTheFirst(DEFAULTS).requireSuccess();
        project.write(
                        "fixes/1.parquet",
                        "SELECT * REPLACE (dt + 1 AS dt), 1 rev FROM (" + ordersOf("2024-01-01") + ") WHERE id = 1010")
                .view("orders", "SELECT * REPLACE (dt + (id = 1010)::INT AS dt) FROM '@/orders/*/*.parquet'");
        project.assertQuery(Route.SOURCE, BY_DAY);
        assertSync("built [01-01, 01-03) changed");
        project.assertQuery(Route.CUBE, BY_DAY);
    }

    private UpdateReport sealTheFirst(UpdateOptions options) {
        return galena().seal("sales", "2024-01-02", options);
    }

    private void customers(String first) {
        project.write("customers/part.parquet", "FROM (VALUES (1, '" + first + "'), (2, 'Bo')) t(customer, name)")
                .view("customers", "FROM '@/customers/*.parquet'");
    }

    @Test
    void aFileThatIsOnlyReadDifferentlyHasLostNothing() {
        String model = """
                tables:
                  orders: {path: orders, csv: {totals: keep}}
                cubes:
                  sales: {from: orders, time: dt, measures: {gmv: sum(amount)}}
                """;
        project.text("orders/dt=2024-01-01/a.csv", "city,amount\nOslo,2\nRome,3\nTotal,5\n")
                .view("orders", "FROM '@/orders/*/a.csv' WHERE city <> 'Total'")
                .model(model);
        galena().seal("sales", "2024-01-02", DEFAULTS).requireSuccess();

        project.model(model.replace("keep", "skip"));
        assertSync("built [01-01, 01-02) changed");
        project.assertQuery(Route.CUBE, "SELECT count(*), sum(amount) FROM orders");
    }

    @Test
    void aVanishedDayThatIsGivenUpIsSealedWithItsLateRowsInTheSameSync() {
        addDays("2024-01-01", "2024-01-04");
        galena().sync().requireSuccess();
        project.model(MODEL + "    seal_after: 2d\n");
        deleteDays("2024-01-01", "2024-01-02");
        project.write(
                "orders/dt=2024-01-01/late.parquet",
                "SELECT * EXCLUDE (dt) FROM (" + ordersOf("2024-01-01") + ") WHERE id = 1011");
        assertFails(() -> galena().sync(), ErrorCode.SOURCE_VANISHED, "2024-01-01");

        galena().sync(DEFAULTS.withAllowDeletes(true)).requireSuccess();
        assertThat(segments().get(0)).isEqualTo("[01-01, 01-02) SEALED");
        project.assertQuery(Route.CUBE, BY_DAY);
    }
}
