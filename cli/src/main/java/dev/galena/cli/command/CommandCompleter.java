package dev.galena.cli.command;

import dev.galena.cli.output.TerminalText;
import dev.galena.model.CubeDefinition;
import dev.galena.model.yaml.ModelReader;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Completes the last word of a command line. Where it offers nothing, bash and zsh offer file names. */
final class CommandCompleter {
    private CommandSpec command;
    private Path project = Path.of("");
    private int position;
    private @Nullable OptionSpec awaitsValue;

    private CommandCompleter(CommandSpec root) {
        command = root;
    }

    /** Takes the words after "galena", of which the last may be empty. */
    static List<String> complete(CommandSpec root, List<String> typed) {
        CommandCompleter completer = new CommandCompleter(root);
        typed.subList(0, typed.size() - 1).forEach(word -> completer.pass(unquote(word)));
        String last = typed.get(typed.size() - 1);
        String begun = last.equals("=") ? "" : unquote(last);
        return completer
                .offer(begun)
                .filter(word ->
                        word.startsWith(begun) && TerminalText.escape(word).equals(word))
                .sorted()
                .toList();
    }

    private void pass(String word) {
        if (word.equals("=")) {
            // bash makes three words of --format=json.
            return;
        }
        if (awaitsValue != null) {
            project = awaitsValue.longestName().equals("-C") ? Path.of(word) : project;
            awaitsValue = null;
        } else if (word.startsWith("-")) {
            OptionSpec option = command.optionsMap().get(word);
            awaitsValue = option != null && option.arity().min() > 0 ? option : null;
        } else if (command.subcommands().containsKey(word)) {
            command = command.subcommands().get(word).getCommandSpec();
            position = 0;
        } else {
            position++;
        }
    }

    private Stream<String> offer(String begun) {
        if (awaitsValue != null) {
            return values(awaitsValue);
        }
        if (begun.startsWith("-")) {
            return command.options().stream().filter(option -> !option.hidden()).map(OptionSpec::longestName);
        }
        return Stream.concat(
                command.subcommands().keySet().stream(),
                command.positionalParameters().stream()
                        .filter(parameter -> parameter.index().contains(position))
                        .flatMap(this::values));
    }

    private Stream<String> values(ArgSpec argument) {
        if (argument.paramLabel().equals("CUBE")) {
            return cubes();
        }
        Iterable<String> fixed = argument.completionCandidates();
        return fixed == null
                ? Stream.empty()
                : StreamSupport.stream(fixed.spliterator(), false).map(Sql::fold);
    }

    private Stream<String> cubes() {
        try {
            return ModelReader.read(project).cubes().stream().map(CubeDefinition::name);
        } catch (GalenaException noProjectHere) {
            return Stream.empty();
        }
    }

    /** The shells pass words as they were typed. */
    private static String unquote(String word) {
        return word.replaceAll("\\\\(.)|[\"']", "$1");
    }
}
