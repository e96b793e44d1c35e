package dev.galena.cli.command;

import picocli.CommandLine.Command;

/** One of the commands. Picocli fills in its fields. */
@Command(footerHeading = "%nExample:%n", sortOptions = false, sortSynopsis = false)
public abstract class Subcommand {
    /** Does the work, and returns the exit status. */
    public abstract int run(CommandContext context);

    public boolean writesCsv() {
        return false;
    }
}
