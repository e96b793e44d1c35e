package dev.galena.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.galena.cli.demo.DemoData;
import dev.galena.cli.testing.CommandResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InitCommandTest {
    @TempDir
    Path folder;

    private CommandResult run(String... arguments) {
        return CommandResult.of(
                "",
                Stream.concat(Stream.of("-C", folder.toString()), Stream.of(arguments))
                        .toArray(String[]::new));
    }

    @Test
    void writesAModelForTheDemosData() {
        try (DemoData data = new DemoData(folder, 300)) {
            data.writeDimensions();
            data.writeOrders(0, 0);
            data.writeOrders(1, 0);
        }
        assertThat(run("init", folder.resolve("data").toString())
                        .assertStatus(0)
                        .output())
                .contains("Table dwd_fact_orders: 600 rows in 2 files", "dt, by day", "(100% match)", " sync\n");
        run("sync").assertStatus(0);
        String sql = "SELECT province, channel, sum(pay_amount), count(*) FROM dwd_fact_orders"
                + " JOIN dim_region USING (region_id) JOIN dim_channel USING (channel_id) GROUP BY ALL ORDER BY ALL";
        JsonNode answer = run("query", sql, "--format", "json").assertStatus(0).json();
        assertThat(answer.get("route").asText()).isEqualTo("cube");
        assertThat(answer.get("rows"))
                .isNotEmpty()
                .isEqualTo(
                        run("query", sql, "--source", "--format", "json").json().get("rows"));
        assertThat(run("init", folder.toString()).assertStatus(2).errors()).contains("exists already");
    }

    @Test
    void takesItsOptions() throws IOException {
        Files.writeString(folder.resolve("a.csv"), "day,units\n2024-01-01,1\n2024-01-02,1\n");
        Files.writeString(folder.resolve("b.csv"), "made,sent,fee\n2024-01-01,2024-01-02,\"1,5\"\n");
        String path = folder.toString();
        JsonNode report = run(("init --fact b --time sent --zone Asia/Shanghai --csv decimal=, --dry-run --format json"
                                + " " + path)
                        .split(" ", 13))
                .assertStatus(0)
                .json();
        assertThat(report.get("written").asBoolean()).isFalse();
        assertThat(report.get("cube"))
                .isEqualTo(CommandResult.parseJson("{'name':'b_cube','fact':'b','time':'sent','grain':'day','joins':[],"
                        + "'dimensions':[],'measures':['total_fee','avg_fee','row_count']}"));
        assertThat(report.get("model").asText()).contains("zone: Asia/Shanghai");
        assertThat(run("init", path, "--fact", "c").assertStatus(2).errors()).contains("a, b");
        assertThat(run("init", path, "--zone", "Mars").assertStatus(2).errors()).contains("Unknown zone");
        assertThat(run("init", path + "/none").assertStatus(2).errors()).contains("does not exist");
        assertThat(folder.resolve("galena.yaml")).doesNotExist();
    }
}
