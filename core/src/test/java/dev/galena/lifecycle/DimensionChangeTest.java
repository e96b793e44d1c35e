package dev.galena.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.lifecycle.UpdateReport.Action;
import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import java.util.List;
import org.junit.jupiter.api.Test;

class DimensionChangeTest extends LifecycleTestBase {
    private static final String CURRENT = "o.customer = c.customer";
    private static final String SNAPSHOT = CURRENT + " AND o.dt = c.dt";
    private static final String VERSIONED =
            CURRENT + " AND o.ts >= c.valid_from AND (o.ts < c.valid_to OR c.valid_to IS NULL)";

    private static String model(String condition) {
        return MODEL.replace("tables:", "tables:\n  customers: {path: customers}")
                .replace("from: orders o", "from: orders o LEFT JOIN customers c ON " + condition)
                .replace("[o.channel]", "[c.name]");
    }

    private static String byName(String condition) {
        return "SELECT name, " + MEASURES + " FROM orders o LEFT JOIN customers c ON " + condition + " GROUP BY ALL";
    }

    private void customers(String folder, String rows) {
        project.write("customers/" + folder + "part.parquet", "FROM (VALUES " + rows + ") t(customer, name, note)")
                .view("customers", "FROM '@/customers/**/*.parquet'");
    }

    private void versions(String rows) {
        project.write(
                        "customers/part.parquet",
                        "SELECT customer, name, opens::TIMESTAMP valid_from, closes::TIMESTAMP valid_to FROM (VALUES "
                                + rows + ") t(customer, name, opens, closes)")
                .view("customers", "FROM '@/customers/*.parquet'");
    }

    @Test
    void currentStateRebuildsOnlyTheDaysThatHoldAChangedKey() {
        project.model(model(CURRENT));
        addDays("2024-01-01", "2024-01-05");
        customers("", "(1, 'Ann', ''), (2, 'Bo', '')");
        assertSync("built [01-01, 01-05) new");
        customers("", "(1, 'Ann', 'unused'), (2, 'Bo', ''), (7, 'new', '')");
        assertSync();

        customers("", "(1, 'Anna', ''), (2, 'Bo', '')");
        project.assertQuery(Route.MIXED, byName(CURRENT));
        assertSync("built [01-01, 01-02) dimension", "built [01-04, 01-05) dimension");
        assertThat(lastEvent(Action.BUILT).cause()).isEqualTo("customers changed for key 1");
        project.assertQuery(Route.CUBE, byName(CURRENT));

        // One customer comes after their orders, and one goes.
        customers("", "(1, 'Anna', ''), (0, 'Cy', '')");
        assertSync("built [01-02, 01-04) dimension");
        project.assertQuery(Route.CUBE, byName(CURRENT).replace("LEFT ", ""));
    }

    @Test
    void aDuplicateKeyFailsOnlyItsDays() {
        project.model(model(CURRENT));
        addDays("2024-01-05", "2024-01-09");
        customers("", "(0, 'Ann', ''), (0, 'Anna', ''), (2, 'Bo', '')");
        UpdateReport report = galena().sync();
        assertFails(() -> report, ErrorCode.DUPLICATE_KEY, "2024-01-06", "customer = 0");
        assertThat(lines(report)).containsExactly("built [01-05, 01-06) new", "built [01-07, 01-09) new");
        project.assertQuery(Route.MIXED, byName(CURRENT));
        project.assertQuery(Route.MIXED, BY_DAY);
    }

    @Test
    void aDuplicateKeyIsFoundByCheckAndReportedOnce() {
        project.model(model(CURRENT) + "    merge: []\n");
        addDays("2024-01-01", "2024-01-05");
        customers("", "(1, 'Ann', ''), (7, 'no orders', ''), (7, 'no orders', '')");
        assertThat(galena().check().failures()).isEmpty();

        customers("", "(1, 'Ann', ''), (1, 'Anna', ''), (2, 'Bo', ''), (2, 'Bob', '')");
        List<UpdateReport.Failure> foreseen = galena().check().failures();
        assertThat(foreseen)
                .singleElement()
                .extracting(UpdateReport.Failure::message)
                .asString()
                .contains("[2024-01-01, 2024-01-03), [2024-01-04, 2024-01-05)", "customer = 1", "customer = 2");
        assertThat(galena().sync().failures()).isEqualTo(foreseen);
    }

    @Test
    void versionsAreDuplicatesOnlyWhereTheyOverlap() {
        project.model(model(VERSIONED));
        addDays("2024-01-01", "2024-01-05");
        versions("(1, 'Ann', '2023-01-01', '2024-01-03'), (1, 'Anna', '2024-01-03', NULL)");
        assertThat(galena().check().failures()).isEmpty();
        versions("(1, 'Ann', '2023-01-01', '2024-01-09'), (1, 'Anna', '2024-01-03', NULL)");
        assertThat(galena().check().failures())
                .singleElement()
                .extracting(UpdateReport.Failure::message)
                .asString()
                .startsWith("Cannot build [2024-01-04, 2024-01-05) of");
    }

