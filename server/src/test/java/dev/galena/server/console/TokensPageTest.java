package dev.galena.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.server.testing.ServerFixture;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The pages of tokens and of the audit log. */
class TokensPageTest extends AbstractBrowserTest {
    @Test
    void makesATokenShowsItOnceAndRevokesIt() {
        console.visit("");
        browser.click(".masthead button", "admin");
        browser.click(".menu button", "Tokens");
        browser.click("button", "New token");
        browser.type("dialog [name=name]", ConsoleFixture.MARKUP, Keys.ENTER);
        browser.awaitText("dialog", "It is not shown again");
        String token = browser.texts(".secret").get(0);
        server.sendAs("Bearer " + token, "GET", "/api/session", "").expect(200);
        browser.click("dialog button", "Close");
        browser.awaitText("tbody", ConsoleFixture.MARKUP, "Active");
        assertThat(browser.texts("body").get(0)).doesNotContain(token);

        browser.click("tbody button", "Revoke");
        browser.click("dialog button", "Revoke");
        browser.awaitText("main", "No tokens");
        server.sendAs("Bearer " + token, "GET", "/api/session", "").expect(401);

        browser.click("nav a", "Audit log");
        browser.awaitText("tbody", "Token made", "Token revoked", ConsoleFixture.MARKUP);
        browser.click("option", "Token revoked");
        browser.awaitCount("tbody tr", 1);
        browser.type("[name=user]", "nobody", Keys.ENTER);
        browser.awaitText("main", "No such entries");
        assertThat(browser.url()).endsWith("#/audit-log?user=nobody&event=token_revoked");
    }

    @Test
    void aReaderIsOfferedNoAuditLog() {
        console.visit("audit-log");
        console.logOut("admin");
        console.logIn("读者", ServerFixture.PASSWORD);
        browser.awaitText("main", "Only operators can read the audit log");
        assertThat(browser.texts("nav a")).doesNotContain("Audit log");
        console.logOut("读者");
    }
}
