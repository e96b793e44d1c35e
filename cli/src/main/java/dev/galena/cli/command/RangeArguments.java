package dev.galena.cli.command;

import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that name a cube and a half-open time range. */
final class RangeArguments {
    @Parameters(paramLabel = "CUBE", description = "The cube's name.")
    String cube;

    @Option(names = "--from", required = true, paramLabel = "A", description = "The start: an ISO date or date-time.")
    String from;

    @Option(names = "--to", required = true, paramLabel = "B", description = "The end, which is left out.")
    String to;
}
