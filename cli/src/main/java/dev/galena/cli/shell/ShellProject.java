package dev.galena.cli.shell;

import dev.galena.Galena;
import dev.galena.model.CubeDefinition;
import dev.galena.model.Model;
import dev.galena.query.Queryable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/**
 * Keeps a shell's project open, so that queries are answered from memory. Each statement still sees the
 * current galena.yaml and source, as a new command would.
 */
final class ShellProject implements AutoCloseable {
    private static final Galena.Options OPTIONS =
            Galena.Options.DEFAULT.withServing(true).withFreshness(Duration.ZERO);

    private final Path directory;
    private byte[] modelText;
    private Galena galena;

    /** A table or a cube, with the cube's named measures. */
    record Relation(Queryable queryable, List<CubeDefinition.MeasureEntry> measures) {
        String name() {
            return queryable.name();
        }

        String kind() {
            return queryable.cube() ? "cube" : "table";
        }
    }

    ShellProject(Path directory) {
        this.directory = directory;
        modelText = readModel();
        galena = Galena.open(directory, OPTIONS);
    }

    /** Returns the project, opened again if galena.yaml has changed. Fails for as long as that file is invalid. */
    Galena galena() {
        byte[] text = readModel();
        if (!Arrays.equals(text, modelText)) {
            Galena old = galena;
            galena = Galena.open(directory, OPTIONS);
            modelText = text;
            old.close();
        }
        return galena;
    }

    List<Relation> relations() {
        Galena open = galena();
        return open.queryables().stream()
                .map(queryable -> new Relation(
                        queryable,
                        open.model()
                                .cube(queryable.name())
                                .map(CubeDefinition::measures)
                                .orElse(List.of())))
                .toList();
    }

    private byte[] readModel() {
        try {
            return Files.readAllBytes(directory.resolve(Model.FILE_NAME));
        } catch (IOException reportedWhenOpened) {
            return new byte[0];
        }
    }

    @Override
    public void close() {
        galena.close();
    }
}
