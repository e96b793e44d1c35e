package dev.galena.cli.command;

import dev.galena.Galena;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.lifecycle.UpdateReport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "merge",
        description = "Merges the segments of a range into one, without reading the source.",
        footer = "  galena merge sales_cube --from 2024-01-01 --to 2024-02-01")
final class MergeCommand extends UpdateCommand {
    @Mixin
    private RangeArguments range;

    @Override
    UpdateReport update(Galena galena, UpdateOptions options) {
        return galena.merge(range.cube, range.from, range.to, options);
    }
}
