package dev.galena.bench.workload;

import dev.galena.bench.data.EventsData;
import dev.galena.bench.harness.BenchQuery;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.ChildProcess;
import dev.galena.bench.harness.Peer;
import dev.galena.bench.harness.PeerComparison;
import dev.galena.bench.harness.PeerSample;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.bench.harness.QueryTimings;
import dev.galena.bench.harness.RunLimits;
import dev.galena.query.Route;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Twenty dimensions, one of them with a million values, and no {@code cuboids} key. */
final class WideWorkload {
    private WideWorkload() {}

    static void run(BenchRun bench) throws IOException {
        int most = (int) bench.scaled(1_000_000);
        EventsData events = new EventsData(
                "wide",
                List.of(most, 1000, 300, 100, 50, 40, 34, 24, 20, 12, 10, 8, 7, 6, 5, 5, 4, 3, 2, 2),
                21,
                bench.scaled(200_000));
        Path project = events.project(bench);
        ChildProcess.Usage build = ChildProcess.sync(project);
        List<BenchQuery> queries = List.of(
                events.topGroups(List.of(7), List.of()),
                events.topGroups(List.of(2), List.of()),
                events.topGroups(List.of(5), List.of(15)),
                events.topGroups(List.of(10, 17), List.of(19)),
                events.topGroups(List.of(4), List.of(1)));
        List<QueryTimings> timings = new ArrayList<>();
        try (PlainDuckDb parquet = EventsData.parquet(project);
                PeerComparison comparison =
                        new PeerComparison(project, Route.CUBE, new RunLimits(10, 40, Duration.ofSeconds(1)))) {
            comparison.prepare(queries, bench.report());
            for (BenchQuery query : queries) {
                timings.add(comparison.run(
                        query, Peer.summary(parquet, "events", query), List.of(PeerSample.onParquet(parquet, query))));
            }
        }
        QueryTimings.print(timings, bench.report());
        DashboardWorkload.printBuild(project, build, bench.report());
    }
}
