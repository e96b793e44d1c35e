package dev.galena.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.server.auth.Role;
import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

class LoginPageTest extends AbstractBrowserTest {
    private long fetch(String method, String path) {
        return browser.<Long>script(
                "return fetch(arguments[1], {method: arguments[0], headers: {'X-Requested-With': 'test'}}).then(r => r.status)",
                method,
                path);
    }

    @Test
    void twoServersOnOneHostKeepTheirOwnSessions(@TempDir Path folder) {
        console.visit("");
        try (ServerFixture second = new ServerFixture(Shop.in(folder, 0))) {
            browser.open(second.url("/#/nowhere"));
            console.logIn("admin", ServerFixture.PASSWORD);
            console.logOut("admin");
            browser.open(server.url("/"));
        }
        browser.awaitText(".masthead", "admin");
    }

    @Test
    void logsOutAndInAgainOnThePageThatWasAskedFor() {
        console.visit("cubes/notes_cube");
        assertThat(browser.<String>script("return document.cookie + JSON.stringify(localStorage)"))
                .doesNotContain("session", "token");
        console.logOut("admin");
        assertThat(fetch("GET", "api/cubes")).isEqualTo(401);
        assertThat(browser.texts("body").get(0)).doesNotContain("notes_cube");

        console.logIn("admin", "wrong");
        browser.awaitText("[role=alert]", "The user name or password is wrong.");
        browser.actions().sendKeys(ServerFixture.PASSWORD, Keys.ENTER).perform();
        browser.awaitText("main", "notes_cube", "Up to date", "2024-01-01 10:59");

        assertThat(fetch("DELETE", "api/session")).isEqualTo(204);
        browser.awaitText("form", "Your session has ended");
    }

    @Test
    void offersAReaderNothingThatOnlyOperatorsMayDo() {
        console.visit("cubes/notes_cube");
        browser.awaitText("main", "Sync", "Build", "Merge", "Audit", "Drop");
        console.logOut("admin");
        console.logIn("读者", ServerFixture.PASSWORD);
        browser.awaitText("main", "Timeline", "Fresh");
        assertThat(browser.texts("button")).doesNotContain("Sync", "Build", "Merge", "Audit", "Drop");
        console.logOut("读者");
    }

    @Test
    void followsAChangeOfRole() {
        console.visit("cubes/notes_cube");
        console.logOut("admin");
        console.logIn("读者", ServerFixture.PASSWORD);
        browser.awaitText("main", "Timeline", "Fresh");
        try {
            server.editUsers(users -> users.setRole("读者", Role.OPERATOR));
            browser.awaitText(".toolbar", "Build", "Seal");
        } finally {
            server.editUsers(users -> users.setRole("读者", Role.READER));
        }
        browser.reload();
        ServerFixture.eventually(() ->
                assertThat(browser.texts("main button")).contains("Segments").doesNotContain("Build"));
        console.logOut("读者");
    }

    @Test
    void showsEveryPageInChineseAndInTheDark() {
        console.visit("");
        browser.click(".masthead button", "Theme");
        browser.click(".menu button", "Dark");
        browser.click(".masthead button", "中文");
        try {
            browser.awaitText("main", "概览", "命中率", "balances_cube");
            Map.of(
                            "cubes/sales_cube?tab=model",
                            "事实表",
                            "cubes/notes_cube?tab=cuboids",
                            "仅总计",
                            "cubes/notes_cube?tab=history",
                            "变更前后的合计",
                            "cubes/absent",
                            "Cube 不存在",
                            "explore?cube=notes_cube",
                            "总计",
                            "sql",
                            "运行一条语句",
                            "jobs?status=running",
                            "没有处于该状态的任务",
                            "tokens",
                            "新建令牌",
                            "audit-log",
                            "审计日志",
                            "queries",
                            "慢查询")
                    .forEach((route, text) -> {
                        console.visit(route);
                        browser.awaitText("main", text);
                        browser.awaitCount(".loading", 0);
                    });
            assertThat(browser.element("html").getCssValue("color-scheme")).isEqualTo("dark");
        } finally {
            browser.click(".masthead button", "English");
            browser.awaitText("nav", "Overview");
        }
    }

    @Test
    void refusesToTurnAStringIntoMarkup() {
        console.visit("nowhere");
        String outcome = browser.script(
                "try { document.querySelector('main').innerHTML = '<b>bold</b>' } catch (e) { return e.name }");
        assertThat(outcome).isEqualTo("TypeError");
        ServerFixture.eventually(() ->
                assertThat(browser.takeErrors()).singleElement().asString().containsIgnoringCase("trusted"));
    }
}
