package dev.galena.cli.command;

import dev.galena.Galena;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.lifecycle.UpdateReport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "unseal",
        description = "Removes the seal of a range, so that it needs its source again.",
        footer = "  galena unseal sales_cube --from 2024-01-01 --to 2024-01-15")
final class UnsealCommand extends UpdateCommand {
    @Mixin
    private RangeArguments range;

    @Override
    UpdateReport update(Galena galena, UpdateOptions options) {
        return galena.unseal(range.cube, range.from, range.to, options);
    }
}
