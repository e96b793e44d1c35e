package dev.galena.bench.harness;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;

/** What the operating system tells about the machine and this process. Only Linux has the figures under /proc. */
public final class MachineInfo {
    private MachineInfo() {}

    public static String describe() throws IOException {
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        try (PlainDuckDb duck = new PlainDuckDb()) {
            return String.format(
                    Locale.ROOT,
                    "%d cores (%s), %s of memory, %s, load %.1f at the start. Java %s, DuckDB %s, Galena %s.",
                    system.getAvailableProcessors(),
                    field("/proc/cpuinfo", "model name").orElse(system.getArch()),
                    NumberText.bytes(system.getTotalMemorySize()),
                    system.getName(),
                    system.getSystemLoadAverage(),
                    System.getProperty("java.version"),
                    duck.query("SELECT version()").values().get(0).get(0),
                    System.getProperty("galena.version", "unknown"));
        }
    }

    /** The most memory that a process has had resident, in bytes. */
    static Optional<Long> peakMemory(long process) throws IOException {
        return memory(process, "VmHWM");
    }

    public static Optional<Long> residentMemory(long process) throws IOException {
        return memory(process, "VmRSS");
    }

    private static Optional<Long> memory(long process, String name) throws IOException {
        return field("/proc/" + process + "/status", name)
                .map(value -> 1024 * Long.parseLong(value.replace(" kB", "")));
    }

    /** The bytes that this process has read from files, cached or not. */
    public static Optional<Long> bytesRead() throws IOException {
        return field("/proc/self/io", "rchar").map(Long::valueOf);
    }

    private static Optional<String> field(String file, String name) throws IOException {
        if (!Files.isReadable(Path.of(file))) {
            return Optional.empty();
        }
        return Files.readAllLines(Path.of(file)).stream()
                .filter(line -> line.startsWith(name))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst();
    }
}
