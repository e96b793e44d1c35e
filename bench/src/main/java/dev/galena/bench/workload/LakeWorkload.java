package dev.galena.bench.workload;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.galena.Galena;
import dev.galena.bench.data.LakeFile;
import dev.galena.bench.data.LakeProject;
import dev.galena.bench.data.LakeProject.Format;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.ChildProcess;
import dev.galena.bench.harness.ComparableResult;
import dev.galena.bench.harness.LatencySamples;
import dev.galena.bench.harness.MarkdownReport;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.PeerComparison;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.query.Route;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Syncs and queries of Iceberg and Delta tables: 100,000 files against 100 that hold the same rows. */
final class LakeWorkload {
    private static final int FILES_PER_DAY = 1000;
    private static final int PROCESS_RUNS = 5;
    private static final int WARM_SYNCS = 5;
    private static final int TIMED_SYNCS = 11;
    private static final int QUERIES = 300;

    private final MarkdownReport report;
    private final Format format;
    private final List<LakeProject> projects;
    private final List<List<String>> rows = new ArrayList<>();

    /** Syncs the project with an index, and returns the number of rows that were read. */
    private interface Sync {
        long run(int project) throws IOException;
    }

    private LakeWorkload(MarkdownReport report, Format format, LakeProject small, LakeProject large) {
        this.report = report;
        this.format = format;
        projects = List.of(small, large);
    }

    static void run(BenchRun bench) throws IOException {
        int files = (int) Math.max(2, bench.scaled(FILES_PER_DAY));
        String galena = ChildProcess.galenaCommand();
        try (PlainDuckDb duck = new PlainDuckDb()) {
            LakeProject plain = new LakeProject(bench, duck, Format.PARQUET, 1, files);
            ChildProcess.sync(plain.folder());
            duck.execute("CREATE TABLE summary AS SELECT dt, shop, count(*) AS orders, sum(amount) AS gmv FROM "
                    + PlainDuckDb.partitions(plain.orders()) + " GROUP BY ALL");
            for (Format format : List.of(Format.ICEBERG, Format.DELTA)) {
                LakeWorkload workload = new LakeWorkload(
                        bench.report(),
                        format,
                        new LakeProject(bench, duck, format, 1, files),
                        new LakeProject(bench, duck, format, files, 1));
                workload.timeFirstSyncs();
                workload.timeQueries(plain, duck);
                workload.timeCommands(galena);
                workload.timeRunningProcess((long) LakeProject.DAYS * LakeFile.DISTINCT_ROWS * files);
                workload.print();
            }
        }
    }

    private void timeFirstSyncs() throws IOException {
        ChildProcess.Usage small = ChildProcess.sync(projects.get(0).folder());
        ChildProcess.Usage large = ChildProcess.sync(projects.get(1).folder());
        addRow("the first sync", (double) small.nanos(), (double) large.nanos());
        rows.add(List.of("its peak memory", small.memory(), large.memory(), ""));
    }

    private void timeCommands(String galena) throws IOException {
        ObjectMapper json = new ObjectMapper();
        timeSyncs("`galena sync`", 1, PROCESS_RUNS, project -> {
            String folder = projects.get(project).folder().toString();
            return json.readTree(ChildProcess.output(List.of(galena, "sync", "-C", folder, "--format", "json")))
                    .required("source_rows_read")
                    .asLong();
        });
    }

    private void timeRunningProcess(long firstRows) throws IOException {
        try (Galena small = Galena.open(projects.get(0).folder());
                Galena large = Galena.open(projects.get(1).folder())) {
            List<Galena> open = List.of(small, large);
            timeSyncs(
                    "a sync in a running process",
                    WARM_SYNCS,
                    TIMED_SYNCS,
                    project -> open.get(project).sync().requireSuccess().sourceRowsRead());
            long expected = firstRows + (1L + PROCESS_RUNS + WARM_SYNCS + TIMED_SYNCS) * LakeFile.DISTINCT_ROWS;
            String sql = "SELECT count(*) FROM orders";
            for (Galena each : open) {
                PeerComparison.requireRoute(each.query(sql), Route.CUBE, sql)
                        .requireSameRows(new ComparableResult(List.of(), List.of(List.of(expected))), sql);
            }
        }
    }

