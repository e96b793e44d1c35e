package dev.galena.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.server.auth.Role;
import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import dev.galena.storage.LocalFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.openqa.selenium.Keys;

/** The one server and the one browser that the console's tests share. */
final class ConsoleFixture implements AutoCloseable {
    static final int DAYS = 6;
    static final String MARKUP = "<img src=x onerror=\"document.title='run'\"><script>alert(1)</script>";
    static final String QUOTES = "x') OR ('a' = 'a\\ --";
    static final String FORMULA = "=1+1";
    static final String ODD_NAME = "the \"<b>note</b>\"";

    static final String LONG = "https://shop.example/" + "a/".repeat(100) + "%s" + "/b".repeat(100);

    private static final String MODEL = Shop.MODEL.replace("cubes:", """
              notes: {path: notes.csv, columns: {noted: TIMESTAMP, note: VARCHAR, big: BIGINT}}
              balances: {path: balances.csv}
              ticks: {path: ticks.csv, columns: {ticked: TIMESTAMPTZ, weight: INTEGER}}
              visits: {path: visits.parquet}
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
              visits_cube:
                from: visits v
                time: v.dt
                dimensions: [v.page, v.label, v.code]
                measures:
                  visits: count(*)
                  paid: {sql: sum(v.amount), description: What they paid, format: integer}
                  people: count(DISTINCT v.person)
                  mean: paid / visits
                  paid_ytd: {of: paid, to_date: year}
                cuboids: all
                merge: [year]
            """;

    /** A visit to each of 60 pages on each day up to 2024-02-10. Page p07 earns much more in January 2024. */
    private static final String VISITS = """
            SELECT dt, printf('p%%02d', page) AS page,
                ['%1$s', '%2$s', NULL, 'NULL', ' ', '', 'Others'][page %% 7 + 1] AS label,
                ['00123', '1E5'][page %% 2 + 1] AS code, (page * 31 + day) %% (200 + day) AS person,
                page * (1 + day %% 5) + CASE WHEN page = 7 AND dt BETWEEN '2024-01-01' AND '2024-01-31' THEN 900 ELSE 0 END AS amount
            FROM (SELECT day, DATE '2023-01-01' + day::INT AS dt FROM range(406) t(day)), range(60) u(page),
                LATERAL range(1 + (page = 3)::INT)""".formatted(LONG.formatted("first"), LONG.formatted("second"));

    final ServerFixture server;
    final Browser browser;
    private final Path downloads;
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
        shop.onSource("COPY (" + VISITS + ") TO '" + shop.folder().resolve("visits.parquet") + "' (RETURN_FILES)");
        server = new ServerFixture(shop.synced());
        server.editUsers(users -> users.add("读者", Role.READER, ServerFixture.PASSWORD));
        browser = new Browser(downloads);
        browser.open(server.url("/"));
    }

    /** What plain DuckDB answers on the table {@code visits}. */
    List<List<String>> onVisits(String sql) {
        return server.shop()
                .onSource("WITH visits AS (FROM '" + server.shop().folder().resolve("visits.parquet") + "') " + sql);
    }

    /** The rows of a table on the page, once the cube has served them, with numbers as DuckDB writes them. */
    void assertFromCube(String table, List<List<String>> expected) {
        ServerFixture.eventually(() -> {
            assertThat(browser.texts("[aria-busy=true], .loading")).isEmpty();
            assertThat(browser.rows(table))
                    .map(row -> row.stream()
                            .map(cell -> cell.replaceAll("(?<=\\d),(?=\\d{3})", ""))
                            .toList())
                    .isEqualTo(expected);
        });
        assertThat(browser.texts(".result .facts .badge")).containsExactly("Cube");
    }

    /** Waits for a download, and removes it so that the next one gets the same name. */
    byte[] takeDownload(String name) {
        Path file = downloads.resolve(name);
        ServerFixture.eventually(() -> assertThat(file).exists().isNotEmptyFile());
        try {
            byte[] content = Files.readAllBytes(file);
            Files.delete(file);
            return content;
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    void logOut(String user) {
        browser.click(".masthead button", user);
        browser.click(".menu button", "Log out");
        browser.awaitText("form", "Password");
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
