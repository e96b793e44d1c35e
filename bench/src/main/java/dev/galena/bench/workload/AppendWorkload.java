package dev.galena.bench.workload;

import dev.galena.Galena;
import dev.galena.bench.data.OrdersData;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.LatencySamples;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.PeerComparison;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.query.QueryPlan;
import dev.galena.query.QueryResult;
import dev.galena.query.Route;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A file with 0.5% more rows for a built day, against that day's build. The cube counts exact distinct users. */
final class AppendWorkload {
    private static final int JANUARY = 31;
    private static final int WARM_DAYS = 3;
    private static final int TIMED_DAYS = 8;

    /** Weeks are not merged, so that no day's build includes a merge. */
    private static final String MODEL = OrdersData.WITH_USERS + "    merge: [month]\n";

    private AppendWorkload() {}

    /** The times of one kind of append. */
    private record Times(LatencySamples query, LatencySamples sync) {
        Times() {
            this(new LatencySamples(), new LatencySamples());
        }
    }

    static void run(BenchRun bench) throws IOException {
        OrdersData orders = OrdersData.of(bench);
        Path source = orders.source(bench);
        Path project = bench.project("append", MODEL);
        Path data = project.resolve("data");
        for (int day = 0; day <= JANUARY; day++) {
            Files.copy(OrdersData.file(source, day), OrdersData.clearDay(data, day));
        }
        LatencySamples build = new LatencySamples();
        Times newest = new Times();
        Times merged = new Times();
        try (Galena galena = Galena.open(project, Galena.Options.DEFAULT.withFreshness(Duration.ZERO));
                PlainDuckDb duck = OrdersData.parquet(data)) {
            galena.sync().requireSuccess();
            for (int round = 1; round <= WARM_DAYS + TIMED_DAYS; round++) {
                boolean timed = round > WARM_DAYS;
                int day = JANUARY + round;
                Files.copy(OrdersData.file(source, day), OrdersData.clearDay(data, day));
                BuildWorkload.sync(galena, timed ? build : new LatencySamples(), orders.rowsPerDay());
                append(galena, duck, orders, data, day, timed ? newest : new Times());
                append(galena, duck, orders, data, round, timed ? merged : new Times());
            }
        }
        bench.report().note("A day's build takes " + NumberText.time(build.median()) + ".");
        bench.report()
                .table(
                        List.of(
                                "0.5% more rows for",
                                "sync: median", "slowest", "share of the day's build", "a query before it"),
                        List.of(
                                report(bench, "the newest day", newest, build),
                                report(bench, "a day in a merged month", merged, build)));
    }

    /**
     * Times the sync of one file, and then a query before the sync of another. With one file, the query would leave its
     * hash and its row counts in the cache for the sync.
     */
    private static void append(Galena galena, PlainDuckDb duck, OrdersData orders, Path data, int day, Times times)
            throws IOException {
        long rows = Math.max(1, orders.rowsPerDay() / 200);
        orders.addFile(duck, data, day, orders.rowsPerDay(), orders.rowsPerDay() + rows);
        BuildWorkload.sync(galena, times.sync(), rows);

        orders.addFile(duck, data, day, orders.rowsPerDay() + rows, orders.rowsPerDay() + 2 * rows);
        String sql = "SELECT region, count(*) AS orders, sum(amount) AS gmv, count(DISTINCT user_id) AS users"
                + " FROM orders WHERE dt = DATE '" + OrdersData.date(day) + "' GROUP BY region";
        QueryResult answer = times.query().time(() -> galena.query(sql));
        PeerComparison.requireRoute(answer, Route.MIXED, sql).requireSame(duck.query(sql), sql);
        List<QueryPlan.SourceRead> reads = answer.plan().blocks().get(0).source();
        if (!reads.stream().allMatch(read -> read.why().equals("appended"))) {
            throw new IllegalStateException("Read more than the new file: " + reads);
        }
        BuildWorkload.requireRows(galena.sync(), rows);
    }

    private static List<String> report(BenchRun bench, String name, Times times, LatencySamples build) {
        double share = times.sync().median() / build.median();
        bench.report()
                .atMost(
                        "0.5% more rows for " + name + ": time against the day's build",
                        share,
                        0.15,
                        NumberText::percent);
        return List.of(
                name,
                NumberText.time(times.sync().median()),
                NumberText.time(times.sync().percentile(100)),
                NumberText.percent(share),
                NumberText.time(times.query().median()));
    }
}
