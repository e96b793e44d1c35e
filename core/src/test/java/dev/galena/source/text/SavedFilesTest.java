package dev.galena.source.text;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.source.SourceFixture;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Text files as spreadsheets, editors and interrupted writers leave them. */
class SavedFilesTest extends SourceFixture {
    @Test
    void linesWithoutDataAreNoRows() {
        for (String text : List.of(
                "id,city\n1,Oslo\n,\n2,Rome\n,\n,",
                ",\n \nid,city\n1,Oslo\n   \n2,Rome\n  ",
                "id;city\r\n1;Oslo\r\n\"\";\"\"\r\n ; \r\n;;;\r\n2;Rome\r\n",
                "id,city\n1,Oslo\n\uFEFFid,city\n2,Rome\n",
                "sep=;\r\nid;city\r\n1;Oslo\r\n2;Rome\r\n",
                "id,city\n1,Oslo\r\n2,Rome\r\n",
                "id,city\r\n1,Oslo\n2,Rome\r",
                "id,city\r1,Oslo\r\n2,Rome\n")) {
            assertThat(outcome(text, "")).as(text).isEqualTo("[1|Oslo, 2|Rome]");
            assertThat(types(table())).as(text).containsExactly("id BIGINT", "city VARCHAR");
        }
        assertThat(read("id\n1\n\n\"\"\n2\n\n", "")).containsExactly("1", "2", "null");
        assertThat(read("a,b\nNA,NA\n,\n1,x\n", "csv: {nulls: [NA]}")).containsExactly("1|x", "null|null");
        assertThat(read("a,b\n1,\"x\r\n,\n\"\n,\n", "")).containsExactly("1|x\r\n,\n");
        assertThat(read("a,b\n1,\"x\\\",\"\n,\n", "")).containsExactly("1|x\",");
    }

    @Test
    void aNormalizedCopyFollowsItsFile() throws IOException {
        write("data/dt=2024-01-01/a.csv.gz", gzip("id,city\n1,Oslo\n,\n"));
        write("data/dt=2024-01-02/a.csv.gz", gzip("id,city\n2,Rome\n"));
        model("t: {path: data}");
        assertThat(counts(table(), days("dt"))).isEqualTo(Map.of(1, 1L, 2, 1L));
        Path copy = table().files().get(0).local();
        assertThat(copy).startsWith(project.resolve("warehouse"));
        assertThat(table().files().get(1).local()).startsWith(project.resolve("data"));
        Files.delete(copy);
        assertThat(rows()).containsExactly("1|Oslo|2024-01-01", "2|Rome|2024-01-02");
        write("data/dt=2024-01-02/a.csv.gz", gzip("id,city\n3,Rome\n"));
        assertThat(rows()).hasSize(2);
        assertThat(copy).exists();
        write("data/dt=2024-01-01/a.csv.gz", gzip("id,city\n1,Bern\n,\n"));
        assertThat(rows()).containsExactly("1|Bern|2024-01-01", "3|Rome|2024-01-02");
        assertThat(copy).doesNotExist();
    }

    @Test
    void aRowOfTotalsNeedsASetting() {
        for (String totals : List.of("Total,,5", ",Grand Total:,5", "合计,,5", "合　 计,,5", ",,5")) {
            String text = "id,city,n\n1,Oslo,2\n2,Rome,3\n" + totals + "\n,,\n";
            assertThat(outcome(text, "")).contains("data/a.csv", "line 4", "`totals: skip`");
            assertThat(read(text, "csv: {totals: skip}")).containsExactly("1|Oslo|2", "2|Rome|3");
            assertThat(read(text, "csv: {totals: keep}")).hasSize(3);
        }
        assertThat(read("id,n\n1,2\n2,3\n", "csv: {totals: skip}")).hasSize(2);
        assertThat(read("brand,n\nTotal,2\nShell,3\n", "")).hasSize(2);
    }

