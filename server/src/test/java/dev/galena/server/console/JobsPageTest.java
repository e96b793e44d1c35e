package dev.galena.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.catalog.WarehouseLocks;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JobsPageTest extends AbstractCubeTest {
    @Test
    void namesTheRangesWhenItRetriesAJobThatNamedNone() throws IOException {
        try {
            try (WarehouseLocks.HeldLock held = server.lockCube("sales_cube")) {
                String id = server.post("/api/cubes/sales_cube/sync", Map.of("allow_deletes", true))
                        .expect(202)
                        .path("id")
                        .asText();
                console.visit("jobs/" + id);
                browser.click("main button", "Cancel");
                browser.awaitText("main h2", "Cancelled");
            }
            deleteDay(2);
            browser.click("main button", "Retry");
            browser.awaitText("dialog", "2024-01-02", "type sales_cube");
            deleteDay(4);
            browser.type("[name=consent]", "sales_cube");
            browser.click("dialog button", "Retry");
            browser.awaitText("main", "Failed", "Removed");
            assertThat(segmentStarts()).contains("2024-01-04").doesNotContain("2024-01-02");
        } finally {
            server.shop().writeDay(2, 0);
            server.shop().writeDay(4, 0);
        }
    }

    @Test
    void doesNotReportSkippedPeriodsAsAudited() {
        server.shop().writeDay(5, 1);
        try {
            console.visit("cubes/sales_cube?from=2024-01-05&to=2024-01-06");
            browser.click(".toolbar button", "Audit");
            browser.click("dialog button", "Audit");
            browser.click(".toast a");
            browser.awaitText(".notice.warn", "Checked 0 periods. To check what is stale, sync");
        } finally {
            server.shop().writeDay(5, 0);
        }
    }

    @Test
    void asksBeforeRetryingADrop() {
        try (WarehouseLocks.HeldLock held = server.lockCube("sales_cube")) {
            server.post("/api/cubes/sales_cube/drop", Map.of("from", "2024-01-06", "to", "2024-01-07"))
                    .expect(202);
            console.visit("cubes/sales_cube");
            browser.click(".job a", "Drop 2024-01-06");
            browser.awaitText("main h2", "Drop 2024-01-06");
            browser.click("main button", "Cancel");
            browser.click("main button", "Retry");
        }
        browser.awaitText("dialog", "Drop 2024-01-06", "type sales_cube");
        assertThat(browser.element("dialog .danger").isEnabled()).isFalse();
        server.assertQuery("cube", TOTALS);

        browser.type("[name=consent]", "sales_cube");
        browser.click("dialog button", "Retry");
        browser.awaitText("main", "Finished", "Dropped");
    }

    @Test
    void cancelsAndRetriesAJob() {
        try (WarehouseLocks.HeldLock held = server.lockCube("sales_cube")) {
            console.visit("cubes/sales_cube?from=2024-01-05&to=2024-01-07");
            browser.click(".toolbar button", "Build");
            browser.click("dialog button", "Build");
            browser.click(".job a", "Build 2024-01-05 – 2024-01-06");
            browser.awaitText(".steps", "Wait for another writer");
            browser.click("main button", "Cancel");
            browser.awaitText("main h2", "Cancelled");
            browser.awaitText(".log", "Cancelled by admin.");
        }
        browser.click("main button", "Retry");
        browser.awaitText("main", "Finished", "100%", "It read 120 source rows.");
    }

    @Test
    void aDoubleClickOnRetryDoesNotCancel() {
        String id;
        try (WarehouseLocks.HeldLock held = server.lockCube("sales_cube")) {
            id = server.post("/api/cubes/sales_cube/sync", Map.of())
                    .expect(202)
                    .path("id")
                    .asText();
            server.post("/api/jobs/" + id + "/cancel", Map.of());
            console.visit("jobs/" + id);
            browser.awaitText("main button", "Retry");
            // The second click comes once Cancel has taken the place of Retry.
            browser.script("""
                    const button = () => document.querySelector('main header button');
                    return new Promise(done => {
                      new MutationObserver(() => button().textContent === 'Cancel' && done(button().click()))
                        .observe(document.querySelector('main'), {childList: true, subtree: true});
                      button().click();
                    })""");
            browser.awaitText(".steps", "Wait for another writer");
        }
        assertThat(server.awaitJob(id, "finished").path("log").findValuesAsText("text"))
                .containsOnlyOnce("Cancelled by admin.");
    }

    @Test
    void marksTheStepThatFailed() throws IOException {
        server.shop().writeDay(2, 1);
        server.shop().writeDay(4, 1);
        byte[] bytes = Files.readAllBytes(dayFile(2));
        // This spares the footer, so the file is listed and fails only when it is read.
        Arrays.fill(bytes, 4, 800, (byte) 0xFF);
        Files.write(dayFile(2), bytes);
        try {
            console.visit(
                    "jobs/" + server.runJob("sync", "{}", "failed").path("id").asText());
            browser.awaitText(".steps", "Finished Read 2024-01-04", "Finished Clean up");
            assertThat(browser.texts(".steps li:has([data-kind=failed])"))
                    .isNotEmpty()
                    .allMatch(step -> step.startsWith("Failed Read 2024-01-02"));
        } finally {
            server.shop().writeDay(2, 0);
            server.shop().writeDay(4, 0);
        }
    }

    @Test
    void returnsToThePageOfTheList() {
        while (server.get("/api/jobs?offset=50").json().path("jobs").isEmpty()) {
            server.runJob("merge", "{}", "finished");
        }
        console.visit("jobs");
        browser.click(".more button", "Older");
        browser.awaitText(".more", "Newer");
        List<String> older =
                browser.script("return [...document.querySelectorAll('td.wide a')].map(link => link.hash)");
        for (Runnable goBack : List.<Runnable>of(browser::back, () -> browser.click("a.button", "All jobs"))) {
            browser.click("td.wide a");
            browser.awaitText("main", "Steps");
            assertThat(browser.url()).endsWith(older.get(0));
            goBack.run();
            browser.awaitText(".more", "Newer");
        }
    }
}
