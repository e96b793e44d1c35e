package dev.galena.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.testing.Project;
import dev.galena.testing.Shop;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Users' SQL reads the model's tables, and nothing else. In these statements {@code @} is the project's folder. */
class QueryValidationTest {
    private static Project project;

    @BeforeAll
    static void build(@TempDir Path folder) {
        project = Shop.create(folder, 2).write("private.csv", "SELECT 'hidden' word");
        project.sync();
    }

    @AfterAll
    static void close() {
        project.close();
    }

    static Stream<String> notAllowed() {
        return """
                DROP VIEW orders
                CREATE TABLE copied AS FROM orders
                INSERT INTO orders SELECT * FROM orders
                UPDATE orders SET amount = 0
                DELETE FROM orders
                COPY (FROM orders) TO '@/written'
                EXPORT DATABASE '@/written'
                ATTACH '@/written'
                SET TimeZone = 'Asia/Tokyo'
                SET VARIABLE word = 'x'
                PRAGMA database_list
                CALL duckdb_settings()
                BEGIN
                EXPLAIN ANALYZE COPY (FROM orders) TO '@/written'
                SELECT 1; COPY (FROM orders) TO '@/written'
                SELECT 1; SELECT 2
                WITH gone AS (DELETE FROM orders RETURNING *) FROM gone
                FROM read_csv('@/private.csv')
                FROM main.READ_TEXT('@/private.csv')
                FROM glob('@/*')
                FROM query('SELECT 1')
                FROM query_table('@/private.csv')
                FROM duckdb_settings()
                FROM range((SELECT count(*) FROM read_csv('@/private.csv')))
                SELECT count(*) FROM orders GROUP BY channel ORDER BY (FROM read_csv('@/private.csv'))
                SELECT sum(amount) OVER (PARTITION BY (FROM read_csv('@/private.csv'))) FROM orders
                VALUES ((FROM read_csv('@/private.csv')))
                FROM orders, LATERAL (FROM read_csv('@/private.csv'))
                WITH unused AS (FROM read_csv('@/private.csv')) SELECT 1
                DESCRIBE FROM read_csv('@/private.csv')
                SELECT current_setting('temp_directory')
                SELECT ('temp_directory').current_setting()
                SELECT list_transform(['threads'], lambda name: current_setting(name))
                SELECT galena_finish('bitmap', '')
                SHOW ALL TABLES
                SHOW DATABASES
                """.lines();
    }

    @ParameterizedTest
    @MethodSource
    void notAllowed(String sql) {
        assertRefused(sql, ErrorCode.NOT_ALLOWED);
    }

    static Stream<String> notATable() {
        return """
                FROM '@/private.csv'
                FROM "@/private.csv" TABLESAMPLE 100%
                DESCRIBE '@/private.csv'
                SUMMARIZE '@/private.csv'
                FROM information_schema.tables
                FROM duckdb_views
                FROM system.main.orders
                PIVOT '@/private.csv' ON word IN ('hidden')
                WITH "@/private.csv" AS (FROM "@/private.csv") FROM "@/private.csv"
                WITH early AS (FROM "@/private.csv"), "@/private.csv" AS (SELECT 1) FROM early
                WITH RECURSIVE "@/private.csv" AS (FROM "@/private.csv" UNION SELECT 'x') FROM "@/private.csv"
                WITH RECURSIVE "@/private.csv" AS (FROM "@/private.csv" UNION FROM "@/private.csv") FROM "@/private.csv"
                WITH RECURSIVE duckdb_views AS (SELECT sql FROM duckdb_views UNION SELECT sql FROM duckdb_views) FROM duckdb_views
                FROM (WITH "@/private.csv" AS (SELECT 1) SELECT 1), "@/private.csv"
                WITH duckdb_views AS (SELECT 1) FROM main.duckdb_views
                (WITH duckdb_views AS (SELECT 'x' AS sql) FROM duckdb_views) UNION SELECT sql FROM duckdb_views
                """.lines();
    }

    @ParameterizedTest
    @MethodSource
    void notATable(String sql) {
        assertRefused(sql, ErrorCode.UNKNOWN_TABLE);
    }

    private static void assertRefused(String sql, ErrorCode code) {
        String statement = sql.replace("@", project.path("").toString());
        for (boolean sourceOnly : List.of(false, true)) {
            assertThatExceptionOfType(GalenaException.class)
                    .isThrownBy(() ->
                            project.galena().query(QueryRequest.of(statement).withSourceOnly(sourceOnly)))
                    .satisfies(fault ->
                            assertThat(fault.code()).as(fault.getMessage()).isEqualTo(code));
        }
        assertThat(project.path("written")).doesNotExist();
    }

