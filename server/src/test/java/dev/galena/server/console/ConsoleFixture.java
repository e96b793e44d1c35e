package dev.galena.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.server.auth.Role;
import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import dev.galena.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.openqa.selenium.Keys;

/** The one server and the one browser that the console's tests share. */
final class ConsoleFixture implements AutoCloseable {
    static final int DAYS = 6;
    static final String MARKUP = "<img src=x onerror=\"document.title='run'\"><script>alert(1)</script>";
    static final String QUOTES = "x') OR ('a' = 'a\\ --";
    static final String FORMULA = "=1+1";
    static final String ODD_NAME = "the \"<b>note</b>\"";

    private static final String MODEL = Shop.MODEL.replace("cubes:", """
              notes: {path: notes.csv, columns: {noted: TIMESTAMP, note: VARCHAR, big: BIGINT}}
              balances: {path: balances.csv}
              ticks: {path: ticks.csv, columns: {ticked: TIMESTAMPTZ, weight: INTEGER}}
            zone: America/New_York
            cubes:""") + """
              notes_cube:
                from: notes n
                time: {column: n.noted, grain: hour}
                dimensions: ['n.note AS "the ""<b>note</b>\"""', n.big AS id]
                measures: {notes: count(*), big: sum(n.big)}
                merge: []
              balances_cube:
                from: balances b
                time: {column: b.day, format: yyyyMMdd}
                dimensions: [b.account]
                measures:
                  closing: {sql: sum(b.balance), over_time: last}
                merge: []
              ticks_cube:
                from: ticks t
                time: {column: t.ticked, grain: hour}
                dimensions: [t.weight]
                measures: {total: sum(t.weight)}
                merge: []
            """;

    final ServerFixture server;
    final Browser browser;
    final Path downloads;
    private final Path folder;

    ConsoleFixture() throws IOException {
        folder = Files.createTempDirectory("galena-console");
        downloads = Files.createDirectory(folder.resolve("downloads"));
        Shop shop = Shop.in(folder.resolve("shop"), DAYS);
        shop.write("galena.yaml", MODEL);
        shop.write("notes.csv", """
                noted,note,big
                2024-01-01 09:10:00,"%s",9007199254740993
                2024-01-01 09:20:00,%s,2
                2024-01-01 10:30:00,%s,4
                2024-01-01 10:40:00,,8
                2024-01-01 10:50:00,杭州,9007199254740992
                """.formatted(MARKUP.replace("\"", "\"\""), QUOTES, FORMULA));
        shop.write("balances.csv", "day,account,balance\n20240130,a,10\n20240130,b,5\n20240131,a,12\n");
        shop.write("ticks.csv", """
                ticked,weight
                2024-11-03 01:30:00-04,1
                2024-11-03 01:30:00-05,2
                2024-11-03 02:30:00-05,4
                ,8
                """);
        server = new ServerFixture(shop.synced());
        server.editUsers(users -> users.add("读者", Role.READER, ServerFixture.PASSWORD));
        browser = new Browser(downloads);
        browser.open(server.url("/"));
    }

    void logIn(String user, String password) {
        browser.type("[name=user]", user);
        browser.type("[name=password]", password, Keys.ENTER);
    }

    /** Opens a page anew, as admin. */
    void visit(String route) {
        browser.open(server.url("/#/" + route));
        ServerFixture.eventually(() -> assertThat(browser.texts("main")).isNotEmpty());
        if (!browser.texts("form.login").isEmpty()) {
            logIn("admin", ServerFixture.PASSWORD);
        }
        browser.awaitText(".masthead", "admin");
    }

    @Override
    public void close() throws IOException {
        try (server) {
            browser.close();
        }
        LocalFiles.tryDeleteTree(folder);
    }
}
