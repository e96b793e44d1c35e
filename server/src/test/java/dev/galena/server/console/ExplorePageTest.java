package dev.galena.server.console;

import static dev.galena.server.testing.ServerFixture.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.server.testing.ServerFixture;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

class ExplorePageTest extends AbstractBrowserTest {
    private static final String NOTES = "explore?cube=notes_cube&measure=notes&measure=big&grain=hour";

    /** The pivot has plain DuckDB's rows, total first, and the cube gave them. */
    private void assertBuyers(String by, String where) {
        List<List<String>> expected = server.shop().onSource("""
                SELECT coalesce(%1$s::VARCHAR, 'Total'), count(*), count(DISTINCT user_id)
                FROM orders JOIN regions USING (region_id) WHERE %2$s
                GROUP BY ROLLUP (%1$s) ORDER BY %1$s NULLS FIRST""".formatted(by, where));
        assertFromCube(expected);
    }

    private void assertFromCube(List<List<String>> rows) {
        browser.awaitCount("[aria-busy=true]", 0);
        browser.awaitRows(".pivot", rows);
        assertThat(browser.texts(".result .facts .badge")).containsExactly("Cube");
    }

    private void drill(String member, String by) {
        browser.click(".member", member);
        browser.click(".menu button", by);
    }

    @Test
    void drillsDownAndRollsUp() {
        console.visit("explore?cube=sales_cube");
        browser.click("[aria-label='Remove dt']");
        browser.click("[aria-label='Add a dimension to the rows']");
        browser.click(".menu button", "province");
        browser.click(".checks label", "gmv");
        assertBuyers("province", "true");

        browser.click(".member", "浙江");
        browser.actions().sendKeys(Keys.ENTER).perform();
        assertBuyers("city", "province = '浙江'");
        drill("宁波", "dt · Day");
        assertBuyers("dt", "city = '宁波'");
        drill("2024-01-02", "channel");
        assertBuyers("channel", "city = '宁波' AND dt = '2024-01-02'");

        browser.reload();
        assertBuyers("channel", "city = '宁波' AND dt = '2024-01-02'");
        browser.click("button", "Roll up");
        assertBuyers("dt", "city = '宁波'");
        browser.click(".trail button", "All data");
        assertBuyers("province", "true");
        browser.back();
        assertBuyers("dt", "city = '宁波'");
    }

    @Test
    void keepsHostileValuesAsText() {
        console.visit(NOTES + "&row=" + URLEncoder.encode(ConsoleFixture.ODD_NAME, UTF_8));
        assertFromCube(List.of(
                List.of("Total", "5", "18,014,398,509,481,999"),
                List.of(ConsoleFixture.MARKUP, "1", "9,007,199,254,740,993"),
                List.of(ConsoleFixture.FORMULA, "1", "4"),
                List.of(ConsoleFixture.QUOTES, "1", "2"),
                List.of("杭州", "1", "9,007,199,254,740,992"),
                List.of("NULL", "1", "8")));
        String tooltip = "return globalThis.Chart?.getChart(document.querySelector('canvas'))?.tooltip.title";
        eventually(() -> {
            browser.actions()
                    .moveToElement(browser.element("canvas"), -340, 0)
                    .moveByOffset(-2, 0)
                    .perform();
            assertThat(browser.<List<String>>script(tooltip)).containsExactly(ConsoleFixture.MARKUP);
        });

        Map.of(ConsoleFixture.MARKUP, "9007199254740993", ConsoleFixture.QUOTES, "2", "NULL", "8")
                .forEach((member, id) -> {
                    drill(member, "id");
                    eventually(() -> assertThat(browser.texts(".member")).containsExactly(id));
                    browser.awaitText(".trail", ConsoleFixture.ODD_NAME + " " + member);
                    assertThat(browser.texts("main img, main script, main b")).isEmpty();
                    browser.click("button", "Roll up");
                });
        assertThat(browser.<String>script("return document.title")).isEqualTo("Explore · Galena");
    }

    @Test
    void leavesOutChosenMembersButNotNull() {
        console.visit(NOTES);
        browser.click("[aria-label='Add a filter']");
        browser.click(".menu button", ConsoleFixture.ODD_NAME);
        browser.click("dialog bdi", ConsoleFixture.MARKUP);
        browser.click("dialog bdi", "杭州");
        browser.click("dialog option", "Leave out");
        browser.click("dialog button", "Apply");
        assertFromCube(List.of(List.of("Total", "3", "14")));
    }

