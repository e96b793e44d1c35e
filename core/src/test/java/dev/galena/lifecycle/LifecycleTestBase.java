package dev.galena.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.Galena;
import dev.galena.catalog.Event;
import dev.galena.catalog.Warehouse;
import dev.galena.lifecycle.UpdateReport.Action;
import dev.galena.model.TimeRange;
import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * The base of the lifecycle tests: a project with four orders a day in one folder per day, and helpers to change and
 * check it.
 */
abstract class LifecycleTestBase {
    static final UpdateOptions DEFAULTS = UpdateOptions.defaults();
    static final String MEASURES = "count(*), sum(amount), min(amount), max(amount), count(DISTINCT buyer)";
    static final String BY_CHANNEL = "SELECT channel, " + MEASURES + " FROM orders GROUP BY ALL";
    static final String BY_DAY = "SELECT dt, " + MEASURES + " FROM orders GROUP BY ALL";

    /** Lines may be added at its end, indented by four spaces. */
    static final String MODEL = """
            tables:
              orders: {path: orders}
            cubes:
              sales:
                from: orders o
                time: {column: o.dt}
                dimensions: [o.channel]
                measures: {gmv: sum(o.amount), least: min(o.amount), most: max(o.amount), buyers: count(DISTINCT o.buyer)}
                cuboids: []
            """;

    @TempDir
    Path folder;

    Project project;

    @BeforeEach
    void open() {
        project = new Project(folder.resolve("project")).model(MODEL);
    }

    @AfterEach
    void close() {
        project.close();
    }

    /** An order's id is its month, day and number, as in 1053. Its customer is its day of the month, modulo 3. */
    static String orders(String from, String to) {
        return """
                SELECT (month(d) * 1000 + day(d) * 10 + i)::INT id, d::DATE dt, d + to_hours(i * 7) ts,
                    ['web', '', NULL, 'web'][i + 1] channel, 'b' || (day(d) + i) %% 9 buyer, (day(d) %% 3)::INT customer,
                    CASE WHEN i <> 2 THEN day(d) * 10 + i END::INT amount
                FROM range(DATE '%s', DATE '%s', INTERVAL 1 DAY) days(d), range(4) numbers(i)""".formatted(from, to);
    }

    static String ordersOf(String day) {
        return orders(day, LocalDate.parse(day).plusDays(1).toString());
    }

    static String between(String from, String to) {
        return "SELECT channel, " + MEASURES + " FROM orders WHERE dt >= '" + from + "' AND dt < '" + to
                + "' GROUP BY ALL";
    }

    void addDays(String from, String to) {
        LocalDate.parse(from).datesUntil(LocalDate.parse(to)).forEach(day -> writeDay(day.toString(), "*"));
    }

    /** Writes a day's usual file, with these of its columns. */
    void writeDay(String day, String columns) {
        writeFile(day, "part", columns);
    }

    void addLateRows(String day) {
        writeFile(day, "late", "* REPLACE (id + 5 AS id, 'late' AS buyer, amount * 100 AS amount)");
    }

    void writeFile(String day, String name, String columns) {
        project.write(
                        "orders/dt=" + day + "/" + name + ".parquet",
                        "SELECT * EXCLUDE (dt) FROM (SELECT " + columns + " FROM (" + ordersOf(day) + "))")
                .view("orders", "FROM read_parquet('@/orders/*/*.parquet', union_by_name = true)");
    }

    void deleteDays(String from, String to) {
        LocalDate.parse(from).datesUntil(LocalDate.parse(to)).forEach(day -> project.delete("orders/dt=" + day));
    }

    /**
     * Copies the current orders into the oracle. The result asserts that a query on the cube still answers as if from
     * them.
     */
    Consumer<String> recordOrders() {
        project.oracle().execute("CREATE OR REPLACE TABLE recorded AS FROM orders");
        return sql -> project.assertQueryAs(Route.CUBE, sql, sql.replace("FROM orders", "FROM recorded"));
    }

    void unpack(String fixture) throws IOException {
        try (ZipInputStream zip = new ZipInputStream(getClass().getResourceAsStream(fixture))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path file = project.path(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(zip, file, StandardCopyOption.REPLACE_EXISTING);
            }
        }
    }

    Galena galena() {
        return project.galena();
    }

    /** Syncs, and asserts the reported actions. A dry run goes first, which must report the same and change nothing. */
    UpdateReport assertSync(String... done) {
        return assertUpdate(galena()::sync, done);
    }

    UpdateReport assertUpdate(Function<UpdateOptions, UpdateReport> update, String... done) {
        int events = galena().history("sales").size();
        UpdateReport planned = update.apply(DEFAULTS.withDryRun(true));
        assertThat(galena().history("sales")).hasSize(events);
        UpdateReport report = update.apply(DEFAULTS).requireSuccess();
        assertThat(lines(report)).containsExactly(done);
        assertThat(report).isEqualTo(planned);
        return report;
    }

    /** Such as {@code built [01-05, 01-07) new}. The year is left out if it is 2024. */
    static List<String> lines(UpdateReport report) {
        return report.items().stream()
                .map(item -> item.action().word() + " " + shortRange(item.range()) + " " + item.why())
                .toList();
    }

    List<String> segments() {
        return galena().segments("sales").segments().stream()
                .map(segment -> shortRange(segment.range()) + " " + segment.state())
                .toList();
    }

    static String shortRange(TimeRange range) {
        return range.toString().replace("2024-", "");
    }

    Event lastEvent(Action action) {
        return galena().history("sales").stream()
                .filter(event -> event.action().equals(action.word()))
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    static void assertFails(Supplier<?> call, ErrorCode code, String... words) {
        assertThatThrownBy(() -> {
                    if (call.get() instanceof UpdateReport report) {
                        report.requireSuccess();
                    }
                })
                .isInstanceOfSatisfying(GalenaException.class, fault -> {
                    assertThat(fault.code()).as(fault.getMessage()).isEqualTo(code);
                    assertThat(fault.getMessage()).contains(words);
                });
    }

    /** The folders of segments and dictionaries that are on disk. */
    List<String> storedFolders() {
        try (Warehouse warehouse = new Warehouse(project.path("warehouse"))) {
            return warehouse.foldersOf("sales");
        }
    }
}
