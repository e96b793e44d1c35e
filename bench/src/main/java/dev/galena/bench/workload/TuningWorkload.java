package dev.galena.bench.workload;

import dev.galena.Galena;
import dev.galena.bench.data.EventsData;
import dev.galena.bench.harness.BenchQuery;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.ChildProcess;
import dev.galena.bench.harness.LatencySamples;
import dev.galena.bench.harness.MarkdownReport;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.Peer;
import dev.galena.bench.harness.PeerComparison;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.bench.harness.RunLimits;
import dev.galena.lifecycle.Advice;
import dev.galena.query.Route;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.io.file.PathUtils;

/** A skewed mix of queries on a cube of 12 dimensions, before and after Galena's advice is applied. */
final class TuningWorkload {
    /** A query, and how often it runs. */
    private record WeightedQuery(BenchQuery query, int runs) {}

    private TuningWorkload() {}

    static void run(BenchRun bench) throws IOException {
        EventsData events =
                new EventsData("tuning", List.of(50, 40, 30, 20, 12, 10, 8, 6, 5, 4, 3, 2), 35, bench.scaled(200_000));
        List<WeightedQuery> mix = List.of(
                new WeightedQuery(events.topGroups(List.of(1), List.of(5, 9)), 60),
                new WeightedQuery(events.topGroups(List.of(2, 8), List.of(6)), 30),
                new WeightedQuery(events.topGroups(List.of(3), List.of(4, 11)), 15),
                new WeightedQuery(events.topGroups(List.of(7, 10), List.of(1, 12)), 9),
                new WeightedQuery(events.topGroups(List.of(4), List.of()), 6));
        Path project = events.project(bench);
        ChildProcess.Usage build = ChildProcess.sync(project);
        MarkdownReport report = bench.report();
        DashboardWorkload.printBuild(project, build, report);

        // A warm-up round. Without it, the round after the advice would gain from a warmer JVM.
        for (WeightedQuery weighted : mix) {
            try (PeerComparison comparison = open(project, weighted)) {
                comparison.warmUp(weighted.query);
            }
        }
        List<Double> before = timeQueries(project, mix);
        LatencySamples applying = new LatencySamples();
        Advice advice;
        try (Galena galena = Galena.open(project)) {
            advice = applying.time(() -> galena.advise("activity", true));
        }
        BuildWorkload.requireRows(advice.applied(), 0);
        List<Double> after = timeQueries(project, mix);

        List<List<String>> rows = new ArrayList<>();
        for (int i = 0; i < mix.size(); i++) {
            rows.add(row(mix.get(i).query.name(), NumberText.count(mix.get(i).runs), before.get(i), after.get(i)));
        }
        rows.add(row("weighted mean", "", mean(mix, before), mean(mix, after)));
        report.table(List.of("query", "runs", "before", "after", "speed-up"), rows);
        report.note("The advice added " + advice.cuboids().add().size() + " cuboids and dropped "
                + advice.cuboids().drop().size() + " in " + NumberText.time(applying.median())
                + ", and read no source row. The warehouse is now "
                + NumberText.bytes(PathUtils.sizeOfDirectory(project.resolve("warehouse"))) + ".");
        report.atLeast(
                "A skewed workload: speed-up from advice", mean(mix, before) / mean(mix, after), 5, NumberText::ratio);
    }

    /**
     * Returns each query's median time. Serving is off, since cuboids in memory would hide which cuboid a query
     * reads.
     */
    private static List<Double> timeQueries(Path project, List<WeightedQuery> mix) {
        List<Double> medians = new ArrayList<>();
        try (PlainDuckDb parquet = EventsData.parquet(project)) {
            for (WeightedQuery weighted : mix) {
                Peer reference = Peer.summary(parquet, "events", weighted.query);
                try (PeerComparison comparison = open(project, weighted)) {
                    medians.add(comparison
                            .run(weighted.query, reference, List.of())
                            .galena()
                            .median());
                }
            }
        }
        return medians;
    }

    private static PeerComparison open(Path project, WeightedQuery weighted) {
        return new PeerComparison(
                project, Route.CUBE, new RunLimits(weighted.runs, weighted.runs, Duration.ZERO), false);
    }

    private static double mean(List<WeightedQuery> mix, List<Double> medians) {
        return IntStream.range(0, mix.size())
                        .mapToDouble(i -> mix.get(i).runs * medians.get(i))
                        .sum()
                / mix.stream().mapToInt(WeightedQuery::runs).sum();
    }

    private static List<String> row(String name, String runs, double before, double after) {
        return List.of(name, runs, NumberText.time(before), NumberText.time(after), NumberText.ratio(before / after));
    }
}
