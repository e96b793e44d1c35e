package dev.galena.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.server.testing.RuledShop;
import dev.galena.server.testing.ServerFixture;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The console of a reader under access rules. */
class AccessPageTest extends AbstractBrowserTest {
    @Test
    void showsAReaderTheirOwnRowsAndNoSizesOrErrors(@TempDir Path folder) {
        try (RuledShop shop = RuledShop.open(folder, 3)) {
            ServerFixture ruled = shop.server();
            ruled.runJob("sync", "", "finished");
            browser.open(ruled.url("/"));
            console.logIn("eve", ServerFixture.PASSWORD);
            browser.awaitText("main", "sales_cube", "Up to date");
            assertThat(browser.texts("main").get(0)).doesNotContain("pay", "Size");

            browser.open(ruled.url("/#/cubes/sales_cube"));
            browser.awaitText("[role=tabpanel]", "2024-01-03");
            assertThat(browser.texts("[role=tab]")).containsExactly("Segments", "Star schema");
            assertThat(browser.texts("th")).doesNotContain("Size");

            browser.open(ruled.url("/#/explore?cube=sales_cube&row=code&measure=gmv"));
            console.assertFromCube(".pivot", List.of(List.of("Total", "45"), List.of("c0", "18"), List.of("c1", "27")));
            assertThat(browser.texts("main").get(0)).doesNotContain("buyers", "spend", "domain");

            browser.open(ruled.url("/#/queries"));
            browser.awaitText("main", "eve", "only operators see the advisor's proposals");
            assertThat(browser.texts(".notice.bad")).isEmpty();
            browser.open(server.url("/#/nowhere"));
        }
    }
}
