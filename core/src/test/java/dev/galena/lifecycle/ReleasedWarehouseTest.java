package dev.galena.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.query.QueryResult;
import dev.galena.query.Route;
import dev.galena.testing.HashOverride;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Opens warehouses of the first release with today's readers, and with a DuckDB whose {@code hash()} differs.
 *
 * <p>That release wrote {@link #MISREAD}, which therefore cannot be made again. Each of its days of January 2024 is one
 * case. It misread those of {@link #STALE}, and read these rightly:
 *
 * <ul>
 *   <li>{@code by_folder}: plain text (1), Hive's text without NULL (5), and spaces before numbers (7).
 *   <li>{@code scanned}: the other day of a file with {@code \N} (1), spaces before numbers (3), month names in an
 *       unused column (5), and plain text (6, 7). Days 1 and 2 are sealed.
 *   <li>{@code readings}: NaN without statistics (3), in an unused column (4) or counted by the statistics (8), and
 *       the legacy calendar with recent dates (6) or an old one in an unused column (7).
 *   <li>{@code single}: the other day of a file with NaN (1).
 *   <li>{@code all_orders}, a union with corrections: the days whose keys find no misread row. Days 1 to 4 are sealed,
 *       and the source of 1 and 2 is gone.
 * </ul>
 */
class ReleasedWarehouseTest extends LifecycleTestBase {
    private static final String MISREAD = "misread-format-1.zip";
    private static final List<String> STALE = List.of(
            // A file that was being copied, beside another and alone; \N; spaces before text.
            "by_folder_cube built 01-02",
            "by_folder_cube removed 01-03",
            "by_folder_cube built 01-04",
            "by_folder_cube built 01-06",
            // \N; spaces before text.
            "scanned_cube built 01-02",
            "scanned_cube built 01-04",
            // The year 1 in the legacy calendar.
            "readings_cube built 01-05",
            // A footer that counts no rows.
            "footers_cube built 01-02",
            // The time column in the legacy calendar; NaN outside the statistics.
            "single_cube built 1500-01-01",
            "single_cube removed 1500-01-10",
            "single_cube built 01-02",
            // The folder region=null.
            "regions_cube built 01-02",
            // In joined tables: \N; NaN; a file that was being copied into a snapshot.
            "orders_cube built 01-04",
            "orders_cube built 01-05",
            "orders_cube built 01-06");
    private static final String ORDERS = """
            all_orders o LEFT JOIN cities c ON o.city = c.city LEFT JOIN rates r ON o.rate = r.rate \
            LEFT JOIN levels l ON o.id = l.id AND o.dt = l.dt LEFT JOIN products p ON o.product = p.product""";

    @Test
    void onlyNewHistoryNamesItsUser() throws IOException {
        unpack(MISREAD);
        galena().sync("regions_cube", UpdateOptions.defaults().withUser("ann")).requireSuccess();
        assertThat(galena().history("regions_cube"))
                .map(event -> event.user().orElse("nobody"))
                .startsWith("nobody")
                .endsWith("ann");
    }

    @Test
    void exactlyTheMisreadPeriodsAreRebuilt() throws IOException {
        unpack(MISREAD);
        assertRows(Route.MIXED, "SELECT k, sum(x) FROM by_folder GROUP BY ALL", "a 21", "b 130", "null 4");

        assertThat(days(galena().sync().requireSuccess())).containsExactlyInAnyOrderElementsOf(STALE);
        assertRows(Route.CUBE, "SELECT k, sum(x) FROM by_folder GROUP BY ALL", "a 21", "b 130", "null 4");
        assertRows(Route.CUBE, "SELECT k, sum(x) FROM scanned GROUP BY ALL", "a 26", "b 70", "null 2");
        assertRows(
                Route.CUBE,
                "SELECT born, count(*) FILTER (WHERE y > 1) FROM readings GROUP BY ALL",
                "0001-01-01 0",
                "2000-01-01 2");
        assertRows(Route.CUBE, "SELECT count(*), sum(x) FROM footers", "9 186");
        assertRows(
                Route.CUBE,
                "SELECT dt, count(*) FILTER (WHERE y > 1) FROM single GROUP BY ALL",
                "1500-01-01 0",
                "2024-01-01 0",
                "2024-01-02 1");
        assertRows(Route.CUBE, "SELECT sum(x) FROM regions WHERE region = 'null'", "2");
        assertRows(
                Route.CUBE,
                "SELECT name, level, sum(x), count(*) FILTER (WHERE r.y > 1) FROM " + ORDERS + " GROUP BY ALL",
                "Paris gold 26.00 1",
                "Paris null 39.00 0",
                "null gold 4.00 0");
        assertThat(galena().sync().requireSuccess().items()).isEmpty();
    }

    @Test
    void anotherHashMakesNoOtherPeriodStale() throws IOException, SQLException {
        unpack(MISREAD);
        clearCachedCounts();
        project.text("products.csv", "product,kind\n1,tea\n2,rice\n3,salt\n");
        HashOverride.install(galena());
        assertThat(days(galena().sync(DEFAULTS.withDryRun(true)).requireSuccess()))
                .containsExactlyInAnyOrderElementsOf(STALE);
    }

    @Test
    void anotherHashLeavesSealedPeriodsUnchangedAndStillFindsChanges() throws IOException, SQLException {
        unpack("warehouse-format-1.zip");
        clearCachedCounts();
        append("customers.csv", "7,firm,Unused\n");
        append("levels.csv", "7,new,2020-01-01 00:00:00,\n");
        HashOverride.install(galena());
        assertThat(segments()).containsExactly("[01-28, 02-01) SEALED", "[02-01, 02-02) FRESH");
        assertSync();

        project.text("regions/dt=2024-02-01/part.csv", "customer,city\n0,Paris\n1,Lyon\n");
        assertSync("built [02-01, 02-02) dimension");

        // What was built under the other hash holds under this one.
        append("regions/dt=2024-02-01/part.csv", "7,Nice\n");
        project.model(Files.readString(project.path("galena.yaml")));
        assertSync();
    }

    @Test
    void aFileThatWasBeingCopiedAndIsGoneMayBeLost() throws IOException {
        unpack(MISREAD);
        project.delete("by_folder/dt=2024-01-03");
        assertThat(days(galena().sync(DEFAULTS.withDryRun(true)))).doesNotContain("by_folder_cube removed 01-03");
    }

    /** Leaves nothing in the cache that could stand in for hashing. */
    private void clearCachedCounts() throws SQLException {
        try (Connection catalog = DriverManager.getConnection("jdbc:sqlite:" + project.path("warehouse/catalog.db"));
                Statement statement = catalog.createStatement()) {
            statement.execute("DELETE FROM memory");
        }
    }

    private void append(String file, String line) throws IOException {
        project.text(file, Files.readString(project.path(file)) + line);
    }

    /** What happened to each day but for merges, such as {@code scanned_cube built 01-02}. */
    private static List<String> days(UpdateReport report) {
        return report.items().stream()
                .filter(item -> item.action() != UpdateReport.Action.MERGED)
                .flatMap(item -> LocalDate.parse(item.range().from().orElseThrow())
                        .datesUntil(LocalDate.parse(item.range().to().orElseThrow()))
                        .map(day -> item.cube() + " " + item.action().word() + " "
                                + day.toString().replace("2024-", "")))
                .toList();
    }

    private void assertRows(Route route, String sql, String... rows) {
        QueryResult result = galena().query(sql);
        assertThat(result.rows().stream()
                        .map(row -> String.join(
                                " ", row.stream().map(String::valueOf).toList())))
                .as(sql)
                .containsExactlyInAnyOrder(rows);
        assertThat(result.route()).as(sql).isEqualTo(route);
    }
}
