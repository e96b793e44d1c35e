package dev.galena.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.cli.testing.SampleProject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SegmentStatesTest {
    @Test
    void segmentsTellsWhatIsFrozenAndWhichDamageASyncCanRepair(@TempDir Path folder) throws IOException {
        SampleProject shop = SampleProject.create(folder);
        shop.run("seal", "sales", "--before", "2024-01-03").assertStatus(0);
        Files.delete(shop.file(1));
        try (Stream<Path> files = Files.walk(folder.resolve("warehouse/cubes"))) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".parquet")).toList()) {
                Files.writeString(file, "cut short");
            }
        }
        shop.run("audit", "sales").assertStatus(1);
        assertThat(shop.run("segments", "sales").assertStatus(0).output())
                .contains(
                        "Damaged: [2024-01-01, 2024-01-02), and its source is gone",
                        "Damaged: [2024-01-02, 2024-01-03), until the next sync",
                        "Frozen: [2024-01-01, 2024-01-02)")
                .doesNotContain("Frozen: [2024-01-02");
    }
}
