package dev.galena.source.text;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.engine.Session;
import dev.galena.source.SourceFixture;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JsonTest extends SourceFixture {
    @Test
    void infersTypesAsDuckDbDoes() {
        Path file = write("data/a.jsonl", """
                {"id":1,"day":"2024-01-01","real":1,"digits":"12","flag":true,"at":"2024-01-01 10:00:00","in":{"x":1},"tags":["a"]}
                {"id":2,"day":null,"real":1.5,"digits":"13","flag":false,"at":"2024-01-01 11:00:00","in":{"y":"b"},"tags":[]}
                """);
        model("t: {path: data}");
        try (Session session = engine.session()) {
            assertThat(table().schema().fields()).isEqualTo(session.describe("FROM " + Sql.file(file)));
        }
        assertThat(rows()).isEqualTo(rows("FROM " + Sql.file(file)));
    }

    @Test
    void combinesFilesByKey() throws IOException {
        write("data/a.json", "\uFEFF{\"id\":1,\"n\":null,\"in\":{\"x\":1}}\r\n\r\n{\"id\":2}\r\n");
        write("data/b.json.gz", gzip("{\"n\":1.5,\"ID\":3,\"in\":{\"y\":2,\"x\":0.5}}\n"));
        write("data/c.json", "[{\"id\": 4},\n {\"id\": 5}]");
        write("data/d.json", "");
        model("t: {path: data}");
        assertThat(types(table())).containsExactly("id BIGINT", "n DOUBLE", "in STRUCT(x DOUBLE, y BIGINT)");
        assertThat(rows())
                .containsExactly(
                        "1|null|{'x': 1.0, 'y': NULL}",
                        "2|null|null",
                        "3|1.5|{'x': 0.5, 'y': 2}",
                        "4|null|null",
                        "5|null|null");
    }

    @Test
    void readsPartitions() {
        write("data/dt=2024-01-01/a.json", "{\"id\":1}\n{}\n");
        write("data/dt=2024-01-02/a.json", "{\"id\":2}\n");
        model("t: {path: data}");
        assertThat(rows()).containsExactly("1|2024-01-01", "2|2024-01-02", "null|2024-01-01");
        assertThat(counts(table(), days("dt"))).isEqualTo(Map.of(1, 2L, 2, 1L));
    }

    @Test
    void refusesWhatItWouldMisread() {
        model("t: {path: data, columns: {id: BIGINT}}");
        Map.of(
                        "{\"id\":1}\n{\"id\":1.5}\n",
                        "line 2: 1.5",
                        "// exported\n{\"id\":1}\n",
                        "line 1 is not valid JSON",
                        "\uFEFF{\"id\":1}\n\n{\"id\":2\n{\"id\":3}\n",
                        "line 3 is not valid JSON",
                        "[{\"id\":1},\n\n {\"id\":\"x\"}]",
                        "line 3",
                        "{\"id\":1}\n{\"id\":",
                        "cut short at line 2",
                        "{\"id\":1}\n{\"id\":2, ",
                        "cut short at line 2",
                        "{\"id\":1}\n{\"ID\":2}\n",
                        "case",
                        "{\"id\":1,\"a\\u0000files_x\":1}\n",
                        "NUL",
                        "{\"id\":1}\n7\n",
                        "line 2 is not an object",
                        "{\"id\":1,\"day\":\"01-02-2024\"}\n",
                        "date_format")
                .forEach((text, phrase) -> {
                    write("data/a.json", text);
                    assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/a.json", phrase);
                });
    }

    @Test
    void aDeclaredListDropsNoElement() {
        write("data/a.json", "{\"file_index\":7,\"ids\":[\"1\"]}\n");
        model("t: {path: data, columns: {ids: 'INTEGER[]'}}");
        assertThat(rows()).containsExactly("7|[1]");
        write("data/b.json", "{\"ids\":[\"x\"]}\n");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/b.json", "\"ids\"");
    }

    @Test
    void aDeclaredStructDropsNoValue() {
        model("t: {path: data, columns: {s: 'STRUCT(x INTEGER, l STRUCT(y INTEGER)[])'}}");
        write("data/a.json", "{\"s\":{\"x\":\"1\",\"z\":3}}\n{\"s\":{\"x\":null,\"l\":[{\"y\":2.0},{}]}}\n");
        assertThat(rows()).containsExactly("{'x': 1, 'l': NULL}", "{'x': NULL, 'l': [{'y': 2}, {'y': NULL}]}");
        for (String misfit : List.of("{\"x\":\"n/a\"}", "{\"l\":[{\"y\":1.5}]}", "{\"l\":7}")) {
            write("data/b.json", "{\"s\":{}}\n{\"s\":" + misfit + "}\n");
            assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/b.json, line 2", "\"s\"");
        }
    }

    @Test
    void aDecimalLosesNoDigit() {
        model("t: {path: data, columns: {n: 'DECIMAL(38,3)'}}");
        write("data/a.json", "{\"n\":0.30000000000000004,\"in\":{\"n\":12345678901234567.891}}\n");
        write("data/b.json", "{\"n\":\"12345678901234567.891\"}\n");
        assertThat(rows(table().scan().map(scan -> "SELECT n FROM (" + scan + ")")))
                .containsExactly("0.300", "12345678901234567.891");
        write("data/b.json", "[{\"n\":1},\n{\"n\":12345678901234567.891}]");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/b.json", "line 2", "as a string");
    }

    @Test
    void aTruncatedArchiveIsNeverASmallerTable() throws IOException {
        byte[] whole = gzip("{\"id\":1}\n".repeat(1000));
        model("t: {path: data, columns: {id: BIGINT}}");
        for (int length : new int[] {1, 10, whole.length - 12, whole.length - 1}) {
            write("data/a.json.gz", Arrays.copyOf(whole, length));
            assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/a.json.gz");
        }
    }
}
