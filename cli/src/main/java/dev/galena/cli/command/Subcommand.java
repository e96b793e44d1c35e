package dev.galena.cli.command;

import picocli.CommandLine.Command;

/** The base class of the commands that {@link GalenaCommand} lists. Picocli sets their annotated fields. */
@Command(footerHeading = "%nExample:%n", sortOptions = false, sortSynopsis = false)
abstract class Subcommand {
    /** Does the work, and returns the exit status. */
    abstract int run(CommandContext context);

    boolean writesCsv() {
        return false;
    }
}
