package dev.galena.bench.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.file.PathUtils;

/** One run of the benchmarks: its settings, its report, and the folders of its data and projects. */
public final class BenchRun {
    private final Path folder;
    private final double scale;
    private final boolean reuseCubes;
    private final MarkdownReport report;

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

    /**
     * Returns a folder of generated data. The data is generated again only when its signature changes. The signature is
     * a text that holds everything that determines the data.
     */
    public Path source(String name, String signature, Generator generator) throws IOException {
        Path data = folder.resolve("sources").resolve(name);
        Path stamp = data.resolveSibling(name + ".recipe");
        if (!Files.isDirectory(data)
                || !Files.exists(stamp)
                || !Files.readString(stamp).equals(signature)) {
            progress("generating " + name);
            Files.deleteIfExists(stamp);
            generator.write(createEmpty(data));
            Files.writeString(stamp, signature);
        }
        return data;
    }

    /** Creates a project with this model and no data. */
    public Path project(String name, String model) throws IOException {
        Path project = createEmpty(folder.resolve("projects").resolve(name));
        Files.writeString(project.resolve("galena.yaml"), model);
        return project;
    }

    /** Creates a project over generated data. With {@code --reuse-cubes}, it keeps the cubes of an earlier run. */
    public Path project(String name, String model, Path source) throws IOException {
        return reuseCubes
                ? linkSource(folder.resolve("projects").resolve(name), model, source)
                : newProject(name, model, source);
    }

    public Path newProject(String name, String model, Path source) throws IOException {
        return linkSource(project(name, model), model, source);
    }

    private static Path linkSource(Path project, String model, Path source) throws IOException {
        // Hard links, so that a workload can replace or add files without changing the generated data.
        Path data = createEmpty(project.resolve("data"));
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

    private static Path createEmpty(Path folder) throws IOException {
        FileUtils.cleanDirectory(Files.createDirectories(folder).toFile());
        return folder;
    }
}
