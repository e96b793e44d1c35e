package dev.galena.bench.workload;

import dev.galena.bench.data.ExploreQueries;
import dev.galena.bench.data.ExploreQueries.Days;
import dev.galena.bench.data.ExploreReference;
import dev.galena.bench.data.ExploreStatement;
import dev.galena.bench.data.ExploreStatement.Family;
import dev.galena.bench.data.OrdersData;
import dev.galena.bench.data.OrdersProject;
import dev.galena.bench.data.SharedProjects;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.LatencySamples;
import dev.galena.bench.harness.MarkdownReport;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.PeerSample;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.bench.harness.RunLimits;
import dev.galena.bench.harness.ServerProcess;
import dev.galena.bench.workload.ExploreClient.Answered;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Statements whose shapes the server has never seen, over HTTP. One client asks them from the server's start, through a
 * timed stretch, until after a sync of a new day. Answers are checked afterwards, so that checking takes no core from
 * the server.
 */
final class ExploreWorkload {
    private static final int TIMED_PER_FAMILY = 10 * ExploreQueries.CYCLE;
    private static final Duration MIN_START_TIME = Duration.ofSeconds(15);
    private static final Duration MAX_START_TIME = Duration.ofSeconds(40);
    private static final Duration TIME_AFTER_COMMIT = Duration.ofSeconds(5);
    private static final RunLimits WARM_UP = new RunLimits(1, 300, Duration.ofSeconds(6));
    static final Days BUILT = new Days(OrdersData.DAYS, true);
    private static final Days BEFORE_NEW_DAY = new Days(OrdersData.DAYS, false);
    private static final Days WITH_NEW_DAY = new Days(OrdersData.DAYS + 1, true);

    /** The answers of one stretch of the run, and the {@link System#nanoTime} at which it began. */
    private record Phase(String name, long start, List<Answered> answers) {}

    private record Run(
            Phase starting, Phase timed, Phase syncing, Phase committed, int statements, Optional<Long> peakMemory) {
        List<Phase> phases() {
            return List.of(starting, timed, syncing, committed);
        }
    }

    private ExploreWorkload() {}

    static void run(BenchRun bench, SharedProjects projects) throws IOException {
        OrdersProject project = projects.orders();
        Path newDay = project.orders().nextDay(bench);
        Run run;
        try {
            run = explore(project, newDay);
        } finally {
            Files.delete(OrdersData.clearDay(project.data(), OrdersData.DAYS).getParent());
            project.sync();
        }
        printPhases(run, bench.report());
        compareWithSource(run.timed().answers(), project, bench.report());
        BenchRun.progress("checking the answers");
        try (ExploreReference reference = new ExploreReference(bench)) {
            for (Phase phase : run.phases()) {
                for (Answered answer : phase.answers()) {
                    ExploreStatement statement = answer.statement();
                    answer.result().requireSameRows(reference.answer(statement), statement.sql());
                }
            }
        }
    }

    private static Run explore(OrdersProject project, Path newDay) throws IOException {
        ExploreQueries queries = new ExploreQueries();
        // Drawn first, so that they are the same in every run, however long the warm-up is.
        List<ExploreStatement> statements = IntStream.range(0, TIMED_PER_FAMILY)
                .boxed()
                .flatMap(round -> Stream.of(Family.values()).map(family -> queries.next(family, BUILT)))
                .toList();
        try (ServerProcess server = new ServerProcess(project.folder())) {
            ExploreClient client = new ExploreClient(server);
            long start = server.startTime();
            Phase starting = new Phase(
                    "from the start",
                    start,
                    client.askUntil(
                            family -> queries.next(family, BUILT),
                            answers -> hasPassed(start, endsInMemory(answers) ? MIN_START_TIME : MAX_START_TIME)));
            WARM_UP.repeat(() -> Family.ADDITIVE.forEach(family -> client.ask(queries.next(family, BUILT))));
            Phase timed = new Phase(
                    "timed",
                    System.nanoTime(),
                    statements.stream().map(client::ask).toList());

            Files.createLink(OrdersData.clearDay(project.data(), OrdersData.DAYS), newDay);
            CompletableFuture<?> sync = CompletableFuture.runAsync(() -> server.sync("sales"));
            Phase syncing = new Phase(
                    "during a sync",
                    System.nanoTime(),
                    client.askUntil(family -> queries.next(family, BEFORE_NEW_DAY), answers -> sync.isDone()));
            sync.join();
            long commit = System.nanoTime();
            Phase committed = new Phase(
                    "after its commit",
                    commit,
                    client.askUntil(
                            family -> queries.next(family, WITH_NEW_DAY),
                            answers -> answers.size() >= FullSpeed.WINDOW && hasPassed(commit, TIME_AFTER_COMMIT)));
            return new Run(starting, timed, syncing, committed, client.statements(), server.peakMemory());
        }
    }

