package dev.galena.bench.workload;

import dev.galena.bench.data.DashboardQueries;
import dev.galena.bench.data.ExploreQueries;
import dev.galena.bench.data.ExploreStatement;
import dev.galena.bench.data.ExploreStatement.Family;
import dev.galena.bench.data.OrdersData;
import dev.galena.bench.data.OrdersSummary;
import dev.galena.bench.harness.BenchQuery;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.ChildProcess;
import dev.galena.bench.harness.MarkdownReport;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.PeerSample;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.bench.harness.QueryTimings;
import dev.galena.bench.harness.RandomLiterals;
import dev.galena.bench.harness.RunLimits;
import dev.galena.bench.harness.ServerProcess;
import dev.galena.bench.harness.WarmUp;
import dev.galena.bench.workload.ExploreClient.Answered;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** How the build, the queries and the server's memory grow when each day of an additive cube has ten times the rows. */
final class GrowthWorkload {
    private static final int FACTOR = 10;
    private static final int FIRST_TIME_ROUNDS = 5 * ExploreQueries.CYCLE;
    private static final RunLimits LIMITS = new RunLimits(10, 100, Duration.ofSeconds(1));
    private static final RunLimits WARM_UP = new RunLimits(1, 300, Duration.ofSeconds(5));

    /** One figure of one size. It is empty if this machine does not report it. */
    private record Figure(String name, Optional<Double> value, DoubleFunction<String> unit) {
        static Figure of(String name, double value, DoubleFunction<String> unit) {
            return new Figure(name, Optional.of(value), unit);
        }

        static Figure memory(String name, Optional<Long> bytes) {
            return new Figure(name, bytes.map(Long::doubleValue), NumberText::bytes);
        }
    }

    private GrowthWorkload() {}

    static void run(BenchRun bench) throws IOException {
        List<Figure> small = measure(bench, 1);
        List<Figure> large = measure(bench, FACTOR);
        List<List<String>> rows = new ArrayList<>();
        for (int i = 0; i < small.size(); i++) {
            Figure figure = small.get(i);
            Optional<Double> grown = large.get(i).value();
            if (figure.value().isPresent() && grown.isPresent()) {
                double value = figure.value().get();
                rows.add(List.of(
                        figure.name(),
                        figure.unit().apply(value),
                        figure.unit().apply(grown.get()),
                        value == 0 ? "" : NumberText.ratio(grown.get() / value)));
            }
        }
        bench.report().table(List.of("what", "one file a day", "ten files a day", "growth"), rows);
    }

    private static List<Figure> measure(BenchRun bench, int filesPerDay) throws IOException {
        MarkdownReport report = bench.report();
        Path source = OrdersData.of(bench).overlappingSource(bench, filesPerDay);
        Path project = bench.project("growth-" + filesPerDay, OrdersData.ADDITIVE, source);
        ChildProcess.Usage build = ChildProcess.sync(project);
        DashboardWorkload.printBuild(project, build, report);
        List<QueryTimings> repeated = new ArrayList<>();
        List<Answered> firstTime;
        Optional<Long> serverMemory;
        try (OrdersSummary summary = new OrdersSummary(bench);
                PlainDuckDb parquet = OrdersData.parquet(source)) {
            summary.overlap(filesPerDay);
            try (ServerProcess server = new ServerProcess(project)) {
                WarmUp warmUp = new WarmUp(sql -> server.askCube(sql).isFromMemory());
                warmUp.awaitInMemory(DashboardQueries.ALL, server.startTime(), report);
                warmUp.repeat(DashboardQueries.ALL, WARM_UP);
                for (BenchQuery query : DashboardQueries.ALL) {
                    QueryTimings timings = QueryTimings.measure(
                            query, RandomLiterals.varied(1), LIMITS, server::askCube, summary.summaryTable(query));
                    PeerSample sample = PeerSample.of(PeerSample.PARQUET, parquet, query, 1);
                    sample.requireSame(sql -> server.askCube(sql).result());
                    repeated.add(timings.withPeers(List.of(sample)));
                }
                firstTime = explore(server);
                serverMemory = server.peakMemory();
            }
            for (Answered answer : firstTime) {
                ExploreStatement statement = answer.statement();
                answer.result().requireSameRows(summary.answer(statement.sql(), statement.endDay()), statement.sql());
            }
        }
        QueryTimings.print(repeated, report);
        long fromFiles =
                firstTime.stream().filter(answer -> !answer.fromMemory()).count();
        return List.of(
                Figure.of("rows aggregated", (double) build.rows(), rows -> NumberText.count((long) rows)),
                Figure.of("build time", (double) build.nanos(), NumberText::time),
                Figure.memory("peak RSS of the build", build.peakMemory()),
                Figure.memory("warehouse", Optional.of(PathUtils.sizeOfDirectory(project.resolve("warehouse")))),
                Figure.of("dashboard over HTTP", QueryTimings.meanTime(repeated), NumberText::time),
                Figure.of(
                        "its speed-up over DuckDB on Parquet",
                        QueryTimings.speedup(repeated, PeerSample.PARQUET),
                        NumberText::ratio),
                Figure.of("first-time statements over HTTP", FullSpeed.geometricMean(firstTime), NumberText::time),
                Figure.of("their share from the files", (double) fromFiles / firstTime.size(), NumberText::percent),
                Figure.memory("peak RSS of the server and its worker", serverMemory));
    }

    /** Asks the additive families of the explore workload, and returns the answers that follow a warm-up. */
    private static List<Answered> explore(ServerProcess server) {
        ExploreQueries queries = new ExploreQueries();
        ExploreClient client = new ExploreClient(server);
        List<ExploreStatement> timed = IntStream.range(0, FIRST_TIME_ROUNDS)
                .boxed()
                .flatMap(round -> round(queries))
                .toList();
        WARM_UP.repeat(() -> round(queries).forEach(client::ask));
        return timed.stream().map(client::ask).toList();
    }

    private static Stream<ExploreStatement> round(ExploreQueries queries) {
        return Family.ADDITIVE.stream().map(family -> queries.next(family, ExploreWorkload.BUILT));
    }
}
