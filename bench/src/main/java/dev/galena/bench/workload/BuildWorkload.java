package dev.galena.bench.workload;

import dev.galena.Galena;
import dev.galena.bench.data.OrdersData;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.LatencySamples;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.PeerComparison;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.query.Route;
import dev.galena.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A new day's 32 cuboids against one hand-written {@code GROUP BY CUBE}. */
final class BuildWorkload {
    /** After this many days, the dictionary already holds four in five of a day's users. */
    private static final int WARM_DAYS = 8;

    private static final int TIMED_DAYS = 7;
    private static final String UNMERGED = OrdersData.ALL_CUBOIDS + "    merge: []\n";

    private BuildWorkload() {}

    static void run(BenchRun bench) throws IOException {
        List<List<String>> rows = List.of(
                measure(bench, "additive", OrdersData.ADDITIVE, 1.2),
                measure(bench, "with distinct users", OrdersData.WITH_USERS, 5));
        bench.report().table(List.of("a day's 32 cuboids", "median", "slowest", "GROUP BY CUBE", "ratio"), rows);
    }

    private static List<String> measure(BenchRun bench, String name, String model, double target) throws IOException {
        OrdersData orders = OrdersData.of(bench);
        Path source = orders.source(bench);
        Path project = bench.project("build", model + UNMERGED);
        Path data = project.resolve("data");
        LatencySamples ours = new LatencySamples();
        LatencySamples theirs = new LatencySamples();
        try (Galena galena = Galena.open(project);
                PlainDuckDb duck = new PlainDuckDb()) {
            for (int day = 0; day < WARM_DAYS + TIMED_DAYS; day++) {
                Path file = Files.copy(OrdersData.file(source, day), OrdersData.clearDay(data, day));
                boolean timed = day >= WARM_DAYS;
                sync(galena, timed ? ours : new LatencySamples(), orders.rowsPerDay());
                String cube =
                        "SELECT " + OrdersData.DIMENSIONS + ", grouping_id(" + OrdersData.DIMENSIONS + ") AS cuboid,"
                                + " count(*) AS orders, sum(amount) AS gmv FROM read_parquet(" + Sql.file(file) + ")"
                                + " GROUP BY CUBE (" + OrdersData.DIMENSIONS + ")";
                (timed ? theirs : new LatencySamples()).time(() -> duck.copy(cube, project.resolve("by-hand.parquet")));
            }
            verify(galena, data, WARM_DAYS + TIMED_DAYS - 1, model);
        }
        double ratio = ours.median() / theirs.median();
        bench.report()
                .atMost("A day's build, " + name + ": time against GROUP BY CUBE", ratio, target, NumberText::ratio);
        return List.of(
                name,
                NumberText.time(ours.median()),
                NumberText.time(ours.percentile(100)),
                NumberText.time(theirs.median()),
                NumberText.ratio(ratio));
    }

    /** Times a sync, which must aggregate exactly the given number of source rows. */
    static void sync(Galena galena, LatencySamples samples, long rows) {
        requireRows(samples.time(() -> galena.sync()), rows);
    }

    static void requireRows(UpdateReport report, long rows) {
        if (report.requireSuccess().sourceRowsRead() != rows) {
            throw new IllegalStateException("Read " + report.sourceRowsRead() + " source rows instead of " + rows);
        }
    }

    /** Compares the cube with the source, from a day on. */
    static void verify(Galena galena, Path data, int day, String model) {
        String users = model.contains("DISTINCT") ? ", count(DISTINCT user_id) AS users" : "";
        String sql = "SELECT dt, region, count(*) AS orders, sum(amount) AS gmv" + users
                + " FROM orders WHERE dt >= DATE '" + OrdersData.date(day) + "' GROUP BY dt, region";
        try (PlainDuckDb duck = OrdersData.parquet(data)) {
            PeerComparison.requireRoute(galena.query(sql), Route.CUBE, sql).requireSame(duck.query(sql), sql);
        }
    }
}
