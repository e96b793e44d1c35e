package dev.galena.server.rest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import dev.galena.server.testing.Workbooks;
import dev.galena.sql.Sql;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WorkbookTest {
    private static ServerFixture server;

    @BeforeAll
    static void start(@TempDir Path folder) {
        server = new ServerFixture(Shop.in(folder, 1));
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    private static List<List<Object>> download(String sql) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(server.url("/api/query")))
                .header("Authorization", ServerFixture.basic("admin", ServerFixture.PASSWORD))
                .POST(HttpRequest.BodyPublishers.ofString(
                        ServerFixture.JSON.writeValueAsString(Map.of("sql", sql, "format", "xlsx"))))
                .build();
        return Workbooks.cells(HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.ofByteArray())
                .body());
    }

    @Test
    void textStaysAsItIs() throws IOException, InterruptedException {
        List<Object> texts = List.of("00123", "=1+1", " a ", "", "<b>&'杭州😀", "_x0041_", "a\r\n\u0001b", "2024-01-01");
        assertThat(download("SELECT " + Sql.list(texts, text -> Sql.text((String) text) + " AS \"=A1\"")))
                .containsExactly(Collections.nCopies(texts.size(), "=A1"), texts);
    }

    @Test
    void aValueThatExcelWouldChangeIsText() throws IOException, InterruptedException {
        assertThat(download("""
                SELECT 123456789012345, 9007199254740993, 12.50, 0.1::FLOAT, 1e300, 'nan'::DOUBLE, true, DATE '2024-02-29',
                    DATE '1899-12-31', TIMESTAMP '2024-03-10 02:30:01', TIMESTAMP '2024-01-01 00:00:00.000001', [1, 2], NULL""").get(1))
                .containsExactly(
                        123456789012345.0,
                        "9007199254740993",
                        12.5,
                        0.1,
                        1e300,
                        "NaN",
                        true,
                        LocalDateTime.parse("2024-02-29T00:00"),
                        "1899-12-31",
                        LocalDateTime.parse("2024-03-10T02:30:01"),
                        "2024-01-01T00:00:00.000001",
                        "[1,2]");
    }

    @Test
    void streamsManyRowsAndHeadsNone() throws IOException, InterruptedException {
        assertThat(download("SELECT range AS n, md5(range::TEXT) FROM range(20000) ORDER BY 1"))
                .hasSize(20_001)
                .last()
                .matches(row -> row.get(0).equals(19_999.0));
        assertThat(download("SELECT 1 AS n WHERE false")).containsExactly(List.of("n"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"FROM range(1048576)", "SELECT repeat('a', 32768)"})
    void refusesWhatASheetCannotHold(String sql) {
        assertThat(server.post("/api/query", Map.of("sql", sql, "format", "xlsx"))
                        .error(422, "LIMIT_EXCEEDED"))
                .contains("as CSV");
    }
}
