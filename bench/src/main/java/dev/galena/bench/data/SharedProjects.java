package dev.galena.bench.data;

import dev.galena.bench.harness.BenchQuery;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.PeerSample;
import dev.galena.bench.harness.PlainDuckDb;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What several workloads of a run use: projects, and the source's answers. Each is made once, on first use. */
public final class SharedProjects {
    private final BenchRun bench;
    private final Map<List<?>, HistoryProject> histories = new HashMap<>();
    private final Map<String, PeerSample> samples = new HashMap<>();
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

    /** What DuckDB on the unchanged source answers to a query. No two such queries have the same name. */
    public PeerSample sourceSample(PlainDuckDb parquet, BenchQuery query) {
        return samples.computeIfAbsent(query.name(), name -> PeerSample.onParquet(parquet, query));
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
