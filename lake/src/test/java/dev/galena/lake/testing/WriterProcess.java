package dev.galena.lake.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.lang.ProcessBuilder.Redirect;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A child process that runs statements. It starts with the first statement, and ends with this JVM, which closes its
 * input. Its programs are in {@code test-writers}, and its logs in {@code target/writers}.
 */
final class WriterProcess {
    private final String name;
    private final List<String> command;
    private Writer requests;
    private BufferedReader replies;
    private Path log;

    WriterProcess(String name, List<String> command) {
        this.name = name;
        this.command = command;
    }

    static String program(String file) {
        return Path.of("test-writers", file).toAbsolutePath().toString();
    }

    /** The folder in which {@code .ci/run} installs a writer. */
    static Path installation(String name) {
        return Path.of(System.getenv().getOrDefault("TMPDIR", "/tmp"), "galena-test-" + name);
    }

    /** Runs a statement, which must succeed, and returns its answer. */
    synchronized String run(String statement) {
        try {
            if (requests == null) {
                start();
            }
            requests.write(URLEncoder.encode(statement, UTF_8) + "\n");
            requests.flush();
            String reply = replies.readLine();
            if (reply == null) {
                throw new IllegalStateException(name + " has ended:\n" + Files.readString(log));
            }
            String text = URLDecoder.decode(reply.substring(reply.indexOf(' ') + 1), UTF_8);
            if (!reply.startsWith("ok ")) {
                throw new IllegalStateException(name + " failed: " + text + "\nin: " + statement);
            }
            return text;
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    private void start() throws IOException {
        if (!Files.isDirectory(installation(name))) {
            throw new IllegalStateException(installation(name) + " is missing. Install it as .ci/run does.");
        }
        Path folder = Files.createTempDirectory(Files.createDirectories(Path.of("target/writers")), name);
        log = folder.resolve("log");
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(folder.toFile()).redirectError(Redirect.to(log.toFile()));
        Map<String, String> environment = builder.environment();
        environment.keySet().removeIf(key -> key.matches("(AWS|SPARK|HADOOP|PYICEBERG)_.*"));
        environment.putAll(Map.of(
                "AWS_EC2_METADATA_DISABLED", "true",
                "SPARK_LOCAL_IP", "127.0.0.1",
                "SPARK_LOCAL_HOSTNAME", "127.0.0.1",
                "LC_ALL", "C.UTF-8",
                "TZ", "UTC"));
        Process process = builder.start();
        requests = process.outputWriter(UTF_8);
        replies = process.inputReader(UTF_8);
    }
}
