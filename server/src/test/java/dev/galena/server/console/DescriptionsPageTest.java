package dev.galena.server.console;

import static dev.galena.server.testing.DescribedShop.ODD;
import static dev.galena.server.testing.ServerFixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.server.testing.DescribedShop;
import dev.galena.server.testing.ServerFixture;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Descriptions and formats, on a server of their own in the shared browser. */
class DescriptionsPageTest extends AbstractBrowserTest {
    private static ServerFixture described;

    @BeforeAll
    static void serve(@TempDir Path folder) {
        described = new ServerFixture(DescribedShop.in(folder));
    }

    @AfterAll
    static void stop() {
        described.close();
    }

    private void visit(String route) {
        browser.open(described.url("/#/" + route));
        eventually(() -> assertThat(browser.texts("main")).isNotEmpty());
        if (!browser.texts("form.login").isEmpty()) {
            console.logIn("admin", ServerFixture.PASSWORD);
        }
        browser.awaitText(".masthead", "admin");
    }

    private void awaitProperty(String selector, String property, String... values) {
        eventually(() -> assertThat(browser.<List<String>>script(
                        "return [...document.querySelectorAll(arguments[0])].map(e => e[arguments[1]])",
                        selector,
                        property))
                .contains(values));
        assertThat(browser.texts("b")).isEmpty();
    }

    @Test
    void showsDescriptionsAsText() {
        visit("");
        awaitProperty(".description", "textContent", "Cube " + ODD);

        visit("cubes/sales_cube?tab=model");
        awaitProperty(".description", "textContent", "Cube " + ODD, "Channel " + ODD, "Town " + ODD, "Basket " + ODD);
        awaitProperty(".star header", "title", "Table " + ODD);
        browser.awaitText("main", "gmv, shift 1y computed", "avg(o.region_id) percent");

        visit("sql");
        awaitProperty(".schema .description", "textContent", "Cube " + ODD, "Table " + ODD);
        awaitProperty(".schema button", "title", "Channel " + ODD, "Basket " + ODD + "\ngmv / orders");

        visit("explore?cube=sales_cube");
        awaitProperty(".checks span", "title", "Basket " + ODD + "\ngmv / orders", "gmv, shift 1y");
        awaitProperty("[name=column] option", "title", "Town " + ODD);
        browser.click("[aria-label='Add a filter']");
        awaitProperty(".menu button", "title", "Channel " + ODD, "Town " + ODD);
    }

    @Test
    void takesTotalsOfComputedMeasuresFromSql() {
        visit("explore?cube=sales_cube&row=town&column=dt&grain=month&measure=basket&measure=gmv_before&sort=basket"
                + "&from=2024-01-01&to=2024-01-03");
        browser.awaitRows(
                ".pivot",
                List.of(
                        List.of("Total", "29.88", "NULL", "29.88", "NULL"),
                        List.of("Oslo", "30.88", "NULL", "30.88", "NULL"),
                        List.of("宁波", "29.88", "NULL", "29.88", "NULL"),
                        List.of("杭州", "28.88", "NULL", "28.88", "NULL")));
        browser.click("[aria-sort] button", "basket");
        browser.click("button.sort", "gmv_before");
        browser.awaitText("[aria-sort=descending]", "gmv_before");
    }

    @Test
    void formatsTablesAndChartsButNotDownloads() {
        visit("explore?cube=sales_cube&row=town&measure=gmv&measure=mean&measure=last_order&plot=mean&to=2024-01-02");
        browser.awaitRows(
                ".pivot",
                List.of(
                        List.of("Total", "1,785", "100.0%", "1,059.00"),
                        List.of("Oslo", "615", "200.0%", "1,059.00"),
                        List.of("宁波", "595", "100.0%", "1,058.00"),
                        List.of("杭州", "575", "0.0%", "1,057.00")));
        awaitProperty(".pivot td", "title", "1785.00");
        String chart = "const chart = globalThis.Chart?.getChart(document.querySelector('canvas'));";
        eventually(() -> assertThat(
                        browser.<List<String>>script(chart + "return chart?.scales.y.ticks.map(tick => tick.label)"))
                .contains("0%", "100%"));
        assertThat(browser.<String>script(chart + """
                return chart.options.plugins.tooltip.callbacks.label(
                  {dataset: chart.data.datasets[0], datasetIndex: 0, dataIndex: 0})""")).isEqualTo("mean: 200.0%");

        browser.click(".result button", "Download CSV");
        assertThat(console.takeDownload("sales_cube.csv"))
                .asString(StandardCharsets.UTF_8)
                .contains("Oslo,615.00,2.0,1059");
    }
}
