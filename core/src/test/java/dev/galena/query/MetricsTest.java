package dev.galena.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.lifecycle.UpdateOptions;
import dev.galena.sql.GalenaException;
import dev.galena.testing.Project;
import dev.galena.testing.Rows;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Metrics, compared with SQL that spells out each row's days. */
class MetricsTest {
    private static final String MODEL = """
            tables:
              orders: {path: orders}
              refunds: {path: refunds.parquet}
              tags: {path: tags.parquet}
            cubes:
              returns:
                from: refunds
                time: ts
                dimensions: [city]
                measures:
                  refunded: sum(amount)
                  refunded_ytd: {of: refunded, to_date: year}
              sales:
                from: orders o
                time: o.dt
                dimensions: [o.city, o.channel]
                measures:
                  growth: {sql: gmv / last_year - 1, format: percent}
                  n: count(*)
                  gmv: sum(o.amount)
                  mean: avg(o.amount)
                  spread: stddev(o.amount)
                  buyers: count(DISTINCT o.buyer)
                  closing: {sql: sum(o.amount), over_time: last}
                  basket: gmv / n
                  last_year: {of: gmv, shift: 1y}
                  last_month: {of: n, shift: 1mo}
                  ytd: {of: gmv, to_date: year}
                  ytd_last_year: {of: ytd, shift: 1y}
                  actives: {of: buyers, window: 30d}
                  buyers_ytd: {of: buyers, to_date: year}
                  buyers_last_year: {of: buyers, shift: 1y}
                  mean_week: {of: mean, window: 1w}
                  spread_week: {of: spread, window: 7d}
                  closing_last_year: {of: closing, shift: 1y}
                  basket_qtd: {of: basket, to_date: quarter}
                merge: [year]
            """;

    private static final String ORDERS = """
            SELECT * FROM (
                SELECT DATE '2023-01-01' + (h % 800)::INT AS dt, ['Oslo', 'Rome', NULL][(h // 801 % 3)::INT + 1] AS city,
                    ['web', 'app'][(h // 2411 % 2)::INT + 1] AS channel, 'u' || h // 4831 % 150 AS buyer,
                    (h // 7 % 5000 / 100)::DECIMAL(9, 2) AS amount
                FROM (SELECT (hash(i) >> 1)::BIGINT AS h FROM range(4000) t(i)))
            WHERE dt NOT BETWEEN '2024-06-25' AND '2024-07-05'""";

    private static final String NEWEST = "DATE '2025-03-10'";

    private static Project project;

    @BeforeAll
    static void create(@TempDir Path folder) {
        project = open(folder).onEveryPath();
    }

    private static Project open(Path folder) {
        Project opened = new Project(folder).model(MODEL);
        for (int year = 2023; year <= 2025; year++) {
            opened.write("orders/" + year + ".parquet", ORDERS + " AND year(dt) = " + year);
        }
        opened.write(
                        "refunds.parquet",
                        "SELECT TIMESTAMP '2024-01-01' + to_hours(i * 61) AS ts, ['Oslo', 'Bern', NULL][i % 3 + 1] AS city,"
                                + " i % 7 AS amount FROM range(90) t(i)")
                .write(
                        "tags.parquet",
                        "FROM (VALUES ('Oslo', 'north'), ('Oslo', 'port'), ('Rome', 'port')) t(city, tag)")
                .view("orders", "FROM '@/orders/*.parquet'")
                .view("refunds", "FROM '@/refunds.parquet'")
                .view("tags", "FROM '@/tags.parquet'")
                .sync();
        return opened;
    }

    @AfterAll
    static void close() {
        project.close();
    }

    /** Checks the cube's answer on every path, and that of {@code --source}. */
    private static void check(String sql, String plain) {
        QueryResult fromCube = project.assertQueryAs(Route.CUBE, sql, plain);
        QueryResult fromSource = project.galena().query(QueryRequest.of(sql).withSourceOnly(true));
        assertThat(fromSource.route()).isEqualTo(Route.SOURCE);
        assertThat(Rows.difference(fromSource.rows(), fromCube.rows(), false)).isEmpty();
    }

    /** An aggregate over the orders from one day through another. */
    private static String over(String aggregate, String from, String through, String condition) {
        return "(SELECT " + aggregate + " FROM orders WHERE dt BETWEEN " + from + " AND " + through + " AND "
                + condition + ")";
    }

