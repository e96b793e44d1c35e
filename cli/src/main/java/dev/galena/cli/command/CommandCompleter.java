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

/** Completes the last word of a command line. Where it has no candidates, bash and zsh offer file names. */
final class CommandCompleter {
    private CommandSpec command;
    private Path project = Path.of("");
    private int position;
    private @Nullable OptionSpec pendingOption;

    private CommandCompleter(CommandSpec root) {
        command = root;
    }

    /** Takes the words after "galena", of which the last may be empty. */
    static List<String> complete(CommandSpec root, List<String> words) {
        CommandCompleter completer = new CommandCompleter(root);
        words.subList(0, words.size() - 1).forEach(word -> completer.consume(unquote(word)));
        String last = words.get(words.size() - 1);
        String prefix = last.equals("=") ? "" : unquote(last);
        return completer
                .candidates(prefix)
                .filter(word ->
                        word.startsWith(prefix) && TerminalText.escape(word).equals(word))
                .sorted()
                .toList();
    }

    private void consume(String word) {
        if (word.equals("=")) {
            // bash makes three words of --format=json.
            return;
        }
        if (pendingOption != null) {
            project = pendingOption.longestName().equals("-C") ? Path.of(word) : project;
            pendingOption = null;
        } else if (word.startsWith("-")) {
            OptionSpec option = command.optionsMap().get(word);
            pendingOption = option != null && option.arity().min() > 0 ? option : null;
        } else if (command.subcommands().containsKey(word)) {
            command = command.subcommands().get(word).getCommandSpec();
            position = 0;
        } else {
            position++;
        }
    }

    private Stream<String> candidates(String prefix) {
        if (pendingOption != null) {
            return values(pendingOption);
        }
        if (prefix.startsWith("-")) {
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

    /** Removes quotes and backslashes, because bash and zsh pass words as they were typed. */
    private static String unquote(String word) {
        return word.replaceAll("\\\\(.)|[\"']", "$1");
    }
}
