package dev.galena.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.cli.testing.SampleProject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfirmTest {
    private static final String FIRST_DAY = "2024-01-01/2024-01-02";

    @TempDir
    Path folder;

    private SampleProject shop;

    @BeforeEach
    void buildThreeDays() throws IOException {
        shop = SampleProject.create(folder);
        shop.run("sync").assertStatus(0);
    }

    private List<String> segmentStarts() {
        return shop.runJson("segments", "sales")
                .assertStatus(0)
                .json()
                .get("segments")
                .valueStream()
                .map(segment -> segment.get("from").asText())
                .toList();
    }

    @Test
    void theOptionThatARefusalSuggestsRemovesOnlyWhatItNamed() throws IOException {
        Files.delete(shop.file(1));
        assertThat(shop.run("sync").assertStatus(1).errors()).contains("--confirm " + FIRST_DAY);
        Files.delete(shop.file(2));
        assertThat(shop.run("sync", "--confirm", FIRST_DAY).assertStatus(1).errors())
                .contains("--confirm 2024-01-02/2024-01-03");
        assertThat(segmentStarts()).containsExactly("2024-01-02", "2024-01-03");

        // Half of a period confirms nothing.
        shop.run("sync", "--confirm", "undated,2024-01-02T12:00/2024-01-04").assertStatus(1);
        shop.run("sync", "--confirm", FIRST_DAY, "--allow-deletes").assertStatus(2);
        shop.run("sync", "--confirm", "2024-01-02").assertStatus(2);
        Files.writeString(
                folder.resolve("galena.yaml"),
                "  other: {from: orders o, time: o.dt, measures: {n: count(*)}}\n",
                StandardOpenOption.APPEND);
        assertThat(shop.run("sync", "--confirm", "2024-01-02/2024-01-03")
                        .assertStatus(2)
                        .errors())
                .contains("one cube");
        assertThat(segmentStarts()).containsExactly("2024-01-02", "2024-01-03");
    }

    @Test
    void dropTreatsAnUncheckableSourceAsMissing() throws IOException {
        Path away = Files.move(folder.resolve("orders"), folder.resolve("away"));
        assertThat(shop.run("drop", "sales", "--from", "2024-01-01", "--to", "2024-01-02")
                        .assertStatus(1)
                        .errors())
                .contains("only copy", "cannot be checked", "--confirm " + FIRST_DAY);
        shop.run("drop", "sales", "--all", "--confirm", FIRST_DAY).assertStatus(1);
        shop.run("drop", "sales", "--from", "2024-01-01", "--to", "2024-01-02", "--confirm", FIRST_DAY)
                .assertStatus(0);
        shop.run("drop", "sales", "--from", "2024-01-02", "--to", "2024-01-03", "--force")
                .assertStatus(0);
        Files.move(away, folder.resolve("orders"));
        assertThat(segmentStarts()).containsExactly("2024-01-03");
    }

    @Test
    void dropChecksTheFilesOfSegmentsUnderOtherTimeSettings() throws IOException {
        Path model = folder.resolve("galena.yaml");
        Files.writeString(model, Files.readString(model).replace("time: o.dt", "time: {column: o.dt, grain: month}"));
        Files.delete(shop.file(1));
        assertThat(shop.run("drop", "sales", "--all").assertStatus(1).errors()).contains("only copy", "1.csv");
        shop.run("drop", "sales", "--all", "--confirm", FIRST_DAY).assertStatus(0);
        assertThat(segmentStarts()).isEmpty();
    }
}
