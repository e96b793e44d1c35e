package dev.galena.bench.data;

import dev.galena.bench.harness.BenchRun;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The projects that several workloads of a run use. Each is built once, on first use. */
public final class SharedProjects {
    private final BenchRun bench;
    private final Map<List<?>, HistoryProject> histories = new HashMap<>();
    private @Nullable OrdersProject orders;

    public SharedProjects(BenchRun bench) {
        this.bench = bench;
    }

    /** The 100 days of orders, with their cube. */
    public OrdersProject orders() throws IOException {
        if (orders == null) {
            orders = OrdersProject.build(bench);
        }
        return orders;
    }

    /** The given number of small days, with their cube. */
    public HistoryProject history(int days, String model) throws IOException {
        HistoryProject history = histories.get(List.of(days, model));
        if (history == null) {
            history = HistoryProject.build(bench, days, model);
            histories.put(List.of(days, model), history);
        }
        return history;
    }
}
