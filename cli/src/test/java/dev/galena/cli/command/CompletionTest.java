package dev.galena.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.cli.testing.CommandResult;
import dev.galena.cli.testing.SampleProject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Galena offers to bash and zsh. {@code ArchiveIT} runs their scripts. */
class CompletionTest {
    @Test
    void offersCommandsOptionsAndValues() {
        assertThat(completions("")).contains("sync", "query", "completion");
        assertThat(completions("help", "seg")).containsExactly("segments");
        assertThat(completions("-C", "sync", "qu")).containsExactly("query");
        assertThat(completions("build", "--f")).containsExactly("--format", "--from");
        assertThat(completions("query", "--format", "")).containsExactly("csv", "json", "table");
        assertThat(completions("query", "--format", "=", "j")).containsExactly("json");
        assertThat(completions("user", "r")).containsExactly("remove", "role");
        assertThat(completions("completion", "")).containsExactly("bash", "zsh");
        assertThat(completions("query", "--file", "")).isEmpty();
        assertThat(completions("--he")).containsExactly("--help");
    }

    @Test
    void offersTheCubesOfTheProject(@TempDir Path folder) throws IOException {
        String project = "'" + SampleProject.create(folder.resolve("a shop")).folder() + "'";
        assertThat(completions("-C", project, "build", "--from", "2024-01-01", "s"))
                .containsExactly("sales");
        assertThat(completions("-C", project, "build", "sales", "")).isEmpty();
        assertThat(completions("-C", folder.toString(), "build", "")).isEmpty();
    }

    @Test
    void refusesAnotherShell() {
        assertThat(CommandResult.of("", "completion", "fish").assertStatus(2).errors())
                .contains("bash or zsh");
    }

    private static List<String> completions(String... typed) {
        String[] arguments = Stream.concat(Stream.of("completion", "bash", "--"), Stream.of(typed))
                .toArray(String[]::new);
        return CommandResult.of("", arguments).assertStatus(0).output().lines().toList();
    }
}
