package dev.galena.cli.shell;

import dev.galena.cli.command.CommandContext;
import dev.galena.cli.output.ErrorReporter;
import dev.galena.cli.output.HumanUnits;
import dev.galena.cli.output.StandardStreams;
import dev.galena.cli.output.TextStyle;
import dev.galena.engine.Cancellation;
import dev.galena.model.Model;
import dev.galena.server.format.ErrorTranslator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal.Signal;
import org.jline.terminal.TerminalBuilder;
import org.jline.terminal.impl.DumbTerminal;
import org.jline.utils.Signals;

/** Reads what is typed at a terminal, until the user leaves. {@link ShellSession} acts on it. */
public final class Shell {
    private final StandardStreams standardStreams;
    private final ShellProject project;
    private final ShellSession session;
    private volatile Cancellation running = new Cancellation();

    private Shell(CommandContext context, ShellProject project, boolean sourceOnly) {
        this.project = project;
        standardStreams = context.terminal();
        session = new ShellSession(context, project, sourceOnly);
    }

    public static void run(CommandContext context, boolean sourceOnly) {
        try (ShellProject project = new ShellProject(context.project());
                org.jline.terminal.Terminal console = TerminalBuilder.builder()
                        .system(true)
                        .dumb(true)
                        .encoding(StandardCharsets.UTF_8)
                        // Asking the terminal about this would swallow what was typed ahead.
                        .graphemeCluster(false)
                        .build()) {
            new Shell(context, project, sourceOnly).converse(console);
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    private void converse(org.jline.terminal.Terminal console) {
        // While a line is being read, JLine puts its own handler in place of this one.
        console.handle(Signal.INT, signal -> running.cancel());
        if (console instanceof DumbTerminal) {
            // JLine does not listen there, and Ctrl-C would end the process.
            Signals.register("INT", () -> console.raise(Signal.INT));
        }
        LineReader reader = reader(console);
        greet(project.galena().model());
        while (!session.hasEnded()) {
            standardStreams.flush();
            try {
                String typed = reader.readLine(standardStreams.paint(TextStyle.BOLD, "galena>") + " ");
                running = new Cancellation();
                session.accept(typed, running);
            } catch (UserInterruptException dropped) {
                if (dropped.getPartialLine().isEmpty()) {
                    standardStreams.println("To leave, press Ctrl-D or type \\quit.");
                }
            } catch (EndOfFileException left) {
                return;
            } catch (StandardStreams.OutputFailure gone) {
                throw gone;
            } catch (RuntimeException | OutOfMemoryError fault) {
                standardStreams.flush();
                ErrorReporter.warn(standardStreams, "", ErrorTranslator.explain(fault));
            }
        }
    }

    private void greet(Model model) {
        standardStreams.say(
                model.directory() + ": " + HumanUnits.count(model.tables().size(), "table") + ", "
                        + HumanUnits.count(model.cubes().size(), "cube") + ".");
        standardStreams.println(standardStreams.paint(
                TextStyle.FAINT, "End a statement with a semicolon. Tab completes; \\help tells more."));
    }

    private LineReader reader(org.jline.terminal.Terminal console) {
        LineReaderBuilder builder = LineReaderBuilder.builder()
                .terminal(console)
                .appName("galena")
                .parser(new ShellParser())
                .completer(new ShellCompleter(project::names))
                .variable(LineReader.SECONDARY_PROMPT_PATTERN, "   ...> ")
                .variable(LineReader.HISTORY_SIZE, ShellHistory.ENTRIES_KEPT)
                .variable(LineReader.HISTORY_FILE_SIZE, ShellHistory.ENTRIES_KEPT)
                .variable(LineReader.COMPLETION_STYLE_STARTING, "bold")
                .variable(LineReader.COMPLETION_STYLE_DESCRIPTION, "faint")
                .variable(LineReader.COMPLETION_STYLE_SELECTION, "inverse")
                // In SQL, ! and \ stand for themselves.
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .option(LineReader.Option.CASE_INSENSITIVE, true)
                .option(LineReader.Option.CASE_INSENSITIVE_SEARCH, true)
                .option(LineReader.Option.COMPLETE_MATCHER_TYPO, false);
        ShellHistory.prepare(System.getenv(), standardStreams)
                .ifPresent(file -> builder.variable(LineReader.HISTORY_FILE, file));
        return builder.build();
    }
}
