package dev.galena.bench.workload;

import dev.galena.Galena;
import dev.galena.bench.data.DashboardQueries;
import dev.galena.bench.data.OrdersData;
import dev.galena.bench.data.SharedProjects;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.ChildProcess;
import dev.galena.bench.harness.MarkdownReport;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.RandomLiterals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Peak memory and time per row of large builds and of serving, each in a process of its own. */
final class MemoryWorkload {
    static final double LIMIT = 4.0 * (1 << 30);
    private static final int STATEMENTS_PER_QUERY = 20;

    private MemoryWorkload() {}

    static void run(BenchRun bench, SharedProjects projects) throws IOException {
        Map<String, ChildProcess.Usage> runs = new LinkedHashMap<>();
        ChildProcess.Usage day = oneDay(bench, 1);
        ChildProcess.Usage largeDay = oneDay(bench, 10);
        ChildProcess.Usage months = projects.history(100, OrdersData.WITH_USERS).build();
        ChildProcess.Usage years = projects.history(1000, OrdersData.WITH_USERS).build();
        runs.put("build one day", day);
        runs.put("build one day, ten times as large", largeDay);
        runs.put("build 100 small days", months);
        runs.put("build 1,000 small days", years);
        runs.put("build 100 full days", projects.orders().build());
        runs.put("serve the 100 full days", ChildProcess.serve(projects.orders().folder(), statements()));

        MarkdownReport report = bench.report();
        List<List<String>> rows = new ArrayList<>();
        runs.forEach((name, usage) -> rows.add(List.of(
                name,
                NumberText.count(usage.rows()),
                NumberText.time(usage.nanos()),
                usage.rows() == 0 ? "" : NumberText.number(perRow(usage) / 1e3) + " µs",
                usage.memory())));
        report.table(List.of("process", "rows aggregated", "time", "per row", "peak RSS"), rows);
        runs.values().stream()
                .flatMap(usage -> usage.peakMemory().stream())
                .max(Comparator.naturalOrder())
                .ifPresent(peak -> report.atMost("Largest peak RSS", (double) peak, LIMIT, NumberText::bytes));
        report.atMost(
                "Ten times the rows in a day: time per row", perRow(largeDay) / perRow(day), 1, NumberText::ratio);
        // Cubes that were reused have no build to compare.
        if (years.rows() > 0 && months.rows() > 0) {
            report.atMost("Ten times the days: time per row", perRow(years) / perRow(months), 1, NumberText::ratio);
        }
    }

    private static double perRow(ChildProcess.Usage usage) {
        return (double) usage.nanos() / (double) usage.rows();
    }

    private static ChildProcess.Usage oneDay(BenchRun bench, int factor) throws IOException {
        OrdersData orders = OrdersData.of(bench)
                .withRowsPerDay(factor * OrdersData.of(bench).rowsPerDay());
        Path source = orders.source(bench, "day-" + factor, 0, 1);
        Path project = bench.project("day-" + factor, OrdersData.WITH_USERS);
        Files.createLink(OrdersData.clearDay(project.resolve("data"), 0), OrdersData.file(source, 0));
        ChildProcess.Usage usage = ChildProcess.sync(project);
        try (Galena galena = Galena.open(project)) {
            BuildWorkload.verify(galena, project.resolve("data"), 0, OrdersData.WITH_USERS);
        }
        return usage;
    }

    private static List<String> statements() {
        RandomLiterals literals = RandomLiterals.varied(1);
        return Stream.concat(
                        DashboardQueries.ALL.stream(), Stream.of(DistinctWorkload.TOTAL, DistinctWorkload.BY_REGION))
                .flatMap(query ->
                        Stream.generate(() -> literals.statement(query)).limit(STATEMENTS_PER_QUERY))
                .toList();
    }
}
