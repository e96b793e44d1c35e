package dev.galena.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.query.QueryResult;
import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A query that would have read deleted sealed files, under any table name, gives a complete answer or an error. */
class SealGuardTest extends LifecycleTestBase {
    private Consumer<String> recorded;

    @BeforeEach
    void sealTheFirstOfTwoDays() {
        addDays("2024-01-01", "2024-01-03");
        galena().sync().requireSuccess();
        galena().seal("sales", "2024-01-02", DEFAULTS).requireSuccess();
        recorded = recordOrders();
    }

    private static String with(String tables, String cubes) {
        return MODEL.replace("tables:", "tables:\n" + tables) + cubes;
    }

    private static String cube(String name, String from, String time) {
        return "  " + name + ": {from: '" + from + "', time: " + time + ", dimensions: [channel], cuboids: []}\n";
    }

    private void deleteTheFirstDay() {
        deleteDays("2024-01-01", "2024-01-02");
    }

    private void assertRefused(String sql) {
        assertFails(() -> galena().query(sql), ErrorCode.SEALED, "2024-01-01", "sales");
    }

    @Test
    void anotherTableAtTheSamePlaceIsGuarded() throws IOException {
        Files.createSymbolicLink(project.path("link"), project.path("orders"));
        project.write("others/dt=2024-01-01/part.parquet", "SELECT 1 id")
                .view("others", "FROM '@/others/*/*.parquet'")
                .model(with("""
                          same: {path: ./orders}
                          matched: {path: orders/dt=2024-01-0*/*.parquet}
                          linked: {path: link}
                          second: {path: orders/dt=2024-01-02}
                          others: {path: others}
                        """, cube("again", "same", "{column: dt}")));
        deleteTheFirstDay();
        galena().sync().requireSuccess();
        for (String table : new String[] {"same", "matched", "linked", "again"}) {
            assertRefused("SELECT count(*) FROM " + table);
        }
        String secondDay = "SELECT count(*) FROM orders WHERE dt = '2024-01-02'";
        project.assertQueryAs(Route.CUBE, secondDay.replace("orders", "same"), secondDay);
        project.assertQueryAs(Route.SOURCE, "SELECT count(*) FROM second", secondDay);
        project.assertQuery(Route.SOURCE, "SELECT count(*) FROM others");
    }

    @Test
    void anUnbuiltCubeDoesNotKeepTheSealedOneFromAnswering() {
        project.model(with("", cube("unbuilt", "orders", "{column: dt}")));
        galena().drop("sales", "2024-01-02", "2024-01-03", DEFAULTS).requireSuccess();
        String sql = "SELECT dt, count(*) FROM orders GROUP BY dt ORDER BY dt";
        List<List<Object>> whole = project.assertQuery(Route.MIXED, sql).rows();
        deleteTheFirstDay();
        QueryResult result = galena().query(sql);
        assertThat(result.rows()).isEqualTo(whole);
        assertThat(result.route()).isEqualTo(Route.MIXED);
    }

    @Test
    void aCubeThatJoinsTheTableIsGuarded() {
        String join = "refunds r JOIN orders o ON r.id = o.id";
        project.write("refunds/part.parquet", "SELECT id, DATE '2024-02-01' paid FROM (VALUES (1010), (1020)) t(id)")
                .view("refunds", "FROM '@/refunds/*.parquet'")
                .model(with("  refunds: {path: refunds}", cube("returned", join, "{column: paid}")));
        galena().sync().requireSuccess();
        String sql = "SELECT channel, count(*) FROM " + join + " GROUP BY ALL";
        project.assertQuery(Route.CUBE, sql);
        deleteTheFirstDay();
        assertRefused(sql);
        galena().sync().requireSuccess();
        assertRefused(sql);
        project.assertQuery(Route.CUBE, "SELECT count(*) FROM refunds");
    }

