package dev.galena.cli.command;

import dev.galena.catalog.CatalogRecovery;
import dev.galena.cli.output.StandardStreams;
import dev.galena.model.yaml.ModelReader;
import dev.galena.server.format.JsonObject;
import picocli.CommandLine.Command;

@Command(
        name = "recover",
        description = "Makes the catalog agree with the warehouse's files again. It deletes nothing.",
        footer = "  galena recover")
public final class RecoverCommand extends Subcommand {
    @Override
    public int run(CommandContext context) {
        CatalogRecovery.Report report = CatalogRecovery.run(ModelReader.read(context.project()));
        if (context.wantsJson()) {
            context.print(new JsonObject().put("restored", report.restored()).put("kept", report.kept()));
            return 0;
        }
        StandardStreams standardStreams = context.terminal();
        report.restored().forEach(cube -> standardStreams.println("Restored " + cube + " from its manifest."));
        if (!report.kept().isEmpty()) {
            standardStreams.println("Nothing uses these now. Galena keeps them until you delete them:");
            report.kept().forEach(place -> standardStreams.println("  " + place));
        }
        standardStreams.println("The catalog agrees with the files.");
        return 0;
    }
}