    @Test
    void isServedByTheCubeAtEveryGrain() {
        console.visit("explore?cube=notes_cube&measure=notes&row=noted&grain=year");
        String member = "2024";
        for (List<String> step : List.of(
                List.of("Quarter", "2024 Q1"),
                List.of("Month", "2024-01"),
                List.of("Week", "Week of 2024-01-01"),
                List.of("Day", "2024-01-01"))) {
            drill(member, "noted · " + step.get(0));
            member = step.get(1);
            assertFromCube(List.of(List.of("Total", "5"), List.of(member, "5")));
        }
        drill(member, "noted · Hour");
        drill("2024-01-01 09:00", "id");
        assertFromCube(List.of(List.of("Total", "2"), List.of("2", "1"), List.of("9007199254740993", "1")));
    }

    @Test
    void keepsBothHalvesOfARepeatedHour() {
        console.visit("explore?cube=ticks_cube&measure=total&row=ticked&grain=hour");
        browser.awaitText(".result", "Rows without a time are only in the table.");
        eventually(() -> assertThat(browser.<List<String>>script(
                        "return globalThis.Chart?.getChart(document.querySelector('canvas'))?.data.labels"))
                .containsExactly("2024-11-03 01:00", "2024-11-03 02:00"));
        browser.actions()
                .moveToElement(browser.element("canvas"), -200, 0)
                .click()
                .perform();
        assertFromCube(List.of(List.of("Total", "3"), List.of("1", "1"), List.of("2", "2")));

        console.visit("explore?cube=ticks_cube&measure=total&from=2024-11-03T01:00");
        assertFromCube(List.of(List.of("Total", "7")));
    }

    @Test
    void takesTotalsOfABalanceFromSql() {
        console.visit("explore?cube=balances_cube&measure=closing&row=account&column=day&grain=day&from=2024-01-30");
        browser.click("button.sort", "closing");
        browser.click("[aria-sort=descending] button");
        assertFromCube(List.of(
                List.of("Total", "12", "15", "12"), List.of("b", "5", "5", ""), List.of("a", "12", "10", "12")));
    }

    @Test
    void undoesATypedDateInOneStepAndNamesABackwardsRange() {
        console.visit("explore?cube=sales_cube&measure=orders&to=2024-01-05");
        assertFromCube(List.of(List.of("Total", "240")));
        browser.script("""
                const field = document.querySelector('.shelves > .range [name=from]');
                field.focus();
                for (const value of ['0002-01-01', '2024-01-01', '2024-01-02', '0002-01-20', '2024-01-20']) {
                  field.value = value;
                  field.dispatchEvent(new Event('change'));
                }""");
        browser.awaitText(".result", "The end lies before the start.");
        browser.back();
        assertFromCube(List.of(List.of("Total", "240")));
        assertThat(browser.url()).doesNotContain("from=");
    }

    @Test
    void savesAViewOnTheServerForEveryone() {
        console.visit("explore?cube=sales_cube&row=city&measure=orders&measure=buyers");
        browser.click("button", "Save this view");
        browser.type("dialog [name=name]", ConsoleFixture.MARKUP, Keys.ENTER);
        browser.awaitText(".toast", "Saved");

        console.logOut("admin");
        browser.open(server.url("/#/explore?cube=notes_cube"));
        console.logIn("读者", ServerFixture.PASSWORD);
        browser.click("button", "Saved views");
        browser.awaitText("dialog", "sales_cube · admin");
        assertThat(browser.texts("dialog button")).containsExactly("Close");
        browser.click("dialog a", ConsoleFixture.MARKUP);
        assertBuyers("city", "true");
        console.logOut("读者");

        console.visit("explore");
        browser.click("button", "Saved views");
        browser.click("dialog td button", "Delete");
        browser.click("dialog .danger", "Delete");
        browser.awaitText("dialog", "No view is saved yet");
    }

    @Test
    void warnsOfALinkThatLostAFilter() {
        console.visit(NOTES + "&filter=%7B%22dimension%22:%22id%22,%22memb");
        browser.awaitText("main", "Part of this link was left out");
    }
}
