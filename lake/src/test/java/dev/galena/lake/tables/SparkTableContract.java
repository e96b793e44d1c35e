package dev.galena.lake.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.lake.testing.Order;
import dev.galena.lake.testing.Spark;
import dev.galena.query.Route;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What both formats can do, written and read by Spark. */
@Tag("sources")
abstract class SparkTableContract {
    static final String BY_DAY = "SELECT dt, count(*) AS n, sum(amount) AS total FROM t GROUP BY dt";

    private static final String PRIMITIVES = "id INT, flag BOOLEAN, big BIGINT, f FLOAT, d DOUBLE, small DECIMAL(9,2),"
            + " wide DECIMAL(38,10), dt DATE, zoned TIMESTAMP, wall TIMESTAMP_NTZ, text STRING";
    private static final List<String> PRIMITIVE_ROWS = List.of(
            "1, true, 9223372036854775807, 0.1, 0.1, 1234567.80, 1234567890123456789012345678.0123456789,"
                    + " DATE '2024-02-29', TIMESTAMP '2024-03-10 06:59:59.999999',"
                    + " TIMESTAMP_NTZ '2024-03-10 02:30:00.000001', 'a b/c=d%20e+f:杭州'",
            "2, false, -9223372036854775808, float('NaN'), double('NaN'), -0.01, -0.0000000001, DATE '1969-12-31',"
                    + " TIMESTAMP '1969-12-31 23:59:59.5', TIMESTAMP_NTZ '1900-01-01 00:00:00', 'it''s [1]*? \"%\"'",
            "3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL",
            "4, true, 0, float('-Infinity'), 1.5e10, 0, 100, DATE '9999-12-31', TIMESTAMP '2024-11-03 06:30:00',"
                    + " TIMESTAMP_NTZ '2024-11-03 01:30:00', 'null'");
    private static final String[] PRIMITIVE_FILTERS = {
        "d > 1e300",
        "isnan(f)",
        "d <> 0.1",
        "f < 0",
        "small = -0.01",
        "wide > 1e20",
        "dt < DATE '1970-01-01'",
        "dt IS NULL",
        "zoned = TIMESTAMPTZ '2024-03-10 01:59:59.999999'",
        "wall > TIMESTAMP '2024-03-10 02:30:00' AND id = 1",
        "text = 'a b/c=d%20e+f:杭州'",
        "text IS NULL",
        "NOT flag"
    };

    ReadProject read;
    /** The table's name in Spark. */
    String table;

    /** The word after USING. */
    abstract String format();

    abstract String nameOf(Path folder);

    /** The properties with which columns can be renamed, dropped and widened. */
    abstract String evolvable();

    @BeforeEach
    void open(@TempDir Path folder) {
        read = new ReadProject(folder);
        table = nameOf(read.table());
    }

    @AfterEach
    void close() {
        read.close();
    }

    void create(String columns, String clauses) {
        Spark.sql("CREATE TABLE " + table + " (" + columns + ") USING " + format() + " " + clauses);
    }

    void insert(String... rows) {
        Spark.sql("INSERT INTO " + table + " VALUES (" + String.join("), (", rows) + ")");
    }

    void alter(String... changes) {
        Stream.of(changes).forEach(change -> Spark.sql("ALTER TABLE " + table + " " + change));
    }

    void assertSame() {
        read.assertAsInSpark(table);
    }

    /** Syncs, and checks the days that were built, the table's rows, and the cube's answer. */
    void assertBuilds(Integer... days) {
        assertThat(read.sync()).containsExactly(days);
        assertSame();
        read.project.assertQuery(Route.CUBE, BY_DAY);
    }

