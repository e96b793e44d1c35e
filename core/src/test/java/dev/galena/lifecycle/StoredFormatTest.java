package dev.galena.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.catalog.CatalogRecovery;
import dev.galena.catalog.Warehouse;
import dev.galena.model.yaml.ModelReader;
import dev.galena.query.QueryResult;
import dev.galena.query.Route;
import dev.galena.sql.Sql;
import dev.galena.testing.Rows;
import java.io.File;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Opens a project that an earlier version wrote. Its January is merged, backfilled and sealed, and has no source left,
 * so a version that cannot read it would lose users' data. The answers were recorded by plain DuckDB beforehand.
 *
 * <p>A released format keeps its fixture for good. To write one for a new format, change {@link #FIXTURE} and run
 * {@code mvn verify -pl core -Dtest='StoredFormatTest#write' -Dgalena.fixture.write=true}.
 */
class StoredFormatTest extends LifecycleTestBase {
    private static final String FORMAT_1 = "warehouse-format-1.zip";
    private static final String FIXTURE = "warehouse-format-2.zip";
    private static final String JOINS = """
            orders o LEFT JOIN customers c ON o.customer = c.customer \
            LEFT JOIN regions r ON o.customer = r.customer AND o.dt = r.dt \
            LEFT JOIN levels l ON o.customer = l.customer AND o.ts >= l.opens AND (o.ts < l.closes OR l.closes IS NULL)""";
    private static final String STORED_MODEL = """
            tables:
              orders: {path: orders}
              customers: {path: customers.csv}
              regions: {path: regions}
              levels: {path: levels.csv}
            cubes:
              sales:
                from: %s
                time: {column: o.dt}
                dimensions: [o.channel, c.kind, r.city, l.level]
                derived: [c.name]
                measures:
                  gmv: sum(o.amount)
                  exact: sum(o.amount * 0.01)
                  mean: avg(o.amount)
                  least: min(o.amount)
                  latest: max(o.ts)
                  large: count(*) FILTER (WHERE o.amount > 300)
                  spread: stddev(o.amount)
                  buyers: count(DISTINCT o.buyer)
                  ids: count(DISTINCT o.id)
                  rough: approx_count_distinct(o.buyer)
                  middle: approx_quantile(o.customer, 0.5)
                  closing: {sql: sum(o.amount), over_time: last}
                cuboids: []
            """.formatted(JOINS);
    private static final String EXACT = "count(*), sum(amount), sum(amount * 0.01), avg(amount), min(amount), max(ts),"
            + " count(*) FILTER (WHERE amount > 300), stddev(amount), count(DISTINCT buyer), count(DISTINCT id)";
    private static final String JANUARY = " WHERE o.dt < '2024-02-01' GROUP BY ALL";

    /** Each query, and the same in plain SQL. The sketches are exact on so few values. */
    private static final List<List<String>> QUERIES = List.of(
            twice("SELECT o.dt, channel, kind, city, level, name, " + EXACT + " FROM " + JOINS + " GROUP BY ALL"),
            twice("SELECT city, " + EXACT + " FROM " + JOINS + JANUARY),
            twice("SELECT " + EXACT + " FROM orders"),
            List.of(
                    "SELECT approx_count_distinct(buyer), approx_quantile(o.customer, 0.5) FROM orders o" + JANUARY,
                    "SELECT count(DISTINCT buyer), quantile_disc(o.customer, 0.5) FROM orders o" + JANUARY),
            List.of(
                    "SELECT measure(closing) FROM sales WHERE dt < '2024-02-01'",
                    "SELECT sum(amount) FROM orders WHERE dt = '2024-01-31'"));

    private static List<String> twice(String sql) {
        return List.of(sql, sql);
    }

    @Test
    void aMigratedWarehouseKeepsItsFilesLosesItsLeftoversAndCanBeRecovered() throws Exception {
        unpack(FORMAT_1);
        List<String> folders = storedFolders();
        try (Warehouse warehouse = new Warehouse(project.path("warehouse"))) {
            Path leftover = Files.createDirectory(warehouse.cubeFolder("sales").resolve(Warehouse.newId()));
            Files.writeString(leftover.resolve("cuboid-0.parquet"), "half written");
        }
        String total = "SELECT count(*), sum(amount) FROM orders";
        List<List<Object>> whole = galena().query(total).rows();
        try (Connection catalog = DriverManager.getConnection("jdbc:sqlite:" + project.path("warehouse/catalog.db"));
                ResultSet format = catalog.createStatement().executeQuery("PRAGMA user_version")) {
            // The release that wrote format 1 refuses any other number.
            assertThat(format.getInt(1)).isEqualTo(2);
        }
        assertSync();
        assertThat(storedFolders()).hasSameElementsAs(folders);

        project.model(STORED_MODEL).delete("warehouse/catalog.db");
        CatalogRecovery.run(ModelReader.read(project.path("")));
        assertThat(galena().query(total).rows()).isEqualTo(whole);
    }

    @ParameterizedTest
    @ValueSource(strings = {FORMAT_1, FIXTURE})
    void anEarlierWarehouseAnswersAndGrows(String fixture) throws Exception {
        unpack(fixture);
        assertThat(segments()).containsExactly("[01-28, 02-01) SEALED", "[02-01, 02-02) FRESH");
        for (int i = 0; i < QUERIES.size(); i++) {
            QueryResult result = galena().query(QUERIES.get(i).get(0));
            List<List<Object>> recorded = project.oracle()
                    .query("FROM "
                            + Sql.text(project.path("answers/" + i + ".parquet").toString()))
                    .rows();
            assertThat(Rows.difference(comparable(result.rows()), comparable(recorded), false))
                    .as(QUERIES.get(i).get(0))
                    .isEmpty();
            assertThat(result.route()).isEqualTo(Route.CUBE);
        }
        assertSync();

        addDays("2024-02-02", "2024-02-03");
        assertSync("built [02-02, 02-03) new");
        project.view("whole", "FROM '@/answers/orders.parquet' UNION ALL BY NAME " + ordersOf("2024-02-02"));
        String totals = "SELECT " + EXACT + " FROM ";
        project.assertQueryAs(Route.CUBE, totals + "orders", totals + "whole");

        addLateRows("2024-02-01");
        project.view(
                "whole",
                "FROM '@/answers/orders.parquet' UNION ALL BY NAME " + ordersOf("2024-02-02")
                        + " UNION ALL BY NAME FROM '@/orders/dt=2024-02-01/late.parquet'");
        project.assertQueryAs(Route.MIXED, totals + "orders", totals + "whole");
        assertThat(assertSync("built [02-01, 02-02) appended").sourceRowsRead()).isEqualTo(4);
        project.assertQueryAs(Route.CUBE, totals + "orders", totals + "whole");
        AuditReport audit = galena().audit("sales", AuditOptions.defaults().withAll(true));
        assertThat(audit.mismatches()).isEmpty();
        assertThat(audit.checked()).isEqualTo(2);
    }

    @Test
    void aDistinctCountThatWasBuiltWithoutItsCountGainsItOnceItIsDeclared() throws Exception {
        unpack(FORMAT_1);
        String february = " FROM orders WHERE dt >= '2024-02-01'";
        String withNull = "SELECT count(DISTINCT buyer) + max(CASE WHEN buyer IS NULL THEN 1 ELSE 0 END)" + february;
        project.view("orders", ordersOf("2024-02-01"));
        project.assertQuery(
                Route.CUBE, "SELECT dt, count(DISTINCT buyer)" + february + " AND buyer IS NOT NULL GROUP BY 1");
        assertThat(project.assertQuery(Route.SOURCE, withNull)
                        .plan()
                        .blocks()
                        .get(0)
                        .advice())
                .hasValueSatisfying(advice -> assertThat(advice).endsWith("count(o.buyer)"));

        project.model(STORED_MODEL.replace("measures:", "measures:\n      named: count(o.buyer)"));
        galena().sync();
        project.assertQuery(Route.CUBE, withNull);
    }

    /** Parquet keeps a sum of integers as a double. */
    private static List<List<Object>> comparable(List<List<Object>> rows) {
        return rows.stream()
                .map(row -> row.stream()
                        .map(value -> value instanceof BigInteger sum ? (Object) sum.doubleValue() : value)
                        .toList())
                .toList();
    }

    @Test
    @EnabledIfSystemProperty(
            named = "galena.fixture.write",
            matches = "true",
            disabledReason = "It writes the fixture.")
    void write() throws IOException {
        project.model(STORED_MODEL)
                .text("customers.csv", "customer,kind,name\n1,firm,杭州茶业\n2,person,Bo\n")
                .text(
                        "levels.csv",
                        "customer,level,opens,closes\n0,new,2020-01-01 00:00:00,2024-01-30 12:00:00\n0,gold,2024-01-30 12:00:00,\n");
        for (String day : List.of("2024-01-28", "2024-01-29", "2024-01-30", "2024-01-31", "2024-02-01")) {
            project.text(
                    "regions/dt=" + day + "/part.csv", "customer,city\n0,Paris\n1,Town " + day.substring(8) + "\n");
        }
        addDays("2024-01-28", "2024-02-02");
        assertSync("built [01-28, 02-02) new");
        addLateRows("2024-01-30");
        assertSync("built [01-30, 01-31) appended");
        galena().seal("sales", "2024-02-01", DEFAULTS).requireSuccess();

        project.view("customers", "FROM '@/customers.csv'")
                .view("levels", "FROM '@/levels.csv'")
                .view("regions", "FROM '@/regions/*/*.csv'");
        project.write("answers/orders.parquet", "FROM orders");
        for (int i = 0; i < QUERIES.size(); i++) {
            project.write("answers/" + i + ".parquet", QUERIES.get(i).get(1));
        }
        deleteDays("2024-01-28", "2024-02-01");
        List.of(28, 29, 30, 31).forEach(day -> project.delete("regions/dt=2024-01-" + day));
        assertSync();
        project.close();
        zip(project.path(""), Path.of("src/test/resources/dev/galena/lifecycle", FIXTURE));
    }

    private static void zip(Path root, Path target) throws IOException {
        Files.createDirectories(target.getParent());
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(target));
                Stream<Path> files = Files.walk(root)) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                zip.putNextEntry(new ZipEntry(root.relativize(file).toString().replace(File.separatorChar, '/')));
                Files.copy(file, zip);
            }
        }
    }
}
