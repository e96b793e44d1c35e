package dev.galena.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.cli.testing.CommandResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the real script in a checkout whose Maven counts its builds, and whose Java prints its arguments. */
class LauncherTest {
    @TempDir
    Path folder;

    private Path checkout;
    private Path source;

    @BeforeEach
    void makeCheckout() throws IOException {
        checkout = folder.resolve("a checkout");
        source = write(checkout.resolve("cli/src/main/Main.java"), "");
        write(checkout.resolve("pom.xml"), "");
        write(checkout.resolve("cli/pom.xml"), "");
        write(checkout.resolve("galena"), Files.readString(Path.of("../galena")));
        write(checkout.resolve("cli/src/main/dist/bin/galena"), Files.readString(Path.of("src/main/dist/bin/galena")));
        write(checkout.resolve("cli/src/main/dist/lib/jvm.options"), "");
        write(folder.resolve("bin/java"), "#!/bin/sh\nprintf '%s\\n' \"$LC_ALL\" \"$@\"\n");
        write(folder.resolve("bin/mvn"), """
                #!/bin/sh
                echo build >> builds
                if [ -f broken ]; then echo 'no compiler'; exit 1; fi
                sleep 0.3
                mkdir cli/target/lib cli/target/plugins && touch cli/target/galena-cli-1.jar
                """);
        Files.createSymbolicLink(folder.resolve("bin/galena"), Path.of("../a checkout/galena"));
    }

    @Test
    void buildsOnceForTwoAndAgainAfterAnEdit() throws Exception {
        Process first = start("query", "SELECT * FROM t");
        Process second = start("sync");
        assertThat(CommandResult.of(first).output())
                .startsWith("C.UTF-8\n")
                .endsWith("-Xmx3g\n-Da=b\ndev.galena.cli.Main\nquery\nSELECT * FROM t\n");
        assertThat(CommandResult.of(second).status()).isZero();
        CommandResult.of(start("sync")).assertStatus(0);
        assertThat(Files.readAllLines(checkout.resolve("builds"))).hasSize(1);

        Files.setLastModifiedTime(source, FileTime.from(Instant.now()));
        assertThat(CommandResult.of(start("sync")).errors()).contains("Building");
        assertThat(Files.readAllLines(checkout.resolve("builds"))).hasSize(2);
    }

    @Test
    void aFailedOrKilledBuildBlocksNoLaterOne() throws Exception {
        Path broken = write(checkout.resolve("broken"), "");
        Process failing = start("sync");
        CommandResult failed = CommandResult.of(failing).assertStatus(1);
        assertThat(failed.output()).isEmpty();
        assertThat(failed.errors()).contains("no compiler");

        Files.delete(broken);
        Files.createSymbolicLink(checkout.resolve("cli/target/launcher.lock"), Path.of(Long.toString(failing.pid())));
        assertThat(CommandResult.of(start("sync")).output()).endsWith("sync\n");
    }

    @Test
    void anOldOrMissingJavaIsNamed() throws Exception {
        write(folder.resolve("bin/java"), "#!/bin/sh\necho 'openjdk version \"11.0.2\" 2019-01-15' >&2\n");
        assertThat(CommandResult.of(start("sync")).assertStatus(1).errors())
                .contains("is Java 11.0.2. Install Java 17 or later");
        Files.delete(folder.resolve("bin/java"));
        assertThat(CommandResult.of(start("sync")).assertStatus(1).errors())
                .contains("Cannot find " + folder.resolve("bin/java"));
    }

    private Process start(String... arguments) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(folder.resolve("bin/galena").toString()).directory(folder.toFile());
        builder.command().addAll(List.of(arguments));
        builder.environment().merge("PATH", folder.resolve("bin").toString(), (old, first) -> first + ":" + old);
        builder.environment()
                .putAll(Map.of("JAVA_HOME", folder.toString(), "GALENA_OPTS", "-Xmx3g -Da=b", "LC_ALL", "C"));
        return builder.start();
    }

    private static Path write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
        return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
    }
}
