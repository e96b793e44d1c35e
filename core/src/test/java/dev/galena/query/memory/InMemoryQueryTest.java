package dev.galena.query.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.Galena;
import dev.galena.query.QueryResult;
import dev.galena.query.Route;
import dev.galena.testing.Project;
import dev.galena.testing.Shop;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A statement is answered from memory, when it is first asked and when it is repeated with other literals. It gets the
 * same answer as from the source.
 */
class InMemoryQueryTest {
    private static final String JOINED =
            " FROM orders o JOIN categories c USING (category_id) LEFT JOIN regions r USING (region_id) ";

    private static Project shop;

    @BeforeAll
    static void build(@TempDir Path folder) {
        shop = serving(folder);
    }

    private static Project serving(Path folder) {
        Project project = Shop.create(folder, 10)
                .model("freshness: 0s\n" + Shop.MODEL)
                .options(Galena.Options.DEFAULT.withServing(true));
        project.sync();
        return project;
    }

    @AfterAll
    static void close() {
        shop.close();
    }

    static Stream<String> answeredFromMemory() {
        return Stream.of(
                "SELECT count(*), sum(amount), avg(amount), min(amount), count(amount) FROM orders WHERE dt BETWEEN '$from' AND '$to' AND channel = '$channel'",
                "SELECT city, department, sum(amount) gmv" + JOINED
                        + "WHERE dt >= DATE '$from' AND quantity IN ($n, 3) GROUP BY 1, 2 ORDER BY gmv DESC, city, 2 LIMIT 4 OFFSET 1",
                "SELECT city, count(DISTINCT buyer)" + JOINED
                        + "WHERE dt < '$to' AND NOT (channel <> '$channel') GROUP BY ALL ORDER BY city DESC NULLS FIRST",
                "SELECT date_trunc('week', dt) w, avg(amount) FROM orders WHERE quantity > -$n OR quantity IS NULL GROUP BY w ORDER BY 2",
                "SELECT category_name, sum(amount)" + JOINED
                        + "WHERE category_name <> 'cat$n' AND (city = 'Paris' OR channel = 'web') GROUP BY 1",
                "SELECT channel, round(sum(amount) / count(*), 2), count(DISTINCT buyer) FILTER (quantity = 1), sum(quantity) FROM orders WHERE dt <= '$to' GROUP BY ROLLUP (1) HAVING count(*) > 2",
                "WITH t AS (SELECT dt, sum(amount) s FROM orders WHERE quantity <= $n.5 GROUP BY 1) SELECT dt, s - lag(s) OVER (ORDER BY dt) FROM t",
                "SELECT dt, channel, sum(amount) FROM orders JOIN (SELECT channel c FROM orders WHERE quantity = $n GROUP BY 1 ORDER BY sum(amount) DESC LIMIT 2) t ON channel IS NOT DISTINCT FROM c WHERE dt >= '$from' GROUP BY 1, 2",
                "SELECT dt, channel, quantity, city, department, count(DISTINCT buyer)" + JOINED
                        + "WHERE buyer IS NOT NULL AND dt >= '$from' GROUP BY ALL",
                "SELECT dt, channel, count(DISTINCT buyer) + max(CASE WHEN buyer IS NULL THEN 1 ELSE 0 END), sum(amount::DECIMAL) FROM orders WHERE quantity = $n GROUP BY 1, 2",
                "SELECT a, b, grouping(a, b), count(*) FROM (SELECT channel a, channel b FROM orders WHERE quantity = $n) GROUP BY CUBE (a, b)",
                "SELECT channel k, channel j, grouping(j), count(*) FROM orders WHERE quantity = $n GROUP BY CUBE (k, j)",
                "SELECT CASE WHEN quantity = 1 THEN error('no') ELSE 6 // quantity END AS k, count(*) FROM orders WHERE quantity > 1 AND dt >= '$from' GROUP BY 1",
                "SELECT CASE WHEN quantity = 0 THEN error('no') ELSE 6 // quantity END AS k, count(*) FROM orders WHERE dt >= '$from' GROUP BY 1",
                "SELECT count(*) FROM orders WHERE quantity > 1 AND CASE WHEN quantity = 1 THEN error('no') ELSE 6 // quantity END > $n",
                "SELECT DISTINCT channel /* 'a' 1 */ FROM (FROM orders WHERE quantity = $n) -- it's 2\n WHERE dt > '$from'",
                "SELECT channel, sum(amount) FROM orders WHERE dt >= '$from' AND quantity IN (SELECT quantity FROM orders WHERE channel NOT IN ('$channel', 'x') GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 2) GROUP BY 1",
                "WITH t AS (SELECT channel, count(DISTINCT buyer) n FROM orders WHERE quantity <> $n GROUP BY 1) FROM t WHERE n >= (SELECT avg(n) FROM t)",
                "SELECT count(*) FROM orders WHERE quantity = $n UNION ALL SELECT count(*) FROM orders WHERE quantity = 2 AND dt < '$to'");
    }

