package dev.galena.server.console;

import static dev.galena.server.testing.ServerFixture.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

class SqlEditorPageTest extends AbstractBrowserTest {
    private static final String EDITOR = "document.querySelector('.CodeMirror').CodeMirror";

    private void open(String sql) {
        console.visit("sql?sql=" + URLEncoder.encode(sql, UTF_8));
        browser.awaitCount(".CodeMirror", 1);
    }

    private void awaitEditor(String text) {
        eventually(() -> assertThat(browser.<String>script("return " + EDITOR + ".getValue()"))
                .isEqualTo(text));
    }

    @Test
    void marksASyntaxErrorWhereTheEditorHasIt() {
        open("SELECT 1;\n\n/* 😀 */ SELECT '杭州',\u3000a b oops FROM orders");
        browser.awaitText(".editor", "oops");
        browser.script(EDITOR + ".setSelection({line: 2, ch: 9}, {line: 2})");
        browser.click("button", "Run");
        browser.awaitText("[role=alert]", "at line 3, column 26");
        assertThat(browser.texts(".syntax-error")).containsExactly("oops");
        browser.script(EDITOR + ".replaceRange(' ', {line: 0, ch: 0})");
        browser.awaitCount(".syntax-error, .error-line", 0);
    }

    @Test
    void enterTakesOnlyACompletionThatWasChosen() {
        open("");
        browser.click(".editor");
        browser.actions().sendKeys("from orders group by day").perform();
        browser.awaitText(".CodeMirror-hints.unchosen", "dayofweek(");
        browser.actions().sendKeys(Keys.ENTER, "dayof").perform();
        browser.awaitText(".CodeMirror-hints", "dayofweek(");
        browser.actions().sendKeys(Keys.ARROW_DOWN, Keys.ENTER).perform();
        awaitEditor("from orders group by day\ndayofweek(");
    }

    @Test
    void opensALoggedStatementWithItsValues() {
        String sql = "SELECT order_id % 2 AS odd, count(*) FROM orders WHERE channel = ? GROUP BY 1 ORDER BY 1";
        server.post("/api/query", Map.of("sql", sql, "params", List.of("web"))).expect(200);
        console.visit("queries?tab=missed");
        browser.awaitText("[role=tabpanel]", "AS odd");
        browser.script("[...document.querySelectorAll('a.shape')].find(link => link.text.includes('AS odd')).click()");
        browser.click("button", "Run");
        browser.awaitRows("[role=tabpanel]", server.shop().onSource(sql.replace("?", "'web'")));
    }

    @Test
    void keepsTheResultAndADownloadWhateverComesNext() {
        open("SELECT 'kept' AS a, max(hash(range)) > 0 AS b FROM range(100000000)");
        browser.click("button", "Run");
        browser.awaitText("[role=tabpanel]", "kept");
        browser.click(".masthead button", "中文");
        try {
            browser.awaitText(".answer", "执行计划", "kept");
        } finally {
            browser.click(".masthead button", "English");
        }
        browser.awaitText(".answer", "Plan", "kept");
        browser.script(EDITOR + """
                .setValue('SELECT 43');
                ['Download CSV', 'Run'].forEach(text =>
                  [...document.querySelectorAll('button')].find(button => button.textContent === text).click())""");
        browser.awaitRows("[role=tabpanel]", List.of(List.of("43")));
        assertThat(console.takeDownload("galena.csv")).asString(UTF_8).isEqualTo("\uFEFFa,b\nkept,true\n");
    }
}
