package dev.galena.query.kylin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.Galena;
import dev.galena.query.ClientDialect;
import dev.galena.query.QueryRequest;
import dev.galena.query.QueryResult;
import dev.galena.query.Route;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.SqlType;
import dev.galena.testing.Project;
import dev.galena.testing.Rows;
import dev.galena.testing.Shop;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KylinTranslatorTest {
    private static Project shop;

    @BeforeAll
    static void build(@TempDir Path folder) {
        shop = Shop.create(folder, 8)
                .model(Shop.MODEL.replace("o.quantity,", "o.quantity, o.quantity / 2 AS half,"))
                .options(Galena.Options.DEFAULT.withServing(true));
        shop.sync();
    }

    @AfterAll
    static void close() {
        shop.close();
    }

    private static QueryResult query(String sql, boolean sourceOnly) {
        return shop.galena()
                .query(QueryRequest.of(sql).withDialect(ClientDialect.KYLIN).withSourceOnly(sourceOnly));
    }

    private static void assertMeans(String kylin, String plain) throws SQLException {
        List<List<Object>> expected = shop.oracle().query(plain).rows();
        for (boolean sourceOnly : List.of(false, true)) {
            QueryResult actual = query(kylin, sourceOnly);
            assertThat(Rows.difference(actual.rows(), expected, kylin.contains("ORDER BY")))
                    .as(kylin)
                    .isEmpty();
            assertThat(actual.route())
                    .as("%s\n%s", kylin, actual.plan())
                    .isEqualTo(sourceOnly ? Route.SOURCE : Route.CUBE);
        }
    }

    /** The first group is what Calcite 1.16, on which Kylin 3 and 4 are built, answers. The second follows Kylin 4's source. */
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            dayofweek(d), extract(dow FROM d), extract(doy FROM d)                  => 4, 4, 10
            extract(epoch FROM ts)                                                  => 1706696430
            i / j, -i / j, x / j, f / j, i / 2.0, floor(i), ceil(i)                 => 3, -3, 1.35, 1.35, 3.5, 7, 7
            CAST(x AS INTEGER), CAST(f AS INT), CAST(-f AS BIGINT)                  => 2, 2, -2
            d + INTERVAL '1' DAY, d - INTERVAL '1' MONTH, INTERVAL '25' HOUR + d    => 2024-01-11, 2023-12-10, 2024-01-11
            floor(ts, 'month'), floor(ts, 'hour'), ceil(ts, 'day')                  => 2024-01-01T00:00, 2024-01-31T10:00, 2024-02-01T00:00
            ceil(TIMESTAMP '2024-01-01 00:00:00', 'month'), truncate(f, 0)          => 2024-01-01T00:00, 2.0
            locate('c', s), locate('c', s, 4), locate('e', s, 4), "insert"(s, 2, 1, 'x') => 3, 0, 5, axcdef

            i / (j - 2), x / 0, concat(s, NULL), concat(s, i), concat(s, NULL, s), concat(i, s, i) => null, null, null, abcdef7, null, 7abcdef7
            substring(s, 0, 3), substr(s, j - 2, 3), substr(s, 2, 3)                => abc, abc, bcd
            floor(d, 'week'), ceil(d, 'week'), floor(d, 'year'), ceil(d, 'quarter') => 2024-01-07, 2024-01-14, 2024-01-01, 2024-04-01
            """)
    void expressionsHaveKylinsValues(String expressions, String values) {
        String row = "7, 2, DATE '2024-01-10', TIMESTAMP '2024-01-31 10:20:30.789', 2.7, 2.7::DOUBLE, 'abcdef'";
        assertThat(query("SELECT " + expressions + " FROM (VALUES (" + row + ")) t(i, j, d, ts, x, f, s)", false)
                        .rows())
                .hasToString("[[" + values + "]]");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            SELECT y, z FROM (SELECT 7 x) a, LATERAL (SELECT a.x / 2 y), unnest([x / y]) t(z) => [[3, 2]]
            SELECT y FROM (SELECT 7 x) a FULL JOIN (SELECT 7 x) b USING (x), LATERAL (SELECT avg(i) y FROM range(x - 3) t(i)) => [[1]]
            SELECT (SELECT y FROM (SELECT 7 x), LATERAL (SELECT x / 2 y)) FROM (SELECT 1.5 x) => [[3]]
            WITH a AS (SELECT 7 x, 1.5 i) SELECT (SELECT i / 2 FROM (SELECT x AS i)) FROM a => [[3]]
            WITH RECURSIVE r(n) AS (SELECT 100 / 3 UNION ALL SELECT n / 4 FROM r WHERE n / 3 > 0) SELECT n FROM r ORDER BY n => [[2], [8], [33]]
            WITH RECURSIVE r AS (SELECT DATE '2024-01-01' d UNION ALL SELECT d + INTERVAL '1' DAY FROM r WHERE day(d) < 3) SELECT max(d) FROM r => [[2024-01-03]]
            SELECT list_transform([7], lambda x: x / 2)[1], list_transform([7], lambda y: y / 2)[1], len(list_filter([7], lambda y: y > x)) / 2 FROM (SELECT 1 x) => [[3.5, 3.5, 0]]
            """)
    void aNameIsTypedWhereItIsDeclared(String sql, String rows) {
        assertThat(query(sql, false).rows()).hasToString(rows);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            SELECT count(*) amount FROM orders GROUP BY channel HAVING amount / 1000 = 0 AND sum(amount) / 1000 > 1 => SELECT count(*) FROM orders GROUP BY channel
            SELECT count(*) quantity FROM orders GROUP BY orders.quantity HAVING quantity / 2 = 1 => SELECT count(*) FROM orders WHERE quantity > 1 GROUP BY quantity
            SELECT dayofweek(dt), count(*) FROM orders GROUP BY dayofweek(dt) => SELECT isodow(dt) % 7 + 1, count(*) FROM orders GROUP BY 1
            SELECT floor(dt, 'week'), count(*) FROM sales GROUP BY 1 => SELECT dt - dayofweek(dt)::INT, count(*) FROM orders GROUP BY 1
            SELECT channel, count(*) FROM orders GROUP BY 1 ORDER BY channel DESC LIMIT 2 => SELECT channel, count(*) FROM orders GROUP BY 1 ORDER BY 1 DESC NULLS FIRST LIMIT 2
            SELECT channel, rank() OVER (ORDER BY channel DESC) r FROM orders GROUP BY 1 ORDER BY 1 DESC NULLS LAST => VALUES ('web', 2::BIGINT), ('app', 3), (NULL, 1)
            SELECT channel FROM orders GROUP BY 1 UNION SELECT 'z' ORDER BY 1 DESC => VALUES (NULL), ('z'), ('web'), ('app')
            SELECT half, quantity / 2, measure(orders) / 7, sum(measure(gmv)) FROM sales GROUP BY 1, 2 => SELECT quantity / 2, quantity // 2, count(*) // 7, sum(amount) FROM orders GROUP BY 1, 2
            SELECT avg(quantity), avg(amount), avg(count(*)) OVER () / 7 FROM orders => SELECT floor(avg(quantity))::BIGINT, avg(amount), count(*) // 7 FROM orders
            SELECT (count(*) + quantity) / 7, count(*) n FROM orders GROUP BY quantity HAVING n / 1000 = 0 => SELECT (count(*) + quantity) // 7, count(*) FROM orders GROUP BY quantity
            WITH a AS (SELECT count(*) / 7 n FROM orders), b AS (SELECT n / 5 m FROM a) SELECT m / 2, (SELECT b.m / 4) FROM b => SELECT count(*) // 70, count(*) // 140 FROM orders
            SELECT a.n FROM (SELECT count(*) n FROM orders) a FULL JOIN (SELECT 228 m) b ON a.n / 7 = b.m => SELECT count(*) FROM orders
            SELECT timestampdiff(DAY, min(dt), max(dt)) / 2, 100 * intersect_count(buyer, quantity, ARRAY[1]) / count(DISTINCT buyer) FROM orders => SELECT 3::BIGINT, 100 * count(DISTINCT buyer) FILTER (quantity = 1) // count(DISTINCT buyer) FROM orders
            SELECT intersect_count(buyer, channel, ARRAY['web| app']) FROM orders => SELECT count(DISTINCT buyer) FROM orders WHERE channel IS NOT NULL
            SELECT intersect_count(buyer, dt, ARRAY['2024-01-02|2024-01-03', '2024-01-04']) FROM orders => SELECT count(*) FROM (SELECT 1 FROM orders WHERE buyer > '' GROUP BY buyer HAVING bool_or(day(dt) IN (2, 3)) AND bool_or(day(dt) = 4))
            """)
    void theCubeAndTheSourceGiveKylinsAnswer(String kylin, String plain) throws SQLException {
        assertMeans(kylin, plain);
    }

    @Test
    void aReusedPlanDoesNotKeepTheMeaningOfAnotherLiteral() throws SQLException {
        for (String part : List.of("day", "day", "day", "day", "dow", "dow", "dow", "dow", "day")) {
            assertMeans(
                    "SELECT sum(amount) FROM orders WHERE date_part('" + part + "', dt) = 2",
                    "SELECT sum(amount) FROM orders WHERE day(dt) IN " + (part.equals("day") ? "(2)" : "(1, 8)"));
        }
    }

    @Test
    void aPercentileIsAnEstimatedDouble() {
        QueryResult result = query("SELECT percentile(amount, 0.5) FROM orders", false);
        assertThat(result.route()).isEqualTo(Route.CUBE);
        assertThat(result.columns()).containsExactly(new Field("percentile(amount, 0.5)", SqlType.DOUBLE));
        assertThat(result.plan().approximate()).isTrue();
        assertThat((Double) result.rows().get(0).get(0)).isBetween(45.0, 55.0);
    }

    @Test
    void intersectValueIsTheSameInMemoryAsOnTheSource() {
        String sql = "SELECT intersect_value(product_id, dt, ARRAY['2024-01-02', '2024-01-03']) FROM orders";
        String small = sql + " WHERE channel = 'web' AND quantity = 2";
        QueryResult listed = query(small, false);
        assertThat(listed.fromMemory()).isTrue();
        assertThat(listed.rows()).isEqualTo(query(small, true).rows()).isNotEqualTo(List.of(List.of("")));
        // Negative products have their numbers from the dictionary.
        assertThat(query(sql, false).rows()).isEqualTo(query(sql, true).rows());
    }

    @Test
    void aWholeTextWithABarIsAValueToo() {
        assertThat(query(
                                "SELECT intersect_value(u, k, ARRAY['a|b']) FROM (VALUES (1, 'a'), (2, 'a|b'), (3, 'c')) t(u, k)",
                                false)
                        .rows())
                .containsExactly(List.of("[1,2]"));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            SELECT quantty / 2 AS quantty FROM orders                             => quantity
            SELECT avg(COLUMNS('quantity|amount')) FROM orders                    => Name the columns
            SELECT floor(ts, 'fortnight') FROM orders                             => takes one of
            SELECT intersect_count(buyer, channel, ARRAY['a' || '|b']) FROM orders => one literal
            """)
    void aMistakeIsNamed(String sql, String message) {
        assertThatThrownBy(() -> query(sql, false))
                .isInstanceOf(GalenaException.class)
                .hasMessageContaining(message);
    }
}
