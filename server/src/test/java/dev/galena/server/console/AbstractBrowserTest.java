package dev.galena.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.server.testing.ServerFixture;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A test in the shared browser. It fails on any violation of the content security policy, and on any script error. */
@Tag("browser")
abstract class AbstractBrowserTest {
    ConsoleFixture console;
    ServerFixture server;
    Browser browser;

    @RegisterExtension
    final BeforeEachCallback sharedConsole = context -> {
        BrowserProcess.assumeInstalled();
        console = context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .computeIfAbsent(ConsoleFixture.class, key -> start(), ConsoleFixture.class);
        server = console.server;
        browser = console.browser;
    };

    private static ConsoleFixture start() {
        try {
            return new ConsoleFixture();
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    @AfterEach
    void leaveThePage() {
        if (browser != null) {
            browser.open(server.url("/#/nowhere"));
            assertThat(browser.takeErrors()).isEmpty();
        }
    }
}
