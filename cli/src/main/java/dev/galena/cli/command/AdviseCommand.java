package dev.galena.cli.command;

import dev.galena.cli.output.HumanUnits;
import dev.galena.cli.output.StandardStreams;
import dev.galena.cli.output.TextTable;
import dev.galena.cli.output.UpdateOutput;
import dev.galena.cuboid.CuboidAdvice;
import dev.galena.cuboid.CuboidAdvice.Item;
import dev.galena.lifecycle.Advice;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.server.format.ReportJson;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "advise",
        description = "Names cuboids to add and drop, and what the model lacks, from the query log.",
        footer = {"  galena advise sales_cube", "  galena advise sales_cube --apply"})
final class AdviseCommand extends Subcommand {
    private static final int MISSING_SHOWN = 10;

    @Parameters(paramLabel = "CUBE", description = "The cube's name.")
    private String cube;

    @Option(names = "--apply", description = "Adds and drops the cuboids, without reading the source.")
    private boolean apply;

    @Option(names = "--reset", description = "Forgets the advice that was applied earlier.")
    private boolean reset;

    @Override
    int run(CommandContext context) {
        if (apply && reset) {
            throw new GalenaException(ErrorCode.INVALID_ARGUMENT, "Give either --apply or --reset, not both.");
        }
        return UpdateOutput.printFailures(
                context.streams(), (reset ? resetAdvice(context) : advise(context)).failures());
    }

    private UpdateReport resetAdvice(CommandContext context) {
        UpdateReport report = context.withProject(galena -> galena.forgetAdvice(cube, context.updateOptions()));
        if (context.wantsJson()) {
            context.print(ReportJson.of(report));
        } else if (report.failures().isEmpty()) {
            context.streams().println("No advice applies now. `galena sync` restores the model's cuboids.");
        }
        return report;
    }

    private UpdateReport advise(CommandContext context) {
        Advice advice = context.withProject(galena -> galena.advise(cube, apply, context.updateOptions()));
        if (context.wantsJson()) {
            context.print(ReportJson.of(advice, apply));
        } else {
            printCuboids(context.streams(), advice);
            printOthers(context.streams(), advice);
        }
        return advice.applied();
    }

    private void printCuboids(StandardStreams streams, Advice advice) {
        CuboidAdvice cuboids = advice.cuboids();
        if (cuboids.queries() == 0) {
            streams.printEscaped(
                    "The log has no query that " + advice.cube() + " served, so there is no advice on cuboids.");
            return;
        }
        String logged =
                HumanUnits.count(cuboids.queries()) + (cuboids.queries() == 1 ? " logged query" : " logged queries");
        if (!cuboids.changesCuboids()) {
            streams.println("No other cuboid within the budget would help the " + logged + ".");
            return;
        }
        new TextTable(streams, TextTable.left("advice", "cuboid"), TextTable.right("size", "queries"))
                .print(Stream.concat(
                                cuboids.add().stream().map(item -> row("add", item)),
                                cuboids.drop().stream().map(item -> row("drop", item)))
                        .toList());
        streams.println(String.format(
                Locale.ROOT, "Expected gain: %.1f times less to read for the %s.", cuboids.gain(), logged));
        if (!apply) {
            streams.println("Run again with --apply to follow this advice.");
        } else if (advice.applied().failures().isEmpty()) {
            streams.println("Applied.");
        }
    }

    private static List<Object> row(String action, Item item) {
        return List.of(
                action,
                String.join(", ", item.dimensions()) + (item.sketches() ? " (with sketches)" : ""),
                HumanUnits.bytes(item.bytes()),
                HumanUnits.count(item.queries()));
    }

    private static void printOthers(StandardStreams streams, Advice advice) {
        advice.missing().stream()
                .limit(MISSING_SHOWN)
                .forEach(missing -> streams.printEscaped(
                        "Missed " + HumanUnits.count(missing.queries(), "time") + ". " + missing.advice()));
        if (advice.missing().size() > MISSING_SHOWN) {
            streams.println("Missed: " + (advice.missing().size() - MISSING_SHOWN) + " more; --format json lists all.");
        }
        advice.merges().forEach(range -> streams.println("Due to be merged by `galena sync`: " + range));
    }
}
