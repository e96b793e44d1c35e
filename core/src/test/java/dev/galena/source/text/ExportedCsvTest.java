package dev.galena.source.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.query.Route;
import dev.galena.source.SourceFixture;
import dev.galena.sql.ErrorCode;
import dev.galena.testing.Project;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** CSV files as reports and other programs export them, which need no setting. */
class ExportedCsvTest extends SourceFixture {
    private static final String TABLE = "id,city,n,day\n1,Oslo,2,2024-01-05\n2,Rome,3,2024-01-06\n";
    private static final String ROWS = "[1|Oslo|2|2024-01-05, 2|Rome|3|2024-01-06]";

    @Test
    void whatStandsAboveTheHeaderIsLeftOut() {
        for (String above : List.of(
                "Sales\n",
                "\uFEFFSales report,,,\r\n,,,\r\n",
                "# Exported: 2024-01-07\n# Source: ERP\n",
                "\"Sales, \"\"net\"\"\nQ1\"\n",
                "5\" pipes; valves\n",
                "Exported on Jan 7, 2024, by Finance, Oslo, Norway\n",
                "Report:,Sales,,\nDate:,2024-01-07,,\n,,,\n",
                "Report,Sales\nFrom,2024-01-01\nTo,2024-01-31\nRows,2\n\n",
                "Report,Sales,,\nExported,2024-01-07,,\n",
                "Order,,Sale,\n",
                "2024-01-07\n")) {
            assertThat(outcome(above + TABLE, "")).as(above).isEqualTo(ROWS);
            assertThat(table().schema().names()).containsExactly("id", "city", "n", "day");
        }
        assertThat(outcome("Sales, Q1\n" + TABLE.replace(',', ';'), "")).isEqualTo(ROWS);
        assertThat(outcome("sep=;\na\nb\nc\n" + TABLE.replace(',', ';'), "")).isEqualTo(ROWS);
        assertThat(outcome("a\nb\nc\nd\ne\n" + TABLE.replace(',', '\t'), "")).isEqualTo(ROWS);
        assertThat(read("Report:,Sales\ncity,n\nOslo,2\n", "")).containsExactly("Oslo|2");
        assertThat(read("Sales report\nid,city,n\n", "")).isEmpty();
        assertThat(read("Sales report\nAll regions\nSource: ERP\nid;city;n\n", ""))
                .isEmpty();
    }

    @Test
    void aTableOfTextMayHaveATitle() {
        for (String above : List.of("List of cities\n", "Cities,\n,\n", "Cities\nExported: today\n")) {
            assertThat(outcome(above + "code,name\nOSL,Oslo\n", "")).as(above).isEqualTo("[OSL|Oslo]");
        }
    }

    @Test
    void aRowThatMayBeDataIsNeverTakenForATitle() {
        for (String text : List.of(
                "7,Bern,1,2024-01-04\n" + TABLE,
                "7,,,\n" + TABLE,
                "7,Bern\n" + TABLE,
                "x,Bern,1,2024-01-04\n" + TABLE,
                "Rows,2\ncity,n\nOslo,2\n",
                "city,n\nBern,1\nKiel,4\n\n" + TABLE,
                "city,n,m\nBern,1,2\n\n" + TABLE,
                "city,n\nBern,1\n" + TABLE,
                "a,b,c\nx,y,z\n\n" + TABLE,
                "a,b,c\nrow1,x,unknown,y\nrow2,x,2,y\n",
                "Sales\n1,Oslo\n2,Rome\n",
                "Sales\nOslo,n/a\nRome,2\n",
                "Sales\nOslo,1e-05\nRome,2\n",
                ",amount\nOslo,unknown\nRome,2\nBern,3\n",
                "Sales\nOslo,(5.25)\nRome,2\n",
                "Full name,,\nAda,King,London\nAl,Khan,Leeds\n",
                "Full name\nKing, Ada\nKhan, Al\n",
                "tags\na|b\nc|d\n",
                "city,land\nrow1,Oslo,Norway\nrow2,Rome,Italy\n",
                "Q1,,Q2,\nsold,n,sold,n\n1,2,3,4\n",
                "13 Jan 2024,Oslo\n14 Jan 2024,Rome\n")) {
            assertThat(outcome(text, ""))
                    .as(text)
                    .startsWith("Cannot read data/a.csv")
                    .contains("line ");
        }
        assertThat(read("city,n\nOslo,unknown\nRome,2\n", "")).hasSize(2);
        assertThat(read("name\nAda\nAl\nBo\nCy\na|b\nc|d\n", "")).hasSize(6);
        assertThat(read("city,2024-01-05\nOslo,unknown\nRome,2\n", "csv: {header: true}"))
                .hasSize(2);
        assertThat(read("Sales,,\nid,a,b\n1,2,3\n", "csv: {skip: 0}")).hasSize(2);
    }

