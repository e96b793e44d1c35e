package dev.galena.server.console;

import static dev.galena.server.testing.ServerFixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How Explore shows dimensions with many members, and members that look alike. */
class TopMembersPageTest extends AbstractBrowserTest {
    private static final String VISITS = "explore?cube=visits_cube&";
    private static final String NAMES = "data.datasets.map(series => series.label)";

    @Test
    void drawsEveryDayWithTheColumnsOfTheTable() {
        console.visit(VISITS + "row=dt&column=page&grain=day&measure=paid");
        List<String> top = List.of("p59", "p58", "p57", "p56", "p55", "p54", "p53", "p52", "Others");
        browser.awaitChart(NAMES, top);
        browser.awaitChart(
                "data.datasets.map(series => series.data.filter(Boolean).length)", Collections.nCopies(9, 406L));
        assertThat(browser.texts(".pivot .group")).hasSize(10).endsWith(top.toArray(String[]::new));
        assertThat(browser.texts(".result .notice")).isEmpty();
        assertThat(browser.texts(".result .facts .badge")).containsExactly("Cube");
    }

    @Test
    void choosesTheTopByAnyMeasureAndCountsTheRestInSql() {
        console.visit(VISITS + "row=page&measure=people&measure=visits&from=2024-01-01");
        browser.click("[name=top] option", "Top 3");
        browser.click("[name=rank] option", "paid");
        console.assertFromCube(".pivot", console.onVisits("""
                SELECT coalesce(name, 'Total'), count(DISTINCT person), count(*)
                FROM (SELECT CASE WHEN page IN ('p07', 'p59', 'p58') THEN page ELSE 'Others' END AS name, * FROM visits)
                WHERE dt >= '2024-01-01' GROUP BY ROLLUP (name) ORDER BY name IS NOT NULL, name = 'Others', sum(amount) DESC"""));
        browser.click(".member", "Others");
        browser.click(".menu button", "Show only these");
        eventually(() -> assertThat(browser.texts(".member")).containsExactly("p57", "p56", "p55", "Others"));
        browser.awaitText(".chip", "page ≠ p07 p59 p58");
    }

    @Test
    void dropsNoPeriodOfTime() {
        console.visit(VISITS + "row=code&column=dt&grain=day&measure=visits");
        browser.awaitChart(NAMES, List.of("00123", "1E5"));
        browser.awaitChart("data.labels.filter((day, at) => at % 405 === 0)", List.of("2023-01-01", "2024-02-10"));
        browser.click(".pivot button", "Later");
        browser.awaitText(".pivot", "Periods 61 to 120 of 406", "2023-03-02");
    }

    @Test
    void tellsApartValuesThatLookAlike() {
        console.visit(VISITS + "row=code&column=label&measure=visits");
        browser.awaitCount(".pivot .group", 8);
        eventually(() -> assertThat(browser.<List<String>>script("return " + Browser.CHART + "?." + NAMES))
                .hasSize(7)
                .contains("NULL", "\"NULL\"", "\"␣\"", "(empty)", "\"Others\"")
                .anyMatch(label -> label.contains("first"))
                .anyMatch(label -> label.contains("second")));
        assertThat(browser.<List<String>>script("const chart = " + Browser.CHART + """
                ; return chart.data.datasets.map((series, datasetIndex) =>
                  chart.options.plugins.tooltip.callbacks.label({datasetIndex, dataIndex: 0}).split(': ')[0])"""))
                .doesNotHaveDuplicates();
        assertThat(browser.texts(".pivot .group")).doesNotHaveDuplicates();
        assertThat(browser.<Long>script(
                        "return Math.max(...[...document.querySelectorAll('.group')].map(cell => cell.offsetWidth))"))
                .isLessThan(260);
    }

    @Test
    void keepsNullApartFromTheRestWhenItIsAmongTheTop() {
        console.visit(VISITS + "row=label&measure=visits&sort=visits");
        browser.click("[name=top] option", "Top 5");
        browser.click("[name=rank] option", "paid");
        browser.awaitCount(".member", 6);
        assertThat(browser.rows(".pivot")).contains(List.of("NULL", "3,654"), List.of("Others", "6,496"));
    }
}
