package dev.galena.bench.data;

import dev.galena.Galena;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.ChildProcess;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.lifecycle.UpdateOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The 100 days of orders with a built cube.
 *
 * @param source the generated files. The project's files are hard links to them.
 */
public record OrdersProject(OrdersData orders, Path source, Path folder, ChildProcess.Usage build) {
    static OrdersProject build(BenchRun bench) throws IOException {
        OrdersData orders = OrdersData.of(bench);
        Path source = orders.source(bench);
        Path folder = bench.project("orders", OrdersData.WITH_USERS, source);
        return new OrdersProject(orders, source, folder, ChildProcess.sync(folder));
    }

    /** Syncs the cube after a workload has undone its changes to the files. */
    public void sync() {
        try (Galena galena = Galena.open(folder)) {
            galena.sync(UpdateOptions.defaults().withAllowDeletes(true)).requireSuccess();
        }
    }

    public Path data() {
        return folder.resolve("data");
    }

    /** Plain DuckDB with the same rows in a table of its own format. */
    public PlainDuckDb nativeTable(BenchRun bench) throws IOException {
        Path kept = bench.source("orders-native", Files.readString(source.resolveSibling("orders.recipe")), target -> {
            try (PlainDuckDb duck = new PlainDuckDb(target.resolve("native.duckdb"))) {
                duck.execute("CREATE TABLE orders AS FROM " + PlainDuckDb.partitions(source));
            }
        });
        return new PlainDuckDb(kept.resolve("native.duckdb"));
    }
}
