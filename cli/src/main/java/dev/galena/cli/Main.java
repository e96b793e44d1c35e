package dev.galena.cli;

import dev.galena.cli.command.AdviseCommand;
import dev.galena.cli.command.AuditCommand;
import dev.galena.cli.command.BuildCommand;
import dev.galena.cli.command.CheckCommand;
import dev.galena.cli.command.CommandContext;
import dev.galena.cli.command.CompletionCommand;
import dev.galena.cli.command.DemoCommand;
import dev.galena.cli.command.DropCommand;
import dev.galena.cli.command.ExplainCommand;
import dev.galena.cli.command.HistoryCommand;
import dev.galena.cli.command.InitCommand;
import dev.galena.cli.command.MergeCommand;
import dev.galena.cli.command.PublishCommand;
import dev.galena.cli.command.QueryCommand;
import dev.galena.cli.command.RecoverCommand;
import dev.galena.cli.command.SealCommand;
import dev.galena.cli.command.SegmentsCommand;
import dev.galena.cli.command.ServeCommand;
import dev.galena.cli.command.Subcommand;
import dev.galena.cli.command.SyncCommand;
import dev.galena.cli.command.UnsealCommand;
import dev.galena.cli.command.UserCommand;
import dev.galena.cli.output.ErrorReporter;
import dev.galena.cli.output.OutputFormat;
import dev.galena.cli.output.StandardStreams;
import dev.galena.cli.output.TerminalCapabilities;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.NameSuggestions;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point, and the options that every command takes. */
@Command(
        name = "galena",
        description = "Keeps OLAP cubes over growing files up to date, and answers plain SQL from them.",
        synopsisSubcommandLabel = "COMMAND",
        footerHeading = "%nExample:%n",
        footer = {"  galena demo", "  galena -C galena-demo query \"SELECT count(*) FROM dwd_fact_orders\""},
        subcommands = {
            DemoCommand.class,
            InitCommand.class,
            CheckCommand.class,
            SyncCommand.class,
            QueryCommand.class,
            ExplainCommand.class,
            SegmentsCommand.class,
            HistoryCommand.class,
            AdviseCommand.class,
            BuildCommand.class,
            MergeCommand.class,
            DropCommand.class,
            SealCommand.class,
            UnsealCommand.class,
            AuditCommand.class,
            RecoverCommand.class,
            PublishCommand.class,
            ServeCommand.class,
            UserCommand.class,
            CompletionCommand.class
        })
public final class Main {
    private static final Pattern OPENS_WITH_COMMENT = Pattern.compile("--[^=\\n]*\\n|--\\s");

    private final StandardStreams standardStreams;

    @Option(
            names = "-C",
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            description = "The project's folder. Default: the working folder.")
    private Path project = Path.of("");

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            scope = ScopeType.INHERIT,
            description = "table (the default) or json; for query also csv.")
    private OutputFormat format = OutputFormat.TABLE;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Shows this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Shows the version.")
    boolean version;

    Main(StandardStreams standardStreams) {
        this.standardStreams = standardStreams;
    }

    public static void main(String[] arguments) {
        // Not System.out, which hides a closed pipe and a full disk.
        System.exit(run(
                new StandardStreams(
                        System.in, new FileOutputStream(FileDescriptor.out), System.err, TerminalCapabilities.detect()),
                arguments));
    }

    /** Runs one command, and returns its exit status. */
    static int run(StandardStreams standardStreams, String... arguments) {
        Main main = new Main(standardStreams);
        try {
            int status = main.dispatch(arguments);
            standardStreams.clearProgress();
            standardStreams.flush();
            return status;
        } catch (ParameterException mistake) {
            // Parsing may have stopped before it came to --format.
            boolean json = List.of(arguments).contains("--format=json")
                    || Collections.indexOfSubList(List.of(arguments), List.of("--format", "json")) >= 0;
            return ErrorReporter.report(
                    standardStreams, json ? OutputFormat.JSON : OutputFormat.TABLE, usageError(mistake));
        } catch (RuntimeException | OutOfMemoryError fault) {
            return ErrorReporter.report(standardStreams, main.format, fault);
        } catch (LinkageError fault) {
            standardStreams.warn("error: A library cannot be loaded on " + System.getProperty("os.name") + " "
                    + System.getProperty("os.arch") + ": " + Objects.requireNonNullElse(fault.getCause(), fault)
                    + "\nGalena runs on Linux with glibc (x86-64 or Arm64), macOS (Arm64) and Windows (x86-64)."
                    + " On one of those, install it anew.");
            return ErrorReporter.FAILED;
        }
    }

    /** The commands and their options. */
    CommandLine parser() {
        CommandLine parser = new CommandLine(this)
                .setExpandAtFiles(false)
                .setAllowSubcommandsAsOptionParameters(true)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOverwrittenOptionsAllowed(true)
                .setUsageHelpWidth(100);
        parser.getCommandSpec().version("galena " + Main.class.getPackage().getImplementationVersion());
        return parser;
    }

    private int dispatch(String[] arguments) {
        CommandLine parser = parser();
        parser.setColorScheme(
                Help.defaultColorScheme(standardStreams.screen().coloursOutput() ? Help.Ansi.ON : Help.Ansi.OFF));
        ParseResult parsed = parser.parseArgs(prepare(arguments));
        StringWriter text = new StringWriter();
        parser.setOut(new PrintWriter(text));
        if (CommandLine.executeHelpRequest(parsed) != null) {
            standardStreams.println(text.toString().stripTrailing());
            return 0;
        }
        if (!parsed.hasSubcommand()) {
            standardStreams.warn(parser.getUsageMessage(Help.Ansi.OFF));
            return ErrorReporter.WRONG_USAGE;
        }
        Subcommand command = (Subcommand) parsed.subcommand().commandSpec().userObject();
        if (format == OutputFormat.CSV && !command.writesCsv()) {
            throw new GalenaException(ErrorCode.INVALID_ARGUMENT, "Only query writes CSV. Use --format table or json.");
        }
        return command.run(new CommandContext(standardStreams, project, format));
    }

    private static String[] prepare(String[] arguments) {
        List<String> words = new ArrayList<>(List.of(arguments));
        if (words.indexOf("help") == 0) {
            words.remove(0);
            words.add("--help");
        }
        // A space keeps SQL that opens with a comment from being taken for an option.
        words.replaceAll(word -> OPENS_WITH_COMMENT.matcher(word).lookingAt() ? " " + word : word);
        return words.toArray(String[]::new);
    }

    private static GalenaException usageError(ParameterException mistake) {
        CommandLine command = mistake.getCommandLine();
        String message = mistake.getMessage() + ".";
        if (mistake instanceof UnmatchedArgumentException unmatched) {
            String word = unmatched.getUnmatched().get(0);
            if (unmatched.isUnknownOption()) {
                message = "Unknown option \"" + word + "\"."
                        + NameSuggestions.didYouMean(
                                word, command.getCommandSpec().optionsMap().keySet());
            } else if (command.getSubcommands().isEmpty()) {
                message = "Unexpected argument \"" + word + "\". Put an argument that has spaces in quotes.";
            } else {
                message = "Unknown command \"" + word + "\"."
                        + NameSuggestions.didYouMean(
                                word, command.getSubcommands().keySet());
            }
        }
        return new GalenaException(
                ErrorCode.INVALID_ARGUMENT,
                message + " See `" + command.getCommandSpec().qualifiedName() + " --help`.",
                mistake);
    }
}