    /** The two tables take turns, so that a change in the machine's speed touches both. */
    private void timeSyncs(String how, int warm, int timed, Sync sync) throws IOException {
        List<LatencySamples> appends = List.of(new LatencySamples(), new LatencySamples());
        List<LatencySamples> idle = List.of(new LatencySamples(), new LatencySamples());
        for (int round = -warm; round < timed; round++) {
            for (int project = 0; project < projects.size(); project++) {
                long append = time(sync, project, projects.get(project).appendFile());
                long nothing = time(sync, project, 0);
                if (round >= 0) {
                    appends.get(project).add(append);
                    idle.get(project).add(nothing);
                }
            }
        }
        addTarget(how + " with nothing to do", idle, 2);
        addTarget(how + " of one new file", appends, 3);
        addRow(
                "the slowest of those",
                appends.get(0).percentile(100),
                appends.get(1).percentile(100));
    }

    private static long time(Sync sync, int project, long expectedRows) throws IOException {
        long start = System.nanoTime();
        long read = sync.run(project);
        long nanos = System.nanoTime() - start;
        if (read != expectedRows) {
            throw new IllegalStateException("A sync read " + read + " rows instead of " + expectedRows);
        }
        return nanos;
    }

    private void timeQueries(LakeProject plain, PlainDuckDb duck) {
        for (boolean serving : List.of(true, false)) {
            Galena.Options options = Galena.Options.DEFAULT.withServing(serving);
            try (Galena files = Galena.open(plain.folder(), options);
                    Galena small = Galena.open(projects.get(0).folder(), options);
                    Galena large = Galena.open(projects.get(1).folder(), options)) {
                List<Double> medians = medians(List.of(files, small, large), duck, serving ? QUERIES : QUERIES / 5);
                String how = serving ? "a query when serving" : "a query that lists the source first";
                addRow(
                        how + " (plain Parquet: " + NumberText.time(medians.get(0)) + ")",
                        medians.get(1),
                        medians.get(2));
                if (serving) {
                    report.atMost(
                            projects.get(1).name() + ": a query's time against " + plain.name(),
                            medians.get(2) / medians.get(0),
                            1.1,
                            NumberText::ratio);
                }
            }
        }
    }

    /** Gives each project the same statements in turn. The first half of them are the warm-up. */
    private static List<Double> medians(List<Galena> open, PlainDuckDb duck, int timed) {
        open.forEach(Galena::awaitCuboids);
        List<LatencySamples> times =
                open.stream().map(each -> new LatencySamples()).toList();
        Random random = new Random(1);
        for (int round = -timed; round < timed; round++) {
            LocalDate from = LakeProject.FIRST_DAY.plusDays(random.nextInt(LakeProject.DAYS / 2));
            String rest = " WHERE dt >= DATE '" + from + "' AND dt < DATE '" + from.plusDays(20 + random.nextInt(30))
                    + "' GROUP BY shop";
            String sql = "SELECT shop, count(*), sum(amount) FROM orders" + rest;
            ComparableResult expected = duck.query("SELECT shop, sum(orders)::BIGINT, sum(gmv) FROM summary" + rest);
            for (int turn = 0; turn < open.size(); turn++) {
                // Whoever goes first after DuckDB finds the processor's caches cold.
                int index = Math.floorMod(round + turn, open.size());
                LatencySamples samples = round < 0 ? new LatencySamples() : times.get(index);
                PeerComparison.requireRoute(samples.time(() -> open.get(index).query(sql)), Route.CUBE, sql)
                        .requireSameRows(expected, sql);
            }
        }
        return times.stream().map(LatencySamples::median).toList();
    }

    private void addTarget(String what, List<LatencySamples> times, double limit) {
        double small = times.get(0).median();
        double large = times.get(1).median();
        addRow(what, small, large);
        report.atMost(
                projects.get(1).name() + ": " + what + ", against 100 files", large / small, limit, NumberText::ratio);
    }

    private void addRow(String what, double small, double large) {
        rows.add(List.of(what, NumberText.time(small), NumberText.time(large), NumberText.ratio(large / small)));
    }

    private void print() {
        report.table(
                List.of(
                        format.toString(),
                        projects.get(0).name(),
                        projects.get(1).name(),
                        "ratio"),
                rows);
    }
}
