package dev.galena.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.testing.Project;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Different values that compare equal, times that round, and comparisons across types. */
class OddValuesTest {
    private static Project odd;

    @BeforeAll
    static void build(@TempDir Path folder) {
        odd = new Project(folder).model("""
                tables:
                  facts: {path: facts.parquet}
                cubes:
                  totals:
                    from: facts
                    time: ts
                    dimensions: [rate, term]
                    measures:
                      total: sum(x)
                """);
        odd.write("facts.parquet", """
                SELECT ts::TIMESTAMP_NS ts, rate::DOUBLE rate, term::INTERVAL term, x FROM (VALUES
                    ('2024-01-01 00:00:00', '0.0', '1 month', 1),
                    ('2024-01-01 10:00:00', '-0.0', '30 days', 2),
                    ('2023-12-31 23:59:59.999999999', '1.5', '1 day', 4),
                    ('1969-12-31 23:59:59.999999999', 'inf', NULL, 8)) t(ts, rate, term, x)""").view("facts", "FROM '@/facts.parquet'").sync();
    }

    @AfterAll
    static void close() {
        odd.close();
    }

    @ParameterizedTest(name = "{1}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SOURCE | SELECT rate::VARCHAR, sum(x) FROM facts GROUP BY 1
            SOURCE | SELECT sum(x) FROM facts WHERE 1 / rate < 0
            SOURCE | SELECT sum(x) FILTER (signbit(coalesce(rate * 2, 1))) FROM facts
            SOURCE | SELECT DATE '2024-01-01' + term, sum(x) FROM facts GROUP BY 1
            CUBE   | SELECT floor(rate / 2) + 1, sum(x) FROM facts WHERE term >= INTERVAL 30 DAY OR rate IN (0, 1.5) GROUP BY 1
            CUBE   | SELECT rate::INTEGER::VARCHAR, sum(x) FROM facts WHERE isfinite(rate) GROUP BY 1
            CUBE   | SELECT rate::VARCHAR, sum(x) FROM facts WHERE rate > 0 GROUP BY rate
            CUBE   | SELECT strftime(ts, '%Y-%m-%d'), ts::DATE, sum(x) FROM facts GROUP BY 1, 2
            CUBE   | SELECT sum(x) FILTER (ts >= '2024-01-01') FROM facts
            SOURCE | SELECT sum(x) FROM facts WHERE ts = concat('2024-01-', '01')
            MIXED  | SELECT sum(x) FROM facts WHERE NOT (ts = '2024-01-01'::VARCHAR)
            """)
    void answersAsTheSourceDoes(Route route, String sql) {
        odd.assertQuery(route, sql);
    }

    @Test
    void aPivotOfRowsSaysHowToUseTheCube() {
        QueryPlan plan = odd.galena().explain("PIVOT facts ON rate IN (1.5) USING sum(x)");
        assertThat(plan.blocks().get(0).reason().orElseThrow()).contains("PIVOT", "Aggregate in a subquery");
    }

    @Test
    void aNewSpellingOfAMatchedKeyIsSeen(@TempDir Path folder) {
        String on = "f.kind = k.kind";
        try (Project project = joined(folder, on, "('1', 'one', 9)")) {
            // The first change caches the table's keys. Compared with those, the second change only adds a key.
            kinds(project, "('1', 'one', 9), ('7', 'seven', 9)").assertQuery(Route.CUBE, byLabel(on));
            kinds(project, "('1', 'one', 9), ('7', 'seven', 9), ('01', 'again', 9)")
                    .assertQuery(Route.SOURCE, byLabel(on));
        }
    }

    @Test
    void aJoinMayEquateTextWithANumberInsideAnOr(@TempDir Path folder) {
        String on = "f.kind = k.kind AND (f.size = k.size OR k.size IS NULL)";
        try (Project project = joined(folder, on, "(1, 'one', 9)")) {
            project.assertQuery(Route.CUBE, byLabel(on));
            kinds(project, "(1, 'one', 11)").assertQuery(Route.SOURCE, byLabel(on));
        }
    }

    private static Project joined(Path folder, String on, String kinds) {
        Project project = new Project(folder).model("""
                tables:
                  facts: {path: facts.parquet}
                  kinds: {path: kinds.parquet}
                cubes:
                  totals:
                    from: facts f LEFT JOIN kinds k ON %s
                    time: f.dt
                    dimensions: [k.label]
                """.formatted(on));
        project.write("facts.parquet", "SELECT DATE '2024-01-01' dt, 1 kind, unnest(['9', '10']) AS size")
                .view("facts", "FROM '@/facts.parquet'");
        kinds(project, kinds).view("kinds", "FROM '@/kinds.parquet'").sync();
        return project;
    }

    private static Project kinds(Project project, String rows) {
        return project.write("kinds.parquet", "FROM (VALUES " + rows + ") t(kind, label, size)");
    }

    private static String byLabel(String on) {
        return "SELECT label, count(*) FROM facts f LEFT JOIN kinds k ON " + on + " GROUP BY 1";
    }
}
