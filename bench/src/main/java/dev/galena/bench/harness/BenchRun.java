package dev.galena.bench.harness;

import dev.galena.bench.data.HistoryProject;
import dev.galena.bench.data.OrdersProject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/** One run: its settings, its folders, and what its workloads share. */
public final class BenchRun {
    private final Path folder;
    private final double scale;
    private final boolean reuseCubes;
    private final MarkdownReport report;
    private final Map<List<?>, HistoryProject> histories = new HashMap<>();
    private @Nullable OrdersProject orders;

    /** Fills an empty folder. */
    public interface Generator {
        void write(Path folder) throws IOException;
    }

    public BenchRun(Path folder, double scale, boolean reuseCubes, MarkdownReport report) {
        this.folder = folder.resolve("scale-" + scale);
        this.scale = scale;
        this.reuseCubes = reuseCubes;
        this.report = report;
    }

    public static Path checkout() {
        return Path.of(System.getProperty("galena.root", "."));
    }

    public static void progress(String message) {
        System.err.println("[" + message + "]");
    }

    public MarkdownReport report() {
        return report;
    }

    public double scale() {
        return scale;
    }

    public long scaled(long count) {
        return Math.max(1, Math.round(count * scale));
    }

    /** Generated data, kept for as long as its recipe, a text with all that decides the data, stays the same. */
    public Path source(String name, String recipe, Generator generator) throws IOException {
        Path data = folder.resolve("sources").resolve(name);
        Path stamp = data.resolveSibling(name + ".recipe");
        if (!Files.isDirectory(data)
                || !Files.exists(stamp)
                || !Files.readString(stamp).equals(recipe)) {
            progress("generating " + name);
            Files.deleteIfExists(stamp);
            generator.write(emptied(data));
            Files.writeString(stamp, recipe);
        }
        return data;
    }

    /** A project with this model and nothing else. */
    public Path project(String name, String model) throws IOException {
        Path project = emptied(folder.resolve("projects").resolve(name));
        Files.writeString(project.resolve("galena.yaml"), model);
        return project;
    }

    /** A project over generated data, which keeps its cubes from an earlier run if that was asked for. */
    public Path project(String name, String model, Path source) throws IOException {
        return reuseCubes
                ? fill(folder.resolve("projects").resolve(name), model, source)
                : newProject(name, model, source);
    }

    public Path newProject(String name, String model, Path source) throws IOException {
        return fill(project(name, model), model, source);
    }

    private static Path fill(Path project, String model, Path source) throws IOException {
        // Links, so that a workload can replace or add files without touching what is kept.
        Path data = emptied(project.resolve("data"));
        try (Stream<Path> files = Files.walk(source)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path link = data.resolve(source.relativize(file));
                PathUtils.createParentDirectories(link);
                Files.createLink(link, file);
            }
        }
        Files.writeString(project.resolve("galena.yaml"), model);
        return project;
    }

    /** The 100 days of orders with their cube, which is built on first use. */
    public OrdersProject orders() throws IOException {
        if (orders == null) {
            orders = OrdersProject.build(this);
        }
        return orders;
    }

    /** So many small days with their cube, which is built on first use. */
    public HistoryProject history(int days, String model) throws IOException {
        HistoryProject history = histories.get(List.of(days, model));
        if (history == null) {
            history = HistoryProject.build(this, days, model);
            histories.put(List.of(days, model), history);
        }
        return history;
    }

    private static Path emptied(Path folder) throws IOException {
        FileUtils.cleanDirectory(Files.createDirectories(folder).toFile());
        return folder;
    }
}
