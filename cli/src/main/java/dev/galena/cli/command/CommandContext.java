package dev.galena.cli.command;

import dev.galena.Galena;
import dev.galena.cli.output.OutputFormat;
import dev.galena.cli.output.QueryOutput;
import dev.galena.cli.output.StandardStreams;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.segment.Progress;
import dev.galena.server.format.JsonObject;
import java.nio.file.Path;
import java.util.function.Function;

/** What every command gets: the streams, and the values of {@code -C} and {@code --format}. */
record CommandContext(StandardStreams streams, Path project, OutputFormat format) {
    boolean wantsJson() {
        return format == OutputFormat.JSON;
    }

    QueryOutput queryOutput() {
        return new QueryOutput(streams, format);
    }

    void print(JsonObject json) {
        streams.println(json.toString());
    }

    /** Returns the start of a command line that runs Galena on a project, for a user to copy. */
    static String commandLine(Path folder) {
        return shellQuote(System.getProperty("galena.command", "galena"))
                + (folder.toString().isEmpty() ? "" : " -C " + shellQuote(folder.toString()));
    }

    /** Quotes a word for a POSIX shell, if it needs quotes. */
    static String shellQuote(String word) {
        return word.matches("[\\w./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    /** Opens the project for one call. */
    <T> T withProject(Function<Galena, T> call) {
        try (Galena galena = Galena.open(project)) {
            return call.apply(galena);
        }
    }

    UpdateOptions updateOptions() {
        return UpdateOptions.defaults().withProgress(this::showProgress);
    }

    void showProgress(Progress.Step step) {
        String activity = switch (step.phase()) {
            case WAITING -> "waiting for another writer";
            case CHECKING -> "comparing with the source";
            case READING -> "reading " + step.subject();
            case WRITING -> "writing";
            case COMMITTING, COMMITTED -> "committing";
            case CLEANING -> "cleaning up";
            case SPARK -> step.subject();
        };
        String count = step.total() == 0 ? "" : " " + step.done() + "/" + step.total();
        streams.showProgress(step.cube() + count + ": " + activity);
    }
}
