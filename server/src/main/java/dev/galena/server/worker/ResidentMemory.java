package dev.galena.server.worker;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Asks the system how much memory a process holds, which Java cannot tell. */
final class ResidentMemory {
    private static final boolean HAS_PROC = Files.isReadable(Path.of("/proc/self/status"));
    private static final Pattern IN_STATUS = Pattern.compile("VmRSS:\\s*(\\d+) kB");
    /** The last field of tasklist's line, such as "12,345 K", or all of ps's. */
    private static final Pattern LAST_FIELD = Pattern.compile("(\\d[^\"]*)\"?\\s*$");

    private ResidentMemory() {}

    /** The least time between measurements. Without /proc, each one starts a program. */
    static Duration interval() {
        return HAS_PROC ? Duration.ZERO : Duration.ofMillis(250);
    }

    /** In bytes; 0 if the process has gone. */
    static long of(long pid) {
        try {
            return HAS_PROC
                    ? kibibytes(
                            IN_STATUS,
                            Files.readString(Path.of("/proc/" + pid + "/status"), StandardCharsets.ISO_8859_1))
                    : fromProgram(pid);
        } catch (IOException gone) {
            return 0;
        }
    }

    static long fromProgram(long pid) throws IOException {
        List<String> command = File.separatorChar == '\\'
                ? List.of("tasklist", "/nh", "/fo", "csv", "/fi", "PID eq " + pid)
                : List.of("ps", "-o", "rss=", "-p", Long.toString(pid));
        try (InputStream printed = new ProcessBuilder(command).start().getInputStream()) {
            return kibibytes(LAST_FIELD, new String(printed.readAllBytes(), StandardCharsets.ISO_8859_1));
        }
    }

    private static long kibibytes(Pattern place, String text) {
        Matcher found = place.matcher(text);
        return found.find() ? Long.parseLong(found.group(1).replaceAll("\\D", "")) << 10 : 0;
    }

    /**
     * If the machine or the container runs out of memory below the worker's limit, Linux then kills this process first.
     */
    static void raiseOomScore() {
        try {
            Files.writeString(Path.of("/proc/self/oom_score_adj"), "1000", StandardOpenOption.WRITE);
        } catch (IOException notLinux) {
            // The memory limit is enforced without it.
        }
    }
}
