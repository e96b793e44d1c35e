package dev.galena.cli.command;

import dev.galena.Galena;
import dev.galena.cli.output.UpdateOutput;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.server.format.ReportJson;
import java.time.Duration;
import picocli.CommandLine.Option;

/** A command that changes cubes, and reports what it did. */
abstract class UpdateCommand extends Subcommand {
    @Option(names = "--dry-run", description = "Prints the plan, and changes nothing.")
    private boolean dryRun;

    abstract UpdateReport update(Galena galena, UpdateOptions options);

    @Override
    final int run(CommandContext context) {
        long startedAt = System.nanoTime();
        UpdateReport report = context.withProject(
                galena -> update(galena, context.updateOptions().withDryRun(dryRun)));
        if (context.wantsJson()) {
            context.print(ReportJson.of(report).put("dry_run", dryRun));
        } else {
            UpdateOutput.print(context.streams(), report, dryRun, Duration.ofNanos(System.nanoTime() - startedAt));
        }
        return UpdateOutput.printFailures(context.streams(), report.failures());
    }
}
