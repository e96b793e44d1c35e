package dev.galena.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.Galena;
import dev.galena.sql.Field;
import dev.galena.testing.Project;
import dev.galena.testing.Shop;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Answers that are read in batches. */
class LargeAnswerTest {
    private static Project shop;

    @BeforeAll
    static void open(@TempDir Path folder) {
        shop = Shop.create(folder, 1).model("memory: 128MB\n" + Shop.MODEL);
    }

    @AfterAll
    static void close() {
        shop.close();
    }

    @Test
    void anAnswerLargerThanMemoryComesInOrderAndInSmallBatches() {
        String sql = "SELECT i, repeat(md5(i::VARCHAR), 100) FROM range(60000) t(i); -- 190 MB";
        try (Answer answer = shop.galena().stream(QueryRequest.of(sql))) {
            assertThat(answer.rowCount()).isEqualTo(60_000);
            long next = 0;
            for (var rows = answer.nextRows(); !rows.isEmpty(); rows = answer.nextRows()) {
                assertThat(rows.size()).isLessThan(6_000);
                for (List<Object> row : rows) {
                    assertThat(row.get(0)).isEqualTo(next++);
                }
            }
            assertThat(next).isEqualTo(60_000);
        }
    }

    @Test
    void theFirstRowsOfAnEndlessAnswerCostLittle() {
        QueryResult result = shop.galena()
                .query(QueryRequest.of("SELECT i AS a, -i AS a FROM range(1000000000000) t(i)")
                        .withMaxRows(2));
        assertThat(result.columns()).extracting(Field::name).containsExactly("a", "a");
        assertThat(result.rows()).containsExactly(List.of(0L, 0L), List.of(1L, -1L));
    }

    @Test
    void aHugeRowIsRefused() {
        assertThatThrownBy(() -> shop.galena().stream(QueryRequest.of("SELECT [repeat('x', 17000000)]")))
                .hasMessageContaining("the limit is 16 MiB");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            FROM range(9) -- no limit                | 2 | 3 | 3,4
            FROM range(9);                           | 2 | 0 | 0,1
            FROM range(9) LIMIT 1                    | 5 | 3 | 3
            FROM range(9) OFFSET 7                   | 5 | 3 | 7,8
            FROM (FROM range(9) LIMIT 4)             | 2 | 0 | 0,1
            FROM range(9) WHERE 'limit' = 'limit'    | 0 | 8 | 8
            """)
    void aStatementsOwnPagingWins(String sql, int limit, int offset, String rows) {
        Galena galena = shop.galena();
        assertThat(galena.query(galena.paged(sql, limit, offset)).rows().stream()
                        .map(row -> row.get(0).toString()))
                .containsExactly(rows.split(","));
    }

    @Test
    void pagingDoesNotChangeWhatIsSummarized() {
        Galena galena = shop.galena();
        String sql = "/* all */ SUMMARIZE FROM range(9)";
        assertThat(galena.query(galena.paged(sql, 2, 0)).rows())
                .isEqualTo(galena.query(sql).rows());
    }
}
