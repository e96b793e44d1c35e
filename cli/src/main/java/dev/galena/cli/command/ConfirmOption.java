package dev.galena.cli.command;

import dev.galena.lifecycle.ConfirmedRanges;
import dev.galena.lifecycle.UpdateOptions;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The option {@code --confirm}: the ranges that a command may remove even if the cube holds their only copy. */
final class ConfirmOption {
    @Option(
            names = "--confirm",
            paramLabel = "A/B",
            split = ",",
            description = "Lets these ranges go, and no others, though the cube may hold their only copy.")
    private List<String> ranges = new ArrayList<>();

    UpdateOptions applyTo(UpdateOptions options) {
        return options.withConfirmed(ranges.stream().map(ConfirmedRanges::parse).toList());
    }
}