    @Test
    void everyTypeKeepsItsValues() {
        create(
                PRIMITIVES + ", bytes BINARY, point STRUCT<x: INT, at: TIMESTAMP, wall: TIMESTAMP_NTZ>,"
                        + " tags ARRAY<STRING>, counts MAP<STRING, BIGINT>, `a.b` INT",
                "");
        assertSame();
        String nested = ", X'00ff', struct(1, TIMESTAMP '2024-01-01 03:00:00', TIMESTAMP_NTZ '2024-01-01 03:00:00'),"
                + " array('a', NULL), map('k', 1, 'l', NULL), 1";
        insert(
                PRIMITIVE_ROWS.get(0) + nested,
                PRIMITIVE_ROWS.get(1) + ", X'', struct(NULL, NULL, NULL), array(), map(), 2");
        insert(PRIMITIVE_ROWS.get(2) + ", NULL, NULL, NULL, NULL, NULL", PRIMITIVE_ROWS.get(3) + nested);

        assertSame();
        read.assertFilters(PRIMITIVE_FILTERS);
        read.assertFilters("point.x = 1", "point IS NULL", "\"a.b\" = 2");
    }

    @Test
    void everyTypeCanBeAPartitionValue() {
        create(PRIMITIVES, "PARTITIONED BY (flag, big, f, d, small, wide, dt, zoned, wall, text)");
        insert(PRIMITIVE_ROWS.toArray(String[]::new));
        insert("5, true, 0, 0, 0, 0, 0, DATE '2024-01-01', NULL, NULL, ''");

        assertSame();
        read.assertFilters(PRIMITIVE_FILTERS);
    }

    @Test
    void daysAreThoseOfTheModelsZone() {
        create("id INT, zoned TIMESTAMP, wall TIMESTAMP_NTZ, amount INT", "");
        // New York's midnight is at 05:00 UTC before 10 March, and at 04:00 after it.
        for (String time : List.of("03-10 04:59:59.9999", "03-10 05:00:00.0001", "03-11 04:00:00")) {
            insert("%d, TIMESTAMP '2024-%2$s', TIMESTAMP_NTZ '2024-%2$s', 1".formatted(time.hashCode(), time));
        }
        assertSame();

        for (String time : List.of("zoned", "wall")) {
            read.model(ReadProject.cube(time, "", "t.amount"));
            assertThat(read.sync()).isEqualTo(time.equals("zoned") ? Set.of(69, 70, 71) : Set.of(70, 71));
            read.project.assertQuery(
                    Route.CUBE, "SELECT CAST(" + time + " AS DATE) AS day, sum(amount) AS total FROM t GROUP BY 1");
            read.assertFilters(time + " >= '2024-03-10' AND " + time + " < '2024-03-11'");
        }
        read.assertFilters("zoned > TIMESTAMPTZ '2024-03-10 00:00:00' AND zoned < TIMESTAMPTZ '2024-03-10 00:00:01'");
    }

    @Test
    void changesOfUnusedColumnsRebuildNothing() {
        create("id INT, dt DATE, amount INT, note STRING, f FLOAT, price DECIMAL(5,2), gone INT", evolvable());
        read.model(ReadProject.cube("dt", "", "t.amount"));
        insert("1, DATE '2024-01-01', 10, 'one', 0.1, 1.25, 7");
        assertBuilds(1);

        alter("RENAME COLUMN note TO remark", "DROP COLUMN gone", "ADD COLUMN note STRING");
        assertBuilds();

        insert("2, DATE '2024-01-02', 20, 'two', 0.2, 2.50, 'new'");
        alter(
                "ALTER COLUMN id TYPE BIGINT",
                "ALTER COLUMN f TYPE DOUBLE",
                "ALTER COLUMN price TYPE DECIMAL(20,2)",
                "ADD COLUMN gone STRING",
                "ALTER COLUMN remark FIRST");
        insert("'three', 5000000000, DATE '2024-01-03', 30, 0.3, 123456789012345678.99, 'newer', 'back'");
        assertBuilds(2, 3);
        read.assertFilters("id > 4000000000", "gone IS NULL", "remark = 'one'", "note IS NULL", "price < 2");
    }

    @Test
    void aCubeFollowsTheColumnThatHasTheNameNow() {
        create("id INT, dt DATE, amount INT, cost INT, shipped DATE", evolvable());
        read.model(ReadProject.cube("dt", "", "t.amount"));
        insert("1, DATE '2024-01-01', 10, 1, DATE '2024-01-02'", "2, DATE '2024-01-02', 20, 2, DATE '2024-01-01'");
        assertBuilds(1, 2);

        swap("amount", "cost");
        assertStaleAndThenBuilds(1, 2);

        swap("dt", "shipped");
        assertStaleAndThenBuilds(1, 2);

        alter("DROP COLUMN amount", "ADD COLUMN amount INT");
        assertStaleAndThenBuilds(1, 2);

        alter("ALTER COLUMN amount TYPE BIGINT");
        Spark.sql("INSERT INTO " + table + " (id, dt, amount) VALUES (3, DATE '2024-01-03', 5000000000)");
        assertThat(read.sync()).contains(3);
        assertBuilds();
    }

