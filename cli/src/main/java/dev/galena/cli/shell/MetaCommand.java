package dev.galena.cli.shell;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.NameSuggestions;
import dev.galena.sql.Sql;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The shell's backslash commands. The aliases are those of psql and DuckDB. */
enum MetaCommand {
    TABLES("[NAME]", "Lists the tables and cubes, or the columns and measures of one.", "d", "dt"),
    FORMAT("table|json|csv", "Chooses how answers are written."),
    SOURCE("on|off", "Bypasses the cubes, or uses them again."),
    HELP("", "Shows this.", "?", "h"),
    QUIT("", "Leaves, as does Ctrl-D.", "q", "exit");

    private static final Pattern LINE =
            Pattern.compile("(?:[\\\\.]|(?=(?i:help|quit|exit)\\s*+;?$))([^\\s;]*+)\\s*+(.*?);?", Pattern.DOTALL);

    private final String argument;
    private final String description;

    @SuppressWarnings("ImmutableEnumChecker") // List.of
    private final List<String> aliases;

    /** A command as it was typed. The argument may be empty. */
    record Call(MetaCommand command, String argument) {}

    MetaCommand(String argument, String description, String... aliases) {
        this.argument = argument;
        this.description = description;
        this.aliases = List.of(aliases);
    }

    /** Whether a line is meant as a command, known or not. */
    static boolean isCall(String line) {
        return LINE.matcher(line.strip()).matches();
    }

    /** Returns nothing if the line is SQL. */
    static Optional<Call> parse(String line) {
        Matcher call = LINE.matcher(line.strip());
        if (!call.matches()) {
            return Optional.empty();
        }
        MetaCommand command = named(call.group(1))
                .orElseThrow(() -> new GalenaException(
                        ErrorCode.INVALID_ARGUMENT,
                        "Unknown command \"" + call.group(1) + "\"."
                                + NameSuggestions.didYouMean(call.group(1), words()) + " See \\help."));
        return Optional.of(new Call(command, call.group(2).strip()));
    }

    static Optional<MetaCommand> named(String word) {
        return Stream.of(values())
                .filter(command -> Sql.sameName(command.name(), word) || command.aliases.contains(word))
                .findFirst();
    }

    static List<String> words() {
        return Stream.of(values()).map(command -> Sql.fold(command.name())).toList();
    }

    /** The values that the argument may have. Empty unless there is a fixed set. */
    List<String> choices() {
        return argument.contains("|") ? List.of(argument.split("\\|")) : List.of();
    }

    String usage() {
        return ("\\" + Sql.fold(name()) + " " + argument).strip();
    }

    String description() {
        return description;
    }
}
