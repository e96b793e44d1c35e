package dev.galena.server.worker;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Builds the command line of a worker from this JVM's Java executable, class path and options. */
final class WorkerCommandLine {
    /** What {@link #OPTIONS} makes Java exit with when its heap is full. */
    static final int OUT_OF_HEAP = 3;

    /** The options to copy. Those for agents, recordings and ports are left out, since two JVMs cannot share them. */
    private static final Pattern INHERITED = Pattern.compile(
            "(?s)(?!-Dcom\\.sun\\.management)(-D|-Xmx|-Xshare|-Xlog:disable|--enable-native-access"
                    + "|-XX:(\\+Use\\w+GC|TieredStopAtLevel|NewRatio|SharedArchiveFile|MaxRAM|MaxHeapSize|ActiveProcessorCount)).*");

    private static final List<String> OPTIONS = List.of(
            // DuckDB plans on the calling thread's stack.
            "-Xss8m",
            // Exits, because the thread that runs out of heap need not be the one that filled it.
            "-XX:+ExitOnOutOfMemoryError",
            // A crash ends the process quickly, and leaves no dump with users' data in it.
            "-XX:+SuppressFatalErrorMessage",
            "-XX:-CreateCoredumpOnCrash",
            "-XX:-UsePerfData",
            // Exact distinct counts set bits all over the heap. Only Linux has this option.
            "-XX:+IgnoreUnrecognizedVMOptions",
            "-XX:+UseTransparentHugePages");

    /** The server's secrets, and variables whose options are already among this JVM's arguments. */
    private static final List<String> REMOVED_VARIABLES = List.of(
            "GALENA_ADMIN_PASSWORD",
            "GALENA_WEBHOOK",
            "GALENA_OIDC_CLIENT_SECRET",
            "JAVA_TOOL_OPTIONS",
            "JDK_JAVA_OPTIONS",
            "_JAVA_OPTIONS");

    private WorkerCommandLine() {}

    /** The arguments go into a file of the private folder, since every user can read a command line. */
    static ProcessBuilder build(Path folder, long spillBytes, boolean preloads) throws IOException {
        List<String> arguments =
                new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
        arguments.removeIf(argument -> !INHERITED.matcher(argument).matches());
        arguments.addAll(OPTIONS);
        arguments.addAll(List.of(
                // Native libraries are unpacked there, and so are deleted with the folder.
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                System.getProperty("java.class.path"),
                WorkerMain.class.getName(),
                folder.toString(),
                Long.toString(spillBytes),
                Boolean.toString(preloads)));
        Path file = Files.write(
                folder.resolve("arguments"),
                arguments.stream().map(WorkerCommandLine::quote).toList(),
                Charset.forName(System.getProperty("native.encoding")));
        ProcessBuilder command = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(), "@" + file);
        REMOVED_VARIABLES.forEach(command.environment()::remove);
        return command.redirectErrorStream(true);
    }

    private static String quote(String argument) {
        return '"' + argument.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + '"';
    }
}
