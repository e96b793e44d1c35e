package dev.galena.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.catalog.WarehouseLocks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;

class CubePageTest extends AbstractCubeTest {
    private void dragOverDays(int first, int last) {
        WebElement track = browser.element(".lanes .track");
        int day = track.getSize().getWidth() / ConsoleFixture.DAYS;
        int firstMiddle = (day - track.getSize().getWidth()) / 2;
        browser.actions()
                .moveToElement(track, firstMiddle + (first - 1) * day, 0)
                .clickAndHold()
                .moveByOffset((last - first) * day, 0)
                .release()
                .perform();
    }

    @Test
    void buildsADraggedRangeAfterAPreview() {
        server.runJob("drop", "{'all': true}", "finished");
        console.visit("cubes/sales_cube");
        awaitMarks("gap", 1);
        dragOverDays(2, 4);
        browser.click(".toolbar button", "Build");
        browser.awaitText("dialog", "2024-01-02 – 2024-01-04", "It will read 180 source rows.");
        assertThat(server.get("/api/cubes/sales_cube/segments").json().path("segments"))
                .isEmpty();

        try (WarehouseLocks.HeldLock held = server.lockCube("sales_cube")) {
            browser.click("dialog button", "Build");
            awaitMarks("building", 1);
        }
        awaitMarks("building", 0);
        awaitMarks("fresh", 3);
        awaitMarks("gap", 2);
        assertThat(browser.rows("[role=tabpanel]"))
                .map(row -> String.join(" ", row.subList(0, 3)))
                .containsExactly("2024-01-04 Fresh 60", "2024-01-03 Fresh 60", "2024-01-02 Fresh 60");
        server.assertQuery("cube", TOTALS + " WHERE dt BETWEEN '2024-01-02' AND '2024-01-04'");
    }

    @Test
    void showsABackfillAsStaleAndThenAsFresh() {
        console.visit("cubes/sales_cube?tab=history");
        browser.awaitText(".page-header", "Up to date");
        server.shop().writeDay(3, 1);
        awaitMarks("stale", 1);
        browser.awaitText("main", "Behind", "1 day to build");

        browser.click(".page-header button", "Sync");
        browser.awaitText("dialog", "2024-01-03", "source changed");
        browser.click("dialog button", "Sync");
        browser.awaitText(".page-header", "Up to date");
        awaitMarks("stale", 0);
        browser.awaitText("tbody tr:first-child", "2024-01-03", "gmv 1,815.00 → 7,815.00");
        server.assertQuery("cube", TOTALS);
    }

    @Test
    void dropsSealedDataOnlyOnceTheCubeIsNamed() {
        server.runJob("seal", "{'before': '2024-01-03'}", "finished");
        console.visit("cubes/sales_cube");
        awaitMarks("sealed", 2);
        browser.type(".lanes", Keys.HOME, Keys.chord(Keys.SHIFT, Keys.ARROW_RIGHT));
        browser.click(".toolbar button", "Drop");
        browser.awaitText("dialog", "2024-01-01 – 2024-01-02", "This touches sealed data");
        browser.click("dialog label", "Drop sealed data too");
        browser.awaitText("dialog", "2 segments, with 120 records", "type sales_cube");
        assertThat(browser.element("dialog .danger").isEnabled()).isFalse();

        browser.type("[name=consent]", "sales_cube");
        browser.click("dialog button", "Drop");
        awaitMarks("sealed", 0);
        awaitMarks("gap", 1);
    }

    @Test
    void asksForTheNameBeforeDroppingWhatHasLostItsSource() throws IOException {
        deleteDay(2);
        try {
            console.visit("cubes/sales_cube?from=2024-01-02&to=2024-01-03");
            browser.click(".toolbar button", "Drop");
            browser.awaitText("dialog", "may hold the only copy");
            assertThat(browser.element("dialog .danger").isEnabled()).isFalse();

            console.visit("");
            browser.click(".attention button", "Sync");
            browser.click("dialog label", "Remove data whose source has vanished");
            browser.awaitText("dialog", "2024-01-02", "may hold the only copy");
            browser.actions().sendKeys(Keys.ESCAPE).perform();
            browser.awaitCount("dialog", 0);
            assertThat(server.get("/api/cubes/sales_cube/segments").json().path("segments"))
                    .hasSize(ConsoleFixture.DAYS);
        } finally {
            server.shop().writeDay(2, 0);
        }
    }

    @Test
    void removesOnlyTheVanishedDayThatItShowed() throws IOException {
        deleteDay(2);
        try {
            console.visit("cubes/sales_cube");
            awaitMarks("stale", 1);
            browser.click(".page-header button", "Sync");
            browser.click("dialog label", "Remove data whose source has vanished");
            browser.awaitText("dialog .notice.bad", "2024-01-02", "type sales_cube");
            deleteDay(4);
            browser.type("[name=consent]", "sales_cube");
            browser.click("dialog button", "Sync");
            browser.awaitText("main", "The last job failed: Sync", "2024-01-04");
            assertThat(segmentStarts()).contains("2024-01-04").doesNotContain("2024-01-02");
        } finally {
            server.shop().writeDay(2, 0);
            server.shop().writeDay(4, 0);
        }
    }

    @Test
    void asksForTheNameBeforeDroppingWhileTheSourceFolderIsMissing() throws IOException {
        Path orders = server.shop().folder().resolve("orders");
        console.visit("cubes/sales_cube?from=2024-01-02&to=2024-01-03");
        awaitMarks("fresh", ConsoleFixture.DAYS);
        Path away = Files.move(orders, orders.resolveSibling("away"));
        try {
            browser.click(".toolbar button", "Drop");
            browser.awaitText("dialog", "cannot be read", "may hold the only copy", "type sales_cube");
            assertThat(browser.element("dialog .danger").isEnabled()).isFalse();
            browser.type("[name=consent]", "sales_cube");
            browser.click("dialog button", "Drop");
            browser.click(".toast a");
            browser.awaitText("main", "Finished", "Dropped");
        } finally {
            Files.move(away, orders);
        }
        assertThat(segmentStarts()).hasSize(ConsoleFixture.DAYS - 1).doesNotContain("2024-01-02");
    }

    @Test
    void offersWholeSegmentsForAMerge() {
        server.runJob("merge", "{'from': '2024-01-01', 'to': '2024-01-03'}", "finished");
        try {
            console.visit("cubes/sales_cube?from=2024-01-02&to=2024-01-04");
            browser.click(".toolbar button", "Merge");
            browser.click("dialog button", "Select 2024-01-01 – 2024-01-03");
            browser.click("dialog button", "Merge");
            browser.awaitText("[role=tabpanel]", "2024-01-01 – 2024-01-03 Fresh 180");
            server.assertQuery("cube", TOTALS);
        } finally {
            server.runJob("drop", "{'from': '2024-01-01', 'to': '2024-01-04'}", "finished");
        }
    }

    @Test
    void showsTheWholeHourThatATypedTimeStandsFor() {
        console.visit("cubes");
        browser.click("h2 a", "notes_cube");
        browser.awaitCount("[name=from]", 1);
        String shown = browser.script("""
                const field = document.querySelector('[name=from]');
                field.value = '2024-01-01T09:45';
                ['change', 'blur'].forEach(type => field.dispatchEvent(new Event(type)));
                return field.value
                """);
        assertThat(shown).isEqualTo("2024-01-01T09:00");
    }
}
