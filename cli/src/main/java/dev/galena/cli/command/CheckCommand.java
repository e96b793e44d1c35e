package dev.galena.cli.command;

import dev.galena.cli.output.HumanUnits;
import dev.galena.cli.output.StandardStreams;
import dev.galena.cli.output.UpdateOutput;
import dev.galena.lifecycle.CheckReport;
import dev.galena.lifecycle.CheckReport.CubeSummary;
import dev.galena.lifecycle.CheckReport.TableSummary;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.query.execute.AccessCheck;
import dev.galena.server.format.ReportJson;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "check",
        description = "Validates the model against the data, and shows what it comes to.",
        footer = "  galena -C galena-demo check")
final class CheckCommand extends Subcommand {
    @Override
    int run(CommandContext context) {
        context.streams().showProgress("Reading the tables");
        return context.withProject(galena -> print(context, galena.check(), galena.checkAccess()));
    }

    private static int print(CommandContext context, CheckReport report, AccessCheck access) {
        List<UpdateReport.Failure> failures = ReportJson.failures(report, access);
        if (context.wantsJson()) {
            context.print(ReportJson.of(report, access));
            return UpdateOutput.printFailures(context.streams(), failures);
        }
        StandardStreams streams = context.streams();
        report.tables().forEach(table -> print(streams, table));
        report.cubes().forEach(cube -> print(streams, cube));
        report.leftBehind().stream()
                .filter(cube -> report.failures().stream()
                        .noneMatch(failure -> failure.cube().equals(cube)))
                .forEach(cube -> streams.printEscaped(
                        "The cube " + cube + " has left the model, but still has segments. `galena drop " + cube
                                + " --all` removes them."));
        access.slowRules().forEach(rule -> print(streams, rule));
        if (failures.isEmpty()) {
            streams.println("The model is valid.");
        }
        return UpdateOutput.printFailures(streams, failures);
    }

    private static void print(StandardStreams streams, AccessCheck.SlowRule rule) {
        streams.printEscaped("The row rules of the group " + rule.group() + " keep " + rule.cube()
                + " from serving it, so its queries read the source. "
                + (rule.dimensions().isEmpty()
                        ? "Write each rule over the cube's dimensions, and a lookup as column IN (SELECT ...) that does not refer to the row."
                        : "Add to the cube's dimensions: " + String.join(", ", rule.dimensions()) + "."));
    }

    private static void print(StandardStreams streams, TableSummary table) {
        streams.printEscaped("Table " + table.name() + ": " + HumanUnits.count(table.files(), "file") + ", "
                + HumanUnits.bytes(table.bytes()));
        streams.printList(
                "columns",
                table.columns().stream()
                        .map(column -> column.name() + " " + column.type())
                        .toList());
    }

    private static void print(StandardStreams streams, CubeSummary cube) {
        streams.printEscaped("Cube " + cube.name() + ": " + HumanUnits.count(cube.sourceRows(), "row") + " in "
                + HumanUnits.count(cube.periods(), "period")
                + cube.range().map(range -> ", " + range).orElse(""));
        streams.printList("dimensions", cube.dimensions());
        streams.printList("measures", cube.measures());
        streams.printList(
                "cuboids",
                List.of(HumanUnits.count(cube.cuboids())
                        + cube.estimatedBytes()
                                .map(bytes -> ", estimated at " + HumanUnits.bytes(bytes))
                                .orElse("")));
        if (cube.undatedRows() > 0) {
            streams.printList(
                    "undated",
                    List.of(HumanUnits.count(cube.undatedRows(), "row") + " whose time is NULL or unreadable"));
        }
    }
}
