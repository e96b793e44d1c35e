package dev.galena.server.console;

import static dev.galena.server.testing.ServerFixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium. Each step waits until the page allows it. */
final class Browser implements AutoCloseable {
    /**
     * Silences warnings about DevTools bindings, which are not used. The field keeps the logger and its level alive.
     */
    private static final Logger SELENIUM = Logger.getLogger("org.openqa.selenium");

    private final ChromeDriver driver;

    Browser(Path downloads) {
        SELENIUM.setLevel(Level.SEVERE);
        ChromeOptions options = new ChromeOptions()
                .setBinary(program("chromium"))
                .addArguments(
                        "--headless",
                        "--window-size=1400,1000",
                        "--lang=en-US",
                        "--disable-gpu",
                        "--disable-quic",
                        "--disable-dev-shm-usage",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync")
                .setExperimentalOption(
                        "prefs",
                        Map.of("download.default_directory", downloads.toString(), "intl.accept_languages", "en-US"));
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        // With both programs named, Selenium neither downloads nor reports anything.
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(program("chromedriver"))
                        .build(),
                options);
    }

    /** Skips the calling test where Chromium is missing, unless this is CI. */
    static void assumeInstalled() {
        assumeTrue(
                System.getenv("CI") != null
                        || (find("chromium").isPresent() && find("chromedriver").isPresent()),
                "The browser tests need chromium and chromedriver on the PATH.");
    }

    private static Optional<File> find(String name) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> new File(folder, name))
                .filter(File::canExecute)
                .findFirst();
    }

    private static File program(String name) {
        return find(name).orElseThrow(() -> new AssertionError(name + " is not on the PATH."));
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

    /** Clicks the first element that has exactly this text, once it is enabled. */
    void click(String selector, String text) {
        attempt(() -> {
            WebElement element = script(
                    "return [...document.querySelectorAll(arguments[0])]"
                            + ".find(e => e.textContent === arguments[1] && !e.disabled)",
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
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .filter(entry -> entry.getLevel().equals(Level.SEVERE))
                .map(LogEntry::getMessage)
                .filter(message -> !message.matches("\\S+/api/\\S+ - Failed to load resource: .* status of 4.*"))
                .toList();
    }

    @Override
    public void close() {
        driver.quit();
    }
}
