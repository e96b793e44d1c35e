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
final class RecoverCommand extends Subcommand {
    @Override
    int run(CommandContext context) {
        CatalogRecovery.Report report = CatalogRecovery.run(ModelReader.read(context.project()));
        if (context.wantsJson()) {
            context.print(new JsonObject().put("restored", report.restored()).put("kept", report.kept()));
            return 0;
        }
        StandardStreams streams = context.streams();
        report.restored().forEach(cube -> streams.println("Restored " + cube + " from its manifest."));
        if (!report.kept().isEmpty()) {
            streams.println("Nothing uses these now. Galena keeps them until you delete them:");
            report.kept().forEach(path -> streams.println("  " + path));
        }
        streams.println("The catalog agrees with the files.");
        return 0;
    }
}
