package dev.galena.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.server.testing.Workbooks;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openqa.selenium.Keys;

class SqlPageTest extends AbstractBrowserTest {
    private void run(String sql) {
        console.visit("sql?sql=" + URLEncoder.encode(sql, UTF_8));
        browser.click("button", "Run");
    }

    @Test
    void completesDrawsThePlanAndComparesWithTheSource() {
        server.runJob("drop", "{'from': '2024-01-04', 'to': '2024-01-05'}", "finished");
        try {
            console.visit("sql?sql=");
            browser.click(".editor");
            browser.actions().sendKeys("FROM orders o SELECT o.chan").perform();
            browser.awaitText(".CodeMirror-hint-active", "channel", "VARCHAR");
            browser.actions()
                    .sendKeys(Keys.TAB, ", sum(amount) WHERE dt > '2024-01-01' GROUP BY 1 ORDER BY 1")
                    .keyDown(Keys.CONTROL)
                    .sendKeys(Keys.ENTER)
                    .keyUp(Keys.CONTROL)
                    .perform();
            browser.awaitRows(
                    "[role=tabpanel]",
                    server.shop()
                            .onSource(
                                    "SELECT channel, sum(amount) FROM orders WHERE dt > '2024-01-01' GROUP BY 1 ORDER BY 1"));
            browser.awaitText(".answer", "Cube and source", "4 segments, 1 day from the source");
            browser.awaitCount(".lanes .mark[data-kind=segment]", 4);
            browser.type(".lanes", Keys.END, Keys.ARROW_LEFT, Keys.ARROW_LEFT);
            browser.awaitText(".readout", "2024-01-04 Source · not built");

            browser.click("button", "Compare with the source");
            browser.awaitText(".check-result", "The source gives the same 4 rows.", "times as long");
            browser.click("[role=tab]", "Chart");
            browser.awaitCount("canvas[width]", 1);
        } finally {
            server.runJob("sync", "{}", "finished");
        }
    }

    @Test
    void downloadsCellsThatStayTextInASpreadsheet() {
        run("SELECT note, big FROM notes WHERE noted > '2024-01-01 10:00' ORDER BY noted");
        browser.click("button", "Download CSV");
        assertThat(console.takeDownload("galena.csv"))
                .asString(UTF_8)
                .isEqualTo("\uFEFFnote,big\n'=1+1,4\n,8\n杭州,9007199254740992\n");
    }

    @Test
    void downloadsAWorkbookInWhichCodesStayText() throws IOException {
        run("SELECT code, count(*) AS n FROM visits GROUP BY 1 ORDER BY 1");
        browser.click("button", "Download Excel");
        assertThat(Workbooks.cells(console.takeDownload("galena.xlsx")))
                .containsExactly(List.of("code", "n"), List.of("00123", 12_180.0), List.of("1E5", 12_586.0));
    }

    @Test
    void chartsDatesInOrderWithASeriesForEachValue() {
        run("SELECT channel, dt, sum(amount)::INT FROM orders GROUP BY 1, 2 ORDER BY hash(channel, dt)");
        browser.click("[role=tab]", "Chart");
        browser.awaitChart(
                "data.labels",
                server.shop().onSource("SELECT DISTINCT dt FROM orders ORDER BY 1").stream()
                        .map(row -> row.get(0))
                        .toList());
        browser.awaitChart(
                "data.datasets.map(({label, data}) => [label, data.join()]).sort()",
                server.shop().onSource("""
                        SELECT channel, string_agg(total, ',' ORDER BY dt)
                        FROM (SELECT channel, dt, sum(amount)::INT AS total FROM orders GROUP BY ALL) GROUP BY 1 ORDER BY 1"""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT dt, page, count(*) AS "limit" FROM visits GROUP BY ALL HAVING page < 'p09' /* order by */ LIMIT 7 | The source has each of these 7 rows too
            SELECT * FROM (SELECT dt, page, count(*) FROM visits GROUP BY ALL LIMIT 7) ORDER BY 1, 2                 | may return any rows
            SELECT dt, page, count(*) AS n FROM visits GROUP BY ALL ORDER BY n DESC LIMIT 7                          | Rows tie in ORDER BY
            """)
    void raisesNoAlarmForRowsThatALimitLeavesOpen(String sql, String verdict) {
        run(sql);
        browser.click("button", "Compare with the source");
        browser.awaitText(".check-result", "times as long");
        // The two sides may happen to choose the same rows.
        assertThat(browser.texts(".check-result .notice:not(.bad, .warn)"))
                .singleElement()
                .asString()
                .containsAnyOf(verdict, "the same 7 rows");
    }

    @Test
    void findsARowThatTheSourceLacks() {
        assertThat(browser.<List<String>>script("""
                return import('./console/sql/comparison.js').then(({firstMissingRow}) =>
                  [[['b'], ['a']], [['a'], ['a']], [['c']]].map(rows =>
                    String(firstMissingRow({columns: [{type: 'VARCHAR'}], rows}, {rows: [['a'], ['b']]}))))""")).containsExactly("undefined", "a", "c");
    }

    @Test
    void keepsTheWholeTextWhenASelectionIsStopped() {
        String endless = "SELECT sum(hash(range)) FROM range(1000000000000)";
        console.visit("sql?sql=" + URLEncoder.encode("SELECT 42;\n" + endless, UTF_8));
        browser.awaitText(".editor", endless);
        browser.script("document.querySelector('.CodeMirror').CodeMirror.setSelection({line: 1, ch: 0}, {line: 1})");
        browser.click("button", "Run");
        browser.click("button", "Stop");
        browser.awaitText(".output", "The query was stopped.");
        browser.awaitCount(".editor :focus", 1);
        assertThat(browser.url()).contains("SELECT+42");
    }

    @Test
    void saysWhyNoCubeServedAndWhatWasWrong() {
        run("SELECT order_id, sum(amount) FROM orders GROUP BY 1");
        browser.awaitText(".answer", "No cube served this", "order_id", "change galena.yaml", "360 rows");
        console.visit("queries?tab=missed");
        browser.awaitText("[role=tabpanel]", "SELECT order_id");
        run("SELECT \"<img src=x>\" FROM orders");
        browser.awaitText("[role=alert]", "There is no such column", "<img src=x>");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            BIGINT        | [[9007199254740993]]     | [[9007199254740992]]     | different
            DECIMAL(38,2) | [[10000000000000000.01]] | [[10000000000000000.02]] | different
            DOUBLE        | [[0.30000000000000004]]  | [[0.3]]                  | same
            DOUBLE        | [[0.0],[10.5],[2.0]]     | [[2.0],[0.0],[10.5]]     | reordered
            DOUBLE        | [[0.31]]                 | [[0.3]]                  | floating
            DOUBLE        | [[0.0]]                  | [[null]]                 | different
            VARCHAR       | [["a"],["a"],["b"]]      | [["b"],["b"],["a"]]      | different
            """)
    void comparesAnswersDigitForDigit(String type, String ours, String theirs, String verdict) {
        String found = browser.script("""
                const [type, ...texts] = arguments;
                return Promise.all([import('./console/base/exact.js'), import('./console/sql/comparison.js')])
                  .then(([{parseJson}, {compareAnswers}]) =>
                    compareAnswers(...texts.map(text => ({columns: [{type}], rows: parseJson(text)}))).verdict)
                """, type, ours, theirs);
        assertThat(found).isEqualTo(verdict);
    }
}
