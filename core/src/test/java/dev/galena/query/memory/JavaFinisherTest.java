package dev.galena.query.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.Galena;
import dev.galena.model.yaml.ModelReader;
import dev.galena.query.ClientDialect;
import dev.galena.query.QueryRequest;
import dev.galena.query.QueryResult;
import dev.galena.query.plan.PeriodSelector;
import dev.galena.query.plan.QueryPlanner;
import dev.galena.snapshot.Snapshot;
import dev.galena.snapshot.Workspace;
import dev.galena.testing.Oracle;
import dev.galena.testing.Project;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Java computes over the groups is what DuckDB computes on the source, to the last bit. */
class JavaFinisherTest {
    private static final int STATEMENTS = Integer.getInteger("galena.finisher.statements", 120);
    private static final List<String> WIDE = List.of(
            "count(*)",
            "sum(price)",
            "sum(units)",
            "sum(weight)",
            "max(weight)",
            "count(*) FILTER (b = 'b1')",
            "sum(CASE WHEN a > 1 AND b <> 'b0' THEN price END)",
            "sum(units) FILTER (b = 'none')");
    private static final List<String> NARROW = List.of("min(price)", "max(units)", "0", "-2", "1.50", "0.005");

    private static Project project;
    private static Workspace workspace;

    private final Random random = new Random(Long.getLong("galena.finisher.seed", 1));

    @BeforeAll
    static void build(@TempDir Path folder) {
        project = new Project(folder)
                .options(Galena.Options.DEFAULT.withServing(true))
                .model("""
                tables: {facts: {path: facts.parquet}}
                cubes:
                  totals:
                    from: facts
                    time: dt
                    dimensions: [a, b]
                    measures:
                      price: avg(price)
                      cheapest: min(price)
                      units: sum(units)
                      most: max(units)
                      weight: sum(weight)
                      heaviest: max(weight)
                      large: sum(large)
                      buyers: count(DISTINCT buyer)
                """);
        // The weights are multiples of a quarter, so that their sums do not depend on the order.
        project.write("facts.parquet", """
                        SELECT DATE '2024-01-01' + (i % 9)::INT AS dt, nullif(i % 5, 4) AS a, 'b' || nullif(i % 7, 6) AS b,
                          (CASE WHEN i % 5 <> 3 THEN (i * 7919 % 2001 - 1000) / 100 END)::DECIMAL(9, 2) AS price,
                          (i * 31 % 5 - 2)::INT * (i % 2)::INT AS units,
                          (CASE i WHEN 11 THEN 'inf' WHEN 12 THEN 'nan' END)::DOUBLE AS odd,
                          coalesce(odd, (i * 13 % 21 - 10) / 4) AS weight, 40000000000000001 + i AS large, i % 11 AS buyer
                        FROM range(300) t(i)""")
                .view("facts", "FROM '@/facts.parquet'")
                .sync();
        workspace = new Workspace(ModelReader.read(folder), Clock.systemUTC());
    }

    @AfterAll
    static void close() {
        workspace.close();
        project.close();
    }

    @Test
    void randomStatements() throws SQLException {
        for (int i = 0; i < STATEMENTS; i++) {
            String sql = statement();
            assertThat(isFinishedInJava(sql)).as(sql).isTrue();
            QueryResult result = project.query(sql);
            Oracle.Result expected = project.oracle().query(sql);
            assertThat(result.fromMemory()).as(sql).isTrue();
            assertThat(result.columns()).as(sql).isEqualTo(expected.columns());
            assertThat(result.rows()).as(sql).isEqualTo(expected.rows());
        }
    }

