package dev.galena.cli;

import dev.galena.cli.demo.DemoData;
import dev.galena.cli.demo.DemoFolder;
import dev.galena.cli.output.OutputFormat;
import dev.galena.cli.output.StandardStreams;
import java.nio.file.Path;

/** Runs the usual commands on a tiny project, so that the launcher can archive the classes that they load. */
public final class ClassArchiveWarmup {
    private static final String SQL = """
            SELECT dt, city, sum(pay_amount), count(DISTINCT user_id)
            FROM dwd_fact_orders JOIN dim_region USING (region_id)
            WHERE dt >= '2024-01-01' GROUP BY ALL ORDER BY 1""";

    private ClassArchiveWarmup() {}

    /** Takes a folder to work in. */
    public static void main(String[] arguments) {
        String folder = arguments[0];
        DemoFolder.prepare(Path.of(folder));
        try (DemoData data = new DemoData(Path.of(folder), 100)) {
            data.writeDimensions();
            data.writeOrders(0, 0);
        }
        Main.run(StandardStreams.silent(), "-C", folder, "sync");
        for (OutputFormat format : OutputFormat.values()) {
            Main.run(StandardStreams.silent(), "-C", folder, "query", SQL, "--format", format.toString());
        }
    }
}