    @Test
    void aCubeOnAUnionCannotSealWhatItNeverHad() {
        deleteTheFirstDay();
        project.write(
                        "others/dt=2024-01-01/part.parquet",
                        "SELECT * EXCLUDE (dt) FROM (" + ordersOf("2024-01-01") + ")")
                .view("others", "FROM '@/others/*/*.parquet'")
                .model(with(
                        "  others: {path: others}\n  united: {union: [orders, others]}",
                        cube("everything", "united", "{column: dt}")));
        galena().seal("everything", "2024-01-03", DEFAULTS).requireSuccess();
        assertRefused("SELECT count(*) FROM united");
        project.assertQuery(Route.SOURCE, "SELECT count(*) FROM others");
        project.delete("others/dt=2024-01-01");
        assertRefused("SELECT count(*) FROM united");
        recorded.accept(BY_DAY);
    }

    @Test
    void cubesThatBothSealedTheFilesBothAnswer() {
        project.model(
                MODEL + cube("monthly", "orders", "{column: ts, grain: month}").replace("channel", "customer"));
        galena().seal("monthly", "2024-02-01", DEFAULTS).requireSuccess();
        deleteTheFirstDay();
        recorded.accept(BY_DAY);
        recorded.accept("SELECT customer, count(*) FROM orders GROUP BY ALL");
    }

    @Test
    void cubesThatKnowAFileByDifferentNamesBothAnswer() throws IOException {
        Files.move(project.path("orders/dt=2024-01-01/part.parquet"), project.path("orders/dt=2024-01-01/new.parquet"));
        project.write(
                        "others/dt=2024-01-02/part.parquet",
                        "SELECT * EXCLUDE (dt) FROM (" + ordersOf("2024-01-02") + ")")
                .model(with(
                        "  others: {path: others}\n  united: {union: [others, orders]}",
                        cube("everything", "united", "{column: dt}")));
        galena().seal("everything", "2024-01-02", DEFAULTS).requireSuccess();
        deleteTheFirstDay();
        recorded.accept(BY_DAY);
        String first = "SELECT count(*) FROM united WHERE dt = '2024-01-01'";
        project.assertQueryAs(Route.CUBE, first, first.replace("united", "recorded"));
    }

    @Test
    void aMovedTableIsGuardedUnderAnyName() throws IOException {
        deleteTheFirstDay();
        Files.move(project.path("orders"), project.path("moved"));
        project.model(with("  same: {path: moved}", "").replace("path: orders", "path: moved"));
        assertRefused("SELECT count(*) FROM same");
        recorded.accept(BY_DAY);

        project.model(MODEL.replace("path: orders", "path: moved").replace("sales:", "revenue:"));
        assertRefused("SELECT count(*) FROM orders");
        assertFails(() -> galena().sync(), ErrorCode.SEALED, "sales has left the model");
        assertRefused("SELECT count(*) FROM revenue");
    }

    @Test
    void aMovedMemberOfAUnionIsGuardedWhenItsCubeIsRenamed() throws IOException {
        String united = with("  others: {path: others}\n  united: {union: [orders, others]}", "")
                .replace("from: orders", "from: united");
        galena().unseal("sales", "2024-01-01", "2024-01-02", DEFAULTS).requireSuccess();
        project.write(
                        "others/dt=2024-01-02/part.parquet",
                        "SELECT * EXCLUDE (dt) FROM (" + ordersOf("2024-01-02") + ")")
                .model(united);
        galena().sync().requireSuccess();
        galena().seal("sales", "2024-01-02", DEFAULTS).requireSuccess();
        deleteTheFirstDay();
        Files.move(project.path("orders"), project.path("moved"));

        project.model(united.replace("path: orders", "path: moved").replace("sales:", "revenue:"));
        assertRefused("SELECT count(*) FROM orders");
    }

    @Test
    void aCubeThatNoLongerBindsStillGuardsItsTable() {
        deleteTheFirstDay();
        project.write("others/part.parquet", "SELECT 1 id")
                .view("others", "FROM '@/others/*.parquet'")
                .model(with("  others: {path: others}", "").replace("o.channel", "o.gone"));
        assertRefused("SELECT count(*) FROM orders");
        project.assertQuery(Route.SOURCE, "SELECT count(*) FROM others");
    }
}
