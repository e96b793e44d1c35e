package dev.galena.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.Galena;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.segment.Progress;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Iterator;

/**
 * A separate JVM that syncs a project. It prints each step's phase, and waits for a line of input before it takes the
 * step.
 */
final class SyncProcess implements AutoCloseable {
    private final Process process;
    private final BufferedReader steps;

    /** A killed JVM leaves its native libraries in the scratch folder. */
    SyncProcess(Path project, Path scratch) throws IOException {
        process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "--enable-native-access=ALL-UNNAMED",
                        "-Djava.io.tmpdir=" + scratch,
                        "-cp",
                        System.getProperty("java.class.path"),
                        SyncProcess.class.getName(),
                        project.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        steps = process.inputReader(StandardCharsets.UTF_8);
    }

    public static void main(String[] arguments) {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Iterator<String> permits = input.lines().iterator();
        try (Galena galena = Galena.open(Path.of(arguments[0]))) {
            Progress pausing = step -> {
                System.out.println(step.phase());
                if (permits.hasNext()) {
                    permits.next();
                }
            };
            galena.sync(UpdateOptions.defaults().withProgress(pausing)).requireSuccess();
        }
    }

    /** Lets it run until it is about to take a step of this phase. */
    void runTo(Progress.Phase phase) throws IOException {
        for (String step = steps.readLine(); !phase.name().equals(step); step = steps.readLine()) {
            assertThat(step).as("a step before %s", phase).isNotNull();
            proceed();
        }
    }

    void proceed() throws IOException {
        process.getOutputStream().write('\n');
        process.getOutputStream().flush();
    }

    void runFreely() throws IOException {
        process.getOutputStream().close();
    }

    int exitStatus() throws InterruptedException {
        return process.waitFor();
    }

    /** Sends SIGKILL. */
    void kill() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }

    @Override
    public void close() {
        kill();
    }
}
