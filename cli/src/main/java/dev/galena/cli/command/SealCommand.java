package dev.galena.cli.command;

import dev.galena.Galena;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.lifecycle.UpdateReport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "seal",
        description =
                "Makes the cube the record for its built periods before a bound, so that their source may be deleted.",
        footer = "  galena seal sales_cube --before 2024-01-15")
final class SealCommand extends UpdateCommand {
    @Parameters(paramLabel = "CUBE", description = "The cube's name.")
    private String cube;

    @Option(names = "--before", required = true, paramLabel = "A", description = "The first period to leave unsealed.")
    private String before;

    @Override
    UpdateReport update(Galena galena, UpdateOptions options) {
        return galena.seal(cube, before, options);
    }
}
