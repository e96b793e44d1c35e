package dev.galena.bench.workload;

import dev.galena.bench.data.DashboardQueries;
import dev.galena.bench.data.OrdersData;
import dev.galena.bench.data.OrdersProject;
import dev.galena.bench.data.OrdersSummary;
import dev.galena.bench.data.SharedProjects;
import dev.galena.bench.harness.BenchQuery;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.ChildProcess;
import dev.galena.bench.harness.MarkdownReport;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.PeerComparison;
import dev.galena.bench.harness.PeerSample;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.bench.harness.QueryTimings;
import dev.galena.bench.harness.RunLimits;
import dev.galena.query.Route;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.file.PathUtils;

/** Dashboard queries against DuckDB on the Parquet, on a native table, and on summary tables. */
final class DashboardWorkload {
    private static final String NATIVE = "native table";
    private static final String SUMMARY = "summary table";

    private DashboardWorkload() {}

    static void run(BenchRun bench, SharedProjects projects) throws IOException {
        OrdersProject project = projects.orders();
        List<QueryTimings> timings = new ArrayList<>();
        try (PlainDuckDb parquet = OrdersData.parquet(project.data());
                PlainDuckDb table = project.nativeTable(bench);
                OrdersSummary summary = new OrdersSummary(bench);
                PeerComparison comparison = new PeerComparison(project.folder(), Route.CUBE, RunLimits.DEFAULT)) {
            comparison.prepare(DashboardQueries.ALL, bench.report());
            for (BenchQuery query : DashboardQueries.ALL) {
                List<PeerSample> peers =
                        List.of(projects.sourceSample(parquet, query), PeerSample.of(NATIVE, table, query));
                timings.add(comparison
                        .run(query, summary.summaryTable(query), peers)
                        .withReferenceAsPeer(SUMMARY));
            }
        }
        MarkdownReport report = bench.report();
        QueryTimings.print(timings, report);
        report.atLeast(
                "Dashboard: speed-up over DuckDB on Parquet",
                QueryTimings.speedup(timings, PeerSample.PARQUET),
                1_000,
                NumberText::ratio);
        report.atLeast(
                "Dashboard: speed-up over summary tables",
                QueryTimings.speedup(timings, SUMMARY),
                1,
                NumberText::ratio);
        double share = printBuild(project.folder(), project.build(), report);
        report.atMost("Orders: warehouse size against the source", share, 0.5, NumberText::percent);
    }

    /** Prints what a project's build took, and returns its warehouse's size as a share of the source's. */
    static double printBuild(Path project, ChildProcess.Usage build, MarkdownReport report) throws IOException {
        long source = PathUtils.sizeOfDirectory(project.resolve("data"));
        long warehouse = PathUtils.sizeOfDirectory(project.resolve("warehouse"));
        report.table(
                List.of("rows aggregated", "sync", "peak RSS", "source", "warehouse", "share"),
                List.of(List.of(
                        NumberText.count(build.rows()),
                        NumberText.time(build.nanos()),
                        build.memory(),
                        NumberText.bytes(source),
                        NumberText.bytes(warehouse),
                        NumberText.percent((double) warehouse / source))));
        return (double) warehouse / source;
    }
}