    @Test
    void aPlainHeaderIsNeverTakenForATitle() {
        assertThat(read(",amount\nOslo,1e-05\nRome,2\nBern,3\n", "")).hasSize(3);
        assertThat(read(",amount\nOslo,unknown\nRome,2\nBern,3\n", "csv: {nulls: [unknown]}"))
                .hasSize(3);
        assertThat(read("Question:,Answer\nwhy,because\nhow,so\n", "")).containsExactly("how|so", "why|because");
        assertThat(read("code\n12\n13\n14\nA|B\n", "")).containsExactly("12", "13", "14", "A|B");
        assertThat(read("comment\nGood\nNote: late\nfast;cheap\n", "")).hasSize(3);
    }

    @Test
    void errorsBelowATitleNameTheirLine() {
        assertThat(outcome("Sales\n\n" + TABLE + "3,Bern\n", "")).contains("line 6 has 2 fields, not 4");
        assertThat(outcome("Sales\n\n" + TABLE, "columns: {city: DATE}")).contains("line 4");
    }

    @Test
    void spacesAfterDelimitersAreLeftOut() {
        for (String text : List.of(
                TABLE.replace(",", ", "),
                TABLE.replace(",", ";   "),
                "Sales report\n" + TABLE.replace(",", ", "),
                TABLE.replace(",", ", ").replace("id, city, n, day", "id,city,n,day"),
                TABLE.replaceFirst(",city,n,day\n1,", ", city, n, day\n1, "),
                "\"id\", \"city\", \"n\", \"day\"\n1, \"Oslo\", 2, 2024-01-05\n2,\"Rome\", 3, 2024-01-06\n")) {
            assertThat(outcome(text, "")).as(text).isEqualTo(ROWS);
        }
        assertThat(read("a, b, c, d\n1,  \"x, y\", , true\n2, \" z\", NA, false\n", "csv: {nulls: ['', NA]}"))
                .containsExactly("1|x, y|null|true", "2| z|null|false");
        assertThat(read("1, Oslo\n2, Rome\n", "csv: {header: false}, columns: {id: BIGINT, city: VARCHAR}"))
                .containsExactly("1|Oslo", "2|Rome");
        assertThat(read("id, code\n" + "1, 2\n".repeat(200) + "2, x\n", "")).containsOnly("1|2", "2|x");
        assertThat(read("id, code\n1, 2\n", "columns: {code: VARCHAR}")).containsExactly("1|2");
        assertThat(read("id,city\n1, Oslo\n2,Rome\n", "")).containsExactly("1| Oslo", "2|Rome");
    }

    @Test
    void readsMonthNames() {
        Map.of(
                        "DATE|2024-01-13",
                        List.of(
                                "13 Jan 2024",
                                "13-JAN-2024",
                                "13jan2024",
                                "13. Jan. 2024",
                                "13th January, 2024",
                                "Jan 13 2024",
                                "Jan. 13, 2024",
                                "Saturday, January 13th, 2024",
                                "2024-Jan-13",
                                "2024-01-13"),
                        "DATE|2024-09-01",
                        List.of("1 Sept 2024", "Sep 1st 2024", "01/Sep/2024", " Sun 1 September 2024 "),
                        "TIMESTAMP|2024-05-01 00:05:00",
                        List.of("1 May 2024 0:05", "May 1, 2024, 12:05\u202FAM", "01MAY2024:00:05:00.000"),
                        "TIMESTAMP|2024-03-02 12:30:15.5",
                        List.of("March 2, 2024 at 12:30:15.5 pm", "2-Mar-2024 12:30:15.50"),
                        "TIMESTAMP WITH TIME ZONE|2024-12-31 21:00:00+00",
                        List.of(
                                "Tue, 31 Dec 2024 21:00:00 GMT",
                                "31/Dec/2024:16:00:00 -0500",
                                "Dec 31 2024 10:00PM GMT+01:00",
                                "31 Dec 2024 21:00Z"))
                .forEach((expected, dates) -> {
                    read("d\n\"" + String.join("\"\n\"", dates) + "\"\n", "");
                    assertThat(rows(table().scan().map(scan -> "SELECT typeof(d), d FROM (" + scan + ")")))
                            .hasSameSizeAs(dates)
                            .containsOnly(expected);
                });
    }