    @Test
    void totalsAreFoundAboveOtherRows() {
        String groups = "city,item,n\nOslo,a,2\nOslo,b,3\nOslo Total,,5\nRome,a,4\nRome 汇总,,4\nGrand Total,,9\n";
        assertThat(outcome(groups, "")).contains("line 4", "`totals: skip`");
        assertThat(read(groups, "csv: {totals: skip}")).containsExactly("Oslo|a|2", "Oslo|b|3", "Rome|a|4");
        assertThat(outcome("city;n\nOslo;1.000,5\nRome;2\nSumme;1.002,5\nSigned;\n", ""))
                .contains("line 4");
        String data = "brand,item,n\nAcme,a,2\nAcme Total,b,3\n,,5\nZeta,c,1\n,,7\n";
        assertThat(read(data, "")).hasSize(5);
        assertThat(read(data, "csv: {totals: skip}")).hasSize(5);
    }

    @Test
    void whatStandsAroundTheHeaderIsNamed() {
        String table = "id,city,n,day\n1,Oslo,2,2024-01-05\n2,Rome,3,2024-01-06\n";
        Map.of("Order,,Sale,\n", 1, "Report:,Sales,,\nDate:,2024-01-07,,\n,,,\n", 3, "By,Finance\n\n", 2)
                .forEach((above, lines) -> {
                    assertThat(read(above + table, "")).hasSize(2);
                    assertThat(read(above + table, "csv: {skip: " + lines + "}"))
                            .hasSize(2);
                });
        assertThat(outcome("7,,,\n" + table, "")).contains("line 1", "`skip`", "seems to be 1");
        assertThat(outcome(table.replace("day\n", "day\n,,kg,\n"), "")).contains("line 2", "units", "`header: true`");
        assertThat(read(table.replace("day\n", "day\nNA,Bern,NA,\n"), "")).hasSize(3);
        assertThat(read(",city,land\nx,Oslo,Norway\ny,Rome,Italy\n", "")).hasSize(2);
    }

