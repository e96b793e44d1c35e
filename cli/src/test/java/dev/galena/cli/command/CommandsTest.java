package dev.galena.cli.command;

import static dev.galena.cli.testing.CommandResult.parseJson;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.galena.cli.demo.DemoFolder;
import dev.galena.cli.testing.CommandResult;
import dev.galena.cli.testing.SampleProject;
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

    private SampleProject shop;

    @BeforeEach
    void makeProject() throws IOException {
        shop = SampleProject.create(folder.resolve("shop"));
    }

    @Test
    void syncBuildsOnlyWhatChanged() throws IOException {
        assertThat(shop.run("sync", "--dry-run").assertStatus(0).output())
                .contains("[2024-01-01, 2024-01-04)", "dry run");
        assertThat(shop.runJson("segments", "sales").json().get("gaps"))
                .isEqualTo(parseJson("[{'from':'2024-01-01','to':'2024-01-04'}]"));
        assertThat(shop.runJson("sync")
                        .assertStatus(0)
                        .json()
                        .get("source_rows_read")
                        .asInt())
                .isEqualTo(4);
        assertThat(shop.run("sync").assertStatus(0).output()).isEqualTo("Nothing to do.\n");

        shop.write(2, "杭州,20.25");
        assertThat(shop.run("segments", "sales").assertStatus(0).output()).contains("Stale: [2024-01-02, 2024-01-03)");
        assertThat(shop.runJson("query", SampleProject.BY_CITY).json().at("/plan/0/source"))
                .isEqualTo(parseJson("[{'from':'2024-01-02','to':'2024-01-03','why':'stale'}]"));
        assertThat(shop.runJson("sync", "sales").assertStatus(0).json().get("built"))
                .isEqualTo(parseJson("[{'cube':'sales','from':'2024-01-02','to':'2024-01-03','why':'changed'}]"));
        assertThat(shop.run("history", "sales").assertStatus(0).output()).contains("gmv 10.25 -> 20.25", "2.csv");
        assertThat(shop.runJson("history", "sales").json().at("/history/3/after/gmv"))
                .isEqualTo(parseJson("20.25"));
    }

    @Test
    void queryWritesEachFormat() {
        shop.run("sync").assertStatus(0);
        CommandResult json = shop.runJson("query", SampleProject.BY_CITY).assertStatus(0);
        assertThat(json.output()).startsWith("""
                        {"columns":[{"name":"city","type":"VARCHAR"},{"name":"gmv","type":"DECIMAL(38,2)"}],\
                        "rows":[["Oslo",102.00],["杭州",11.50]],"route":"cube","approximate":false,""");
        assertThat(json.json().get("elapsed_ms").isNumber()).isTrue();
        assertThat(shop.run("--format=csv", "query", "-- a note\n" + SampleProject.BY_CITY)
                        .assertStatus(0)
                        .output())
                .isEqualTo("city,gmv\nOslo,102.00\n杭州,11.50\n");
        assertThat(shop.run("query", "--source", SampleProject.BY_CITY)
                        .assertStatus(0)
                        .output())
                .startsWith("city     gmv\n----  ------\nOslo  102.00\n杭州   11.50\n(2 rows in ")
                .endsWith("route source)\n");
    }

    @Test
    void showTablesListsTheModel() {
        assertThat(shop.runJson("query", "SHOW TABLES").assertStatus(0).json().get("rows"))
                .isEqualTo(parseJson("[['orders'],['sales']]"));
    }

    @Test
    void aScriptGoesOnAfterAFailure() {
        CommandResult result = CommandResult.of(
                        "SELECT ';';\nSELECT nothing FROM orders;\nSELECT 3",
                        "query",
                        "--file",
                        "-",
                        "--format",
                        "json",
                        "-C",
                        shop.folder().toString())
                .assertStatus(1);
        assertThat(result.jsonLines()).hasSize(3);
        assertThat(result.jsonLines().get(1).at("/error/code").asText()).isEqualTo("UNKNOWN_COLUMN");
        assertThat(result.jsonLines().get(2).get("rows")).isEqualTo(parseJson("[[3]]"));
        assertThat(result.errors()).startsWith("error: line 2: ");
    }

    @Test
    void aSyntaxErrorHasItsPositionInTheScript() {
        CommandResult result = CommandResult.of(
                        "SELECT 1;\nSELECT 2; SELECT '杭' a b;",
                        "query",
                        "--format",
                        "json",
                        "-C",
                        shop.folder().toString())
                .assertStatus(1);
        assertThat(result.errors()).startsWith("error: line 2, column 24: syntax error");
        assertThat(result.jsonLines().get(2).at("/error/column").asInt()).isEqualTo(24);
    }

    @Test
    void aFailureAmidTheRowsLeavesOneJsonObjectThatSaysSo() {
        String sql =
                "SELECT CASE WHEN i < 900000 THEN 1 ELSE error('late') END FROM (SELECT unnest(range(1000000)) AS i)";
        JsonNode answer = shop.runJson("query", sql).assertStatus(1).json();
        assertThat(answer.at("/error/message").asText()).contains("late");
        assertThat(answer.has("route")).isFalse();
    }

    @Test
    void explainAndCheckDescribeTheCube() {
        assertThat(shop.runJson("check")
                        .assertStatus(0)
                        .json()
                        .at("/cubes/0/periods")
                        .asInt())
                .isEqualTo(3);
        assertThat(shop.run("check").assertStatus(0).output()).contains("amount DECIMAL(9,2)", "The model is valid.");
        shop.run("sync").assertStatus(0);
        assertThat(shop.run("explain", SampleProject.BY_CITY).assertStatus(0).output())
                .contains("Route: cube", "(dt, city)");
        assertThat(shop.runJson("explain", "SELECT max(amount) FROM orders")
                        .json()
                        .at("/plan/0/advice")
                        .asText())
                .contains("max(");
    }

    @Test
    void checkFailsForWhatWouldFailASync() throws IOException {
        shop.run("sync").assertStatus(0);
        shop.run("seal", "sales", "--before", "2024-01-02").assertStatus(0);
        Path model = shop.folder().resolve("galena.yaml");
        Files.writeString(model, Files.readString(model).replace("sales:", "revenue:"));
        assertThat(shop.run("check").assertStatus(1).output()).doesNotContain("valid");
        assertThat(shop.runJson("check")
                        .assertStatus(1)
                        .json()
                        .at("/error/code")
                        .asText())
                .isEqualTo("SEALED");
    }

    @Test
    void checkShowsTheTablesOfACubeThatDoesNotFitThem() throws IOException {
        Path model = shop.folder().resolve("galena.yaml");
        Files.writeString(model, Files.readString(model).replace("sum(", "sum(lost + "));
        CommandResult result = shop.run("check").assertStatus(2);
        assertThat(result.output()).contains("amount DECIMAL(9,2)").doesNotContain("valid");
        assertThat(result.errors()).contains("galena.yaml:", "lost");
        assertThat(shop.runJson("check")
                        .assertStatus(2)
                        .json()
                        .at("/error/code")
                        .asText())
                .isEqualTo("INVALID_MODEL");
    }

    @Test
    void rangesAreBuiltMergedAndDropped() {
        shop.run("build", "sales", "--from", "2024-01-01", "--to", "2024-01-04").assertStatus(0);
        shop.run("merge", "sales", "--from", "2024-01-01", "--to", "2024-01-03").assertStatus(0);
        shop.run("drop", "sales", "--from", "2024-01-03", "--to", "2024-01-04").assertStatus(0);
        JsonNode segments = shop.runJson("segments", "sales").json().get("segments");
        assertThat(segments).hasSize(1);
        assertThat(segments.at("/0/source_rows").asInt()).isEqualTo(3);
        shop.run("build", "sales", "--from", "2025-01-01", "--to", "2025-01-02").assertStatus(1);
        shop.run("build", "sales", "--from", "2025-01-01", "--to", "2025-01-02", "--allow-empty")
                .assertStatus(0);
    }

    @Test
    void theOnlyCopyIsRemovedOnlyOnRequest() throws IOException {
        shop.run("sync").assertStatus(0);
        Files.delete(shop.file(1));
        CommandResult refused = shop.runJson("sync").assertStatus(1);
        assertThat(refused.json().at("/error/code").asText()).isEqualTo("SOURCE_VANISHED");
        assertThat(refused.errors()).contains("--allow-deletes", "seal");

        shop.run("seal", "sales", "--before", "2024-01-02").assertStatus(0);
        assertThat(shop.run("query", "--format", "csv", SampleProject.BY_CITY).output())
                .contains("Oslo,102.00");
        assertThat(shop.run("drop", "sales", "--all").assertStatus(1).errors()).contains("--force");

        shop.run("unseal", "sales", "--from", "2024-01-01", "--to", "2024-01-02")
                .assertStatus(0);
        assertThat(shop.runJson("sync", "--allow-deletes")
                        .assertStatus(0)
                        .json()
                        .get("removed"))
                .hasSize(1);
    }

    @Test
    void anAuditFindsAndRepairsDamage() throws IOException {
        shop.run("sync").assertStatus(0);
        assertThat(shop.runJson("audit", "sales", "--sample", "2")
                        .assertStatus(0)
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
        assertThat(shop.run("audit", "sales", "--all").assertStatus(1).output())
                .contains("Wrong: [2024-01-0", "--repair");
        assertThat(shop.runJson("audit", "sales", "--repair")
                        .assertStatus(0)
                        .json()
                        .get("repaired"))
                .hasSize(1);
        assertThat(shop.run("audit", "sales").assertStatus(0).output()).contains("No differences.");
    }

    @Test
    void publishRewritesOnlyChangedPartitions() throws IOException {
        String[] publish = {
            "publish", "sales", "--by", "city", "--to", folder.resolve("out").toString()
        };
        shop.run("sync").assertStatus(0);
        assertThat(shop.run(publish).assertStatus(0).output()).contains("3 partitions written");
        shop.write(2, "杭州,20.25");
        shop.run("sync").assertStatus(0);
        assertThat(shop.runJson(publish).assertStatus(0).json().get("written"))
                .isEqualTo(parseJson("['dt=2024-01-02']"));
    }

    @Test
    void wrongUsageExitsWithTwo() throws IOException {
        assertThat(shop.run("snyc").assertStatus(2).errors()).contains("Did you mean \"sync\"?");
        assertThat(shop.run("sync", "--dryrun").assertStatus(2).errors()).contains("Did you mean \"--dry-run\"?");
        assertThat(shop.run("sync", "sale").assertStatus(2).errors()).contains("Did you mean \"sales\"?");
        assertThat(shop.run("sync", "--format", "csv").assertStatus(2).errors()).contains("Only query");
        assertThat(shop.run("drop", "sales").assertStatus(2).errors()).contains("--all");
        assertThat(shop.run("query", "--file", "absent.sql").assertStatus(2).errors())
                .contains("no file");
        assertThat(shop.run().assertStatus(2).errors()).contains("Usage");
        assertThat(shop.runJson("build", "sales")
                        .assertStatus(2)
                        .json()
                        .at("/error/code")
                        .asText())
                .isEqualTo("INVALID_ARGUMENT");
        shop.run("build", "sales", "--from", "2024-01-01T08:00", "--to", "2024-01-02")
                .assertStatus(2);

        Path model = shop.folder().resolve("galena.yaml");
        Files.writeString(model, Files.readString(model).replace("o.city", "o.town"));
        assertThat(shop.run("sync").assertStatus(2).errors()).contains("galena.yaml:9");
    }

    @Test
    void theDemoReadsOnlyWhatChangedAndRefusesOtherFolders() throws IOException {
        assertThat(CommandResult.of("", "demo", shop.folder().toString())
                        .assertStatus(2)
                        .errors())
                .contains("not an earlier demo");
        assertThat(Files.readString(shop.folder().resolve("galena.yaml"))).contains("sales:");

        Path demo = folder.resolve("demo");
        DemoFolder.prepare(demo);
        Path notes = Files.writeString(demo.resolve("notes.txt"), "mine");
        JsonNode figures = CommandResult.of("", "demo", demo.toString(), "--orders", "100", "--format", "json")
                .assertStatus(0)
                .json();
        assertThat(figures.get("syncs").findValuesAsText("source_rows_read")).containsExactly("3000", "100", "90");
        assertThat(figures.get("queries").findValuesAsText("route")).containsExactly("cube", "cube", "mixed", "cube");
        assertThat(figures.get("queries").findValuesAsText("from_memory")).containsOnly("true");
        assertThat(notes).exists();
    }
}
