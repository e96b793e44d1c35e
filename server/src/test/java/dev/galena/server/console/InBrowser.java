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
abstract class InBrowser {
    Site site;
    ServerFixture served;
    Browser browser;

    @RegisterExtension
    final BeforeEachCallback sharedSite = context -> {
        Browser.assumeInstalled();
        site = context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .computeIfAbsent(Site.class, key -> start(), Site.class);
        served = site.served;
        browser = site.browser;
    };

    private static Site start() {
        try {
            return new Site();
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    @AfterEach
    void leaveThePage() {
        if (browser != null) {
            browser.open(served.url("/#/nowhere"));
            assertThat(browser.takeErrors()).isEmpty();
        }
    }
}
