package dev.galena.source.text;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.engine.Session;
import dev.galena.source.SourceFixture;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Sql;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CsvTest extends SourceFixture {
    @Test
    void infersTypesAsDuckDbDoes() {
        Path file = write("data/a.csv", """
                flag,answer,clock,at,zoned,real,huge,signed,padded,day,code,nothing,text,id,,id
                true,yes,10:00:00,2024-01-01 10:00:00,2024-01-01T10:00:00Z,1e3,99999999999999999999,+5, 5,2024-01-05,007,,"a,""b",-1,x,1.125
                F,no,11:00,2024-01-01,2024-01-01 10:00:00+02,nan,1,6,6 ,2024-02-29,8,,杭州,0,y,-0.5
                """);
        model("t: {path: data}");
        try (Session session = engine.session()) {
            assertThat(table().schema().fields()).isEqualTo(session.describe("FROM " + Sql.file(file)));
        }
        assertThat(rows()).isEqualTo(rows("FROM " + Sql.file(file)));
    }

    @Test
    void aGivenDelimiterDecidesOnSpaces() {
        String text = "id, city, amount\n1, Oslo, 2.5\n2, \"Rome, Lazio\", \n";
        assertThat(read(text, "csv: {delimiter: \", \"}").toString()).contains("1|Oslo|2.5", "2|Rome, Lazio|");
        assertThat(read("id, city, n\n1,\"Rome, Lazio\",\n2, Oslo, 1,234.5\n", "csv: {delimiter: \", \"}"))
                .containsExactly("1|Rome, Lazio|null", "2|Oslo|1234.5");
        assertThat(read("id, city\n1, Oslo\n", "csv: {delimiter: \",\"}")).containsExactly("1| Oslo");
        assertThat(read("id, city\n1,Oslo\n", "")).containsExactly("1|Oslo");
    }

    @Test
    void infersFromWholeFilesAndCombinesThem() {
        write("data/a.csv", "id,amount,late\n" + "1,2,\n".repeat(30_000) + "x,2,\n");
        write("data/b.csv", " Late ,ID,AMOUNT\n2024-01-01,1,1.5\n");
        write("data/c.csv", "id,amount,late\n");
        write("data/d.csv", "");
        model("t: {path: data}");
        assertThat(types(table())).containsExactly("id VARCHAR", "amount DOUBLE", "late DATE");
        assertThat(rows(table().scan().map(scan -> "SELECT count(*), sum(amount) FROM (" + scan + ")")))
                .containsExactly("30002|60003.5");
    }

    @Test
    void theReadingChangesOnlyWhenOldBytesAreReadDifferently() {
        read("key\n1.10\n1.1\n", "");
        String reading = table().schema().require("key").reading();
        write("data/b.csv", "other;key\nx;2\n");
        assertThat(table().schema().require("key").reading()).isEqualTo(reading);
        write("data/c.csv", "key\nx\n");
        assertThat(rows(table().scan().map(scan -> "SELECT key FROM (" + scan + ")")))
                .containsExactly("1.1", "1.10", "2", "x");
        String asText = table().schema().require("key").reading();
        assertThat(asText).isNotEqualTo(reading).doesNotContain("data");
        model("t: {path: data, csv: {nulls: [x]}}");
        assertThat(table().schema().require("key").reading()).isNotEqualTo(asText);
    }

    @Test
    void aDeclaredIntegerIsNotRounded() {
        assertThat(read("id\n007\n2.0\n", "columns: {id: BIGINT}")).containsExactly("2", "7");
        write("data/b.csv", "id\n1\n1.5\n");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/b.csv", "1.5", "\"id\"");
        write("data/b.csv", "id\nn/a\n");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/b.csv", "n/a", "`nulls`");
    }

    @Test
    void readsFilesAsPeopleSaveThem() {
        for (String text : List.of(
                "id,amount\n1,1234.5\n2,3\n",
                "\uFEFFid,amount\r\n1,1234.5\r\n\r\n2,3",
                "\uFEFF\"id\",\"amount\"\r\n\"1\",\"1234.5\"\r\n\"2\",\"3\"\r\n",
                "\n\n id , amount \n1, 1234.5\n2, 3\n\n\n",
                "id,amount\r1,1234.5\r2,3\r",
                "id\tamount\n1\t1234.5\n2\t3\n",
                "id|amount\n1|1234.5\n2|3\n",
                "id;amount\n1;1234,5\n2;3\n",
                "id;amount\n1;1.234,5\n2;3\n",
                "id,amount\n1,\"1,234.5\"\n2,3\n")) {
            assertThat(read(text, "")).as(text).containsExactly("1|1234.5", "2|3.0");
            assertThat(types(table())).as(text).containsExactly("id BIGINT", "amount DOUBLE");
        }
    }

    @Test
    void asksWhatAnUnclearMarkMeans() {
        assertThat(read("id;n\n1;1,234\n", "csv: {decimal: ','}")).containsExactly("1|1.234");
        assertThat(read("id;n\n1;1,234\n", "csv: {decimal: '.'}")).containsExactly("1|1234");
        model("t: {path: data}");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/a.csv", "`decimal`");
        write("data/a.csv", "price;n\n1,5;1.234\n");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "\"n\"", "`decimal`");
        assertThat(read("id,tags\n1,\"1,5\"\n", "")).containsExactly("1|1,5");
        write("data/a.csv", "id;n\n1;1.5\n");
        model("t: {path: data, csv: {decimal: ','}, columns: {n: DOUBLE}}");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/a.csv", "\"n\"");
    }

    @Test
    void aPointAmongSemicolonsMayGroupThousands() {
        String text = "n;amount\n1.016;1.046,39 €\n997;5,00 €\n";
        assertThat(outcome(text, "")).contains("\"n\"", "line 2", "`decimal`");
        assertThat(read(text, "csv: {decimal: ','}")).containsExactly("1016|1.046,39 €", "997|5,00 €");
        assertThat(read("n;price\n1.016;2.5\n", "")).containsExactly("1.016|2.5");
        assertThat(read("n,id\n1.016,2\n", "")).containsExactly("1.016|2");
    }

    @Test
    void skipsNoLineOfData() {
        assertThat(read("id,note\n#1,a\n2,#b\n", "")).containsExactly("#1|a", "2|#b");
        for (String title : List.of("Sales report", "Sales report,,", "# exported")) {
            write("data/a.csv", title + "\nid,a,b\n1,2,3\n");
            model("t: {path: data}");
            assertThat(rows()).containsExactly("1|2|3");
            model("t: {path: data, csv: {skip: 1}}");
            assertThat(rows()).containsExactly("1|2|3");
        }
        model("t: {path: data}");
        write("data/a.csv", "1,a\n2,b\n");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "`header: false`");
        write("data/a.csv", "id,a,b\n1,2,3\n4,5\n");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/a.csv", "line 3 has 2 fields, not 3");
        write("data/a.csv", "id,a\n1,2\n3,4,5\n");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/a.csv", "line 3 has 3 fields, not 2");
        write("data/a.csv", "id,a\n1,\"cut\n2,short");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/a.csv", "line 2 opens a quote");
    }

    @Test
    void skipsNoMoreThanItIsAskedTo() {
        for (String title : List.of(
                "Report\n\n", "\"One, two\",\n", "\"A \"\"B\"\"\"\n", "5\" pipes\n", "\"Open\n", "Report\n,\n")) {
            String text = title + "id,a\n1,2\n3,\"4\"\n";
            assertThat(read(text, "csv: {skip: 1}")).as(title).containsExactly("1|2", "3|4");
            assertThat(read("\uFEFF" + text.replace("\n", "\r\n"), "csv: {skip: 1}"))
                    .as(title)
                    .containsExactly("1|2", "3|4");
        }
        assertThat(read("Report\nid,a\r\n1,2\r\n", "csv: {skip: 1}")).containsExactly("1|2");
        assertThat(read("\"Two\nlines\"\nid,a\n1,2\n", "csv: {skip: 2}")).containsExactly("1|2");
    }

    /** DuckDB's reader drops or invents rows for some of these, without an error. */
    @Test
    void noStartOfAFileLosesARow() {
        List<String> wrong = new ArrayList<>();
        for (String mark : List.of("", "\uFEFF")) {
            for (String end : List.of("\n", "\r\n")) {
                for (String above : List.of("", "$", "Title$", "\"Sales,\"$$")) {
                    for (String first : List.of("a,b", "\"a,\",b", "\"a\nc\",b", "a,\"b\nc\"")) {
                        for (boolean header : List.of(true, false)) {
                            String text = mark + (above + first + "$1,\"2\"$$3,4$").replace("$", end);
                            String settings = "csv: {header: " + header + (above.length() > 1 ? ", skip: 1}" : "}")
                                    + (header ? "" : ", columns: {a: VARCHAR, b: VARCHAR}");
                            String own = first.replaceFirst(",(?=b|\"b)", "|").replace("\"", "");
                            String expected = header ? "[1|2, 3|4]" : "[1|2, 3|4, " + own + "]";
                            String outcome = outcome(text, settings);
                            if (!outcome.equals(expected)) {
                                wrong.add((text + " " + settings + ": " + outcome)
                                        .replace("\r", "\\r")
                                        .replace("\n", "\\n"));
                            }
                        }
                    }
                }
            }
        }
        assertThat(wrong).isEmpty();
    }

    @Test
    void filesThatAreReadTogetherMayEndTheirLinesDifferently() {
        List<String> expected = new ArrayList<>();
        for (String end : List.of("\r\n", "\n", "\r", "\r\n", "\n")) {
            int id = expected.size();
            write(
                    "data/" + id + ".csv",
                    (id % 4 == 0 ? "" : "\uFEFF") + String.join(end, "id,a", id + ",x", id + ",y", ""));
            expected.addAll(List.of(id + "|x", id + "|y"));
        }
        model("t: {path: data}");
        assertThat(rows()).isEqualTo(expected);
    }

    @Test
    void readsBothWaysOfEscapingQuotes() {
        write("data/b.csv", "id,note\n2,\"a \\\"b\\\", c\"\n");
        assertThat(read("id,note\n1,\"a \"\"b\"\"\n\\\"\n", "")).containsExactly("1|a \"b\"\n\\", "2|a \"b\", c");
    }

    @Test
    void findsBackslashEscapesAnywhereAndReadsInPlace() {
        assertThat(read("\"size, \\\"in\\\"\",n\nx,2\n", "")).containsExactly("x|2");
        assertThat(table().schema().names()).containsExactly("size, \"in\"", "n");
        String start = "id,note\n" + "1,x\n".repeat(100);
        assertThat(read(start + "2,\"a \\\"\nb\"\n", "")).contains("2|a \"\nb");
        assertThat(table().files().get(0).local()).startsWith(project.resolve("data"));
        assertThat(read(start + "2,\"a \\\"b\\\"\"\r\n", "")).contains("2|a \"b\"");
        assertThat(read(start + "2,\"C:\\\\a\\\"\r\n", "")).contains("2|C:\\\\a\\");
    }

    @Test
    void anEscapedQuoteThatEndsALineDoesNotEndItsRow() {
        assertThat(read("city,note\r\nOslo,\"size 12\\\"\nred, large\"\r\nBern,x\r\n", ""))
                .containsExactlyInAnyOrder("Oslo|size 12\"\nred, large", "Bern|x");
        assertThat(read("city,note\nOslo,\"size 12\\\"\nred, large\nlast\"\nBern,x\n", ""))
                .containsExactlyInAnyOrder("Oslo|size 12\"\nred, large\nlast", "Bern|x");
    }

    @Test
    void anEscapedQuoteInALaterLineOfItsRowIsFound() {
        String start = "id,note\n" + "1,x\n".repeat(100);
        assertThat(read(start + "2,\"a\nb \\\" c\"\n", "")).contains("2|a\nb \" c");
        assertThat(read(start + "2,\"a\nb \\\" c\"\r\n", "")).contains("2|a\nb \" c");
    }

    @Test
    void aStrayQuoteIsBlamedOnItsFirstLine() {
        assertThat(outcome("id,name,n\n1,\"27\" monitor\",3\n", "")).contains("line 2 has text after a closing quote");
        assertThat(outcome("a,b,c\n" + "1,2,3\n".repeat(60) + "5\",b,\"c\n".repeat(2_000) + "x\"y\n", ""))
                .contains("line 62 opens a quote");
    }

    /** DuckDB silently finds no rows below such a header. */
    @Test
    void aHeaderWithMalformedQuotesIsRefused() {
        assertThat(read("\"Best\" sellers,\nid,n\n1,2\n", "")).containsExactly("1|2");
        assertThat(outcome("\"a\"b,c\n1,2\n", "")).contains("line 1 has text after a closing quote");
        assertThat(outcome("\"Open\nid,n\n1,2\n", "")).contains("line 1 opens a quote");
    }

    @Test
    void aCopiedLineIsLimitedInLength() {
        String start = "id,note\n" + "1,x\r\n".repeat(100);
        String note = "x\r\n".repeat(10_000);
        assertThat(read(start + "2,\"" + note + "\"\n", "")).contains("2|" + note);
        assertThat(outcome(start + "2," + "x".repeat(2_100_000), "")).contains("line 102 is longer than 2 MB");
        assertThat(outcome(start + "2,\"" + note.repeat(70), "")).contains("line 102 opens a quote");
    }

    @Test
    void readsDatesThatAreClear() {
        for (String day : List.of("2024-01-15", "2024/1/15", "15/01/2024", "1/15/2024", "15.01.2024")) {
            assertThat(read("day,at\n" + day + "," + day + " 8:30\n", ""))
                    .containsExactly("2024-01-15|2024-01-15 08:30:00");
        }
        assertThat(read("day\n20240105\n", "columns: {day: DATE}")).containsExactly("2024-01-05");
        assertThat(read("day\n01/02/2024\n", "csv: {date_format: dd/MM/yyyy}")).containsExactly("2024-02-01");
        assertThat(read("day\n01/02/2024\n", "csv: {date_format: MM/dd/yyyy}")).containsExactly("2024-01-02");
        assertThat(read("day\n01/02/2024\n", "columns: {day: VARCHAR}")).containsExactly("01/02/2024");
        assertThat(read("at\n01/02/24 10:00\n", "csv: {timestamp_format: 'dd/MM/yy HH:mm'}"))
                .containsExactly("2024-02-01 10:00:00");
    }

    @Test
    void refusesDatesThatAreNot() {
        model("t: {path: data}");
        for (String days : List.of("01/02/2024", "01-02-03", "13/01/2024\n01/13/2024", "2024-01-01\n13/01/2024")) {
            write("data/a.csv", "day\n" + days + "\n");
            assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/a.csv", "`date_format`");
        }
        write("data/a.csv", "day\n13/01/2024\n");
        write("data/b.csv", "day\n01/13/2024\n");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/a.csv", "data/b.csv", "`date_format`");
        model("t: {path: data, csv: {date_format: dd/MM/yyyy}}");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/b.csv", "`date_format`");
    }

    @Test
    void readsHiveText() {
        write("data/dt=2024-01-01/000000_0", "1\u0001\"a\n\\N\u0001\\N\n");
        write("data/dt=2024-01-02/000000_0", "\u0001\n");
        model("t: {path: data, format: csv, columns: {id: BIGINT, name: VARCHAR},"
                + " csv: {header: false, delimiter: \"\\x01\", nulls: ['\\N']}}");
        assertThat(rows()).containsExactly("1|\"a|2024-01-01", "null|null|2024-01-01", "null||2024-01-02");
    }

    @Test
    void aFolderOverridesAField() {
        write("data/dt=2024-01-01/a.csv", "dt,id\nx,1\n");
        write("data/dt=2024-01-02/a.csv", "dt,id\ny,2\n");
        model("t: {path: data}");
        assertThat(rows()).containsExactly("2024-01-01|1", "2024-01-02|2");
    }

    @Test
    void transcodesADeclaredEncodingAndGuessesNone() throws IOException {
        for (String encoding : List.of("GB18030", "UTF-16", "UTF-16LE")) {
            write("data/a.csv", "id,城市\n1,杭州\n".getBytes(encoding));
            model("t: {path: data}");
            assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/a.csv", "encoding");
            model("t: {path: data, csv: {encoding: " + encoding + "}}");
            assertThat(rows()).containsExactly("1|杭州");
        }
        Path copy = table().files().get(0).local();
        Files.delete(copy);
        assertThat(rows()).containsExactly("1|杭州");
        write("data/a.csv", "id,城市\n2,上海\n".getBytes(StandardCharsets.UTF_16LE));
        assertThat(rows()).containsExactly("2|上海");
        assertThat(copy).doesNotExist();
        write("data/a.csv", new byte[] {'a', '\n', (byte) 0x81});
        model("t: {path: data, csv: {encoding: GB18030}}");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/a.csv", "GB18030");
        write("data/a.csv", ("a\n" + "plain\n".repeat(100_000) + "é\n").getBytes(StandardCharsets.ISO_8859_1));
        model("t: {path: data}");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/a.csv", "100002", "encoding");
    }

    @Test
    void aTruncatedArchiveIsNeverASmallerTable() throws IOException {
        byte[] whole =
                gzip(IntStream.range(0, 100_000).mapToObj(id -> id + "\n").collect(Collectors.joining("", "id\n", "")));
        write("data/a.csv.gz", whole);
        model("t: {path: data}");
        assertThat(rows(table().scan().map(scan -> "SELECT count(*) FROM (" + scan + ")")))
                .containsExactly("100000");
        for (int length : new int[] {1, 10, 500, whole.length - 5000, whole.length - 9, whole.length - 1}) {
            write("data/a.csv.gz", Arrays.copyOf(whole, length));
            assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/a.csv.gz");
        }
    }
}