    @ParameterizedTest(name = "{1}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            true  | SELECT date_trunc('week', dt) w, avg(price) FILTER (a = 1), 1 AS one FROM facts GROUP BY ALL ORDER BY count(*), w
            true  | SELECT b, sum(price) / count(DISTINCT buyer) FROM facts GROUP BY b ORDER BY count(DISTINCT buyer), 1
            true  | SELECT a, b, count(*), sum(price) FROM facts WHERE b = 'none' GROUP BY CUBE (a, b)
            true  | SELECT b, a, avg(price) FROM facts GROUP BY GROUPING SETS ((a), (b, a), (a), ())
            true  | WITH t AS (SELECT a, b, count(*) N FROM facts GROUP BY 1, 2) SELECT B, n * 2 AS twice FROM t ORDER BY twice, a, b
            true  | FROM (FROM (SELECT a, count(*) n FROM facts GROUP BY 1 ORDER BY 1 LIMIT 3) WHERE n > 0) ORDER BY a DESC LIMIT 0
            true  | SELECT a, avg(large) FROM facts GROUP BY ROLLUP (a)
            false | SELECT max(units) * 1000 FROM facts
            false | SELECT count(*) FILTER (a > 0), count(*) FILTER (a > 1), count(*) FILTER (a > 2) FROM facts
            false | (SELECT a, count(*) FROM facts GROUP BY 1 ORDER BY a LIMIT 3) ORDER BY a DESC
            false | SELECT a + 1, count(*) FROM facts GROUP BY a
            false | SELECT a, count(DISTINCT buyer) FROM facts GROUP BY ROLLUP (a)
            false | SELECT a, sum(count(*)) OVER (ORDER BY a ROWS 1 PRECEDING) FROM facts GROUP BY a
            false | SELECT a, sum(DISTINCT count(*)) OVER (), sum(count(*)) FILTER (a > 1) OVER () FROM facts GROUP BY a
            false | SELECT 0 - n AS n FROM (SELECT b, sum(price) n FROM facts GROUP BY b) ORDER BY n LIMIT 2
            false | SELECT n FROM (SELECT count(*) n, sum(price) m FROM facts) t(m, n)
            false | SELECT sum(n) FROM (SELECT a, count(*) n FROM facts GROUP BY a)
            """)
    void duckDbFinishesWhatJavaCannot(boolean inJava, String sql) {
        assertThat(isFinishedInJava(sql)).isEqualTo(inJava);
        project.assertFromMemory(sql);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sum(large)", "sum(large) * 1000", "sum(large) / 3", "sum(sum(large)) OVER ()"})
    void duckDbTakesOverWhenANumberIsTooLarge(String value) {
        for (String filter : List.of("none", "none", "none", "b1", "b2", "none")) {
            for (String test : List.of("=", "<>")) {
                String sql = "SELECT %s FROM facts WHERE b %s '%s'".formatted(value, test, filter);
                project.assertFromMemory(sql);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "(%s ORDER BY a LIMIT 3) OFFSET 1",
                "(%s ORDER BY a LIMIT 3) LIMIT 4",
                "(%s ORDER BY a LIMIT 2) ORDER BY sum(price) LIMIT 1",
                "((%s ORDER BY a LIMIT 4) ORDER BY a DESC LIMIT 3) OFFSET 2",
                "(%s ORDER BY n) ORDER BY a LIMIT 2",
                "WITH t AS (%s) (SELECT DISTINCT a FROM t ORDER BY a LIMIT 3) OFFSET 1",
                "SELECT sum(n) FROM (((%s ORDER BY a LIMIT 3) OFFSET 1) UNION ALL SELECT 7, 7)",
                "(%s UNION ALL SELECT -1, 7 ORDER BY 1 LIMIT 3) OFFSET 1"
            })
    void clausesAfterParenthesesApplyInTurn(String statement) {
        String sql = statement.formatted("SELECT a, count(*) n FROM facts GROUP BY 1");
        project.assertFromMemory(sql);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sum(units), count(*) / 2.0, sum(price) / count(*), sum(weight) / count(*)",
                "round(avg(price), 1), round(sum(price) / 8, 3), round(100.0 * count(*) / sum(count(*)) OVER (), 2), round(sum(price) / -0.07)",
                "round(sum(price) / 3 * 100, 1), round(sum(units)::float::numeric / 8, 2), sum(price)::bigint"
            })
    void postgresArithmeticIsFinishedInJava(String items) {
        QueryRequest request = QueryRequest.of("SELECT a, b, " + items
                        + " FROM facts GROUP BY a, b HAVING sum(price) / 7 > -2.5 ORDER BY a DESC, b")
                .withDialect(ClientDialect.postgres(ZoneOffset.UTC, Map.of()));
        QueryResult result = project.galena().query(request);

        assertThat(isFinishedInJava(request)).isTrue();
        assertThat(result.fromMemory()).isTrue();
        assertThat(result.rows())
                .isNotEmpty()
                .isEqualTo(project.galena().query(request.withSourceOnly(true)).rows());
    }

    private static boolean isFinishedInJava(String sql) {
        return isFinishedInJava(QueryRequest.of(sql));
    }

    private static boolean isFinishedInJava(QueryRequest request) {
        try (Snapshot snapshot = workspace.snapshot(Duration.ofHours(1))) {
            return new QueryPlanner(snapshot, new PeriodSelector(workspace.engine()), request)
                    .rewritten()
                    .flatMap(statement -> InMemoryPlan.of(statement, workspace.engine(), column -> true, true))
                    .orElseThrow()
                    .finishesInJava();
        }
    }

    /** No two rows have the same keys, so their order is certain. */
    private String statement() {
        String grouping =
                pick("GROUP BY a, b", "WHERE a >= 0 AND b >= '' GROUP BY " + pick("ROLLUP (a, b)", "CUBE (b, a)"));
        String block = "SELECT a, b, %s AS x, %s AS y FROM facts %s".formatted(number(2), window(), grouping)
                + pick("", " HAVING " + comparison(number(1)), " QUALIFY " + comparison("y"));
        return pick(block, "SELECT * FROM (" + block + ") WHERE " + comparison(pick("x", "y")))
                + " ORDER BY x" + direction() + ", a" + direction() + ", b"
                + pick("", " LIMIT 3", " LIMIT 5 OFFSET 2", " OFFSET 30");
    }

    private String number(int depth) {
        if (depth == 0) {
            return pick(WIDE);
        }
        String value = number(depth - 1);
        String other = pick(pick(NARROW), number(random.nextInt(depth)));
        String operator = pick(" + ", " - ", " * ", " / ");
        return pick(
                "(" + value + operator + other + ")",
                "(" + other + operator + value + ")",
                "round(" + value + pick("", ", 1", ", 3") + ")",
                pick("nullif(" + value + ", " + other + ")", value + "::DOUBLE"));
    }

    private String window() {
        String partition = pick("", "PARTITION BY a ", "PARTITION BY " + number(0) + " ");
        String order = "ORDER BY " + pick("b", number(1)) + direction();
        return pick(
                pick("rank", "dense_rank") + "() OVER (" + partition + order + ")",
                "row_number() OVER (" + partition + order + ", a, b)",
                number(0) + " / sum(" + number(0) + ") OVER (" + partition + ")",
                "sum(" + pick(number(0), pick(NARROW)) + ") OVER (" + partition + order + ")");
    }

    private String comparison(String value) {
        return value + pick(" = ", " <> ", " < ", " <= ", " > ", " >= ") + pick("0", "2", "-1.5");
    }

    private String direction() {
        return pick("", " DESC", " NULLS FIRST", " DESC NULLS FIRST");
    }

    private String pick(String... choices) {
        return pick(List.of(choices));
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
