package dev.galena.cli.command;

import dev.galena.cli.output.HumanUnits;
import dev.galena.cli.output.StandardStreams;
import dev.galena.lifecycle.PublishReport;
import dev.galena.lifecycle.PublishRequest;
import dev.galena.model.HiveTableName;
import dev.galena.server.format.ReportJson;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "publish",
        description = "Writes a dt=-partitioned Parquet result table, overwriting only changed partitions.",
        footer = "  galena publish sales_cube --by province,channel --to out/sales_by_province")
final class PublishCommand extends Subcommand {
    @Parameters(paramLabel = "CUBE", description = "The cube's name.")
    private String cube;

    @Option(
            names = "--by",
            split = ",",
            paramLabel = "DIM",
            description = "The dimensions to group by, besides the period.")
    private List<String> by = new ArrayList<>();

    @Option(names = "--measures", split = ",", paramLabel = "M", description = "Default: all that can be summed.")
    private List<String> measures = new ArrayList<>();

    @Option(
            names = "--to",
            required = true,
            paramLabel = "TARGET",
            description = "A folder that is new, empty, or was published to before; or hive:DATABASE.TABLE.")
    private String target;

    @Override
    int run(CommandContext context) {
        boolean folder = !target.startsWith(HiveTableName.PREFIX) && !target.contains("://");
        PublishRequest request = PublishRequest.of(
                        names(by), folder ? Path.of(target).toAbsolutePath().toString() : target)
                .withMeasures(names(measures))
                .withProgress(context::showProgress);
        PublishReport report = context.withProject(galena -> galena.publish(cube, request));
        if (context.wantsJson()) {
            context.print(ReportJson.of(report));
            return 0;
        }
        StandardStreams streams = context.streams();
        streams.printEscaped(report.target() + ": "
                + HumanUnits.count(report.written().size(), "partition") + " written, "
                + HumanUnits.count(report.removed().size()) + " removed, " + HumanUnits.count(report.unchanged())
                + " unchanged");
        streams.printList(
                "columns",
                report.columns().stream()
                        .map(column -> column.name() + " " + column.type())
                        .toList());
        if (!report.leftOut().isEmpty()) {
            streams.printEscaped("Left out, since they cannot be summed: " + String.join(", ", report.leftOut())
                    + ". --measures writes those it names.");
        }
        return 0;
    }

    private static List<String> names(List<String> written) {
        return written.stream()
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList();
    }
}
