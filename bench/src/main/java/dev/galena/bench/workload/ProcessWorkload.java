package dev.galena.bench.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.galena.bench.data.DashboardQueries;
import dev.galena.bench.data.OrdersProject;
import dev.galena.bench.data.OrdersSummary;
import dev.galena.bench.data.SharedProjects;
import dev.galena.bench.harness.BenchQuery;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.ChildProcess;
import dev.galena.bench.harness.ComparableResult;
import dev.galena.bench.harness.LatencySamples;
import dev.galena.bench.harness.MarkdownReport;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.Peer;
import dev.galena.bench.harness.RandomLiterals;
import dev.galena.bench.harness.SelectOne;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.duckdb.DuckDBDriver;

/** {@code galena query} from start to exit, against a Java program that only opens DuckDB. */
final class ProcessWorkload {
    private static final int RUNS = 7;
    private static final BenchQuery QUERY = DashboardQueries.named("top regions");

    private ProcessWorkload() {}

    static void run(BenchRun bench, SharedProjects projects) throws IOException {
        OrdersProject project = projects.orders();
        String galena = ChildProcess.galenaCommand();
        List<String> bare = selectOneCommand(jar(DuckDBDriver.class));
        List<String> unpacked = selectOneCommand(unpackedDriver());
        LatencySamples ours = new LatencySamples();
        LatencySamples theirs = new LatencySamples();
        LatencySamples least = new LatencySamples();
        RandomLiterals literals = RandomLiterals.varied(1);
        try (OrdersSummary orders = new OrdersSummary(bench)) {
            Peer summary = orders.summaryTable(QUERY);
            for (int run = 0; run < RUNS; run++) {
                String sql = literals.statement(QUERY);
                List<String> command =
                        List.of(galena, "query", "-C", project.folder().toString(), "--format", "json", sql);
                check(time(command, ours), summary.answer().apply(sql));
                time(bare, theirs);
                time(unpacked, least);
            }
        }
        MarkdownReport report = bench.report();
        report.table(
                List.of("process", "median", "slowest", "galena query against it"),
                List.of(
                        row("galena query", ours, ours),
                        row("SELECT 1", theirs, ours),
                        row("SELECT 1, native library unpacked beforehand", least, ours)));
        report.atMost("galena query: time against SELECT 1", ours.median() / theirs.median(), 1.6, NumberText::ratio);
    }

    private static List<String> selectOneCommand(Path driver) {
        return ChildProcess.javaCommand(jar(SelectOne.class) + File.pathSeparator + driver, SelectOne.class);
    }

    private static Path jar(Class<?> type) {
        return Path.of(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }

    /** The driver as the launcher has it, which starts faster than the usual jar. */
    private static Path unpackedDriver() throws IOException {
        try (var jars =
                Files.newDirectoryStream(BenchRun.checkout().resolve("cli/target/launcher/lib"), "duckdb*.jar")) {
            return jars.iterator().next();
        }
    }

    private static String time(List<String> command, LatencySamples samples) throws IOException {
        long start = System.nanoTime();
        String output = ChildProcess.output(command);
        samples.add(System.nanoTime() - start);
        return output;
    }

    private static void check(String output, ComparableResult expected) throws IOException {
        ObjectMapper json = new ObjectMapper();
        JsonNode answer = json.readTree(output);
        JsonNode rows = json.readTree(json.writeValueAsString(expected.values()));
        if (!answer.path("route").asText().equals("cube")
                || !answer.path("rows").equals(rows)) {
            throw new IllegalStateException("Wrong answer or route: " + output + " instead of " + rows);
        }
    }

    private static List<String> row(String name, LatencySamples samples, LatencySamples ours) {
        return List.of(
                name,
                NumberText.time(samples.median()),
                NumberText.time(samples.percentile(100)),
                NumberText.ratio(ours.median() / samples.median()));
    }
}
