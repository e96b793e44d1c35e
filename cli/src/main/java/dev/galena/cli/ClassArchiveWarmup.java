package dev.galena.cli;

import dev.galena.cli.command.GalenaCommand;
import dev.galena.cli.demo.DemoData;
import dev.galena.cli.demo.DemoFolder;
import dev.galena.cli.output.OutputFormat;
import dev.galena.cli.output.StandardStreams;
import java.nio.file.Path;

/**
 * Runs the usual commands on a tiny project. The start script has the JVM save the classes that they load in a
 * class-data sharing archive, which shortens later starts.
 */
public final class ClassArchiveWarmup {
    private static final String SQL = """
            SELECT dt, city, sum(pay_amount), count(DISTINCT user_id)
            FROM dwd_fact_orders JOIN dim_region USING (region_id)
            WHERE dt >= '2024-01-01' GROUP BY ALL ORDER BY 1""";

    private ClassArchiveWarmup() {}

    /** The only argument is a folder to work in. */
    public static void main(String[] arguments) {
        String folder = arguments[0];
        DemoFolder.prepare(Path.of(folder));
        try (DemoData data = new DemoData(Path.of(folder), 100)) {
            data.writeDimensions();
            data.writeOrders(0, 0);
        }
        GalenaCommand.run(StandardStreams.silent(), "-C", folder, "sync");
        for (OutputFormat format : OutputFormat.values()) {
            GalenaCommand.run(StandardStreams.silent(), "-C", folder, "query", SQL, "--format", format.toString());
        }
    }
}