    @Test
    void aDerivedDimensionRebuildsNothing() {
        project.model(model(CURRENT).replace("[c.name]", "[o.channel]") + "    derived: [c.name]\n");
        addDays("2024-01-01", "2024-01-03");
        customers("", "(1, 'Ann', '')");
        assertSync("built [01-01, 01-03) new");
        customers("", "(1, 'Anna', ''), (2, 'Bo', '')");
        project.assertQuery(Route.CUBE, byName(CURRENT));
        assertSync();
    }

    @Test
    void aSnapshotConcernsItsOwnDayAlone() {
        project.model(model(SNAPSHOT));
        addDays("2024-01-01", "2024-01-03");
        customers("dt=2024-01-01/", "(1, 'Ann', '')");
        assertSync("built [01-01, 01-03) new");
        customers("dt=2024-01-02/", "(1, 'Anna', ''), (2, 'Bo', '')");
        customers("dt=2024-01-03/", "(0, 'Cy', ''), (2, 'Bob', '')");
        addDays("2024-01-03", "2024-01-04");
        assertSync("built [01-02, 01-03) dimension", "built [01-03, 01-04) new");
        project.assertQuery(Route.CUBE, byName(SNAPSHOT));

        List<List<Object>> whole = galena().query(byName(SNAPSHOT)).rows();
        project.delete("customers/dt=2024-01-01");
        project.assertQuery(Route.MIXED, byName(SNAPSHOT));
        assertFails(() -> galena().sync(), ErrorCode.SOURCE_VANISHED, "snapshot of customers");
        galena().seal("sales", "2024-01-02", DEFAULTS).requireSuccess();
        assertSync();
        assertThat(galena().query(byName(SNAPSHOT)).rows()).containsExactlyInAnyOrderElementsOf(whole);
        assertFails(() -> galena().query(byName(SNAPSHOT).replace("name", "note")), ErrorCode.SEALED, "2024-01-01");
        project.assertQuery(Route.SOURCE, "SELECT sum(id) FROM orders");

        project.model(
                model(SNAPSHOT).replace("tables:", "tables:\n  same: {path: orders}\n  names: {path: customers}"));
        assertFails(() -> galena().query(byName(SNAPSHOT).replace("orders", "same")), ErrorCode.SEALED, "2024-01-01");
        assertFails(
                () -> galena().query(byName(SNAPSHOT).replace("customers", "names")), ErrorCode.SEALED, "2024-01-01");
    }

    @Test
    void aSealedDayWithoutItsSnapshotStillGuardsItsOtherJoins() {
        String names = "orders o LEFT JOIN names n ON o.customer = n.customer";
        project.model(model(SNAPSHOT)
                        .replace("tables:", "tables:\n  names: {path: names.csv}")
                        .replace("orders o", names)
                        .replace("[c.name]", "[c.name, n.title]"))
                .text("names.csv", "customer,title\n1,Dr\n");
        addDays("2024-01-01", "2024-01-02");
        customers("dt=2024-01-01/", "(1, 'Ann', '')");
        customers("dt=2024-01-02/", "(1, 'Anna', '')");
        galena().sync().requireSuccess();
        galena().seal("sales", "2024-01-02", DEFAULTS).requireSuccess();
        project.delete("customers/dt=2024-01-01").text("names.csv", "customer,title\n1,Prof\n");
        assertFails(
                () -> galena().query("SELECT title, sum(id) FROM " + names + " GROUP BY ALL"),
                ErrorCode.SEALED,
                "2024-01-01");
    }

    @Test
    void closingAVersionRebuildsOnlyTheDaysAfterIt() {
        project.model(model(VERSIONED));
        addDays("2024-01-01", "2024-01-09");
        versions("(1, 'Ann', '2020-01-01', NULL), (2, 'Bo', '2020-01-01', NULL)");
        assertSync("built [01-01, 01-09) new");
        versions("(1, 'Ann', '2020-01-01', '2024-01-04 12:00'), (1, 'Anna', '2024-01-04 12:00', NULL),"
                + " (2, 'Bo', '2020-01-01', '2024-01-09'), (2, 'Bob', '2024-01-09', NULL)");
        project.assertQuery(Route.MIXED, byName(VERSIONED));
        assertSync("built [01-04, 01-05) dimension", "built [01-07, 01-08) dimension");
        assertThat(project.assertQuery(Route.CUBE, byName(VERSIONED)).rows())
                .map(row -> row.get(0))
                .contains("Ann", "Anna");
    }

    @Test
    void aDayThatOnlyACorrectionFilledGoesWithThatCorrection() {
        project.model(model(SNAPSHOT)
                .replace(
                        "{path: orders}", "{path: orders, corrections: {path: fixes, key: [id], order_by: revision}}"));
        addDays("2024-01-01", "2024-01-02");
        customers("dt=2024-01-01/", "(1, 'Ann', '')");
        customers("dt=2024-01-02/", "(1, 'Anna', '')");
        String first = " revision FROM (" + ordersOf("2024-01-01") + ") WHERE id = 1010";
        project.write("fixes/1.parquet", "SELECT * REPLACE (dt + 1 AS dt), 1" + first);
        assertSync("built [01-01, 01-03) new");
        project.write("fixes/2.parquet", "SELECT *, 2" + first);
        assertSync("built [01-01, 01-02) changed", "removed [01-02, 01-03) changed");
        project.assertQuery(Route.CUBE, byName(SNAPSHOT));
    }
}
