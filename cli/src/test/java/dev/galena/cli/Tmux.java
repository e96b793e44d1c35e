package dev.galena.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.galena.cli.testing.CommandResult;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A program on a real pseudo-terminal, in a tmux server of its own. */
final class Tmux implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(90);

    private final Path socket;

    Tmux(Path folder, Map<String, String> variables, String command) throws Exception {
        require("tmux");
        socket = folder.resolve("tmux");
        ProcessBuilder server = tmux("new-session", "-d", "-x", "120", "-y", "60", "-c", folder.toString(), command);
        server.environment().clear();
        server.environment().putAll(Map.of("LC_ALL", "C.UTF-8", "SHELL", "/bin/sh"));
        server.environment().putAll(variables);
        CommandResult.of(server.start()).assertStatus(0);
    }

    /** Skips the test if the program is not installed, except in CI. */
    static void require(String program) throws Exception {
        assumeTrue(
                System.getenv("CI") != null
                        || new ProcessBuilder("sh", "-c", "command -v " + program)
                                        .start()
                                        .waitFor()
                                == 0,
                program + " is not installed");
    }

    Tmux type(String text) throws Exception {
        // tmux treats a semicolon at the end of an argument as the end of its own command.
        run("send-keys", "-l", "--", text.replaceFirst(";$", "\\\\;"));
        return this;
    }

    /** Presses a key, given by a name such as Enter or C-c. */
    Tmux press(String key) throws Exception {
        run("send-keys", key);
        return this;
    }

    Tmux enter(String line) throws Exception {
        return type(line).press("Enter");
    }

    /** Waits until the end of the screen's text matches the pattern. */
    Tmux await(String pattern) throws Exception {
        Pattern wanted = Pattern.compile("(?s)" + pattern + "\\s*\\z");
        Instant deadline = Instant.now().plus(TIMEOUT);
        while (true) {
            String screen = run("capture-pane", "-p");
            if (wanted.matcher(screen).find()) {
                return this;
            }
            assertThat(Instant.now()).as("%s on%n%s", pattern, screen).isBefore(deadline);
            Thread.sleep(40);
        }
    }

    String screenWithColours() throws Exception {
        return run("capture-pane", "-p", "-e");
    }

    private String run(String... arguments) throws Exception {
        return CommandResult.of(tmux(arguments).start()).assertStatus(0).output();
    }

    private ProcessBuilder tmux(String... arguments) {
        ProcessBuilder builder = new ProcessBuilder("tmux", "-u", "-f", "/dev/null", "-S", socket.toString());
        builder.command().addAll(List.of(arguments));
        return builder;
    }

    @Override
    public void close() throws Exception {
        run("kill-server");
    }
}
