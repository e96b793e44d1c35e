package dev.galena.bench.harness;

import dev.galena.Galena;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.query.Route;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Runs Galena in a process of its own, with the heap of the {@code galena} command, to see its peak memory. */
public final class ChildProcess {
    private static final String UNKNOWN = "unknown";

    /**
     * What a child process used: its time after opening the project, the fact rows that it aggregated, and its peak
     * memory.
     */
    public record Usage(long nanos, long rows, Optional<Long> peakMemory) {
        public String memory() {
            return peakMemory.map(NumberText::bytes).orElse(UNKNOWN);
        }
    }

    private ChildProcess() {}

    public static Usage sync(Path project) throws IOException {
        BenchRun.progress("building " + project.getFileName());
        return run(project.toString());
    }

    /** Answers statements as a server would. */
    public static Usage serve(Path project, List<String> statements) throws IOException {
        Path file = project.resolve("statements.txt");
        Files.write(file, statements.stream().map(sql -> sql.replace('\n', ' ')).toList());
        return run(project.toString(), file.toString());
    }

    private static Usage run(String... arguments) throws IOException {
        List<String> command = javaCommand(System.getProperty("java.class.path"), ChildProcess.class);
        command.addAll(List.of(arguments));
        List<String> lines = output(command).lines().toList();
        return new Usage(
                Long.parseLong(lines.get(0)),
                Long.parseLong(lines.get(1)),
                Optional.of(lines.get(2)).filter(line -> !line.equals(UNKNOWN)).map(Long::valueOf));
    }

    /** The path of the checkout's {@code galena} command. It is built now if it has to be, so that no time includes that. */
    public static String galenaCommand() throws IOException {
        String galena = BenchRun.checkout().resolve("galena").toString();
        output(List.of(galena, "--version"));
        return galena;
    }

    public static List<String> javaCommand(String classPath, Class<?> main) {
        return new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx2560m",
                "-XX:NewRatio=7",
                "-Xss8m",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                classPath,
                main.getName()));
    }

    /** Runs a command, which must succeed. */
    public static String output(List<String> command) throws IOException {
        Process process =
                new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException("Exit status " + process.exitValue() + " from " + String.join(" ", command));
        }
        return output;
    }

    public static void main(String[] arguments) throws IOException {
        long nanos;
        long rows = 0;
        try (Galena galena = PeerComparison.openServing(Path.of(arguments[0]))) {
            long start = System.nanoTime();
            if (arguments.length == 1) {
                rows = galena.sync(UpdateOptions.defaults().withAllowDeletes(true))
                        .requireSuccess()
                        .sourceRowsRead();
            } else {
                for (String sql : Files.readAllLines(Path.of(arguments[1]))) {
                    PeerComparison.requireRoute(galena.query(sql), Route.CUBE, sql);
                }
            }
            nanos = System.nanoTime() - start;
        }
        System.out.println(nanos);
        System.out.println(rows);
        System.out.println(MachineInfo.peakMemory(ProcessHandle.current().pid())
                .map(String::valueOf)
                .orElse(UNKNOWN));
    }
}
