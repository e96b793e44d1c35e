package dev.galena.cli.command;

import dev.galena.Galena;
import dev.galena.cli.output.OutputFormat;
import dev.galena.cli.output.StandardStreams;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.segment.Progress;
import dev.galena.server.format.JsonObject;
import java.nio.file.Path;
import java.util.function.Function;

/** What every command is given. */
public record CommandContext(StandardStreams terminal, Path project, OutputFormat format) {
    boolean wantsJson() {
        return format == OutputFormat.JSON;
    }

    void print(JsonObject json) {
        terminal.println(json.toString());
    }

    /** How to run a command on a project, for a user to copy. */
    static String command(Path folder) {
        return quote(System.getProperty("galena.command", "galena"))
                + (folder.toString().isEmpty() ? "" : " -C " + quote(folder.toString()));
    }

    /** A word that a shell takes as it is. */
    static String quote(String word) {
        return word.matches("[\\w./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    /** Opens the project for one call. */
    <T> T withProject(Function<Galena, T> call) {
        try (Galena galena = Galena.open(project)) {
            return call.apply(galena);
        }
    }

    UpdateOptions updateOptions() {
        return UpdateOptions.defaults().withProgress(this::show);
    }

    void show(Progress.Step step) {
        String doing = switch (step.phase()) {
            case WAITING -> "waiting for another writer";
            case CHECKING -> "comparing with the source";
            case READING -> "reading " + step.subject();
            case WRITING -> "writing";
            case COMMITTING, COMMITTED -> "committing";
            case CLEANING -> "cleaning up";
            case SPARK -> step.subject();
        };
        String share = step.total() == 0 ? "" : " " + step.done() + "/" + step.total();
        terminal.progress(step.cube() + share + ": " + doing);
    }
}
