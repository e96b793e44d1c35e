package dev.galena.server.console;

import static dev.galena.server.testing.ServerFixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.remote.RemoteWebDriver;

/** The browser. Each step waits until the page allows it. */
final class Browser implements AutoCloseable {
    /** A script's expression for the page's chart, if it has been drawn. */
    static final String CHART = "globalThis.Chart?.getChart(document.querySelector('canvas'))";

    private final BrowserProcess process;
    private final RemoteWebDriver driver;

    Browser(Path downloads) {
        process = BrowserProcess.start(downloads);
        driver = process.driver();
    }

    void open(String url) {
        driver.get(url);
    }

    String url() {
        return driver.getCurrentUrl();
    }

    void reload() {
        driver.navigate().refresh();
    }

    void back() {
        driver.navigate().back();
    }

    @SuppressWarnings("unchecked")
    <T> T script(String body, Object... arguments) {
        return (T) driver.executeScript(body, arguments);
    }

    /** The text of each element, with its white space made single. */
    List<String> texts(String selector) {
        return script(
                "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText.replace(/\\s+/g, ' ').trim())",
                selector);
    }

    List<List<String>> rows(String table) {
        return script(
                "return [...document.querySelectorAll(arguments[0] + ' tbody tr')]"
                        + ".map(row => [...row.cells].map(cell => cell.textContent))",
                table);
    }

    void awaitText(String selector, String... parts) {
        eventually(() ->
                assertThat(String.join("\n", texts(selector))).as(selector).contains(parts));
    }

    void awaitCount(String selector, int count) {
        eventually(() -> assertThat(texts(selector)).as(selector).hasSize(count));
    }

    void awaitRows(String table, List<List<String>> rows) {
        eventually(() -> assertThat(rows(table)).isEqualTo(rows));
    }

    /** Waits until an expression over the chart, such as {@code data.labels}, has this value. */
    void awaitChart(String expression, List<?> expected) {
        eventually(() -> assertThat(this.<Object>script("return " + CHART + "?." + expression))
                .isEqualTo(expected));
    }

    /** Clicks the first element that has exactly this text, once it is enabled. */
    void click(String selector, String text) {
        attempt(() -> {
            WebElement element = script(
                    "return [...document.querySelectorAll(arguments[0])]"
                            + ".find(e => e.textContent === arguments[1] && !e.disabled && !e.ariaDisabled)",
                    selector,
                    text);
            assertThat(element)
                    .as(() -> selector + " " + text + " in " + texts("body"))
                    .isNotNull();
            element.click();
        });
    }

    void click(String selector) {
        attempt(() -> element(selector).click());
    }

    void type(String selector, CharSequence... keys) {
        attempt(() -> element(selector).sendKeys(keys));
    }

    WebElement element(String selector) {
        return driver.findElement(By.cssSelector(selector));
    }

    /** The pointer, and the keys for whatever has the focus. */
    Actions actions() {
        return new Actions(driver, Duration.ZERO);
    }

    private static void attempt(Runnable step) {
        eventually(() -> {
            try {
                step.run();
            } catch (WebDriverException notYet) {
                throw new AssertionError(notYet);
            }
        });
    }

    /**
     * Policy violations, uncaught errors and missing files since the last call. The API's refusals are none of these.
     */
    List<String> takeErrors() {
        return process.errors().get().stream()
                .filter(message -> !message.matches("\\S+/api/\\S+ - Failed to load resource: .* status of 4.*"))
                .toList();
    }

    @Override
    public void close() {
        driver.quit();
    }
}