    @Test
    void headersMayDifferInCaseSpacingAndOrder() {
        write("data/b.csv", "Order ID,Größe\n1,5\n");
        write("data/c.csv", "GRÖSSE ,order_id\n6,2\n");
        model("t: {path: data}");
        assertThat(rows()).containsExactly("1|5", "2|6");
        write("data/a.csv", "OrderId\u00A0,Gro\u0308ße\n3,7\n");
        assertThat(types(table())).containsExactly("Order ID BIGINT", "Größe BIGINT");
        model("t: {path: data, columns: {order-id: INTEGER}}");
        assertThat(types(table())).containsExactly("order-id INTEGER", "Größe BIGINT");
        assertThat(rows()).containsExactly("1|5", "2|6", "3|7");
        write("data/d.csv", "order_id,order id\n4,8\n");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/a.csv", "\"order id\"", "Rename");
        model("t: {path: data/d.csv}");
        assertThat(rows()).containsExactly("4|8");
    }

    @Test
    void readsGroupedThousands() {
        for (String text : List.of(
                "n,amount\n\"1,200\",\"1,234.5\"\n3,4\n",
                "n;amount\n1.200;1.234,5\n3;4\n",
                "n\tamount\n1.200\t1.234,5\n3\t4\n",
                "n;amount\n1\u00A0200;1\u202F234,5\n3;4\n",
                "n\tamount\n1200\t1\u00A0234,5\n3\t4\n",
                "n;amount\n1'200;1’234.5\n3;4\n")) {
            assertThat(outcome(text, "")).as(text).isEqualTo("[1200|1234.5, 3|4.0]");
        }
        assertThat(read("id,phone\n1,555 123\n", "")).containsExactly("1|555 123");
        assertThat(outcome("id,n\n1,7\n\n2,\"1,200\"\n", "")).contains("line 4 has '1,200'", "`decimal`");
    }

    @Test
    void aValueThatDoesNotFitIsFoundByItsLine() {
        String start = "Report\nid,note,amount\n1,\"two\nlines\",1.50\n\n";
        String settings = "csv: {skip: 1}, columns: {amount: 'DECIMAL(9,2)'}";
        assertThat(outcome(start + "2,,$5\n3,,4\n", settings)).contains("data/a.csv, line 6", "$5", "\"amount\"");
        assertThat(outcome(start + ",,\n2,,4\n3,,0.001\n", settings))
                .contains("data/a.csv, line 8", "0.001 has more than 2 decimals");
        assertThat(read(start + "2,,0.30000000000000004\n3,,4.500\n", settings)).contains("2|null|0.30", "3|null|4.50");
        assertThat(outcome("id,amount\n" + "1,2\n".repeat(300_000) + "1,x\n1,2\n", "columns: {amount: BIGINT}"))
                .contains("line 300002");
        assertThat(outcome("id,at\n1,\n2,01/02/2024 10:00\n", "")).contains("line 3", "`timestamp_format`");
    }

    @Test
    void namesMayBeInAnyScript() throws IOException {
        write("销售 (2024) [新]/it's \"x\"/日期=2024%2F1%2F5/一月.csv", "编号,城市\n007,杭州\n".getBytes("GBK"));
        String table = "t: {path: '销售 (2024) [新]', columns: {日期: DATE}";
        model(table + "}");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "一月.csv", "line 1", "`encoding");
        model(table + ", csv: {encoding: GBK}}");
        assertThat(types(table())).containsExactly("编号 VARCHAR", "城市 VARCHAR", "日期 DATE");
        assertThat(rows()).containsExactly("007|杭州|2024-01-05");
    }

    @Test
    void aDeclaredEncodingDoesNotGarbleUtf8() throws IOException {
        write("data/a.csv", "id,city\n1,Bern\n2,Zürich\n,\n".getBytes(StandardCharsets.ISO_8859_1));
        write("data/b.jsonl", "{\"id\":3,\"city\":\"Köln\"}\n".getBytes(StandardCharsets.ISO_8859_1));
        model("t: {path: data/a.csv}");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "line 3", "`encoding");
        model("t: {path: data/b.jsonl}");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "line 1", "`encoding");
        model("t: {path: data, csv: {encoding: ISO-8859-1}}");
        assertThat(rows()).containsExactly("1|Bern", "2|Zürich", "3|Köln");
        write("data/c.csv", "id,city\n4,Zürich\n");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/c.csv", "is UTF-8");
        write("short/a.csv", "id,brand\n1,茅台\n".getBytes("GBK"));
        model("t: {path: short, csv: {encoding: GBK}}");
        assertThat(rows()).containsExactly("1|茅台");
    }

    /** Only a cut that leaves a well-formed file may pass. */
    @Test
    void everyCutThatShowsIsRefused() throws IOException {
        String csv = "a,b,c\n1,2,\"x\"\n";
        assertCutsRefused(
                "a.csv", csv.length() + 1, (csv + ",,\"y,\nz\"").getBytes(StandardCharsets.UTF_8), csv.length() + 2);
        assertCutsRefused("a.jsonl", 9, "{\"a\":1}\n{\"a\":22}".getBytes(StandardCharsets.UTF_8));
        assertCutsRefused("a.json", 1, "[{\"a\":1},\n{\"a\":22}]".getBytes(StandardCharsets.UTF_8));
        assertCutsRefused("a.csv.gz", 9, gzip(csv));
    }

    private void assertCutsRefused(String name, int shortest, byte[] whole, Integer... wellFormed) {
        model("t: {path: " + name + "}");
        List<Integer> passed = new ArrayList<>();
        for (int length = shortest; length < whole.length; length++) {
            write(name, Arrays.copyOf(whole, length));
            try {
                table();
                passed.add(length);
            } catch (GalenaException fault) {
                assertThat(fault).hasMessageContaining(name);
            }
        }
        assertThat(passed).as(name).containsExactly(wellFormed);
    }

    @Test
    void aHalfWrittenOrDamagedFileIsRefused() throws IOException {
        assertThat(outcome("id,city\n1,Os\0\0\0\0", "")).contains("half written");
        assertThat(outcome("\0\0\0\0", "")).contains("half written");
        write("data/a.csv", "");
        write("data/b.jsonl", "{\"id\":1}\n\0\0\0\0");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/b.jsonl");
        byte[] packed = gzip("id\n" + "1\n".repeat(200_000));
        packed[packed.length - 6] ^= 1;
        write("c.csv.gz", packed);
        model("t: {path: c.csv.gz}");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "c.csv.gz");
    }
}
