package dev.galena.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.cli.output.ErrorReporter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What shows only in a real process: pipes, exit statuses and a bare locale. */
class ProcessTest {
    @TempDir
    Path folder;

    private Shop shop;

    @BeforeEach
    void makeProject() throws IOException {
        shop = Shop.in(folder);
    }

    @Test
    void twoSyncsAtOnceBuildEachPeriodOnce() throws Exception {
        Process first = start("sync", "--format", "json");
        Process second = start("sync", "--format", "json");
        assertThat(Outcome.of(first).expect(0).json().get("source_rows_read").asInt()
                        + Outcome.of(second)
                                .expect(0)
                                .json()
                                .get("source_rows_read")
                                .asInt())
                .isEqualTo(4);
        assertThat(Outcome.of(start("query", Shop.BY_CITY)).expect(0).output()).contains("杭州   11.50", "route cube");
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
