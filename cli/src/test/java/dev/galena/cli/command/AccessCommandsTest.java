package dev.galena.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.galena.cli.testing.SampleProject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AccessCommandsTest {
    private static void append(Path folder, String yaml) throws IOException {
        Files.writeString(folder.resolve("galena.yaml"), yaml, StandardOpenOption.APPEND);
    }

    @Test
    void showsWhatAUserGetsAndWhichRulesForceTheSource(@TempDir Path folder) throws IOException {
        SampleProject shop = SampleProject.create(folder);
        append(folder, """
                access:
                  norway:
                    orders: {rows: "city = 'Oslo'"}
                  small:
                    orders: {rows: amount < 50}
                """);
        shop.run("sync").assertStatus(0);
        shop.run("user", "add", "ola", "--group", "norway").assertStatus(0);
        shop.run("user", "add", "new").assertStatus(0);

        JsonNode answer = shop.runJson("query", "--as", "Ola", SampleProject.BY_CITY)
                .assertStatus(0)
                .json();
        assertThat(answer.path("rows")).hasToString("[[\"Oslo\",102]]");
        assertThat(answer.path("route").asText()).isEqualTo("cube");
        assertThat(shop.runJson("query", SampleProject.BY_CITY).json().path("rows"))
                .hasSize(2);
        assertThat(shop.run("explain", "--as", "new", SampleProject.BY_CITY)
                        .assertStatus(1)
                        .errors())
                .contains("\"orders\" that you may read");
        assertThat(shop.run("query", "--as", "olla", "SELECT 1").assertStatus(2).errors())
                .contains("\"ola\"");

        assertThat(shop.run("check").assertStatus(0).output())
                .contains("group small", "Add to the cube's dimensions: o.amount.")
                .doesNotContain("norway");
        append(folder, "  wrong:\n    orders: {hide: [amuont]}\n");
        assertThat(shop.run("check").assertStatus(2).errors()).contains("amuont", "\"amount\"");
        append(folder, "acess: {}\n");
        assertThat(shop.run("user", "remove", "ola").assertStatus(0).output()).doesNotContain("norway");
    }
}