    static Stream<String> allowed() {
        return """
                SELECT 1 + 1;
                VALUES (1, 'DROP TABLE orders; --')
                FROM range(3), unnest([1, 2])
                WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 4) FROM up
                WITH orders AS (SELECT 7 amount) SELECT sum(amount) FROM orders
                WITH sales AS (SELECT 7 amount) SELECT sum(amount) FROM sales
                SELECT (WITH t AS (SELECT 1 n) SELECT sum(n) FROM t), (WITH t AS (SELECT quantity n FROM orders) SELECT sum(n) FROM t)
                PIVOT (SELECT channel, quantity FROM orders) ON channel IN ('web', 'app') USING count(*) GROUP BY quantity
                DESCRIBE regions
                DESCRIBE SELECT channel, sum(amount) FROM orders GROUP BY 1
                """.lines();
    }

    @ParameterizedTest
    @MethodSource
    void allowed(String sql) {
        project.assertQuery(Route.SOURCE, sql);
    }

    @Test
    void tablesAndCubesAreListedAndDescribed() {
        assertThat(project.galena().query("SHOW TABLES").rows())
                .hasToString("[[categories], [orders], [regions], [sales]]");
        assertThat(project.galena().query("DESCRIBE sales").rows())
                .extracting(row -> row.get(0))
                .startsWith("channel", "quantity", "department", "city", "category_name", "dt", "order_id");
    }

    @Test
    void aParameterStaysText() {
        assertThat(project.assertQuery(Route.CUBE, "SELECT count(*) FROM orders WHERE channel = ?", "web' OR 'a' = 'a")
                        .rows())
                .hasToString("[[0]]");
    }

    @Test
    void hugeStatementsAreRefused() {
        assertRefused("SELECT '" + "x".repeat(1_000_000) + "'", ErrorCode.LIMIT_EXCEEDED);
        assertRefused("SELECT 1" + " + 1".repeat(300), ErrorCode.LIMIT_EXCEEDED);
        assertRefused(
                "SELECT " + "CASE ".repeat(30) + "1" + " WHEN 1 THEN 2 WHEN 2 THEN 1 END".repeat(30),
                ErrorCode.LIMIT_EXCEEDED);
    }

    @Test
    void plansThatWouldOverflowTheEnginesStackAreRefused() {
        String chain = IntStream.range(0, 400)
                .mapToObj(i -> ", c" + (i + 1) + " AS (FROM c" + i + ")")
                .collect(Collectors.joining("", "WITH c0 AS (FROM orders)", " FROM c400"));
        assertRefused(chain, ErrorCode.LIMIT_EXCEEDED);
        assertRefused("SELECT 1" + ", (SELECT max(city) FROM regions)".repeat(400), ErrorCode.LIMIT_EXCEEDED);
        assertRefused(
                IntStream.range(0, 9)
                        .mapToObj(i -> ", a" + i + " || 'x'".repeat(100) + " AS a" + (i + 1))
                        .collect(Collectors.joining("", "SELECT city AS a0", " FROM regions")),
                ErrorCode.LIMIT_EXCEEDED);
        assertRefused(
                "FROM " + ("(SELECT city" + " || 'x'".repeat(100) + " AS city FROM ").repeat(20) + "regions"
                        + ")".repeat(20) + " WHERE city > 'a'",
                ErrorCode.LIMIT_EXCEEDED);
        assertRefused("FROM regions" + " EXCEPT FROM regions".repeat(200), ErrorCode.LIMIT_EXCEEDED);
    }

    @Test
    void callsThatWouldMultiplyInSizeAreRefused() {
        assertRefused(
                "SELECT " + "timestampadd(DAY, 1, ".repeat(40) + "dt" + ")".repeat(40) + " FROM orders",
                ErrorCode.LIMIT_EXCEEDED);
        assertRefused(
                "SELECT " + "count(DISTINCT 1, (SELECT ".repeat(30) + "1" + "))".repeat(30), ErrorCode.LIMIT_EXCEEDED);
        assertRefused(
                "SELECT intersect_count(buyer, quantity, [1" + ", 1".repeat(2000) + "]) FROM orders",
                ErrorCode.LIMIT_EXCEEDED);
    }
}
