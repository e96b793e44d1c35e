package dev.galena.cli.shell;

import dev.galena.cli.output.ErrorReporter;
import dev.galena.cli.output.HumanUnits;
import dev.galena.cli.output.QueryOutput;
import dev.galena.cli.output.StandardStreams;
import dev.galena.cli.output.TextStyle;
import dev.galena.engine.Cancellation;
import dev.galena.model.Model;
import dev.galena.server.format.ErrorTranslator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal;
import org.jline.terminal.Terminal.Signal;
import org.jline.terminal.TerminalBuilder;
import org.jline.terminal.impl.DumbTerminal;
import org.jline.utils.Signals;

/**
 * The interactive loop. It reads statements from the terminal until the user leaves, and {@link ShellSession} runs
 * them.
 */
public final class Shell {
    private final StandardStreams streams;
    private final ShellProject project;
    private final ShellSession session;
    private volatile Cancellation running = new Cancellation();

    private Shell(ShellProject project, QueryOutput output, boolean sourceOnly) {
        this.project = project;
        streams = output.streams();
        session = new ShellSession(project, output, sourceOnly);
    }

    public static void run(Path directory, QueryOutput output, boolean sourceOnly) {
        try (ShellProject project = new ShellProject(directory);
                Terminal terminal = TerminalBuilder.builder()
                        .system(true)
                        .dumb(true)
                        .encoding(StandardCharsets.UTF_8)
                        // Asking the terminal whether it supports grapheme clusters would discard what the user has
                        // typed ahead.
                        .graphemeCluster(false)
                        .build()) {
            new Shell(project, output, sourceOnly).readLoop(terminal);
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    private void readLoop(Terminal terminal) {
        // While a line is being read, JLine puts its own handler in place of this one.
        terminal.handle(Signal.INT, signal -> running.cancel());
        if (terminal instanceof DumbTerminal) {
            // JLine installs no signal handler on a dumb terminal, so Ctrl-C would end the process.
            Signals.register("INT", () -> terminal.raise(Signal.INT));
        }
        LineReader reader = reader(terminal);
        printBanner(project.galena().model());
        while (!session.hasEnded()) {
            streams.flush();
            try {
                String input = reader.readLine(streams.styled(TextStyle.BOLD, "galena>") + " ");
                running = new Cancellation();
                session.execute(input, running);
            } catch (UserInterruptException interrupt) {
                if (interrupt.getPartialLine().isEmpty()) {
                    streams.println("To leave, press Ctrl-D or type \\quit.");
                }
            } catch (EndOfFileException endOfInput) {
                return;
            } catch (StandardStreams.OutputFailure failure) {
                throw failure;
            } catch (RuntimeException | OutOfMemoryError fault) {
                streams.flush();
                ErrorReporter.print(streams, "", ErrorTranslator.translate(fault));
            }
        }
    }

    private void printBanner(Model model) {
        streams.printEscaped(
                model.directory() + ": " + HumanUnits.count(model.tables().size(), "table") + ", "
                        + HumanUnits.count(model.cubes().size(), "cube") + ".");
        streams.println(
                streams.styled(TextStyle.FAINT, "End a statement with a semicolon. Tab completes; \\help tells more."));
    }

    private LineReader reader(Terminal terminal) {
        LineReaderBuilder builder = LineReaderBuilder.builder()
                .terminal(terminal)
                .appName("galena")
                .parser(new ShellParser())
                .completer(new ShellCompleter(project::relations))
                .variable(LineReader.SECONDARY_PROMPT_PATTERN, "   ...> ")
                .variable(LineReader.HISTORY_SIZE, ShellHistory.ENTRIES_KEPT)
                .variable(LineReader.HISTORY_FILE_SIZE, ShellHistory.ENTRIES_KEPT)
                .variable(LineReader.COMPLETION_STYLE_STARTING, "bold")
                .variable(LineReader.COMPLETION_STYLE_DESCRIPTION, "faint")
                .variable(LineReader.COMPLETION_STYLE_SELECTION, "inverse")
                // In SQL, ! and \ are ordinary characters.
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .option(LineReader.Option.CASE_INSENSITIVE, true)
                .option(LineReader.Option.CASE_INSENSITIVE_SEARCH, true)
                .option(LineReader.Option.COMPLETE_MATCHER_TYPO, false);
        ShellHistory.prepare(System.getenv(), streams)
                .ifPresent(file -> builder.variable(LineReader.HISTORY_FILE, file));
        return builder.build();
    }
}
