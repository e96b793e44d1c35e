package dev.galena.bench.workload;

import dev.galena.bench.data.SharedProjects;
import dev.galena.bench.data.SsbData;
import dev.galena.bench.data.SsbQuery;
import dev.galena.bench.harness.BenchQuery;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.ChildProcess;
import dev.galena.bench.harness.MarkdownReport;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.Peer;
import dev.galena.bench.harness.PeerComparison;
import dev.galena.bench.harness.PeerSample;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.bench.harness.QueryTimings;
import dev.galena.bench.harness.RunLimits;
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
    private static final RunLimits LIMITS = new RunLimits(10, 70, Duration.ofSeconds(2));

    private SsbWorkload() {}

    /** The model with four cubes that were written for these queries. */
    static String model() throws IOException {
        return model("ssb");
    }

    static String model(String name) throws IOException {
        return IOUtils.resourceToString("/dev/galena/bench/workload/" + name + ".yaml", StandardCharsets.UTF_8);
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

    static void runTuned(BenchRun bench, SharedProjects projects) throws IOException {
        bench.report()
                .atLeast(
                        "Star Schema Benchmark, tuned by hand: speed-up over DuckDB on Parquet",
                        run(bench, projects, "ssb"),
                        100,
                        NumberText::ratio);
    }

    /** One cube with default cuboids. It has no target. */
    static void runDefault(BenchRun bench, SharedProjects projects) throws IOException {
        run(bench, projects, "ssb-default");
    }

    /** Returns the speed-up over the source. */
    private static double run(BenchRun bench, SharedProjects projects, String name) throws IOException {
        Path source = source(bench);
        Path project = bench.project(name, model(name), source);
        ChildProcess.Usage build = ChildProcess.sync(project);
        List<QueryTimings> timings = new ArrayList<>();
        try (PlainDuckDb parquet = SsbData.parquet(source);
                PlainDuckDb summaries = summaries(bench, source);
                PeerComparison comparison = new PeerComparison(project, Route.CUBE, LIMITS)) {
            comparison.prepare(
                    SsbQuery.all().stream().map(SsbQuery::toBenchQuery).toList(), bench.report());
            for (SsbQuery query : SsbQuery.all()) {
                Peer reference =
                        new Peer("check", sql -> summaries.query(query.flight().onSummary(sql)));
                BenchQuery varied = query.toBenchQuery();
                timings.add(comparison.run(varied, reference, List.of(projects.sourceSample(parquet, varied))));
                comparison.check(query.sql(query.published()), reference);
            }
        }
        MarkdownReport report = bench.report();
        QueryTimings.print(timings, report);
        DashboardWorkload.printBuild(project, build, report);
        return QueryTimings.speedup(timings, PeerSample.PARQUET);
    }
}
