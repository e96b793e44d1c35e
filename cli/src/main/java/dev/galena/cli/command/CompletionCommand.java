package dev.galena.cli.command;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "completion",
        description = "Prints a script with which bash or zsh completes commands, options and cubes' names.",
        footer = {
            "  galena completion bash > ~/.galena.bash  # and source it in ~/.bashrc",
            "  galena completion zsh > ~/.galena.zsh    # and source it in ~/.zshrc, after compinit"
        })
final class CompletionCommand extends Subcommand {
    private static final List<String> SHELLS = List.of("bash", "zsh");

    @Spec
    private CommandSpec spec;

    @Parameters(index = "0", paramLabel = "SHELL", completionCandidates = Shells.class, description = "bash or zsh.")
    private String shell;

    /** The words typed so far. The scripts ask Galena each time, so they always match the commands and the model. */
    @Parameters(index = "1..*", hidden = true)
    private List<String> typed = new ArrayList<>();

    /** The completion candidates of SHELL, in the form that picocli needs. */
    static final class Shells implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return SHELLS.iterator();
        }
    }

    @Override
    int run(CommandContext context) {
        if (!SHELLS.contains(shell)) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT, "There is no completion for \"" + shell + "\". Choose bash or zsh.");
        }
        if (typed.isEmpty()) {
            context.streams().println(script().stripTrailing());
        } else {
            CommandCompleter.complete(spec.root(), typed).forEach(context.streams()::println);
        }
        return 0;
    }

    private String script() {
        try (InputStream script = CompletionCommand.class.getResourceAsStream("completion." + shell)) {
            return new String(Objects.requireNonNull(script).readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }
}
