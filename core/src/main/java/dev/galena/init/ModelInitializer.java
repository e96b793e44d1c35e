package dev.galena.init;

import dev.galena.engine.Session;
import dev.galena.model.Model;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Writes a project's first galena.yaml from its data files. */
public final class ModelInitializer {
    private ModelInitializer() {}

    /**
     * Reads every row, guesses a model, and writes it once it binds. It never replaces a model, and writes nothing
     * else.
     *
     * @param progress receives a line for each step
     */
    public static InitReport run(InitRequest request, Consumer<String> progress) {
        Path project = request.project().toAbsolutePath().normalize();
        Path file = project.resolve(Model.FILE_NAME);
        if (!request.dryRun() && Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            throw exists(file);
        }
        try {
            if (request.dryRun()) {
                return guess(request, project, progress);
            }
            // Paths that start with ".." can be tried only from a folder that exists.
            boolean isNew = !Files.isDirectory(project);
            if (isNew) {
                Files.createDirectories(project);
            }
            InitReport report;
            try {
                report = guess(request, project, progress);
            } catch (GalenaException fault) {
                if (isNew) {
                    Files.delete(project);
                }
                throw fault;
            }
            Files.writeString(file, report.model(), StandardOpenOption.CREATE_NEW);
            return report;
        } catch (IOException | UncheckedIOException fault) {
            throw fault instanceof FileAlreadyExistsException && Files.exists(file)
                    ? exists(file)
                    : new GalenaException(ErrorCode.STORAGE, "Cannot write " + file + ": " + fault, fault);
        }
    }

    private static GalenaException exists(Path file) {
        return new GalenaException(
                ErrorCode.INVALID_ARGUMENT,
                file + " exists already, and was left as it is. Name another folder with -C, or see what would be"
                        + " written with --dry-run.");
    }

    private static InitReport guess(InitRequest request, Path project, Consumer<String> progress) throws IOException {
        List<Path> paths = request.paths().stream()
                .map(path -> path.toAbsolutePath().normalize())
                .distinct()
                .sorted()
                .toList();
        String preamble = preamble(request, project);
        List<String> notes = new ArrayList<>();
        try (DraftReader reader = new DraftReader(project, preamble, request.csv(), request.uris());
                Session session = reader.engine().session()) {
            UniqueNames names = new UniqueNames();
            List<TableProfile> tables =
                    new TableDrafter(project, reader, session, notes).read(paths, request.uris(), names, progress);
            progress.accept("Looking for times, joins and dimensions");
            CubeDraft cube = new ModelDraft(session, tables, notes).cube(request, names);
            String model = preamble + body(tables, cube, notes);
            progress.accept("Checking the model");
            reader.check(model);
            return new InitReport(
                    project.resolve(Model.FILE_NAME),
                    model,
                    tables.stream()
                            .map(table -> new InitReport.TableSummary(
                                    table.name(),
                                    table.draft().path(),
                                    table.table().files().size(),
                                    table.rows()))
                            .toList(),
                    cube.summary(),
                    List.copyOf(notes),
                    cube.example());
        }
    }

    private static String preamble(InitRequest request, Path project) {
        YamlWriter yaml = new YamlWriter();
        yaml.comment(0, "Guessed by `galena init`. Change it as you like, then run `galena check` and `galena sync`.");
        yaml.entry(0, "zone", request.zone().orElse("UTC"), "where days begin, for times that carry a zone");
        // Clean-up deletes files in the warehouse, so the warehouse must not be a folder that holds the user's files.
        Path warehouse = project.resolve("warehouse");
        for (int number = 1; Files.exists(warehouse) && !TableDiscovery.isWarehouse(warehouse); number++) {
            warehouse = project.resolve("galena-warehouse" + (number == 1 ? "" : "-" + number));
        }
        if (!warehouse.endsWith("warehouse")) {
            yaml.entry(0, "warehouse", String.valueOf(warehouse.getFileName()), "the usual name is taken");
        }
        yaml.line(0, "");
        return yaml.toString();
    }

    private static String body(List<TableProfile> tables, CubeDraft cube, List<String> notes) {
        YamlWriter yaml = new YamlWriter();
        yaml.line(0, "tables:");
        for (TableProfile table : tables) {
            table.draft()
                    .write(
                            yaml,
                            CountFormatter.count(table.rows(), "row") + " in "
                                    + CountFormatter.count(table.table().files().size(), "file"));
        }
        yaml.line(0, "");
        yaml.line(0, "cubes:");
        cube.write(yaml);
        if (!notes.isEmpty()) {
            yaml.line(0, "");
            notes.forEach(note -> yaml.comment(0, note));
        }
        return yaml.toString();
    }
}
