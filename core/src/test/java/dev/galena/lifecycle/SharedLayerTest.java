package dev.galena.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.catalog.Warehouse;
import dev.galena.query.Route;
import dev.galena.segment.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Many small segments that one update writes into one layer. */
class SharedLayerTest extends LifecycleTestBase {
    /** Without a dictionary, so that each stored folder is a layer. */
    private static final String NUMBERED = MODEL.replace("o.buyer", "o.id");

    private static final String TOTALS = "count(*), sum(amount), count(DISTINCT id)";
    private static final String DAILY = "SELECT dt, channel, " + TOTALS + " FROM orders GROUP BY ALL";
    private static final String SPRING =
            "SELECT channel, " + TOTALS + " FROM orders WHERE dt BETWEEN '2023-02-10' AND '2023-05-20' GROUP BY ALL";

    /** Thirteen months with three days each, and the first day of the next. */
    @BeforeEach
    void writeOrders() {
        project.model(NUMBERED);
        write("all", "*", "2023-01-01", "2024-02-02");
    }

    private void write(String file, String columns, String from, String to) {
        project.write(
                        "orders/" + file + ".parquet",
                        "SELECT " + columns + " FROM (" + orders(from, to) + ") WHERE day(dt) IN (1, 15, 16)")
                .view("orders", "FROM '@/orders/*.parquet'");
    }

    @Test
    void theyTakeOneCommitAndOneScan() {
        List<Progress.Phase> phases = new ArrayList<>();
        galena().sync(DEFAULTS.withProgress(step -> phases.add(step.phase()))).requireSuccess();

        assertThat(phases).containsOnlyOnce(Progress.Phase.COMMITTED);
        assertThat(segments()).hasSize(14).startsWith("[2023-01-01, 2023-02-01) FRESH");
        assertThat(storedFolders()).hasSize(1);
        assertSync();
        project.assertQuery(Route.CUBE, DAILY);
        project.assertQuery(Route.CUBE, SPRING);
        assertThat(galena().explain(DAILY).blocks().get(0).rows()).isEqualTo(40 * 3);
        long stored = galena().profile("sales").bytes();
        assertThat(galena().segments("sales").segments().stream()
                        .mapToLong(SegmentListing.Entry::bytes)
                        .sum())
                .isBetween(stored - 14, stored);
        assertThat(galena().audit("sales", AuditOptions.defaults().withAll(true))
                        .mismatches())
                .isEmpty();
    }

    @Test
    void eachIsUpdatedAndRemovedAlone() {
        project.sync();
        write("late", "* REPLACE (id + 5 AS id)", "2023-03-15", "2023-03-16");
        project.assertQuery(Route.MIXED, SPRING);
        assertThat(galena().sync().requireSuccess().sourceRowsRead()).isEqualTo(4);
        project.assertQuery(Route.CUBE, SPRING);

        project.model(NUMBERED + "    retention: 12mo\n");
        galena().drop("sales", "2023-04-10", "2023-06-01", DEFAULTS).requireSuccess();
        project.assertQuery(Route.MIXED, DAILY);
        project.sync();
        assertThat(segments()).hasSize(13).startsWith("[2023-02-01, 2023-03-01) FRESH");
        project.assertQuery(Route.CUBE, SPRING);
        project.assertQuery(Route.MIXED, DAILY);
        assertSync();
    }

    @Test
    void aRenamedCategoryRebuildsOnlyItsPeriods() {
        String from = "orders o JOIN customers c ON o.customer = c.customer";
        String byKind = "SELECT dt, kind, " + TOTALS + " FROM " + from + " GROUP BY ALL";
        project.model(NUMBERED.replace("from: orders o", "from: " + from)
                        .replace("o.channel", "c.kind")
                        .replace("cubes:", "  customers: {path: customers.csv}\ncubes:"))
                .text("customers.csv", "customer,kind\n0,new\n1,old\n")
                .view("customers", "FROM '@/customers.csv'")
                .sync();
        project.text("customers.csv", "customer,kind\n0,recent\n1,old\n");

        assertThat(galena().sync().requireSuccess().sourceRowsRead()).isEqualTo(13 * 4);
        project.assertQuery(Route.CUBE, byKind);
    }

    @Test
    void aDamagedLayerIsBuiltAgain() throws IOException {
        project.sync();
        try (Warehouse warehouse = new Warehouse(project.path("warehouse"))) {
            Files.delete(warehouse
                    .cubeFolder("sales")
                    .resolve(storedFolders().get(0))
                    .resolve("cuboid-0.parquet"));
        }
        project.assertQuery(Route.SOURCE, DAILY);

        assertThat(galena().sync().requireSuccess().sourceRowsRead()).isEqualTo(40 * 4);
        assertThat(storedFolders()).hasSize(1);
        project.assertQuery(Route.CUBE, DAILY);
    }

    @Test
    void badValuesInTwoMonthsDoNotStopTheOthers() {
        project.delete("orders")
                .model(NUMBERED.replace("gmv: sum(o.amount)", "gmv: sum(o.amount), code: max(o.buyer::INT)"));
        for (int month = 1; month <= 12; month++) {
            String start = "2023-%02d-".formatted(month);
            write(start, "* REPLACE ('" + (month % 6 == 2 ? "x" : "1") + "' AS buyer)", start + "01", start + "02");
        }

        assertThat(galena().sync().failures()).isNotEmpty();
        assertThat(galena().segments("sales").segments().stream()
                        .mapToLong(SegmentListing.Entry::sourceRows)
                        .sum())
                .isEqualTo(10 * 4);
        project.assertQuery(Route.MIXED, DAILY);
    }
}
