package dev.galena.spark;

import dev.galena.cluster.SparkClient;
import dev.galena.cluster.SparkLaunchCommand;
import dev.galena.model.yaml.ModelReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** Lays the build folder out like an installation, so that tests get their Spark as users do. */
final class Installation {
    /** Settings for a Spark that is small, starts quickly, and is reachable only from this machine. */
    static final String QUICK = """
            spark.driver.host: 127.0.0.1
            spark.driver.bindAddress: 127.0.0.1
            spark.driver.extraJavaOptions: -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
            spark.sql.shuffle.partitions: 1
            """;

    private Installation() {}

    /** The folder with Spark's jars. */
    static Path prepare() throws IOException {
        Path target = Path.of("target").toAbsolutePath();
        Path spark = target.resolve("spark");
        if (System.getProperty(SparkLaunchCommand.PROPERTY) == null) {
            Files.createDirectories(spark);
            Path dist = Path.of("../cli/src/main/dist/spark");
            for (Path file :
                    List.of(dist.resolve("gather"), dist.resolve("pom.xml"), target.resolve("galena-spark.jar"))) {
                Files.copy(
                        file,
                        spark.resolve(file.getFileName()),
                        StandardCopyOption.REPLACE_EXISTING,
                        StandardCopyOption.COPY_ATTRIBUTES);
            }
            System.setProperty(
                    SparkLaunchCommand.PROPERTY, spark.resolve("gather").toString());
        }
        return SparkLaunchCommand.folder(() -> {});
    }

    /** Keeps one Spark JVM alive for all projects with these settings. It logs in the build folder. */
    static SparkClient share(String name, String settings) throws IOException {
        Path folder = Files.createDirectories(Path.of("target", name));
        Files.writeString(folder.resolve("galena.yaml"), settings + "tables: {unused: {path: unused}}\n");
        return SparkClient.open(ModelReader.read(folder));
    }

    /** The processes below this one whose command line contains a word. */
    static List<ProcessHandle> processes(ProcessHandle parent, String word) {
        return parent.children().filter(child -> command(child).contains(word)).toList();
    }

    /** ProcessHandle cuts long commands short. */
    private static String command(ProcessHandle process) {
        try {
            Process listing = new ProcessBuilder("ps", "-ww", "-o", "args=", "-p", "" + process.pid()).start();
            return new String(listing.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }
}
