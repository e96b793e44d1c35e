package dev.galena.cuboid;

import dev.galena.catalog.Catalog;
import dev.galena.catalog.CubeState;
import dev.galena.catalog.CuboidChoice;
import dev.galena.catalog.Warehouse;
import dev.galena.engine.Cancellation;
import dev.galena.model.yaml.ModelReader;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.Snapshot;
import dev.galena.snapshot.Workspace;
import dev.galena.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table whose columns d0, d1 and so on have given numbers of values, and a cube over it. */
final class FactFixture {
    private FactFixture() {}

    static Project create(Path folder, int days, int rows, int... values) {
        Project project = new Project(folder).model(model(values.length, ""));
        IntStream.rangeClosed(1, days).forEach(day -> writeDay(project, day, rows, values));
        return project.view("facts", "FROM '@/facts/*/*.parquet'");
    }

    static String model(int dimensions, String more) {
        return """
                tables:
                  facts: {path: facts}
                cubes:
                  wide:
                    from: facts
                    time: dt
                    dimensions: %s
                    measures: {total: sum(amount), users: count(DISTINCT visitor)}
                    %s
                """.formatted(
                        IntStream.range(0, dimensions).mapToObj(i -> "d" + i).toList(), more);
    }

    static void writeDay(Project project, int day, int rows, int... values) {
        String columns = IntStream.range(0, values.length)
                .mapToObj(i -> "(hash(i || '/" + i + "/" + day + "') % " + values[i] + ")::INT d" + i)
                .collect(Collectors.joining(", "));
        project.write(
                "facts/dt=" + LocalDate.of(2024, 1, day) + "/part.parquet",
                "SELECT " + columns + ", md5(i || '/" + day + "') id, 'u' || hash(i || 'u" + day
                        + "') % 20000 visitor, (hash(i) % 1000)::INT amount FROM range(" + rows + ") t(i)");
    }

    /** The cuboids that a sync would store, as {@code d0 d1}, with a star for sketches. */
    static List<String> plannedCuboids(Project project) {
        try (Workspace workspace = new Workspace(ModelReader.read(project.path("")), Clock.systemUTC());
                Snapshot snapshot = workspace.snapshot(Duration.ZERO)) {
            CubeStatus status = snapshot.status(workspace.model().cubes().get(0));
            CuboidChoice choice = new CuboidPlanner(snapshot, status, new Cancellation()).choose();
            return CuboidPlanner.cuboids(status.layout(), Optional.of(choice)).stream()
                    .map(cuboid -> String.join(" ", new DimensionNames(status.cube()).of(cuboid.dimensions()))
                            + (cuboid.sketches() ? "*" : ""))
                    .toList();
        }
    }

    static <T> T withCatalog(Project project, Function<Catalog, T> reader) {
        try (Warehouse warehouse = new Warehouse(project.path("warehouse"));
                Catalog catalog = new Catalog(warehouse)) {
            return reader.apply(catalog);
        }
    }

    static CubeState state(Project project) {
        return withCatalog(project, catalog -> catalog.contents().cube("wide"));
    }

    static long bytes(Project project, String folder) throws IOException {
        try (Stream<Path> files = Files.walk(project.path(folder))) {
            return files.filter(Files::isRegularFile)
                    .mapToLong(file -> file.toFile().length())
                    .sum();
        }
    }
}
