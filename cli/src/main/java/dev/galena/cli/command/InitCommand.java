package dev.galena.cli.command;

import dev.galena.cli.output.HumanUnits;
import dev.galena.cli.output.StandardStreams;
import dev.galena.init.InitReport;
import dev.galena.init.InitRequest;
import dev.galena.init.ModelInitializer;
import dev.galena.model.RemoteUri;
import dev.galena.server.format.JsonObject;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "init",
        description = "Looks at data files, and writes a galena.yaml that works as it stands. It never replaces one.",
        footer = {
            "  galena init data",
            "  galena -C shop init exports/*.csv --zone Asia/Shanghai --csv encoding=GB18030"
        })
final class InitCommand extends Subcommand {
    @Parameters(
            arity = "1..*",
            paramLabel = "PATH",
            description =
                    "Parquet, CSV or JSON files, Iceberg or Delta tables, or folders of them. An s3:// or hdfs:// path is one table.")
    private List<String> paths = List.of();

    @Option(names = "--fact", paramLabel = "TABLE", description = "The fact table, in place of a guess.")
    private @Nullable String fact;

    @Option(names = "--time", paramLabel = "COLUMN", description = "Its time column, in place of a guess.")
    private @Nullable String time;

    @Option(
            names = "--zone",
            paramLabel = "ZONE",
            description = "The model's zone, such as Asia/Shanghai. Default: UTC.")
    private @Nullable String zone;

    @Option(
            names = "--csv",
            paramLabel = "KEY=VALUE",
            description =
                    "A setting for text files, such as encoding=GB18030 or date_format=dd/MM/yyyy. May be repeated.")
    private Map<String, String> csv = new LinkedHashMap<>();

    @Option(names = "--dry-run", description = "Prints the model, and writes nothing.")
    private boolean dryRun;

    @Override
    int run(CommandContext context) {
        StandardStreams streams = context.streams();
        InitReport report = ModelInitializer.run(
                new InitRequest(
                        context.project(),
                        paths.stream()
                                .filter(path -> RemoteUri.parse(path).isEmpty())
                                .map(Path::of)
                                .toList(),
                        paths.stream()
                                .filter(path -> RemoteUri.parse(path).isPresent())
                                .toList(),
                        csv,
                        Optional.ofNullable(zone),
                        Optional.ofNullable(fact),
                        Optional.ofNullable(time),
                        dryRun),
                streams::showProgress);
        if (context.wantsJson()) {
            context.print(json(report));
        } else if (dryRun) {
            streams.printEscaped(report.model().stripTrailing());
        } else {
            print(streams, report);
            String galena = CommandContext.commandLine(context.project());
            streams.printEscaped("\nWrote " + report.file() + ". Read it over, then:\n");
            streams.printEscaped("  " + galena + " sync");
            streams.printEscaped("  " + galena + " query " + CommandContext.shellQuote(report.example()));
        }
        return 0;
    }

    private static void print(StandardStreams streams, InitReport report) {
        report.tables()
                .forEach(table ->
                        streams.printEscaped("Table " + table.name() + ": " + HumanUnits.count(table.rows(), "row")
                                + " in " + HumanUnits.count(table.files(), "file") + ", " + table.path()));
        InitReport.CubeSummary cube = report.cube();
        streams.printEscaped("Cube " + cube.name() + ", over " + cube.fact());
        streams.printList(
                "time",
                cube.time().map(column -> column + ", by " + cube.grain()).stream()
                        .toList());
        for (InitReport.JoinSummary join : cube.joins()) {
            streams.printList(
                    "join",
                    List.of(join.table() + " on " + join.on() + " (" + (int) (join.matched() * 100) + "% match)"));
        }
        streams.printList("dimensions", cube.dimensions());
        streams.printList("measures", cube.measures());
        report.notes().forEach(note -> streams.printEscaped("Note: " + note));
    }

    private JsonObject json(InitReport report) {
        InitReport.CubeSummary cube = report.cube();
        return new JsonObject()
                .put("file", report.file().toString())
                .put("written", !dryRun)
                .put(
                        "tables",
                        report.tables(),
                        table -> new JsonObject()
                                .put("name", table.name())
                                .put("path", table.path())
                                .put("files", table.files())
                                .put("rows", table.rows()))
                .put(
                        "cube",
                        new JsonObject()
                                .put("name", cube.name())
                                .put("fact", cube.fact())
                                .put("time", cube.time())
                                .put("grain", cube.grain())
                                .put(
                                        "joins",
                                        cube.joins(),
                                        join -> new JsonObject()
                                                .put("table", join.table())
                                                .put("on", join.on())
                                                .put("matched", join.matched()))
                                .put("dimensions", cube.dimensions())
                                .put("measures", cube.measures()))
                .put("notes", report.notes())
                .put("example", report.example())
                .put("model", report.model());
    }
}
