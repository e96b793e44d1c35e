package dev.galena.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.lifecycle.AuditOptions;
import dev.galena.testing.Project;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** NaN equals itself and is greater than every number, in cuboids and in memory as on the source. */
class NotANumberTest {
    private static Project project;

    @BeforeAll
    static void build(@TempDir Path folder) {
        project = new Project(folder).onEveryPath().model("""
                tables: {facts: {path: facts.parquet}}
                cubes:
                  totals:
                    from: facts
                    time: dt
                    dimensions: [k, rate]
                    measures:
                      total: sum(x)
                      lowest: min(x)
                      highest: max(x)
                      kinds: count(DISTINCT x)
                      spread: stddev(x)
                      middle: approx_quantile(x, 0.5)
                      large: count(*) FILTER (x > 1)
                """);
        project.write("facts.parquet", """
                SELECT DATE '2024-01-01' + day AS dt, k, rate::FLOAT AS rate, x::DOUBLE AS x FROM (VALUES
                    (0, 'alone', 'nan', 'nan'),
                    (0, 'mixed', '0.5', '-3'), (1, 'mixed', '-nan', 'nan'), (9, 'mixed', '0.5', '-nan'),
                    (0, 'opposed', 'inf', 'inf'), (1, 'opposed', 'inf', '-inf'),
                    (1, 'infinite', NULL, 'inf'),
                    (0, 'plain', '0.25', '0.5'), (9, 'plain', '0.5', '0.5'),
                    (1, 'none', 'nan', NULL)) t(day, k, rate, x)""")
                .view("facts", "FROM '@/facts.parquet'")
                .sync();
    }

    @AfterAll
    static void close() {
        project.close();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT k, sum(x), avg(x), count(x), count(DISTINCT x) FROM facts GROUP BY 1 ORDER BY 2 DESC, 1
            SELECT k, sum(x) + 1 FROM facts GROUP BY 1 HAVING sum(x) > 1e300
            SELECT count(*) FILTER (x > 1) FROM facts
            SELECT k, min(x), max(x) FROM facts GROUP BY ROLLUP (1)
            SELECT k, var_pop(x), var_samp(x), stddev_pop(x), stddev_samp(x) FROM facts GROUP BY 1
            SELECT k, var_pop(rate), sum(rate), max(rate), count(DISTINCT rate) FROM facts GROUP BY 1
            SELECT rate, count(*) FROM facts GROUP BY 1 ORDER BY 1 DESC LIMIT 2
            SELECT count(*) FROM facts WHERE rate > 1
            SELECT count(*) FROM facts WHERE rate = 'nan'
            """)
    void answersAsTheSourceDoes(String sql) {
        project.assertFromMemory(sql);
    }

    @Test
    void aQuantileLeavesItOutOnBothRoutes() {
        String sql = "SELECT k, approx_quantile(x, 0.5) FROM facts GROUP BY 1 ORDER BY 1";
        assertThat(project.galena()
                        .query(QueryRequest.of(sql).withSourceOnly(true))
                        .rows())
                .isEqualTo(project.assertQuery(Route.CUBE, sql).rows());
    }

    @Test
    void anAuditTreatsItAsEqualToItself() {
        assertThat(project.galena()
                        .audit("totals", AuditOptions.defaults().withAll(true))
                        .mismatches())
                .isEmpty();
    }
}
