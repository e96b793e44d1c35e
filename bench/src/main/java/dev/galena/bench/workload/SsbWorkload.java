package dev.galena.bench.workload;

import dev.galena.bench.data.SsbData;
import dev.galena.bench.data.SsbQuery;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.ChildProcess;
import dev.galena.bench.harness.MarkdownReport;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.Peer;
import dev.galena.bench.harness.PeerComparison;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.bench.harness.QueryTimings;
import dev.galena.query.Route;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.IOUtils;

/** The Star Schema Benchmark at scale 10. */
final class SsbWorkload {
    /** Few enough runs that statements hardly repeat, even for the query with only 125 choices of literals. */
    private static final PeerComparison.RunLimits LIMITS = new PeerComparison.RunLimits(10, 90, Duration.ofSeconds(2));

    private SsbWorkload() {}

    static String model() throws IOException {
        return IOUtils.resourceToString("/dev/galena/bench/workload/ssb.yaml", StandardCharsets.UTF_8);
    }

    private static SsbData data(BenchRun bench) {
        return new SsbData(10 * bench.scale());
    }

    static Path source(BenchRun bench) throws IOException {
        return bench.source("ssb", data(bench).signature(), data(bench)::write);
    }

    /** Tables that plain DuckDB has aggregated from the source, quick enough to check every answer. */
    static PlainDuckDb summaries(BenchRun bench, Path source) throws IOException {
        List<String> statements = SsbQuery.all().stream()
                .map(query -> query.flight().createSummary())
                .distinct()
                .toList();
        Path kept = bench.source("ssb-summaries", data(bench).signature() + statements, target -> {
            try (PlainDuckDb duck = new PlainDuckDb(target.resolve("summaries.duckdb"))) {
                statements.forEach(SsbData.withViews(duck, source)::execute);
            }
        });
        return new PlainDuckDb(kept.resolve("summaries.duckdb"));
    }

    static void run(BenchRun bench) throws IOException {
        Path source = source(bench);
        Path project = bench.project("ssb", model(), source);
        ChildProcess.Usage build = ChildProcess.sync(project);
        List<QueryTimings> timings = new ArrayList<>();
        try (PlainDuckDb parquet = SsbData.parquet(source);
                PlainDuckDb summaries = summaries(bench, source);
                PeerComparison comparison = new PeerComparison(project, Route.CUBE, LIMITS)) {
            for (SsbQuery query : SsbQuery.all()) {
                Peer reference =
                        new Peer("check", sql -> summaries.query(query.flight().onSummary(sql)));
                comparison.check(query.sql(query.published()), reference);
                timings.add(comparison.run(
                        query.toBenchQuery(), reference, List.of(new Peer(PeerComparison.PARQUET, parquet::query))));
            }
        }
        MarkdownReport report = bench.report();
        QueryTimings.print(timings, report);
        report.atLeast(
                "Star Schema Benchmark: speed-up over DuckDB on Parquet",
                QueryTimings.speedup(timings, PeerComparison.PARQUET),
                100,
                NumberText::ratio);
        DashboardWorkload.printBuild(project, build, report);
    }
}
