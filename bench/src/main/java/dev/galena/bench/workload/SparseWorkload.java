package dev.galena.bench.workload;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.galena.Galena;
import dev.galena.bench.data.OrdersData;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.ChildProcess;
import dev.galena.bench.harness.LatencySamples;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.PeerComparison;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.query.Route;
import dev.galena.sql.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The first {@code galena sync} of a few rows over many years, against one that has nothing to do. */
final class SparseWorkload {
    private static final int RUNS = 5;
    private static final int DAYS = 12 * 365 + 3;
    private static final OrdersData ORDERS = new OrdersData(10_000, 5_000);
    private static final String FILE = "orders.parquet";

    private SparseWorkload() {}

    static void run(BenchRun bench) throws IOException {
        String galena = ChildProcess.galenaCommand();
        Path source = bench.source(
                "sparse",
                ORDERS + " over " + DAYS + " days",
                table -> ORDERS.writeScattered(table.resolve(FILE), DAYS));
        LatencySamples first = new LatencySamples();
        LatencySamples idle = new LatencySamples();
        for (int run = 0; run < RUNS; run++) {
            Path project = bench.newProject("sparse", OrdersData.WITH_USERS, source);
            List<String> command = List.of(galena, "sync", "-C", project.toString(), "--format", "json");
            sync(command, first, ORDERS.rowsPerDay());
            sync(command, idle, 0);
            if (run == 0) {
                verify(bench, project, source.resolve(FILE));
            }
        }
        bench.report()
                .table(
                        List.of("galena sync of 10,000 rows over 12 years", "median", "slowest"),
                        List.of(row("the first", first), row("with nothing to do", idle)));
        bench.report()
                .atMost(
                        "First sync of 12 years: time against a sync with nothing to do",
                        first.median() / idle.median(),
                        2.5,
                        NumberText::ratio);
    }

    private static void sync(List<String> command, LatencySamples samples, long rows) throws IOException {
        long start = System.nanoTime();
        String output = ChildProcess.output(command);
        samples.add(System.nanoTime() - start);
        long read = new ObjectMapper().readTree(output).path("source_rows_read").asLong(-1);
        if (read != rows) {
            throw new IllegalStateException("Read " + read + " source rows instead of " + rows);
        }
    }

    private static void verify(BenchRun bench, Path project, Path file) throws IOException {
        String sql = "SELECT dt, region, count(*) AS orders, sum(amount) AS gmv, count(DISTINCT user_id) AS users"
                + " FROM orders GROUP BY dt, region";
        try (Galena galena = Galena.open(project);
                PlainDuckDb duck = new PlainDuckDb()) {
            duck.execute("CREATE VIEW orders AS FROM read_parquet(" + Sql.file(file) + ")");
            PeerComparison.requireRoute(galena.query(sql), Route.CUBE, sql).requireSame(duck.query(sql), sql);
            bench.report()
                    .note("The first sync writes "
                            + galena.segments("sales").segments().size() + " segments in "
                            + BuildWorkload.cuboidFiles(project) + " cuboid files.");
        }
    }

    private static List<String> row(String name, LatencySamples samples) {
        return List.of(name, NumberText.time(samples.median()), NumberText.time(samples.percentile(100)));
    }
}