    private void swap(String one, String other) {
        alter(
                "RENAME COLUMN " + one + " TO spare",
                "RENAME COLUMN " + other + " TO " + one,
                "RENAME COLUMN spare TO " + other);
    }

    private void assertStaleAndThenBuilds(Integer... days) {
        assertSame();
        read.project.assertQuery(Route.SOURCE, BY_DAY);
        assertBuilds(days);
    }

    @Test
    void nestedFieldsEvolveLikeColumns() {
        create(
                "id INT, s STRUCT<a: INT, b: STRING, c: INT, deep: STRUCT<x: INT>>, list ARRAY<STRUCT<a: INT, b: INT>>,"
                        + " named MAP<STRING, STRUCT<a: INT, b: INT>>",
                evolvable());
        insert(
                "1, struct(1, 'b', 3, struct(4)), array(struct(1, 2), NULL), map('k', struct(1, 2))",
                "2, NULL, NULL, NULL");
        assertSame();

        alter(
                "RENAME COLUMN s.b TO renamed",
                "DROP COLUMN s.c",
                "ADD COLUMNS (s.c INT, s.deep.y STRING, list.element.c INT, named.value.c INT)",
                "ALTER COLUMN s.a TYPE BIGINT",
                "ALTER COLUMN list.element.a TYPE BIGINT",
                "RENAME COLUMN list.element.b TO renamed",
                "RENAME COLUMN named.value.a TO renamed");
        insert(
                "3, struct(5000000000, 'r', struct(5, 'y'), 6), array(struct(5000000000, 2, 3)), map('l', struct(1, 2, 3))");

        assertSame();
        read.assertFilters("s.c IS NULL AND s.a = 1", "s.renamed = 'b'", "list[1].renamed = 2");
    }

    @Test
    void aVariantIsRefusedByNameAndItsNeighboursAreRead() {
        create("id INT, extra VARIANT", format().equals("iceberg") ? "TBLPROPERTIES ('format-version' = '3')" : "");
        insert("1, parse_json('{\"a\": 1}')");

        read.assertRefused("variant", "extra");
        read.project.view("t", "SELECT 1 AS id").assertQuery(Route.SOURCE, "SELECT id FROM t");
    }

    @Test
    void aReplacedTableIsAnotherTable() {
        create("id INT, dt DATE, amount INT", "");
        read.model(ReadProject.cube("dt", "", "t.amount"));
        insert("1, DATE '2024-01-01', 10");
        assertBuilds(1);

        Spark.sql("CREATE OR REPLACE TABLE " + table + " USING " + format()
                + " AS SELECT 11 AS amount, 1 AS id, DATE '2024-01-01' AS dt");
        assertBuilds(1);

        // The new table has as many versions as the one that was built.
        read.project.delete("lake/t");
        table = nameOf(read.table());
        create("id INT, dt DATE, amount INT", "");
        insert("1, DATE '2024-01-01', 12");
        insert("2, DATE '2024-01-02', 13");
        assertBuilds(1, 2);
    }

    @Test
    void anOverwrittenPartitionIsRebuiltAlone() {
        create("id INT, amount INT, dt DATE", "PARTITIONED BY (dt)");
        read.model(ReadProject.cube("dt", "", "t.amount"));
        insert("1, 10, DATE '2024-01-01'", "2, 20, DATE '2024-01-02'", "3, 30, DATE '2024-01-03'", "4, 40, NULL");
        assertBuilds(Order.UNDATED, 1, 2, 3);

        Spark.sql("INSERT OVERWRITE " + table + " PARTITION (dt = '2024-01-02') VALUES (2, 21), (5, 50)");
        assertBuilds(2);

        Spark.sql("UPDATE " + table + " SET amount = 31 WHERE id = 3");
        assertBuilds(3);
    }
}
