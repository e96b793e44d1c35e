package dev.galena.bench.workload;

import dev.galena.Galena;
import dev.galena.bench.data.HistoryProject;
import dev.galena.bench.data.OrdersData;
import dev.galena.bench.data.SharedProjects;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.LatencySamples;
import dev.galena.bench.harness.MachineInfo;
import dev.galena.bench.harness.MarkdownReport;
import dev.galena.bench.harness.NumberText;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.lifecycle.UpdateReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.file.PathUtils;

/**
 * Checks that an update's cost depends only on what changed. It times a new day, a backfill, and a sync with nothing to
 * do.
 */
final class HistoryWorkload {
    private static final int ADDED_DAYS = 5;
    private static final int JANUARY = 31;

    private HistoryWorkload() {}

    static void run(BenchRun bench, SharedProjects projects) throws IOException {
        MarkdownReport report = bench.report();
        report.note("The added days are full size; the old ones are small.");
        List<List<String>> rows = new ArrayList<>();
        double ratio = addDays(bench, projects, "additive", OrdersData.ADDITIVE, rows);
        report.atMost("Adding a day: time at 1,000 days against at 10", ratio, 1.25, NumberText::ratio);
        addDays(bench, projects, "with distinct users", OrdersData.WITH_USERS, rows);
        report.table(List.of("adding a day", "at 10 days", "at 1,000 days", "ratio"), rows);
        timeIdleSync(projects.history(1000, OrdersData.ADDITIVE), report);
        backfill(bench);
    }

    private static double addDays(
            BenchRun bench, SharedProjects projects, String name, String model, List<List<String>> rows)
            throws IOException {
        OrdersData orders = OrdersData.of(bench);
        Path source = orders.source(bench);
        HistoryProject shortHistory = projects.history(10, model);
        HistoryProject longHistory = projects.history(1000, model);
        LatencySamples atTen = new LatencySamples();
        LatencySamples atThousand = new LatencySamples();
        try (Galena first = Galena.open(shortHistory.folder());
                Galena second = Galena.open(longHistory.folder())) {
            BuildWorkload.requireRows(first.sync(), 0);
            BuildWorkload.requireRows(second.sync(), 0);
            for (int day = HistoryProject.END; day < HistoryProject.END + ADDED_DAYS; day++) {
                Files.copy(OrdersData.file(source, day), OrdersData.clearDay(shortHistory.data(), day));
                BuildWorkload.sync(first, atTen, orders.rowsPerDay());
                Files.copy(OrdersData.file(source, day), OrdersData.clearDay(longHistory.data(), day));
                BuildWorkload.sync(second, atThousand, orders.rowsPerDay());
            }
            BuildWorkload.verify(first, shortHistory.data(), HistoryProject.END - 10, model);
            BuildWorkload.verify(second, longHistory.data(), HistoryProject.END - 1000, model);
        }
        double ratio = atThousand.median() / atTen.median();
        rows.add(List.of(
                name, NumberText.time(atTen.median()), NumberText.time(atThousand.median()), NumberText.ratio(ratio)));
        return ratio;
    }

    private static void timeIdleSync(HistoryProject history, MarkdownReport report) throws IOException {
        LatencySamples times = new LatencySamples();
        LatencySamples bytes = new LatencySamples();
        LatencySamples opening = new LatencySamples();
        try (Galena galena = Galena.open(history.folder())) {
            BuildWorkload.sync(galena, opening, 0);
            for (int run = 0; run < 9; run++) {
                Optional<Long> before = MachineInfo.bytesRead();
                BuildWorkload.sync(galena, times, 0);
                MachineInfo.bytesRead().ifPresent(after -> bytes.add(after - before.orElseThrow()));
            }
        }
        report.table(
                List.of("nothing to do", "median", "first after opening", "bytes read", "source"),
                List.of(List.of(
                        "sync at 1,000 days",
                        NumberText.time(times.median()),
                        NumberText.time(opening.median()),
                        bytes.count() == 0 ? "unknown" : NumberText.bytes(bytes.median()),
                        NumberText.bytes(PathUtils.sizeOfDirectory(history.data())))));
        if (bytes.count() > 0) {
            // The count includes reads of the catalog and of /proc, so it is never zero.
            long smallFile = Files.size(OrdersData.file(history.data(), 0));
            report.atMost(
                    "A sync with nothing to do: bytes read, against one small day's file",
                    bytes.median(),
                    (double) smallFile,
                    NumberText::bytes);
        }
    }

    private static void backfill(BenchRun bench) throws IOException {
        OrdersData orders = OrdersData.of(bench);
        Path source = orders.source(bench);
        Path project = bench.project("backfill", OrdersData.ADDITIVE);
        Path data = project.resolve("data");
        // February's first day lets January merge.
        for (int day = 0; day <= JANUARY; day++) {
            Files.copy(OrdersData.file(source, day), OrdersData.clearDay(data, day));
        }
        LatencySamples month = new LatencySamples();
        LatencySamples day = new LatencySamples();
        try (Galena galena = Galena.open(project)) {
            galena.sync().requireSuccess();
            UpdateReport rebuilt = month.time(() -> galena.build(
                    "sales",
                    OrdersData.date(0).toString(),
                    OrdersData.date(JANUARY).toString(),
                    UpdateOptions.defaults()));
            BuildWorkload.requireRows(rebuilt, JANUARY * orders.rowsPerDay());
            OrdersData corrected = orders.withRowsPerDay(orders.rowsPerDay() + 1);
            for (int changed : List.of(5, 15, 25)) {
                corrected.write(data, changed, changed + 1);
                BuildWorkload.sync(galena, day, corrected.rowsPerDay());
            }
            if (galena.segments("sales").segments().size() != 2) {
                throw new IllegalStateException("January is not one segment: " + galena.segments("sales"));
            }
            BuildWorkload.verify(galena, data, 0, OrdersData.ADDITIVE);
        }
        double share = day.median() / month.median();
        bench.report()
                .table(
                        List.of("a merged month", "backfill one day", "rebuild all", "share"),
                        List.of(List.of(
                                "31 full days, additive",
                                NumberText.time(day.median()),
                                NumberText.time(month.median()),
                                NumberText.percent(share))));
        bench.report().atMost("A one-day backfill: time against rebuilding the month", share, 0.2, NumberText::percent);
    }
}
