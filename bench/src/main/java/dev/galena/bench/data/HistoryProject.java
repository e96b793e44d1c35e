package dev.galena.bench.data;

import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.ChildProcess;
import java.io.IOException;
import java.nio.file.Path;

/**
 * A built cube over many small days. The last day is always the same Monday, so that the days added after it fall into
 * one week and cause no merge.
 */
public record HistoryProject(Path folder, ChildProcess.Usage build) {
    /** The first day after the history. */
    public static final int END = 8;

    private static final int ROWS_PER_DAY = 1_000;

    static HistoryProject build(BenchRun bench, int days, String model) throws IOException {
        OrdersData orders = OrdersData.of(bench).withRowsPerDay(Math.max(100, bench.scaled(ROWS_PER_DAY)));
        Path source = orders.source(bench, "history-" + days, END - days, END);
        String name = "history-" + days + (model.equals(OrdersData.ADDITIVE) ? "" : "-users");
        Path folder = bench.project(name, model, source);
        return new HistoryProject(folder, ChildProcess.sync(folder));
    }

    public Path data() {
        return folder.resolve("data");
    }
}
