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
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A new day of a cube with 32 cuboids against one hand-written {@code GROUP BY CUBE}. With default merging, a day leaves
 * some cuboids to its week's merge. With {@code merge: []} it writes all of them.
 */
final class BuildWorkload {
    /** After this many days, the dictionary already holds four in five of a day's users. */
    private static final int WARM_DAYS = 8;

    /** The sync of the last of these also merges a week, unless merging is off. */
    private static final int TIMED_DAYS = 7;

    private static final String UNMERGED = "    merge: []\n";

    /** The timed syncs, the peer's times, and the cuboid files that the first timed sync wrote. */
    private record Timings(LatencySamples ours, LatencySamples theirs, long files) {
        double ratio() {
            return ours.median() / theirs.median();
        }

        List<String> row(String name) {
            return List.of(
                    name,
                    Long.toString(files),
                    NumberText.time(ours.median()),
                    NumberText.time(ours.percentile(100)),
                    NumberText.time(theirs.median()),
                    NumberText.ratio(ratio()));
        }
    }

    private BuildWorkload() {}

    static void run(BenchRun bench) throws IOException {
        List<List<String>> rows = new ArrayList<>(compare(bench, "additive", OrdersData.ADDITIVE, 1.2));
        rows.addAll(compare(bench, "with distinct users", OrdersData.WITH_USERS, 4));
        bench.report()
                .table(
                        List.of("a day of 32 cuboids", "files written", "median", "slowest", "GROUP BY CUBE", "ratio"),
                        rows);
        bench.report().note("With default merging, the slowest sync also merges a week and writes all its cuboids.");
    }

    private static List<List<String>> compare(BenchRun bench, String name, String model, double target)
            throws IOException {
        Timings young = measure(bench, model + OrdersData.ALL_CUBOIDS);
        Timings whole = measure(bench, model + OrdersData.ALL_CUBOIDS + UNMERGED);
        bench.report()
                .atMost(
                        "A day's build, " + name + ", writing " + young.files()
                                + " of 32 cuboids: time against GROUP BY CUBE",
                        young.ratio(),
                        target,
                        NumberText::ratio);
        return List.of(young.row(name), whole.row(name + ", `merge: []`"));
    }

    private static Timings measure(BenchRun bench, String model) throws IOException {
        OrdersData orders = OrdersData.of(bench);
        Path source = orders.source(bench);
        Path project = bench.project("build", model);
        Path data = project.resolve("data");
        LatencySamples ours = new LatencySamples();
        LatencySamples theirs = new LatencySamples();
        long files = 0;
        try (Galena galena = Galena.open(project);
                PlainDuckDb duck = new PlainDuckDb()) {
            for (int day = 0; day < WARM_DAYS + TIMED_DAYS; day++) {
                long before = cuboidFiles(project);
                Path file = Files.copy(OrdersData.file(source, day), OrdersData.clearDay(data, day));
                boolean timed = day >= WARM_DAYS;
                sync(galena, timed ? ours : new LatencySamples(), orders.rowsPerDay());
                if (day == WARM_DAYS) {
                    files = cuboidFiles(project) - before;
                }
                String cube =
                        "SELECT " + OrdersData.DIMENSIONS + ", grouping_id(" + OrdersData.DIMENSIONS + ") AS cuboid,"
                                + " count(*) AS orders, sum(amount) AS gmv FROM read_parquet(" + Sql.file(file) + ")"
                                + " GROUP BY CUBE (" + OrdersData.DIMENSIONS + ")";
                (timed ? theirs : new LatencySamples()).time(() -> duck.copy(cube, project.resolve("by-hand.parquet")));
            }
            verify(galena, data, WARM_DAYS + TIMED_DAYS - 2, model);
        }
        return new Timings(ours, theirs, files);
    }

    static long cuboidFiles(Path project) throws IOException {
        try (Stream<Path> files = Files.walk(project)) {
            return files.filter(file -> file.getFileName().toString().startsWith("cuboid-"))
                    .count();
        }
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
