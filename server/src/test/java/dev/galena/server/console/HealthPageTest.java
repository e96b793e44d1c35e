package dev.galena.server.console;

import static dev.galena.server.testing.ServerFixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.catalog.WarehouseLocks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the console says is wrong with a cube lasts exactly as long as it is. */
class HealthPageTest extends AbstractCubeTest {
    private static final String DAMAGED = "sales_cube has damaged data: 2024-01-01 – 2024-01-06";

    private String damageAndAudit() throws IOException {
        server.shop().damageCuboids();
        return server.runJob("audit", "{}", "failed").path("id").asText();
    }

    private void assertNothingIsWrong() {
        console.visit("cubes/sales_cube");
        browser.awaitText(".page-header", "Up to date");
        browser.awaitCount("main .notice, .job", 0);
        console.visit("");
        eventually(() -> assertThat(browser.texts(".attention .notice"))
                .isNotEmpty()
                .noneMatch(text -> text.matches("sales_cube (has|is|ignores).*")));
        server.assertQuery("cube", TOTALS);
    }

    @Test
    void showsDamageUntilACommandRepairsIt() throws IOException {
        damageAndAudit();
        // Later jobs say nothing of the damage.
        server.runJob("merge", "{}", "finished");
        console.visit("");
        browser.awaitText(".attention", DAMAGED);
        console.visit("cubes/sales_cube");
        awaitMarks("damaged", 1);
        browser.awaitText("main", DAMAGED, "6 days damaged");
        assertThat(browser.texts("[role=tabpanel] .badge")).containsOnly("Damaged");
        server.shop().synced();
        awaitMarks("damaged", 0);
        assertNothingIsWrong();
    }

    @Test
    void repairsFromAFailedAuditAndFromTheWarning() throws IOException {
        console.visit("jobs/" + damageAndAudit());
        browser.click("main button", "Repair");
        browser.awaitText("main", "Audit and repair", "Finished", "Repaired");
        assertNothingIsWrong();

        damageAndAudit();
        browser.click(".attention button", "Repair");
        eventually(() -> assertThat(browser.texts(".attention").toString()).doesNotContain(DAMAGED));
        assertNothingIsWrong();
    }

    @Test
    void warnsOfAStaleCubeWhileAnotherJobRuns() {
        server.shop().writeDay(3, 1);
        try (WarehouseLocks.HeldLock held = server.lockCube("sales_cube")) {
            // An audit takes no lock, so a merge stands for any job that does not bring the cube up to date.
            server.post("/api/cubes/sales_cube/merge", Map.of()).expect(202);
            console.visit("");
            browser.awaitText(".attention", "sales_cube is behind its source: 1 day stale");
            browser.click(".attention button", "Sync");
            browser.click("dialog button", "Sync");
            browser.awaitText(".attention", "sales_cube is behind its source", "Under way: Sync");
        } finally {
            server.shop().writeDay(3, 0);
        }
    }

    @Test
    void sealsAndShowsWhatAFrozenDayIgnores() throws IOException {
        console.visit("cubes/sales_cube?from=2024-01-02&to=2024-01-03");
        browser.click(".toolbar button", "Seal");
        browser.awaitText("dialog", "through 2024-01-02", "Seal 2024-01-01 – 2024-01-02");
        browser.click("dialog button", "Seal");
        awaitMarks("sealed", 2);
        Path late = dayFile(2).resolveSibling("late.parquet");
        try {
            server.shop().writeDay(2, 1);
            Files.move(dayFile(2), late);
            browser.awaitText("main", "Some changes ignored", "a change is ignored: source changed");
            console.visit("");
            browser.awaitText(".attention", "sales_cube ignores changes to sealed data", "2024-01-02");

            console.visit("cubes/sales_cube?from=2024-01-01&to=2024-01-03");
            browser.click(".toolbar button", "Unseal");
            browser.awaitText("dialog", "unseal 2024-01-02, although part of its source is gone");
            assertThat(browser.element("dialog .danger").isEnabled()).isFalse();
            browser.click("dialog .check");
            browser.click("dialog button", "Unseal");
            awaitMarks("sealed", 0);
        } finally {
            Files.deleteIfExists(late);
            server.shop().writeDay(2, 0);
        }
        assertNothingIsWrong();
    }

    @Test
    void showsWhatIsStoredWhileASourceFileIsTruncated() throws IOException {
        Path file = server.shop().folder().resolve("visits.parquet");
        byte[] whole = Files.readAllBytes(file);
        Files.write(file, Arrays.copyOf(whole, whole.length / 2));
        try {
            console.visit("cubes/visits_cube");
            browser.awaitText(".attention", "visits.parquet");
            browser.awaitText("[role=tabpanel]", "2024-02-10 Not compared");
            awaitMarks("fresh", 0);
            assertThat(browser.texts(".lanes .mark[data-kind=unchecked]")).isNotEmpty();
            browser.click("[role=tab]", "History");
            browser.awaitText("[role=tabpanel]", "Built", System.getProperty("user.name"));
        } finally {
            Files.write(file, whole);
        }
        browser.awaitText(".page-header", "Up to date");
    }

    @Test
    void showsTheDayAsStaleWhileItsOwnFileIsTruncated() throws IOException {
        Files.write(dayFile(3), Arrays.copyOf(Files.readAllBytes(dayFile(3)), 100));
        try {
            console.visit("cubes/sales_cube");
            awaitMarks("stale", 1);
            awaitMarks("fresh", ConsoleFixture.DAYS);
        } finally {
            server.shop().writeDay(3, 0);
        }
    }

    @Test
    void showsNoLossOfRowsInAMergeThatAlsoRebuiltADay() throws IOException {
        Path extra = Files.copy(dayFile(2), dayFile(2).resolveSibling("extra.parquet"));
        server.runJob("sync", "{}", "finished");
        Files.delete(extra);
        server.shop().writeDay(2, 1);
        server.shop().writeDay(8, 0);
        Path model = server.shop().folder().resolve("galena.yaml");
        String original = Files.readString(model);
        try {
            server.shop().write("galena.yaml", original.replaceFirst("merge: \\[]", "merge: [week]"));
            server.shop().synced();
            console.visit("cubes/sales_cube?tab=history");
            browser.awaitText("[role=tabpanel]", "Records 120 → 60");
            assertThat(browser.texts("[role=tabpanel] tbody tr"))
                    .filteredOn(row -> row.contains("Merged"))
                    .first()
                    .asString()
                    .endsWith("Records 360");
        } finally {
            server.shop().write("galena.yaml", original);
            server.shop().writeDay(2, 0);
            deleteDay(8);
            Files.delete(dayFile(8).getParent());
            server.runJob("drop", "{'all': true, 'force': true}", "finished");
            server.shop().synced();
        }
    }
}
