package dev.galena.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.sql.Dialect;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EngineTest {
    private static Engine engine;

    @BeforeAll
    static void start(@TempDir Path folder) {
        engine = new Engine(ZoneId.of("Asia/Shanghai"), 1 << 28, folder);
    }

    @AfterAll
    static void stop() {
        engine.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "WITH c(z) AS MATERIALIZED (SELECT 1) SELECT o.a AS x, count(*), count(DISTINCT b) FILTER (c > 1.50), '', -1 FROM main.t o LEFT JOIN u ON o.k = u.k JOIN v USING (k) CROSS JOIN (SELECT 1) s(q) WHERE a IN (1, 2) AND b BETWEEN 1 AND 2 GROUP BY ROLLUP (1, b) HAVING sum(x) > $1 QUALIFY rank() OVER (PARTITION BY a ORDER BY sum(b)) = 1 ORDER BY 1 DESC LIMIT 3",
                "SELECT DISTINCT * EXCLUDE (a), a IN (SELECT 1), list_transform(l, lambda x: x + 1), a COLLATE nocase, a[1], a[1:2], TRY_CAST(a AS DECIMAL(10, 2)), b::INT[], {k: 1}, sum(a ORDER BY b), a.lower() FROM range(3) GROUP BY ALL UNION ALL VALUES (1)",
                "WITH RECURSIVE x AS (SELECT 1 a UNION ALL SELECT a + 1 FROM x) SELECT t.* FROM x FULL JOIN t ON true ASOF JOIN u ON a >= b",
                "SELECT * FROM (PIVOT t ON a IN (1, 2) USING sum(b)) USING SAMPLE 3",
                "SELECT CASE a WHEN 1 THEN 'it''s' END, \"odd \"\" name\" FROM t GROUP BY GROUPING SETS ((), (a))"
            })
    void printingKeepsEveryNode(String sql) {
        String direct = engine.list(
                        "SELECT json_deserialize_sql(json_serialize_sql(" + Sql.text(sql) + "))",
                        row -> row.getString(1))
                .get(0);
        assertThat(engine.dialect().print(engine.dialect().parse(sql))).isEqualTo(direct);
    }

    @Test
    void aTextFunctionKeepsItsRowsInOrderAcrossBatches() {
        engine.registerText("joined", String::concat);

        assertThat(engine.list(
                        "SELECT count(*) FILTER (joined(a, b) IS DISTINCT FROM a || b), count(joined(a, b)) FROM"
                                + " (SELECT nullif(i % 5, 0) || 'é' AS a, repeat(nullif(i % 4, 0) || '', i % 900) AS b"
                                + " FROM range(5000) AS numbers(i))",
                        row -> List.of(row.getLong(1), row.getLong(2))))
                .containsExactly(List.of(0L, 3000L));
    }

    @Test
    void errorsAreIndentedWithoutTabs() {
        assertThatThrownBy(() -> engine.list("SELECT sum(DATE '2024-01-01')", row -> row.getString(1)))
                .hasMessageContaining("\n  sum(")
                .hasMessageNotContaining("\t");
    }

    @Test
    void functionsAreJudgedByWhatTheyRead() {
        Dialect dialect = engine.dialect();
        assertThat(List.of(
                        "lower",
                        "+",
                        "nullif",
                        "date_trunc",
                        "split_part",
                        "strftime",
                        "year",
                        "date_add",
                        "~~",
                        "timezone"))
                .allMatch(name -> dialect.kindOf(name) == Dialect.FunctionKind.PURE);
        assertThat(List.of("random", "now", "current_localtimestamp", "ago", "no_such_function"))
                .allMatch(name -> dialect.kindOf(name) == Dialect.FunctionKind.OTHER);
        assertThat(List.of("sum", "median", "geomean", "wavg"))
                .allMatch(name -> dialect.kindOf(name) == Dialect.FunctionKind.AGGREGATE);
        assertThat(dialect.firstImpurePart(dialect.parseExpression("age(a)"))).isPresent();
        assertThat(dialect.firstImpurePart(dialect.parseExpression("age(a, b)")))
                .isEmpty();
    }

    @Test
    void valuesFollowTheModelsZoneAlone() {
        // 03:00 on that day does not exist in the zone in which the tests run.
        String sql = "SELECT TIMESTAMP '2024-09-29 03:00', TIMESTAMPTZ '2024-01-01 23:30:00+00', DATE '1500-01-01',"
                + " 'infinity'::DATE, '-infinity'::TIMESTAMP, [TIMESTAMP '2024-09-29 03:00', NULL], {a: TIMESTAMP '2024-09-29 12:00'},"
                + " TIMESTAMP '1500-01-01 00:00:00.5', TIMESTAMPTZ '2024-09-28 14:00:00+00', TIMESTAMPTZ '2024-04-06 14:10:00+00'";
        try (Session session = engine.session();
                Cursor cursor = session.open(sql)) {
            LocalDateTime inGap = LocalDateTime.parse("2024-09-29T03:00");
            assertThat(cursor.fetch(2).get(0))
                    .containsExactly(
                            inGap,
                            OffsetDateTime.parse("2024-01-02T07:30+08:00"),
                            LocalDate.parse("1500-01-01"),
                            "infinity",
                            "-infinity",
                            Arrays.asList(inGap, null),
                            Map.of("a", inGap.withHour(12)),
                            LocalDateTime.parse("1500-01-01T00:00:00.5"),
                            OffsetDateTime.parse("2024-09-28T22:00+08:00"),
                            OffsetDateTime.parse("2024-04-06T22:10+08:00"));
        }
    }

    @Test
    void bindingReachesNoFile(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("a.csv"), "a\n1\n");
        assertThatThrownBy(() -> engine.bind("FROM read_csv(" + Sql.file(file) + ")", Map.of()))
                .isInstanceOfSatisfying(
                        GalenaException.class, fault -> assertThat(fault.code()).isEqualTo(ErrorCode.NOT_ALLOWED));
    }

    @Test
    void typesAreCheckedAndSpelledAsDuckDbDoes() {
        assertThat(engine.type("numeric(20, 2)")).isEqualTo(SqlType.decimal(20, 2));
        assertThat(engine.type("timestamptz")).isEqualTo(SqlType.TIMESTAMPTZ);
        assertThatThrownBy(() -> engine.type("INT) + (SELECT 1")).hasMessageContaining("is not a type");
        assertThat(engine.dialect().typeOf(engine.dialect().parseExpression("sum(a * b)"), column -> SqlType.INTEGER))
                .isEqualTo(SqlType.HUGEINT);
    }

    @Test
    void deepNestingIsRefused() {
        assertThatThrownBy(() -> engine.dialect().parse("SELECT " + "abs(".repeat(300) + "1" + ")".repeat(300)))
                .hasMessageContaining("nests too deeply");
    }
}
