package dev.galena.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.cli.output.StandardStreams;
import dev.galena.cli.output.TerminalCapabilities;
import dev.galena.cli.testing.CommandResult;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jline.reader.impl.DefaultParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

class HelpTest {
    static Stream<String> commands() {
        return withSubcommands(new GalenaCommand(StandardStreams.silent()).parser())
                .map(command -> command.getCommandSpec().qualifiedName());
    }

    private static Stream<CommandLine> withSubcommands(CommandLine command) {
        return Stream.concat(
                Stream.of(command), command.getSubcommands().values().stream().flatMap(HelpTest::withSubcommands));
    }

    @ParameterizedTest
    @MethodSource("commands")
    void showsAnExampleThatParses(String command) {
        String help = CommandResult.of(
                        "", command.replaceFirst("galena", "help").split(" "))
                .assertStatus(0)
                .output();
        assertThat(help).contains("\nExample:\n").doesNotContain("\033");
        List<String> examples = help.substring(help.indexOf("\nExample:\n"))
                .lines()
                .filter(line -> line.matches("(.* )?galena( .*)?"))
                .toList();
        assertThat(examples.stream().map(HelpTest::commandOf)).anyMatch(name -> name.startsWith(command));
    }

    /** Fails if the part of the line that is Galena's does not parse. */
    private static String commandOf(String example) {
        String[] arguments = new DefaultParser()
                .parse(example, 0).words().stream()
                        .dropWhile(word -> !word.equals("galena"))
                        .skip(1)
                        .takeWhile(word -> !word.matches("[|<>#&]+"))
                        .toArray(String[]::new);
        List<CommandLine> chain = new GalenaCommand(StandardStreams.silent())
                .parser()
                .parseArgs(arguments)
                .asCommandLineList();
        return chain.get(chain.size() - 1).getCommandSpec().qualifiedName();
    }

    @Test
    void aFolderMayBeNamedLikeACommand() {
        assertThat(CommandResult.of("", "-C", "demo", "check").assertStatus(2).errors())
                .contains("galena.yaml");
    }

    @Test
    void colourIsForTerminalsThatWantIt() {
        Map<String, String> xterm = Map.of("TERM", "xterm");
        assertThat(coloured(TerminalCapabilities.of("012", xterm))).containsExactly(true, true);
        assertThat(coloured(TerminalCapabilities.of("02", xterm))).containsExactly(false, true);
        assertThat(coloured(TerminalCapabilities.of("01", xterm))).containsExactly(true, false);
        assertThat(coloured(TerminalCapabilities.of("012", Map.of("TERM", "dumb"))))
                .containsExactly(false, false);

        TerminalCapabilities plain = TerminalCapabilities.of("012", Map.of("TERM", "xterm", "NO_COLOR", "1"));
        assertThat(coloured(plain)).containsExactly(false, false);
        assertThat(plain.progress()).isTrue();
    }

    /** Whether help is in colour, and whether an error is. */
    private static List<Boolean> coloured(TerminalCapabilities capabilities) {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        StandardStreams streams = new StandardStreams(InputStream.nullInputStream(), output, errors, capabilities);
        GalenaCommand.run(streams, "sync", "--help");
        GalenaCommand.run(streams, "sink");
        return Stream.of(output, errors)
                .map(written -> written.toString(StandardCharsets.UTF_8).contains("\033"))
                .toList();
    }
}