    private static boolean hasPassed(long start, Duration time) {
        return System.nanoTime() - start >= time.toNanos();
    }

    private static boolean endsInMemory(List<Answered> answers) {
        return answers.size() >= FullSpeed.WINDOW
                && answers.stream().skip(answers.size() - FullSpeed.WINDOW).allMatch(Answered::fromMemory);
    }

    private static void printPhases(Run run, MarkdownReport report) {
        FullSpeed fullSpeed = new FullSpeed(run.timed().answers());
        List<List<String>> rows = new ArrayList<>();
        for (Phase phase : run.phases()) {
            List<Answered> answers = phase.answers();
            List<String> row = new ArrayList<>(List.of(phase.name()));
            row.addAll(summary(answers));
            row.add(NumberText.time(answers.get(0).end() - phase.start()));
            row.add(NumberText.time(FullSpeed.untilInMemory(answers, phase.start())));
            row.add(NumberText.time(answers.get(answers.size() - 1).end() - phase.start()));
            rows.add(row);
        }
        report.table(header("phase", "first answer after", "in memory after", "lasted"), rows);
        report.note("The server was asked " + NumberText.count(run.statements())
                + " statements, warm-up included, and no two had the same shape.");
        Phase starting = run.starting();
        report.atMost(
                "Explore: from the server's start until full speed",
                Math.max(fullSpeed.until(starting.answers(), starting.start()), (double)
                        (starting.answers().get(0).start() - starting.start())),
                10e9,
                NumberText::time);
        report.atMost(
                "Explore: from a commit until full speed",
                fullSpeed.until(run.committed().answers(), run.committed().start()),
                0,
                NumberText::time);
        report.atMost(
                "Explore: answers from the files, during a sync and after it",
                (double) Stream.of(run.syncing(), run.committed())
                        .flatMap(phase -> phase.answers().stream())
                        .filter(answer -> !answer.fromMemory())
                        .count(),
                0,
                count -> NumberText.count((long) count));
        run.peakMemory()
                .ifPresent(peak -> report.atMost(
                        "Explore: peak RSS of the server and its worker",
                        (double) peak,
                        MemoryWorkload.LIMIT,
                        NumberText::bytes));
    }

    /** DuckDB runs six of each family's timed statements. A speed-up compares the times of those same statements. */
    private static void compareWithSource(List<Answered> timed, OrdersProject project, MarkdownReport report) {
        List<List<String>> rows = new ArrayList<>();
        double logSpeedups = 0;
        try (PlainDuckDb parquet = OrdersData.parquet(project.data())) {
            for (Family family : Family.values()) {
                List<Answered> answers = timed.stream()
                        .filter(answer -> answer.statement().family() == family)
                        .toList();
                BenchRun.progress(family.title() + ": " + String.join(", ", summary(answers)));
                List<Answered> sample = answers.subList(0, ExploreQueries.CYCLE);
                LatencySamples source = new LatencySamples();
                for (Answered answer : sample) {
                    String sql = answer.statement().sql();
                    answer.result().requireSame(source.time(() -> parquet.query(sql)), sql);
                }
                double speedup = source.geometricMean() / FullSpeed.geometricMean(sample);
                logSpeedups += Math.log(speedup);
                List<String> row = new ArrayList<>(List.of(family.title()));
                row.addAll(summary(answers));
                row.add(NumberText.time(FullSpeed.geometricMean(sample)));
                row.add(NumberText.time(source.geometricMean()));
                row.add(NumberText.ratio(speedup));
                rows.add(row);
                report.atLeast("Explore: speed-up of " + family.title(), speedup, 30, NumberText::ratio);
            }
        }
        report.table(header("family", "mean of the sample", PeerSample.PARQUET, "speed-up"), rows);
        report.atLeast(
                "Explore: speed-up over DuckDB on Parquet",
                Math.exp(logSpeedups / Family.values().length),
                150,
                NumberText::ratio);
    }

    private static List<String> header(String first, String... last) {
        return Stream.concat(
                        Stream.of(first, "statements", "from memory", "geometric mean", "median", "slowest"),
                        Stream.of(last))
                .toList();
    }

    private static List<String> summary(List<Answered> answers) {
        LatencySamples times = new LatencySamples();
        answers.forEach(answer -> times.add(answer.nanos()));
        return List.of(
                NumberText.count(answers.size()),
                NumberText.count(answers.stream().filter(Answered::fromMemory).count()),
                NumberText.time(times.geometricMean()),
                NumberText.time(times.median()),
                NumberText.time(times.percentile(100)));
    }
}
