package dev.galena.cli.command;

import dev.galena.cli.output.ErrorReporter;
import dev.galena.cli.output.HumanUnits;
import dev.galena.cli.output.StandardStreams;
import dev.galena.cli.output.UpdateOutput;
import dev.galena.lifecycle.AuditOptions;
import dev.galena.lifecycle.AuditReport;
import dev.galena.server.format.ReportJson;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "audit",
        description = "Recomputes periods from the source, compares them with the cube, and checks its files.",
        footer = {"  galena audit sales_cube", "  galena audit sales_cube --all --repair"})
final class AuditCommand extends Subcommand {
    @Parameters(paramLabel = "CUBE", description = "The cube's name.")
    private String cube;

    @Option(
            names = "--sample",
            paramLabel = "N",
            description = "How many periods to recompute. Default: as the model says.")
    private @Nullable Integer sample;

    @Option(names = "--from", paramLabel = "A", description = "With --to, recomputes exactly that range.")
    private @Nullable String from;

    @Option(names = "--to", paramLabel = "B", description = "The range's end, which is left out.")
    private @Nullable String to;

    @Option(names = "--all", description = "Recomputes every period.")
    private boolean all;

    @Option(names = "--repair", description = "Rebuilds what is wrong.")
    private boolean repair;

    @Override
    int run(CommandContext context) {
        if ((from == null) != (to == null)
                || Collections.frequency(List.of(all, sample != null, from != null), true) > 1) {
            throw new GalenaException(ErrorCode.INVALID_ARGUMENT, "Give either --sample or --all, or --from and --to.");
        }
        AuditOptions options =
                AuditOptions.defaults().withAll(all).withRepair(repair).withProgress(context::showProgress);
        AuditOptions chosen = from != null && to != null
                ? options.withRange(from, to)
                : sample == null ? options : options.withSample(sample);
        AuditReport report = context.withProject(galena -> galena.audit(cube, chosen));
        if (context.wantsJson()) {
            context.print(ReportJson.of(report));
        } else {
            print(context.streams(), report);
        }
        return Math.max(
                UpdateOutput.printFailures(context.streams(), report.failures()),
                report.isSound() ? 0 : ErrorReporter.FAILED);
    }

    private void print(StandardStreams streams, AuditReport report) {
        streams.println("Checked " + HumanUnits.count(report.checked(), "period")
                + " against the source, and the checksums of " + HumanUnits.count(report.files(), "file") + ".");
        if (report.widened()) {
            streams.println("The sample was past the tolerance, so it was widened to every period.");
        }
        report.stale().forEach(range -> streams.println("Skipped: " + range + " is stale, and waits for a sync."));
        report.unverifiable()
                .forEach(range ->
                        streams.println("Unverifiable: " + range + " is sealed, and its source has changed or gone."));
        report.mismatches()
                .forEach(mismatch -> streams.printEscaped(
                        "Wrong: " + mismatch.range() + " in segment " + mismatch.segment() + ": " + mismatch.detail()));
        report.repaired().forEach(range -> streams.println("Repaired: " + range));
        if (report.mismatches().isEmpty()) {
            streams.println("No differences.");
        } else if (!repair) {
            streams.println("Run again with --repair to rebuild what is wrong.");
        }
    }
}
