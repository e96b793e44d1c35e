package dev.galena.cluster;

import dev.galena.model.ClusterSettings;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The file that takes a Spark JVM's output, with every credential blanked out. Thread-safe. */
final class SparkLog {
    private static final System.Logger LOG = System.getLogger(SparkLog.class.getName());
    private static final int FILES_KEPT = 10;
    /** Shorter values are no keys, and would blank out parts of words. */
    private static final int SHORTEST_SECRET = 6;

    private static final Pattern COMPLAINT = Pattern.compile(
            "^(Exception in thread|Error(?!: A fatal|: Could not create)|Caused by|Unrecognized|Invalid)|\\bERROR\\b");

    private final Path file;
    private final Set<String> secrets = ConcurrentHashMap.newKeySet();
    private volatile String complaint = "";

    SparkLog(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(Files.createDirectories(folder))) {
            for (Path old : files.filter(
                            path -> String.valueOf(path.getFileName()).matches("spark-\\d+\\.log"))
                    .sorted(Comparator.reverseOrder())
                    .skip(FILES_KEPT - 1)
                    .toList()) {
                Files.deleteIfExists(old);
            }
        }
        file = folder.resolve("spark-" + System.currentTimeMillis() + ".log");
        System.getenv().forEach((name, value) -> hide(ClusterSettings.secretsIn(name, value)));
    }

    void hide(List<String> values) {
        values.stream().filter(value -> value.length() >= SHORTEST_SECRET).forEach(secrets::add);
    }

    String blanked(String text) {
        String result = text;
        for (String secret : secrets.stream()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList()) {
            result = result.replace(secret, "***");
        }
        return result;
    }

    /** Copies until the output ends. It is read on though the file cannot be written, or Spark would stall. */
    void copy(InputStream output) {
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(output, StandardCharsets.UTF_8));
                PrintWriter writer = new PrintWriter(open(), true, StandardCharsets.UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                String safe = blanked(line);
                writer.println(safe);
                if (COMPLAINT.matcher(safe).find()) {
                    complaint = safe;
                }
            }
        } catch (IOException closed) {
            LOG.log(System.Logger.Level.DEBUG, "Spark's output has ended", closed);
        }
    }

    private OutputStream open() {
        try {
            return Files.newOutputStream(file);
        } catch (IOException fault) {
            LOG.log(System.Logger.Level.WARNING, "Spark's log is not kept", fault);
            return OutputStream.nullOutputStream();
        }
    }

    /** The last line that looked like an error, for a JVM that could not report its own. */
    String complaint() {
        return complaint;
    }

    String pointer() {
        return "Spark's log is " + file + ".";
    }
}