    @ParameterizedTest
    @MethodSource
    void answeredFromMemory(String template) {
        Random random = new Random(1);
        for (int round = 0; round < 12; round++) {
            String sql = template.replace("$from", "2024-01-0" + (1 + random.nextInt(9)))
                    .replace("$to", "2024-01-0" + (1 + random.nextInt(9)))
                    .replace("$channel", List.of("web", "app", "it''s").get(random.nextInt(3)))
                    .replace("$n", "" + (1 + random.nextInt(4)));
            shop.assertFromMemory(sql);
        }
    }

    @Test
    void parametersAreLiteralsToo() {
        String sql =
                "SELECT channel, sum(amount) FROM orders WHERE dt >= ? AND quantity IN (?, 3) AND channel <>? -- ?\n AND '?' <> '' GROUP BY 1";
        for (int round = 0; round < 4; round++) {
            QueryResult result = shop.assertQuery(
                    Route.CUBE,
                    sql,
                    LocalDate.of(2024, 1, 1 + round),
                    round,
                    List.of("web", "it's").get(round % 2));
            assertThat(result.fromMemory()).isTrue();
        }
        for (String channel : Arrays.asList("web", "app", null, "' OR ''='", "a\0b")) {
            shop.assertQuery(
                    Route.CUBE,
                    "SELECT count(*) FROM orders WHERE dt > $2::DATE AND channel IN ($1, $1)",
                    channel,
                    "2024-01-03");
            shop.assertQuery(
                    Route.CUBE,
                    "SELECT count(*), upper($1) FROM orders WHERE channel = $1",
                    String.valueOf(channel).replace('\0', ' '));
        }
    }

    @Test
    void aLiteralOutsideWhereMakesAnotherPlan() {
        for (String channel : List.of("web", "web", "app", "web")) {
            shop.assertQuery(
                    Route.CUBE,
                    "SELECT sum(amount) FILTER (channel = '" + channel + "'), '" + channel + "' FROM orders");
        }
    }

    @Test
    void aLiteralOfACteChangesInEachOfItsUses() {
        for (String name : List.of("cat1", "cat1", "cat2", "cat1")) {
            shop.assertQuery(
                    Route.CUBE,
                    "WITH c AS (FROM categories WHERE category_name <> '" + name
                            + "') SELECT b.category_name, count(*) FROM orders o"
                            + " JOIN c a ON a.category_id = o.quantity LEFT JOIN c b ON b.category_id = o.category_id GROUP BY 1");
        }
    }

    @Test
    void aLiteralThatDecidesATypeMakesAnotherPlan() {
        for (String time : List.of("2024-01-02", "2024-01-02", "2024-01-02 10:00:00")) {
            shop.assertQueryAs(
                    Route.CUBE,
                    "SELECT count(*) FROM orders WHERE dt >= timestampadd(HOUR, 0, '" + time + "')",
                    "SELECT count(*) FROM orders WHERE dt >= TIMESTAMP '" + time + "'");
        }
    }

    @Test
    void aDescriptionIsNotTakenFromAnEarlierStatementsViews() {
        String sql = "SELECT column_name, n FROM (DESCRIBE regions), (SELECT count(*) n FROM orders)";
        shop.assertQuery(Route.CUBE, sql);
        shop.assertQuery(Route.CUBE, "SELECT count(*) FROM orders JOIN categories USING (category_id)");
        for (int run = 0; run < 2; run++) {
            shop.assertFromMemory(sql);
        }
    }

    @Test
    void aTemplateStillWorksAfterItHasFailed() {
        String sql = "SELECT 1 + CAST(min(channel) AS INTEGER) FROM orders WHERE channel = '%s'";
        for (int run = 0; run < 3; run++) {
            shop.assertQuery(Route.CUBE, sql.formatted("none"));
        }
        assertThatThrownBy(() -> shop.galena().query(sql.formatted("web"))).hasMessageContaining("Could not convert");
        assertThat(shop.assertQuery(Route.CUBE, sql.formatted("none")).fromMemory())
                .isTrue();
    }

