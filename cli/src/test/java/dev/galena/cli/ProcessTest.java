package dev.galena.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.cli.output.ErrorReporter;
import dev.galena.cli.testing.CommandResult;
import dev.galena.cli.testing.SampleProject;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests what needs a real process: pipes, exit statuses and the C locale. */
class ProcessTest {
    @TempDir
    Path folder;

    private SampleProject shop;

    @BeforeEach
    void makeProject() throws IOException {
        shop = SampleProject.create(folder);
    }

    @Test
    void twoSyncsAtOnceBuildEachPeriodOnce() throws Exception {
        Process first = start("sync", "--format", "json");
        Process second = start("sync", "--format", "json");
        assertThat(CommandResult.of(first)
                                .assertStatus(0)
                                .json()
                                .get("source_rows_read")
                                .asInt()
                        + CommandResult.of(second)
                                .assertStatus(0)
                                .json()
                                .get("source_rows_read")
                                .asInt())
                .isEqualTo(4);
        assertThat(CommandResult.of(start("query", SampleProject.BY_CITY))
                        .assertStatus(0)
                        .output())
                .contains("杭州   11.50", "route cube");
    }

    @Test
    void aClosedPipeIsQuiet() throws Exception {
        Process process = start("query", "--format", "csv", "SELECT unnest(range(1000000))");
        try (InputStream output = process.getInputStream()) {
            assertThat(output.read()).isPositive();
        }
        assertThat(process.getErrorStream().readAllBytes()).isEmpty();
        assertThat(process.waitFor()).isEqualTo(ErrorReporter.CLOSED_PIPE);
    }

    private Process start(String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(shop.folder().toFile());
        builder.environment().put("LC_ALL", "C");
        // Java announces these on standard error.
        builder.environment().keySet().removeAll(Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        return builder.start();
    }
}
