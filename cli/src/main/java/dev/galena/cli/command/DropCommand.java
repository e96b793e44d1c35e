package dev.galena.cli.command;

import dev.galena.Galena;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "drop",
        description = "Removes a range from a cube. Queries then read it from the source, until the next sync.",
        footer = {"  galena drop sales_cube --from 2024-01-01 --to 2024-01-08", "  galena drop old_cube --all"})
final class DropCommand extends UpdateCommand {
    @Parameters(paramLabel = "CUBE", description = "The cube's name. It may have left the model.")
    private String cube;

    @Option(names = "--from", paramLabel = "A", description = "The start: an ISO date or date-time.")
    private @Nullable String from;

    @Option(names = "--to", paramLabel = "B", description = "The end, which is left out.")
    private @Nullable String to;

    @Option(names = "--all", description = "Drops every segment, the undated one too.")
    private boolean all;

    @Option(
            names = "--force",
            description =
                    "Also drops what may be the only copy: sealed periods, and those whose source is gone or unreadable.")
    private boolean force;

    @Mixin
    private ConfirmOption confirm;

    @Override
    UpdateReport update(Galena galena, UpdateOptions options) {
        UpdateOptions chosen = confirm.applyTo(options).withForce(force);
        if (all && from == null && to == null) {
            return galena.dropAll(cube, chosen);
        }
        if (!all && from != null && to != null) {
            return galena.drop(cube, from, to, chosen);
        }
        throw new GalenaException(ErrorCode.INVALID_ARGUMENT, "Give either --from and --to, or --all.");
    }
}
