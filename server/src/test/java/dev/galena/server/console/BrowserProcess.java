package dev.galena.server.console;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.firefox.FirefoxDriver;
import org.openqa.selenium.firefox.FirefoxOptions;
import org.openqa.selenium.firefox.GeckoDriverService;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.remote.RemoteWebDriver;

/**
 * Headless Chromium, or Firefox with {@code -Dgalena.browser=firefox}.
 *
 * @param errors takes the page's errors since the last call. Firefox reports no failed requests.
 */
record BrowserProcess(RemoteWebDriver driver, Supplier<List<String>> errors) {
    static final boolean FIREFOX = System.getProperty("galena.browser", "").equals("firefox");

    private static final String BROWSER = FIREFOX ? "firefox-esr" : "chromium";
    private static final String DRIVER = FIREFOX ? "geckodriver" : "chromedriver";

    /** Silences warnings about DevTools bindings, which are not used. The field keeps the logger and its level alive. */
    private static final Logger SELENIUM = Logger.getLogger("org.openqa.selenium");

    /** With both programs named, Selenium neither downloads nor reports anything. */
    static BrowserProcess start(Path downloads) {
        SELENIUM.setLevel(Level.SEVERE);
        return FIREFOX ? firefox(downloads) : chromium(downloads);
    }

    private static BrowserProcess chromium(Path downloads) {
        ChromeOptions options = new ChromeOptions()
                .setBinary(program(BROWSER))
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
        ChromeDriver driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(program(DRIVER))
                        .build(),
                options);
        return new BrowserProcess(
                driver,
                () -> driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                        .filter(entry -> entry.getLevel().equals(Level.SEVERE))
                        .map(LogEntry::getMessage)
                        .toList());
    }

    private static BrowserProcess firefox(Path downloads) {
        FirefoxOptions options = new FirefoxOptions()
                .setBinary(program(BROWSER).toPath())
                .addArguments("--headless", "--width=1400", "--height=1000")
                .addPreference("intl.accept_languages", "en-US")
                .addPreference("browser.download.folderList", 2)
                .addPreference("browser.download.dir", downloads.toString())
                .addPreference("browser.download.alwaysOpenPanel", false)
                .enableBiDi();
        FirefoxDriver driver = new FirefoxDriver(
                new GeckoDriverService.Builder()
                        .usingDriverExecutable(program(DRIVER))
                        .build(),
                options);
        Queue<String> errors = new ConcurrentLinkedQueue<>();
        // Firefox can report an aborted request that the script has handled. Chromium reports only unhandled ones.
        driver.script()
                .addJavaScriptErrorHandler(error -> Optional.of(error.getText())
                        .filter(text -> !text.startsWith("AbortError"))
                        .ifPresent(errors::add));
        return new BrowserProcess(
                driver,
                () -> Stream.generate(errors::poll).takeWhile(Objects::nonNull).toList());
    }

    /** Skips the calling test where the browser is missing, unless this is CI. */
    static void assumeInstalled() {
        assumeTrue(
                System.getenv("CI") != null
                        || (find(BROWSER).isPresent() && find(DRIVER).isPresent()),
                "The browser tests need " + BROWSER + " and " + DRIVER + " on the PATH.");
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
}