    @Test
    void whatIsNotClearlyADateStaysText() {
        List<String> texts = List.of("30 Feb 2024", "13-Jan-24", "Jan 2024", "1 Mayday 2024", "1 May 2024 13:00 PM");
        read("a,b,c,d,e\n" + String.join(",", texts) + "\n", "");
        assertThat(types(table())).allMatch(column -> column.endsWith("VARCHAR"));
        assertThat(read("d\n13 Jan 2024\n", "columns: {d: VARCHAR}")).containsExactly("13 Jan 2024");
        assertThat(read("d\n13-Jan-24\n", "csv: {date_format: dd-MMM-yy}")).containsExactly("2024-01-13");
        write("data/a.csv", "d\n13 Jan 2024\n30 Feb 2024\n");
        model("t: {path: data, columns: {d: DATE}}");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/a.csv, line 3");
    }

    @Test
    void aTimeColumnWithAFormatStaysText() {
        write("data/a.csv", "sold,paid\n5 Jan 2024,6 Jan 2024\n");
        model(
                "t: {path: data}\ncubes:\n  c: {from: t, time: {column: t.sold, format: d MMM yyyy}, measures: {n: count(*)}}");
        assertThat(types(table())).containsExactly("sold VARCHAR", "paid DATE");
    }

    @Test
    void aColumnThatTheModelParsesStaysText() {
        String parse = "strptime(d, '%d %b %Y')::DATE";
        String cube = "}}\ncubes: {c: {from: t, measures: {total: sum(n)}, time: ";
        try (Project parsing = new Project(project)) {
            parsing.text("a.csv", "d,paid,n\n13 Jan 2024,14 Jan 2024,1\n")
                    .view("t", "SELECT '13 Jan 2024' AS d, DATE '2024-01-14' AS paid, 1::BIGINT AS n");
            for (String rest : List.of(
                    ", computed: {dt: \"" + parse + "\"}" + cube + "dt",
                    ", computed: {e: trim(d), dt: \"try_strptime(upper(e), '%d %b %Y')::DATE\"}" + cube + "dt",
                    cube + "\"" + parse + "\"")) {
                parsing.model("tables: {t: {path: a.csv" + rest + "}}").sync();
                parsing.assertQuery(Route.SOURCE, "SELECT d, paid FROM t");
                parsing.assertQuery(Route.CUBE, "SELECT sum(n) FROM t");
            }
        }
    }

    @Test
    void aDeclaredNumberMayBeWrittenAsAccountantsDo() {
        String declared = "columns: {n: 'DECIMAL(9,2)'}";
        String text = "id|n\n1|(1,234.50)\n2|5.25-\n3|\u22127\n4|１２．５\n5|2,000.00\n";
        List<String> rows = List.of("1|-1234.50", "2|-5.25", "3|-7.00", "4|12.50", "5|2000.00");
        assertThat(read(text, declared)).isEqualTo(rows);
        assertThat(read("id;n\n1;(1.234,50)\n2;5,25-\n", declared + ", csv: {decimal: ','}"))
                .isEqualTo(rows.subList(0, 2));
        for (String unclear : List.of("(1,234)", "(-5)", "1,5-", "n/a")) {
            assertThat(outcome(text + "6|" + unclear + "\n", declared)).contains("data/a.csv, line 7");
        }
        assertThat(outcome("id;n\n1;5-\n2;1.234\n", "columns: {n: DOUBLE}")).contains("line 3", "`decimal`");
        read(text, "");
        assertThatThrownBy(() -> rows(table().scan().map(scan -> "SELECT sum(n) FROM (" + scan + ")")))
                .hasMessageContaining("Declare it as a number")
                .hasMessageNotContaining("Candidate");
    }

    @Test
    void hiveTextHasHivesNulls() {
        String text = "id\u0001name\n1\u0001\\N\n\\N\u0001a\\N\n2\u0001\n";
        assertThat(read(text, "")).containsExactly("1|null", "2|null", "null|a\\N");
        assertThat(types(table())).containsExactly("id BIGINT", "name VARCHAR");
        assertThat(read(text, "csv: {nulls: [NA]}")).contains("1|\\N");
        assertThat(read(text.replace('\u0001', ','), "")).contains("1|\\N");
    }
}