    @Test
    void aFormulaIsComputedFromEachRowsOwnTotals() {
        check(
                "SELECT city, measure(basket) AS b, measure(basket) FILTER (channel = 'web') AS w FROM sales GROUP BY ROLLUP (1)",
                "SELECT city, sum(amount) / count(*) AS b, sum(amount) FILTER (channel = 'web') / count(*) FILTER (channel = 'web') AS w"
                        + " FROM orders GROUP BY ROLLUP (1)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            last_year        | sum(amount)           | d - INTERVAL 1 YEAR                   | d - INTERVAL 1 YEAR
            last_month       | count(*)              | d - INTERVAL 1 MONTH                  | d - INTERVAL 1 MONTH
            ytd              | sum(amount)           | date_trunc('year', d)                 | d
            ytd_last_year    | sum(amount)           | date_trunc('year', d) - INTERVAL 1 YEAR | d - INTERVAL 1 YEAR
            actives          | count(DISTINCT buyer) | d - 29                                | d
            buyers_ytd       | count(DISTINCT buyer) | date_trunc('year', d)                 | d
            mean_week        | avg(amount)           | d - 6                                 | d
            spread_week      | stddev(amount)        | d - 6                                 | d
            basket_qtd       | sum(amount) / count(*) | date_trunc('quarter', d)             | d
            """)
    void eachDayReadsItsOwnDays(String measure, String aggregate, String from, String through) {
        check(
                "SELECT dt AS d, city AS c, measure(" + measure
                        + ") AS v FROM sales WHERE dt >= '2024-02-01' AND channel = 'web' GROUP BY ALL",
                "SELECT d, c, " + over(aggregate, from, through, "city IS NOT DISTINCT FROM c AND channel = 'web'")
                        + " AS v FROM (SELECT DISTINCT dt AS d, city AS c FROM orders WHERE dt >= '2024-02-01' AND channel = 'web')");
    }

    @Test
    void aCallShiftsAnyMeasure() {
        for (String age : List.of("1 YEAR", "2 WEEK")) {
            String back = " - INTERVAL " + age;
            String shift = ", shift := '" + (age.endsWith("YEAR") ? "1y" : "2w") + "')";
            check(
                    "SELECT dt AS d, measure(basket" + shift + " AS b, measure(actives" + shift
                            + " FILTER (city = 'Oslo') AS a FROM sales WHERE dt >= '2024-12-01' GROUP BY 1",
                    "SELECT d, " + over("sum(amount) / count(*)", "d" + back, "d" + back, "true") + " AS b, "
                            + over("count(DISTINCT buyer)", "(d" + back + ")::DATE - 29", "d" + back, "city = 'Oslo'")
                            + " AS a FROM (SELECT DISTINCT dt AS d FROM orders WHERE dt >= '2024-12-01')");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'1y'",
                "shift := '1h'",
                "shift := '0d'",
                "shift := city",
                "to_date := 'year'",
                "shift := '1d', 2"
            })
    void aCallWithAnyOtherArgumentIsRefused(String arguments) {
        assertThatThrownBy(() -> project.galena().query("SELECT measure(gmv, " + arguments + ") FROM sales"))
                .isInstanceOf(GalenaException.class)
                .hasMessageContaining("shift");
    }

    @Test
    void monthsAndTheirSubtotalsCoverWholeMonths() {
        String same = "(all_cities OR city IS NOT DISTINCT FROM c)";
        String end = "least(e, " + NEWEST + ")";
        check(
                """
                SELECT year(dt) AS y, month(dt) AS m, city AS c, measure(last_year) AS ly, measure(last_month) AS lm,
                    measure(ytd) AS ytd, measure(actives) AS a, measure(buyers_last_year) AS b
                FROM sales GROUP BY ROLLUP (y, m), ROLLUP (c) HAVING grouping(year(dt)) = 0""",
                "SELECT y, m, c, "
                        + over("sum(amount)", "s - INTERVAL 1 YEAR", "last_day(e - INTERVAL 1 YEAR)", same) + " AS ly, "
                        + over("count(*)", "s - INTERVAL 1 MONTH", "last_day(e - INTERVAL 1 MONTH)", same) + " AS lm, "
                        + over("sum(amount)", "date_trunc('year', s)", end, same) + " AS ytd, "
                        + over("count(DISTINCT buyer)", end + " - 29", end, same) + " AS a, "
                        + over("count(DISTINCT buyer)", "s - INTERVAL 1 YEAR", "last_day(e - INTERVAL 1 YEAR)", same)
                        + """
                         AS b FROM (SELECT *, make_date(y, coalesce(m, 1), 1) AS s, last_day(make_date(y, coalesce(m, 12), 1)) AS e
                        FROM (SELECT year(dt) AS y, month(dt) AS m, city AS c, grouping(city) = 1 AS all_cities
                        FROM orders GROUP BY y, ROLLUP (m), ROLLUP (c)))""");
    }

    static Stream<String> aRowWithoutTimeKeysCoversWhatTheConditionsLeave() {
        return """
                measure(ytd) AS v FROM sales => sum(amount) AS v FROM orders WHERE year(dt) = 2025
                measure(ytd_last_year) AS v FROM sales => sum(amount) AS v FROM orders WHERE dt BETWEEN '2024-01-01' AND '2024-03-10'
                measure(actives) AS v FROM sales WHERE dt = '2024-07-01' => count(DISTINCT buyer) AS v FROM orders WHERE dt BETWEEN '2024-06-02' AND '2024-07-01'
                measure(actives) AS v FROM sales WHERE dt < '2020-01-01' => 0::BIGINT AS v
                measure(last_year) AS v FROM sales WHERE year(dt) = 2026 => sum(amount) AS v FROM orders WHERE year(dt) = 2025
                measure(buyers_last_year) AS v FROM sales WHERE dayofweek(dt) = 1 AND year(dt) = 2025 => count(DISTINCT buyer) AS v FROM orders WHERE year(dt) = 2024 AND dt <> '2024-02-29' AND dayofweek(dt + INTERVAL 1 YEAR) = 1
                measure(last_year) FILTER (month(dt) = 2 AND city = 'Oslo') AS v FROM sales WHERE year(dt) = 2025 => sum(amount) AS v FROM orders WHERE dt BETWEEN '2024-02-01' AND '2024-02-29' AND city = 'Oslo'
                measure(last_year) AS v FROM sales WHERE dt > (SELECT max(dt) - 7 FROM sales) AND dt <= (SELECT max(dt) FROM sales) => sum(amount) AS v FROM orders WHERE dt BETWEEN '2024-03-04' AND '2024-03-10'
                measure(closing_last_year) AS v FROM sales WHERE year(dt) = 2024 => sum(amount) AS v FROM orders WHERE dt = (SELECT max(dt) FROM orders WHERE year(dt) = 2023)
                measure(refunded_ytd) AS v FROM returns WHERE ts < '2024-03-01' AND city = 'Oslo' => sum(amount) AS v FROM refunds WHERE ts < '2024-03-01' AND city = 'Oslo'
                """.lines();
    }

    @ParameterizedTest
    @MethodSource
    void aRowWithoutTimeKeysCoversWhatTheConditionsLeave(String line) {
        String[] sides = line.split(" => ", -1);
        check("SELECT " + sides[0], "SELECT " + sides[1]);
    }

    @Test
    void theRestOfTheBlockRunsOverTheMetrics() {
        check("""
                SELECT s.city, round(measure(growth), 3) AS g, g * 2 AS twice, count(*) AS n, rank() OVER (ORDER BY measure(ytd)) AS r,
                    (SELECT min(tag) FROM tags t WHERE t.city = s.city) AS tag
                FROM sales s WHERE year(dt) = 2024 GROUP BY CITY HAVING n > 1 AND measure(last_year) > 0 QUALIFY r < 3 ORDER BY g DESC LIMIT 5""", """
                SELECT city, round(now / before - 1, 3) AS g, g * 2 AS twice, n, rank() OVER (ORDER BY now) AS r,
                    (SELECT min(tag) FROM tags t WHERE t.city = s.city) AS tag
                FROM (SELECT city, sum(amount) FILTER (year(dt) = 2024) AS now, sum(amount) FILTER (year(dt) = 2023) AS before,
                    count(*) FILTER (year(dt) = 2024) AS n FROM orders GROUP BY 1) s QUALIFY r < 3 ORDER BY g DESC""");
    }

    @Test
    void aSemiAdditiveMeasureWorksInHaving() {
        check("SELECT measure(n) AS n FROM sales HAVING measure(closing) > 0", "SELECT count(*) AS n FROM orders");
    }

    @Test
    void otherLiteralsInOneShapeGiveOtherPeriods() {
        for (int month = 1; month <= 3; month++) {
            check(
                    "SELECT measure(last_year) AS v FROM sales WHERE dt = DATE '2024-0" + month + "-11'",
                    "SELECT sum(amount) AS v FROM orders WHERE dt = '2023-0" + month + "-11'");
        }
    }

    @Test
    void theTimeOfDayIsAnotherDimension() {
        project.assertQueryAs(
                Route.SOURCE,
                "SELECT hour(ts) AS h, measure(refunded_ytd) AS v FROM returns WHERE ts < '2024-03-01 09:30' AND ts >= '2023-01-01' GROUP BY 1",
                "SELECT hour(ts) AS h, sum(amount) AS v FROM refunds WHERE ts < '2024-03-02' GROUP BY 1 HAVING min(ts) < '2024-03-01 09:30'");
    }

    @Test
    void measuresPassThroughSubqueriesThatFilterAndRename() {
        check("""
                WITH recent AS (SELECT *, month(dt) AS m FROM sales WHERE dt >= '2025-01-01'), top AS (SELECT 'Oslo' AS name)
                SELECT town, mon, measure(gmv) AS now, measure(v.last_year) AS before
                FROM (SELECT upper(city), m, dt FROM recent WHERE city IN (SELECT name FROM top) ORDER BY 1) v(town, mon)
                WHERE dt < '2025-03-01' GROUP BY 1, 2""", """
                SELECT 'OSLO' AS town, month(dt) AS mon, sum(amount) FILTER (year(dt) = 2025) AS now, sum(amount) FILTER (year(dt) = 2024) AS before
                FROM orders WHERE city = 'Oslo' AND month(dt) < 3 GROUP BY 2""");
        check(
                "SELECT measure(buyers) AS b FROM (SELECT city AS channel FROM sales WHERE channel = 'web') WHERE channel = 'Rome'",
                "SELECT count(DISTINCT buyer) AS b FROM orders WHERE channel = 'web' AND city = 'Rome'");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT measure(gmv) AS v FROM (SELECT * FROM sales) AS virtual_table",
                "SELECT \"source\".\"town\" AS town, measure(last_year) AS v FROM (SELECT \"public\".\"sales\".\"city\" AS \"town\", \"public\".\"sales\".\"dt\" AS \"day\" FROM \"public\".\"sales\") AS \"source\" WHERE \"source\".\"day\" >= CAST('2024-01-01' AS date) AND \"source\".\"day\" < '2024-03-01' GROUP BY \"source\".\"town\"",
                "WITH web AS (SELECT dt, city FROM sales WHERE channel = 'web') SELECT CAST(date_trunc('month', dt) AS date) AS m, measure(actives) AS v FROM web WHERE dt >= to_date('2024-01-01', 'YYYY-MM-DD') GROUP BY 1 HAVING measure(n) > 0",
                "WITH s AS (SELECT city FROM sales), r AS (SELECT city FROM returns) SELECT city, measure(gmv) AS g, measure(refunded) AS r FROM s JOIN r USING (city) GROUP BY 1"
            })
    void virtualDatasetsMeanTheSameInPostgresql(String sql) {
        QueryResult answer = project.galena()
                .query(QueryRequest.of(sql).withDialect(ClientDialect.postgres(ZoneOffset.UTC, Map.of())));
        assertThat(answer.route()).isEqualTo(Route.CUBE);
        assertThat(answer.rows())
                .map(Object::toString)
                .containsExactlyInAnyOrderElementsOf(
                        project.query(sql).rows().stream().map(Object::toString).toList());
    }

    static Stream<String> inAJoinEachMeasureCountsItsRowsOnce() {
        return """
                s.city, measure(gmv) AS g, measure(refunded) AS r FROM sales s JOIN returns r ON s.city = r.city GROUP BY 1 => 'Oslo' AS city, (SELECT sum(amount) FROM orders WHERE city = 'Oslo') AS g, sum(amount) AS r FROM refunds WHERE city = 'Oslo'
                measure(gmv) AS g, measure(refunded) AS r FROM sales FULL JOIN returns USING (city) => (SELECT sum(amount) FROM orders) AS g, sum(amount) AS r FROM refunds
                measure(n) AS n, measure(refunded) AS r FROM sales s LEFT JOIN returns r ON s.city = r.city => (SELECT count(*) FROM orders) AS n, sum(amount) AS r FROM refunds WHERE city = 'Oslo'
                measure(n) AS n, measure(refunded) AS r FROM sales, returns WHERE ts < '2024-02-01' => (SELECT count(*) FROM orders) AS n, sum(amount) AS r FROM refunds WHERE ts < '2024-02-01'
                measure(n) AS n FROM sales, returns WHERE ts < '2020-02-01' => 0::BIGINT AS n
                channel, measure(refunded) AS r FROM sales s JOIN returns r ON s.dt = r.ts::DATE GROUP BY ROLLUP (1) => c AS channel, (SELECT sum(amount) FROM refunds WHERE ts::DATE IN (SELECT dt FROM orders WHERE c IS NULL OR channel = c)) AS r FROM (VALUES ('web'), ('app'), (NULL)) t(c)
                s.city, measure(buyers) AS b, measure(n) FILTER (tag = 'north') AS n FROM sales s JOIN tags t ON s.city = t.city GROUP BY ROLLUP (s.city) => city, count(DISTINCT buyer) AS b, count(*) FILTER (city = 'Oslo') AS n FROM orders WHERE city IS NOT NULL GROUP BY ROLLUP (city)
                year(dt) AS y, measure(last_year) AS v FROM sales JOIN tags USING (city) WHERE year(dt) > 2023 GROUP BY 1 => year(dt) + 1 AS y, sum(amount) AS v FROM orders WHERE city IS NOT NULL AND year(dt) < 2025 GROUP BY 1
                s.channel, measure(n) AS n FROM sales s, returns GROUP BY GROUPING SETS ((1), (), (1)) => channel, count(*) AS n FROM orders GROUP BY GROUPING SETS ((1), (), (1))
                year(dt) AS y, measure(last_year) AS v FROM sales s FULL JOIN returns r ON s.city = r.city WHERE year(dt) > 2023 GROUP BY 1 => year(dt) + 1 AS y, sum(amount) AS v FROM orders WHERE year(dt) < 2025 GROUP BY 1
                measure(refunded) AS r FROM sales s LEFT JOIN returns r ON s.city = r.city WHERE ts IS NULL OR ts >= '2024-03-01' => sum(amount) AS r FROM refunds WHERE city = 'Oslo' AND ts >= '2024-03-01'
                measure(n) AS n FROM sales s LEFT JOIN returns r ON s.city = r.city WHERE ts IS NULL => count(*) AS n FROM orders WHERE city IS DISTINCT FROM 'Oslo'
                """.lines();
    }

    @ParameterizedTest
    @MethodSource
    void inAJoinEachMeasureCountsItsRowsOnce(String line) {
        aRowWithoutTimeKeysCoversWhatTheConditionsLeave(line);
    }

    @Test
    void aPlainAggregateCountsTheJoinedRows() {
        check(
                "SELECT count(*) AS joined, measure(n) AS own FROM sales JOIN tags USING (city)",
                "SELECT (SELECT count(*) FROM orders JOIN tags USING (city)) AS joined, count(city) AS own FROM orders");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            measure(ytd) FROM sales WHERE dt > '2024-01-01' OR city = 'Oslo'           | mixes time with other values
            measure(refunded_ytd) FROM returns GROUP BY date_trunc('hour', ts)         | is finer than the cube's grain
            measure(ytd) FROM sales s JOIN refunds r ON s.dt = r.ts::DATE              | joins on time
            measure(ytd) FROM sales s WHERE EXISTS (FROM refunds WHERE ts::DATE = dt)  | correlated subquery
            measure(gmv) FROM (SELECT * FROM sales LIMIT 5)                            | does more than join, filter and rename
            measure(gmv) FROM (FROM sales s WHERE EXISTS (FROM tags t WHERE t.city = s.city)) | filters by a correlated subquery
            measure(gmv) FROM sales a, sales b                                         | Write measure(alias.name)
            measure(gmv) FROM orders                                                   | needs a cube in the FROM clause
            sum(gmv) FROM sales                                                        | write measure(gmv)
            measure(grwth) FROM sales                                                  | growth
            city, measure(ytd) FROM sales                                              | GROUP BY
            """)
    void whatHasNoMeaningIsRefused(String sql, String message) {
        assertThatThrownBy(() -> project.query("SELECT " + sql))
                .isInstanceOf(GalenaException.class)
                .hasMessageContaining(message);
    }

    @Test
    void staleAndSealedPeriodsCountAndANewMetricBuildsNothing(@TempDir Path folder) {
        try (Project own = open(folder)) {
            own.model(
                    MODEL.replace("      n: count", "      long_actives: {of: buyers, window: 14mo}\n      n: count"));
            assertThat(own.galena().sync().items()).isEmpty();
            own.oracle().execute("CREATE TABLE first_year AS FROM orders WHERE year(dt) = 2023");
            own.galena().seal("sales", "2024-01-01", UpdateOptions.defaults()).requireSuccess();
            own.delete("orders/2023.parquet")
                    .write(
                            "orders/late.parquet",
                            "SELECT dt, city, channel, 'new' || buyer AS buyer, amount FROM (" + ORDERS
                                    + ") WHERE dt = '2024-02-10'")
                    .view("orders", "FROM '@/orders/*.parquet' UNION ALL FROM first_year");
            String sql =
                    "SELECT dt AS d, measure(long_actives) AS a FROM sales WHERE dt BETWEEN '2024-02-05' AND '2024-02-15' GROUP BY 1";
            own.assertQueryAs(
                    Route.MIXED,
                    sql,
                    "SELECT DISTINCT dt AS d, "
                            + over("count(DISTINCT buyer)", "o.dt + 1 - INTERVAL 14 MONTH", "o.dt", "true")
                            + " AS a FROM orders o WHERE dt BETWEEN '2024-02-05' AND '2024-02-15'");
            assertThatThrownBy(() -> own.galena().query(QueryRequest.of(sql).withSourceOnly(true)))
                    .hasMessageContaining("is sealed");
            own.assertQueryAs(
                    Route.SOURCE,
                    "SELECT measure(actives) AS a FROM sales WHERE dt = '2024-05-01' AND amount > 9",
                    "SELECT " + over("count(DISTINCT buyer)", "'2024-04-02'", "'2024-05-01'", "amount > 9") + " AS a");
        }
    }

    @Test
    void thePartsOfAnAssembledTimeAreTimeAndAStrayDateIsNotTheNewest(@TempDir Path folder) {
        try (Project own = new Project(folder)) {
            own.text("t.csv", "year,month,day,x\n2023,1,5,1\n2023,2,7,2\n2024,1,9,4\n2024,2,1,8\n2999,1,1,16\n")
                    .model("""
                            tables: {t: {path: t.csv, computed: {d: "make_date(year, month, day)"}}}
                            cubes:
                              c:
                                from: t
                                time: d
                                measures: {x: sum(x), before: {of: x, shift: 1y}, ytd: {of: x, to_date: year}}
                            """)
                    .sync();
            QueryResult result = own.query(
                    "SELECT year, month, measure(before), measure(ytd) FROM c WHERE year > 2023 GROUP BY GROUPING SETS ((1, 2), ()) ORDER BY ALL");
            assertThat(result.route()).isEqualTo(Route.CUBE);
            assertThat(result.rows())
                    .hasToString("[[2024, 1, 1, 4], [2024, 2, 2, 12], [2999, 1, null, 16], [null, null, 31, 12]]");
            // This row starts after the newest data but before today, so it has no end.
            assertThat(own.query("SELECT measure(ytd) FROM c WHERE d > '2024-06-01'")
                            .rows())
                    .hasToString("[[null]]");
        }
    }

    @Test
    void aDayCoversTheMidnightThatItsClocksSkip(@TempDir Path folder) {
        try (Project own = new Project(folder, "America/Sao_Paulo")) {
            own.write(
                            "t.parquet",
                            "SELECT ts::TIMESTAMPTZ AS ts FROM (VALUES ('2018-11-03 00:30'), ('2018-11-03 01:30'), ('2018-11-04 01:30')) v(ts)")
                    .model("""
                            zone: America/Sao_Paulo
                            tables: {t: {path: t.parquet}}
                            cubes:
                              c:
                                from: t
                                time: {column: ts, grain: hour}
                                measures: {n: count(*), before: {of: n, shift: 1d}}
                            """)
                    .sync();
            String ofDay = "SELECT measure(before) FROM c WHERE ts::DATE = '2018-11-04'";
            assertThat(own.query(ofDay).rows()).hasToString("[[2]]");
            assertThat(own.query(ofDay + " GROUP BY hour(ts)").rows()).hasToString("[[1]]");
        }
    }
}
