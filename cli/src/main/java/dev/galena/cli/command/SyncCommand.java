package dev.galena.cli.command;

import dev.galena.Galena;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.lifecycle.UpdateReport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "sync",
        description = "Does all that is due: builds new and changed periods, merges, seals, expires and cleans up.",
        footer = {
            "  galena sync",
            "  galena sync sales_cube --dry-run",
            "  galena sync sales_cube --confirm 2024-01-03/2024-01-04"
        })
final class SyncCommand extends UpdateCommand {
    @Parameters(arity = "0..1", paramLabel = "CUBE", description = "The cube's name. Default: every cube.")
    private @Nullable String cube;

    @Option(names = "--allow-deletes", description = "Lets all built periods go whose source files have vanished.")
    private boolean allowDeletes;

    @Mixin
    private ConfirmOption confirm;

    @Override
    UpdateReport update(Galena galena, UpdateOptions options) {
        UpdateOptions chosen = confirm.applyTo(options).withAllowDeletes(allowDeletes);
        return cube == null ? galena.sync(chosen) : galena.sync(cube, chosen);
    }
}