    @Test
    void aBadLiteralFailsAsOnTheSource() {
        shop.assertQuery(Route.CUBE, "SELECT count(*) FROM orders WHERE quantity = '1'");
        assertThat(shop.assertQuery(Route.CUBE, "SELECT count(*) FROM orders WHERE quantity = '2'")
                        .fromMemory())
                .isTrue();
        assertThatThrownBy(() -> shop.galena().query("SELECT count(*) FROM orders WHERE quantity = 'x'"))
                .hasMessageContaining("Could not convert");
    }

    @Test
    void memoryFollowsTheSourceAndTheCube(@TempDir Path folder) {
        String sql = "SELECT category_name, department, sum(amount)" + JOINED + "GROUP BY ALL";
        try (Project project = serving(folder)) {
            List<Map.Entry<Route, Runnable>> steps = List.of(
                    Map.entry(Route.MIXED, () -> Shop.writeDay(project, "2024-01-03", 1)),
                    Map.entry(Route.MIXED, () -> Shop.writeDay(project, "2024-01-03", 2)),
                    Map.entry(Route.CUBE, project::sync),
                    Map.entry(
                            Route.CUBE,
                            () -> project.write(
                                    "categories.parquet",
                                    "SELECT i::INT category_id, 'new' || i category_name, 'dept' || i % 3 department FROM range(6) t(i)")),
                    Map.entry(Route.CUBE, () -> project.delete("orders/dt=2024-01-04")));
            for (Map.Entry<Route, Runnable> step : steps) {
                step.getValue().run();
                for (int run = 0; run < 3; run++) {
                    assertThat(project.assertQuery(step.getKey(), sql).fromMemory())
                            .isTrue();
                }
            }
        }
    }

    @Test
    void valuesThatJavaOrTextCouldChangeStayAsTheyAre(@TempDir Path folder) {
        try (Project project = new Project(folder, "Asia/Shanghai").onEveryPath()) {
            project.model("""
                            zone: Asia/Shanghai
                            tables: {t: {path: t.parquet}}
                            cubes:
                              c:
                                from: t
                                time: dt
                                dimensions: [k]
                                measures: {fine: sum(fine), unsigned: sum(k::UHUGEINT), zero: min(zero), old: min(old)}
                            """)
                    .write("t.parquet", """
                            SELECT DATE '2024-01-01' + (i // 6)::INT dt, i % 3 k, 1.5::DECIMAL(38, 20) fine,
                                (CASE WHEN k = 1 THEN '-0.0' ELSE '0.0' END)::DOUBLE zero, TIMESTAMPTZ '1900-01-01 00:00:00+00' AS old
                            FROM range(12) t(i)""")
                    .view("t", "FROM '@/t.parquet'")
                    .sync();
            for (String sql : List.of(
                    "SELECT sum(fine) FROM t",
                    "SELECT sum(k::UHUGEINT) FROM t",
                    "SELECT k, min(zero) FROM t GROUP BY 1 ORDER BY 2, 1 LIMIT 1",
                    "SELECT k::FLOAT(24), count(*) FROM t WHERE k < 2 GROUP BY 1")) {
                project.assertFromMemory(sql);
            }
            // The text of this time lacks the seconds of its offset.
            assertThat(project.assertQuery(Route.CUBE, "SELECT epoch(min(old)) FROM t")
                            .fromMemory())
                    .isFalse();
        }
    }

    @Test
    void sumsPastALongStayExact(@TempDir Path folder) {
        try (Project project = new Project(folder).options(Galena.Options.DEFAULT.withServing(true))) {
            project.model(
                            "tables: {t: {path: t.parquet}}\ncubes: {c: {from: t, time: t.dt, dimensions: [k], measures: {s: sum(v)}}}")
                    .write(
                            "t.parquet",
                            "SELECT DATE '2024-01-01' dt, i k, (CASE WHEN i < 40 THEN 999999999999999999 ELSE -i * 10000000000000000000000 END)::DECIMAL(38, 0) v FROM range(50) t(i)")
                    .view("t", "FROM '@/t.parquet'")
                    .sync();
            for (int limit : List.of(3, 20, 41, 50)) {
                assertThat(project.assertQuery(Route.CUBE, "SELECT sum(v) FROM t WHERE k < " + limit)
                                .fromMemory())
                        .isTrue();
                assertThat(project.assertQuery(
                                        Route.CUBE,
                                        "SELECT k // 15, sum(v), avg(v) FROM t WHERE k < " + limit
                                                + " GROUP BY 1 ORDER BY 2")
                                .fromMemory())
                        .isTrue();
                assertThat(project.assertQuery(
                                        Route.CUBE,
                                        "SELECT k // 15, sum(v) + 1 FROM t WHERE k < " + limit + " GROUP BY ROLLUP (1)")
                                .fromMemory())
                        .isTrue();
            }
        }
    }
}
