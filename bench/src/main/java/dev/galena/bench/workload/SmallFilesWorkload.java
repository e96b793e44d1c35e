package dev.galena.bench.workload;

import dev.galena.Galena;
import dev.galena.bench.data.OrdersData;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.ComparableResult;
import dev.galena.bench.harness.LatencySamples;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.PeerComparison;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.bench.harness.RunLimits;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.query.Route;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A day that arrives as 288 files, with a sync after each. The cube counts exact distinct users. */
final class SmallFilesWorkload {
    private static final int FILES = 288;

    /** The early syncs are the first quarter, and the late ones the last. */
    private static final int QUARTER = FILES / 4;

    /** Whole days come first, so that the cuboids are chosen. Then a day of some small files warms the JVM up. */
    private static final int WHOLE_DAYS = 2;

    private static final int WARM_FILES = 30;
    private static final int DAY = WHOLE_DAYS + 1;

    /** The layers differ from one sync to the next, so queries are timed after each of the last few. */
    private static final int SYNCS_WITH_QUERIES = 3;

    private static final RunLimits RUNS = new RunLimits(5, 3000, Duration.ofMillis(300));

    private static final String ON_FILES = "on files";
    private static final String IN_MEMORY = "in memory";
    private static final String SUMS = "count(*) AS orders, sum(amount) AS gmv";
    private static final String FROM = " FROM orders WHERE dt = DATE '" + OrdersData.date(DAY) + "'";
    private static final List<Map.Entry<String, String>> QUERIES = List.of(
            Map.entry("totals", "SELECT " + SUMS + FROM),
            Map.entry("by region", "SELECT region, " + SUMS + FROM + " GROUP BY ALL"),
            Map.entry("by region and category", "SELECT region, category, " + SUMS + FROM + " GROUP BY ALL"),
            Map.entry(
                    "drill-down on all five",
                    "SELECT channel, payment, user_level, " + SUMS + FROM
                            + " AND region = 'region_01' AND category = 'category_02' GROUP BY ALL"),
            Map.entry("users by channel", "SELECT channel, count(DISTINCT user_id) AS users" + FROM + " GROUP BY ALL"));

    private SmallFilesWorkload() {}

    /** The times of each query in one state of the day: on the cuboid files, and as a server answers it. */
    private static final class QueryTimes {
        private final Map<String, LatencySamples> medians = new LinkedHashMap<>();

        void measure(Galena onFiles, Galena serving, PlainDuckDb duck) {
            for (Map.Entry<String, String> query : QUERIES) {
                ComparableResult expected = duck.query(query.getValue());
                measure(query.getKey() + ", " + ON_FILES, onFiles, query.getValue(), expected);
                measure(query.getKey() + ", " + IN_MEMORY, serving, query.getValue(), expected);
            }
        }

        private void measure(String name, Galena galena, String sql, ComparableResult expected) {
            LatencySamples runs = new LatencySamples();
            PeerComparison.requireRoute(galena.query(sql), Route.CUBE, sql).requireSame(expected, sql);
            RUNS.repeat(() -> runs.time(() -> galena.query(sql)));
            if (galena.query(sql).fromMemory() != name.endsWith(IN_MEMORY)) {
                throw new IllegalStateException("Not answered as it is named: " + name);
            }
            medians.computeIfAbsent(name, key -> new LatencySamples()).add((long) runs.median());
        }
    }

    static void run(BenchRun bench) throws IOException {
        OrdersData orders = OrdersData.of(bench);
        Path project = bench.project("small-files", OrdersData.WITH_USERS);
        Path data = project.resolve("data");
        orders.write(data, 0, WHOLE_DAYS);
        LatencySamples early = new LatencySamples();
        LatencySamples late = new LatencySamples();
        QueryTimes layered = new QueryTimes();
        QueryTimes packed = new QueryTimes();
        try (Galena galena = Galena.open(project);
                PlainDuckDb duck = OrdersData.parquet(data)) {
            galena.sync().requireSuccess();
            for (int file = 0; file < WARM_FILES; file++) {
                addAndSync(galena, duck, orders, data, DAY - 1, file, new LatencySamples());
            }
            for (int file = 0; file < FILES; file++) {
                LatencySamples times = file < QUARTER ? early : file < FILES - QUARTER ? new LatencySamples() : late;
                addAndSync(galena, duck, orders, data, DAY, file, times);
                if (file >= FILES - SYNCS_WITH_QUERIES - 1) {
                    // The first round only warms the JVM up.
                    measure(project, galena, duck, file < FILES - SYNCS_WITH_QUERIES ? new QueryTimes() : layered);
                }
            }
            galena.merge(
                            "sales",
                            OrdersData.date(DAY).toString(),
                            OrdersData.date(DAY + 1).toString(),
                            UpdateOptions.defaults())
                    .requireSuccess();
            for (int round = 0; round < SYNCS_WITH_QUERIES; round++) {
                measure(project, galena, duck, packed);
            }
        }
        report(bench, early, late);
        report(bench, layered, packed);
    }

    private static void addAndSync(
            Galena galena, PlainDuckDb duck, OrdersData orders, Path data, int day, int file, LatencySamples times)
            throws IOException {
        long from = orders.rowsPerDay() * file / FILES;
        long to = orders.rowsPerDay() * (file + 1) / FILES;
        orders.addFile(duck, data, day, from, to);
        BuildWorkload.sync(galena, times, to - from);
    }

    /** The serving project is open only here, so that its loading does not slow the syncs down. */
    private static void measure(Path project, Galena onFiles, PlainDuckDb duck, QueryTimes times) {
        try (Galena serving = PeerComparison.openServing(project)) {
            serving.awaitCuboids();
            times.measure(onFiles, serving, duck);
        }
    }

    private static void report(BenchRun bench, LatencySamples early, LatencySamples late) {
        bench.report()
                .table(
                        List.of("syncs", "mean", "median", "slowest"),
                        List.of(row("the first " + QUARTER, early), row("the last " + QUARTER, late)));
        bench.report()
                .atMost(
                        FILES + " files: the late syncs' mean time against the early ones'",
                        late.mean() / early.mean(),
                        1.5,
                        NumberText::ratio);
    }

    private static List<String> row(String name, LatencySamples syncs) {
        return List.of(
                name,
                NumberText.time(syncs.mean()),
                NumberText.time(syncs.median()),
                NumberText.time(syncs.percentile(100)));
    }

    private static void report(BenchRun bench, QueryTimes layered, QueryTimes packed) {
        List<List<String>> rows = new ArrayList<>();
        Map<String, Double> worst = new LinkedHashMap<>();
        for (Map.Entry<String, LatencySamples> query : layered.medians.entrySet()) {
            double time = query.getValue().median();
            double reference =
                    Objects.requireNonNull(packed.medians.get(query.getKey())).median();
            rows.add(List.of(
                    query.getKey(),
                    NumberText.time(time),
                    NumberText.time(reference),
                    NumberText.ratio(time / reference)));
            worst.merge(query.getKey().endsWith(ON_FILES) ? ON_FILES : IN_MEMORY, time / reference, Math::max);
        }
        bench.report().table(List.of("query", "on the day's layers", "on the packed day", "ratio"), rows);
        worst.forEach((path, ratio) -> bench.report()
                .atMost(
                        FILES + " files: the worst query " + path + " against the packed day",
                        ratio,
                        2,
                        NumberText::ratio));
    }
}
