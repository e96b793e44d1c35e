package dev.galena.lifecycle;

import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class CorrectionAndUnionTest extends LifecycleTestBase {
    private static final String CORRECTED = MODEL.replace(
            "{path: orders}",
            "{path: orders, corrections: {path: fixes, key: [id], order_by: revision, deleted: gone}}");

    private int revision;

    /** Corrects the orders of January that match, and tells the oracle. */
    private void correct(String where, String replaced, boolean gone) {
        revision++;
        project.write(
                        "fixes/" + revision + ".parquet",
                        "SELECT * REPLACE (" + replaced + "), " + revision + " revision, " + gone + " gone FROM ("
                                + orders("2024-01-01", "2024-02-01") + ") WHERE " + where)
                .view("orders", """
                        SELECT * EXCLUDE (revision, gone) FROM (
                            SELECT *, 0 revision, false gone FROM '@/orders/*/*.parquet' UNION ALL BY NAME FROM '@/fixes/*.parquet')
                        QUALIFY revision = max(revision) OVER (PARTITION BY id) AND NOT gone""");
    }

    private void assertRebuilds(String... done) {
        project.assertQuery(Route.MIXED, BY_DAY);
        assertSync(done);
        project.assertQuery(Route.CUBE, BY_DAY);
        project.assertQuery(Route.CUBE, BY_CHANNEL);
    }

    @Test
    void aCorrectionRebuildsTheDaysThatItTouches() {
        project.model(CORRECTED).text("fixes/_empty", "");
        addDays("2024-01-04", "2024-01-09");
        assertSync("built [01-04, 01-09) new");
        correct("id = 1073", "1 AS amount, 'b8' AS buyer", false);
        assertRebuilds("built [01-07, 01-08) changed");
        correct("id = 1040", "100000 AS id, 9999 AS amount", false);
        assertRebuilds("built [01-04, 01-05) changed");
        correct("id = 1050", "dt + 3 AS dt", false);
        assertRebuilds("built [01-05, 01-06) changed", "built [01-08, 01-09) changed");
        correct("dt = '2024-01-06' OR id = 1073", "id AS id", true);
        assertRebuilds("built [01-06, 01-08) changed");
    }

    @Test
    void aCorrectionToASealedDayIsReportedEvenIfItsSourceIsGone() {
        project.model(CORRECTED).text("fixes/_empty", "");
        addDays("2024-01-01", "2024-01-03");
        galena().sync().requireSuccess();
        galena().seal("sales", "2024-01-02", DEFAULTS).requireSuccess();
        Consumer<String> recorded = recordOrders();
        deleteDays("2024-01-01", "2024-01-02");
        assertSync();
        correct("id = 1010", "1 AS amount", false);
        assertSync("ignored [01-01, 01-02) changed");
        recorded.accept(BY_DAY);
    }

    @Test
    void aUnionRebuildsTheDaysThatAMemberChanges() {
        project.model(MODEL.replace(
                "orders: {path: orders}", "web: {path: orders}\n  shop: {path: shop}\n  orders: {union: [web, shop]}"));
        addDays("2024-01-01", "2024-01-04");
        String shop = "SELECT * EXCLUDE (channel) REPLACE (amount::BIGINT AS amount) FROM (%s)";
        project.write("shop/1.parquet", shop.formatted(orders("2024-01-03", "2024-01-05")))
                .view("orders", "FROM '@/orders/*/*.parquet' UNION ALL BY NAME FROM '@/shop/*.parquet'");
        assertSync("built [01-01, 01-05) new");
        project.write("shop/2.parquet", shop.formatted(ordersOf("2024-01-02")));
        assertRebuilds("built [01-02, 01-03) appended");
        project.delete("shop/2.parquet");
        assertFails(() -> galena().sync(), ErrorCode.SOURCE_VANISHED, "shop/2.parquet");
    }
}
