package dev.galena.server.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Comparing with an earlier time, and explaining the difference. */
class ChangesPageTest extends AbstractBrowserTest {
    private static final String VISITS = "explore?cube=visits_cube&grain=month&";
    private static final String DECEMBER = "dt BETWEEN '2023-12-01' AND '2023-12-31'";
    private static final String JANUARY = "dt BETWEEN '2024-01-01' AND '2024-01-31'";

    /** A figure, the earlier one and the change, as the table has them. */
    private static String compared(String aggregate, String now, String earlier) {
        return "%1$s FILTER (%2$s), %1$s FILTER (%3$s), replace(printf('%%+.1f%%%%', 100 * (%1$s FILTER (%2$s) / %1$s FILTER (%3$s) - 1)), '+0.0', '0.0')"
                .formatted(aggregate, now, earlier);
    }

    @Test
    void comparesAMonthThatIsNotOverWithAsMuchOfTheEarlierOne() {
        console.visit(VISITS + "row=code&measure=paid_ytd");
        browser.click("button", "Year before");
        console.assertFromCube(
                ".pivot",
                console.onVisits("SELECT coalesce(code, 'Total'), "
                        + compared("sum(amount)", "year(dt) = 2024", "dt <= '2023-02-10'")
                        + " FROM visits GROUP BY ROLLUP (code) ORDER BY code NULLS FIRST"));
        browser.awaitText(".comparison", "1 year earlier", "The data ends with 2024-02-10");

        console.visit(VISITS + "row=code&measure=people");
        browser.click("button", "Previous period");
        console.assertFromCube(
                ".pivot",
                console.onVisits("SELECT coalesce(code, 'Total'), "
                        + compared(
                                "count(DISTINCT person)",
                                "dt >= '2024-02-01'",
                                "dt BETWEEN '2024-01-01' AND '2024-01-10'")
                        + " FROM visits GROUP BY ROLLUP (code) ORDER BY code NULLS FIRST"));
    }

    @Test
    void comparesEachPeriodButNotAllOfTime() {
        console.visit(VISITS + "row=dt&measure=paid");
        browser.awaitText(".note", "What they paid integer");
        browser.click("button", "Previous period");
        browser.awaitChart("data.datasets.map(series => series.label)", List.of("paid", "1 month earlier"));
        assertThat(browser.rows(".pivot").get(0)).startsWith("Total").endsWith("", "");
        assertThat(browser.rows(".pivot").get(13).stream()
                        .map(cell -> cell.replace(",", ""))
                        .toList())
                .isEqualTo(console.onVisits(
                                "SELECT '2024-01', " + compared("sum(amount)", JANUARY, DECEMBER) + " FROM visits")
                        .get(0));
    }

    @Test
    void ranksTheValuesThatAccountForAChangeInASum() {
        console.visit(VISITS + "row=dt&measure=paid");
        browser.click(".member", "2024-01");
        browser.click(".menu button", "Explain paid");
        console.assertFromCube(".breakdown:first-child", console.onVisits("""
                , pages AS (
                    SELECT page, sum(amount) FILTER (%s) AS before, sum(amount) FILTER (%s) AS after, after - before AS effect,
                        effect / sum(effect) OVER () AS share, row_number() OVER (ORDER BY abs(effect) DESC) AS place
                    FROM visits GROUP BY page)
                SELECT name, before, after, printf('%%+d', effect), '', printf('%%.1f%%%%', 100 * share) FROM (
                    SELECT place, page AS name, before::TEXT AS before, after::TEXT AS after, effect, share FROM pages WHERE place <= 5
                    UNION ALL SELECT 6, '55 others', '', '', sum(effect), sum(share) FROM pages WHERE place > 5)
                ORDER BY place""".formatted(DECEMBER, JANUARY)));
        assertThat(browser.texts(".breakdown h3")).containsExactly("page", "label", "code");

        browser.click(".breakdown .member", "p07");
        browser.click(".menu button", "Keep only this");
        browser.awaitText(".result", "No single value accounts for a change");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"mean | avg(amount)", "people | count(DISTINCT person)"})
    void explainsAMeasureThatDoesNotAddUp(String measure, String aggregate) {
        console.visit(VISITS + "measure=" + measure);
        browser.click("[role=tab]", "Why did it change?");
        browser.awaitText(".result", "2023-12-01 – 2023-12-31", "2024-01-01 – 2024-01-31", "need not add up");
        assertThat(browser.texts(".result .facts .badge")).containsExactly("Cube");
        assertThat(browser.texts(".breakdown th")).doesNotContain("Share of the change");
        String change = "(SELECT %1$s FILTER (%2$s) - %1$s FILTER (%3$s) FROM visits WHERE %%s)"
                .formatted(aggregate, JANUARY, DECEMBER);
        List<List<String>> shown = browser.rows(".breakdown").stream()
                .filter(row -> row.get(0).matches("p\\d\\d|00123|1E5"))
                .toList();
        assertThat(shown).isNotEmpty().allSatisfy(row -> {
            String without = "'" + row.get(0) + "' NOT IN (page, code)";
            String effect = console.onVisits("SELECT " + change.formatted("true") + " - " + change.formatted(without))
                    .get(0)
                    .get(0);
            assertThat(Double.parseDouble(row.get(3))).isCloseTo(Double.parseDouble(effect), within(0.006));
        });
    }

    @Test
    void explainsOnlyThePartOfAPeriodThatTheRowShows() {
        console.visit(VISITS + "row=dt&measure=paid&from=2023-03-10&to=2023-03-31");
        browser.click(".member", "2023-03");
        browser.click(".menu button", "Explain paid");
        browser.awaitText(".change", "2023-02-10 – 2023-02-28", "2023-03-10 – 2023-03-30");
        assertThat(browser.texts(".change").get(0).replace(",", ""))
                .contains(console.onVisits("""
                SELECT sum(amount) FILTER (dt BETWEEN '2023-02-10' AND '2023-02-28'), sum(amount) FILTER (dt BETWEEN '2023-03-10' AND '2023-03-30')
                FROM visits""").get(0));
    }

    @Test
    void saysWhenTheEarlierTimeBeginsBeforeTheData() {
        console.visit(VISITS + "row=code&measure=paid&from=2023-12-01&to=2024-02-01&compare=year");
        browser.awaitText(".comparison", "The data begins with 2023-01-01");
        console.visit(VISITS + "measure=paid&why=paid&before=2022-12-01/2023-02-01&after=2023-12-01/2024-02-01");
        browser.awaitText(".result .notice", "The data begins with 2023-01-01");
    }
}
