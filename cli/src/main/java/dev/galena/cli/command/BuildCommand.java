package dev.galena.cli.command;

import dev.galena.Galena;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.lifecycle.UpdateReport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "build",
        description = "Builds a range from the source, fresh or not. Running it twice is harmless.",
        footer = "  galena build sales_cube --from 2024-01-08 --to 2024-01-09")
final class BuildCommand extends UpdateCommand {
    @Mixin
    private RangeArguments range;

    @Option(names = "--allow-empty", description = "Accepts a range that has no source at all.")
    private boolean allowEmpty;

    @Option(names = "--allow-deletes", description = "Lets all built periods go whose source files have vanished.")
    private boolean allowDeletes;

    @Mixin
    private ConfirmOption confirm;

    @Override
    UpdateReport update(Galena galena, UpdateOptions options) {
        return galena.build(
                range.cube,
                range.from,
                range.to,
                confirm.applyTo(options).withAllowEmpty(allowEmpty).withAllowDeletes(allowDeletes));
    }
}
