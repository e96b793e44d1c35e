package dev.galena.cli.command;

import dev.galena.Galena;
import dev.galena.cli.output.HumanUnits;
import dev.galena.cli.output.StandardStreams;
import dev.galena.cli.output.UpdateOutput;
import dev.galena.lifecycle.CheckReport;
import dev.galena.lifecycle.CheckReport.CubeSummary;
import dev.galena.lifecycle.CheckReport.TableSummary;
import dev.galena.server.format.ReportJson;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "check",
        description = "Validates the model against the data, and shows what it comes to.",
        footer = "  galena -C galena-demo check")
public final class CheckCommand extends Subcommand {
    @Override
    public int run(CommandContext context) {
        context.terminal().progress("Reading the tables");
        CheckReport report = context.withProject(Galena::check);
        if (context.wantsJson()) {
            context.print(ReportJson.of(report));
            return UpdateOutput.warn(context.terminal(), report.failures());
        }
        StandardStreams standardStreams = context.terminal();
        report.tables().forEach(table -> print(standardStreams, table));
        report.cubes().forEach(cube -> print(standardStreams, cube));
        report.leftBehind().stream()
                .filter(cube -> report.failures().stream()
                        .noneMatch(failure -> failure.cube().equals(cube)))
                .forEach(cube -> standardStreams.say(
                        "The cube " + cube + " has left the model, but still has segments. `galena drop " + cube
                                + " --all` removes them."));
        if (report.failures().isEmpty()) {
            standardStreams.println("The model is valid.");
        }
        return UpdateOutput.warn(standardStreams, report.failures());
    }

    private static void print(StandardStreams standardStreams, TableSummary table) {
        standardStreams.say("Table " + table.name() + ": " + HumanUnits.count(table.files(), "file") + ", "
                + HumanUnits.bytes(table.bytes()));
        standardStreams.sayList(
                "columns",
                table.columns().stream()
                        .map(column -> column.name() + " " + column.type())
                        .toList());
    }

    private static void print(StandardStreams standardStreams, CubeSummary cube) {
        standardStreams.say("Cube " + cube.name() + ": " + HumanUnits.count(cube.sourceRows(), "row") + " in "
                + HumanUnits.count(cube.periods(), "period")
                + cube.range().map(range -> ", " + range).orElse(""));
        standardStreams.sayList("dimensions", cube.dimensions());
        standardStreams.sayList("measures", cube.measures());
        standardStreams.sayList(
                "cuboids",
                List.of(HumanUnits.count(cube.cuboids())
                        + cube.estimatedBytes()
                                .map(bytes -> ", estimated at " + HumanUnits.bytes(bytes))
                                .orElse("")));
        if (cube.undatedRows() > 0) {
            standardStreams.sayList(
                    "undated",
                    List.of(HumanUnits.count(cube.undatedRows(), "row") + " whose time is NULL or unreadable"));
        }
    }
}
