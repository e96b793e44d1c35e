package dev.galena.cli;

import static dev.galena.cli.Outcome.expected;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.galena.cli.demo.DemoFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandsTest {
    @TempDir
    Path folder;

    private Shop shop;

    @BeforeEach
    void makeProject() throws IOException {
        shop = Shop.in(folder.resolve("shop"));
    }

    @Test
    void syncBuildsOnlyWhatChanged() throws IOException {
        assertThat(shop.run("sync", "--dry-run").expect(0).output()).contains("[2024-01-01, 2024-01-04)", "dry run");
        assertThat(shop.json("segments", "sales").json().get("gaps"))
                .isEqualTo(expected("[{'from':'2024-01-01','to':'2024-01-04'}]"));
        assertThat(shop.json("sync").expect(0).json().get("source_rows_read").asInt())
                .isEqualTo(4);
        assertThat(shop.run("sync").expect(0).output()).isEqualTo("Nothing to do.\n");

        shop.write(2, "杭州,20.25");
        assertThat(shop.run("segments", "sales").expect(0).output()).contains("Stale: [2024-01-02, 2024-01-03)");
        assertThat(shop.json("query", Shop.BY_CITY).json().at("/plan/0/source"))
                .isEqualTo(expected("[{'from':'2024-01-02','to':'2024-01-03','why':'stale'}]"));
        assertThat(shop.json("sync", "sales").expect(0).json().get("built"))
                .isEqualTo(expected("[{'cube':'sales','from':'2024-01-02','to':'2024-01-03','why':'changed'}]"));
        assertThat(shop.run("history", "sales").expect(0).output()).contains("gmv 10.25 -> 20.25", "2.csv");
        assertThat(shop.json("history", "sales").json().at("/history/3/after/gmv"))
                .isEqualTo(expected("20.25"));
    }

    @Test
    void queryWritesEachFormat() {
        shop.run("sync").expect(0);
        Outcome json = shop.json("query", Shop.BY_CITY).expect(0);
        assertThat(json.output()).startsWith("""
                        {"columns":[{"name":"city","type":"VARCHAR"},{"name":"gmv","type":"DECIMAL(38,2)"}],\
                        "rows":[["Oslo",102.00],["杭州",11.50]],"route":"cube","approximate":false,""");
        assertThat(json.json().get("elapsed_ms").isNumber()).isTrue();
        assertThat(shop.run("--format=csv", "query", "-- a note\n" + Shop.BY_CITY)
                        .expect(0)
                        .output())
                .isEqualTo("city,gmv\nOslo,102.00\n杭州,11.50\n");
        assertThat(shop.run("query", "--source", Shop.BY_CITY).expect(0).output())
                .startsWith("city     gmv\n----  ------\nOslo  102.00\n杭州   11.50\n(2 rows in ")
                .endsWith("route source)\n");
    }

    @Test
    void showTablesListsTheModel() {
        assertThat(shop.json("query", "SHOW TABLES").expect(0).json().get("rows"))
                .isEqualTo(expected("[['orders'],['sales']]"));
    }

    @Test
    void aScriptGoesOnAfterAFailure() {
        Outcome outcome = Outcome.of(
                        "SELECT ';';\nSELECT nothing FROM orders;\nSELECT 3",
                        "query",
                        "--file",
                        "-",
                        "--format",
                        "json",
                        "-C",
                        shop.folder().toString())
                .expect(1);
        assertThat(outcome.lines()).hasSize(3);
        assertThat(outcome.lines().get(1).at("/error/code").asText()).isEqualTo("UNKNOWN_COLUMN");
        assertThat(outcome.lines().get(2).get("rows")).isEqualTo(expected("[[3]]"));
        assertThat(outcome.errors()).startsWith("error: line 2: ");
    }

    @Test
    void aFailureAmidTheRowsLeavesOneJsonObjectThatSaysSo() {
        String sql =
                "SELECT CASE WHEN i < 900000 THEN 1 ELSE error('late') END FROM (SELECT unnest(range(1000000)) AS i)";
        JsonNode answer = shop.json("query", sql).expect(1).json();
        assertThat(answer.at("/error/message").asText()).contains("late");
        assertThat(answer.has("route")).isFalse();
    }

    @Test
    void explainAndCheckDescribeTheCube() {
        assertThat(shop.json("check").expect(0).json().at("/cubes/0/periods").asInt())
                .isEqualTo(3);
        assertThat(shop.run("check").expect(0).output()).contains("amount DECIMAL(9,2)", "The model is valid.");
        shop.run("sync").expect(0);
        assertThat(shop.run("explain", Shop.BY_CITY).expect(0).output()).contains("Route: cube", "(dt, city)");
        assertThat(shop.json("explain", "SELECT max(amount) FROM orders")
                        .json()
                        .at("/plan/0/advice")
                        .asText())
                .contains("max(");
    }

    @Test
    void checkFailsForWhatWouldFailASync() throws IOException {
        shop.run("sync").expect(0);
        shop.run("seal", "sales", "--before", "2024-01-02").expect(0);
        Path model = shop.folder().resolve("galena.yaml");
        Files.writeString(model, Files.readString(model).replace("sales:", "revenue:"));
        assertThat(shop.run("check").expect(1).output()).doesNotContain("valid");
        assertThat(shop.json("check").expect(1).json().at("/error/code").asText())
                .isEqualTo("SEALED");
    }

    @Test
    void checkShowsTheTablesOfACubeThatDoesNotFitThem() throws IOException {
        Path model = shop.folder().resolve("galena.yaml");
        Files.writeString(model, Files.readString(model).replace("sum(", "sum(lost + "));
        Outcome outcome = shop.run("check").expect(2);
        assertThat(outcome.output()).contains("amount DECIMAL(9,2)").doesNotContain("valid");
        assertThat(outcome.errors()).contains("galena.yaml:", "lost");
        assertThat(shop.json("check").expect(2).json().at("/error/code").asText())
                .isEqualTo("INVALID_MODEL");
    }

    @Test
    void rangesAreBuiltMergedAndDropped() {
        shop.run("build", "sales", "--from", "2024-01-01", "--to", "2024-01-04").expect(0);
        shop.run("merge", "sales", "--from", "2024-01-01", "--to", "2024-01-03").expect(0);
        shop.run("drop", "sales", "--from", "2024-01-03", "--to", "2024-01-04").expect(0);
        JsonNode segments = shop.json("segments", "sales").json().get("segments");
        assertThat(segments).hasSize(1);
        assertThat(segments.at("/0/source_rows").asInt()).isEqualTo(3);
        shop.run("build", "sales", "--from", "2025-01-01", "--to", "2025-01-02").expect(1);
        shop.run("build", "sales", "--from", "2025-01-01", "--to", "2025-01-02", "--allow-empty")
                .expect(0);
    }

    @Test
    void theOnlyCopyGoesOnlyWhenAsked() throws IOException {
        shop.run("sync").expect(0);
        Files.delete(shop.file(1));
        Outcome refused = shop.json("sync").expect(1);
        assertThat(refused.json().at("/error/code").asText()).isEqualTo("SOURCE_VANISHED");
        assertThat(refused.errors()).contains("--allow-deletes", "seal");

        shop.run("seal", "sales", "--before", "2024-01-02").expect(0);
        assertThat(shop.run("query", "--format", "csv", Shop.BY_CITY).output()).contains("Oslo,102.00");
        assertThat(shop.run("drop", "sales", "--all").expect(1).errors()).contains("--force");

        shop.run("unseal", "sales", "--from", "2024-01-01", "--to", "2024-01-02")
                .expect(0);
        assertThat(shop.json("sync", "--allow-deletes").expect(0).json().get("removed"))
                .hasSize(1);
    }

    @Test
    void anAuditFindsAndRepairsDamage() throws IOException {
        shop.run("sync").expect(0);
        assertThat(shop.json("audit", "sales", "--sample", "2")
                        .expect(0)
                        .json()
                        .get("checked")
                        .asInt())
                .isEqualTo(2);
        try (Stream<Path> files = Files.walk(shop.folder().resolve("warehouse"))) {
            Files.writeString(
                    files.filter(file -> file.toString().endsWith(".parquet"))
                            .findFirst()
                            .orElseThrow(),
                    "damaged");
        }
        assertThat(shop.run("audit", "sales", "--all").expect(1).output()).contains("Wrong: [2024-01-0", "--repair");
        assertThat(shop.json("audit", "sales", "--repair").expect(0).json().get("repaired"))
                .hasSize(1);
        assertThat(shop.run("audit", "sales").expect(0).output()).contains("No differences.");
    }

    @Test
    void publishRewritesOnlyChangedPartitions() throws IOException {
        String[] publish = {
            "publish", "sales", "--by", "city", "--to", folder.resolve("out").toString()
        };
        shop.run("sync").expect(0);
        assertThat(shop.run(publish).expect(0).output()).contains("3 partitions written");
        shop.write(2, "杭州,20.25");
        shop.run("sync").expect(0);
        assertThat(shop.json(publish).expect(0).json().get("written")).isEqualTo(expected("['dt=2024-01-02']"));
    }

    @Test
    void wrongUsageExitsWithTwo() throws IOException {
        assertThat(shop.run("snyc").expect(2).errors()).contains("Did you mean \"sync\"?");
        assertThat(shop.run("sync", "--dryrun").expect(2).errors()).contains("Did you mean \"--dry-run\"?");
        assertThat(shop.run("sync", "sale").expect(2).errors()).contains("Did you mean \"sales\"?");
        assertThat(shop.run("sync", "--format", "csv").expect(2).errors()).contains("Only query");
        assertThat(shop.run("drop", "sales").expect(2).errors()).contains("--all");
        assertThat(shop.run("query", "--file", "absent.sql").expect(2).errors()).contains("no file");
        assertThat(shop.run().expect(2).errors()).contains("Usage");
        assertThat(shop.json("build", "sales")
                        .expect(2)
                        .json()
                        .at("/error/code")
                        .asText())
                .isEqualTo("INVALID_ARGUMENT");
        shop.run("build", "sales", "--from", "2024-01-01T08:00", "--to", "2024-01-02")
                .expect(2);

        Path model = shop.folder().resolve("galena.yaml");
        Files.writeString(model, Files.readString(model).replace("o.city", "o.town"));
        assertThat(shop.run("sync").expect(2).errors()).contains("galena.yaml:9");
    }

    @Test
    void theDemoReadsOnlyWhatChangedAndSparesOtherFolders() throws IOException {
        assertThat(Outcome.of("", "demo", shop.folder().toString()).expect(2).errors())
                .contains("not an earlier demo");
        assertThat(Files.readString(shop.folder().resolve("galena.yaml"))).contains("sales:");

        Path demo = folder.resolve("demo");
        DemoFolder.prepare(demo);
        Path notes = Files.writeString(demo.resolve("notes.txt"), "mine");
        JsonNode figures = Outcome.of("", "demo", demo.toString(), "--orders", "100", "--format", "json")
                .expect(0)
                .json();
        assertThat(figures.get("syncs").findValuesAsText("source_rows_read")).containsExactly("3000", "100", "90");
        assertThat(figures.get("queries").findValuesAsText("route")).containsExactly("cube", "cube", "mixed", "cube");
        assertThat(notes).exists();
    }
}
