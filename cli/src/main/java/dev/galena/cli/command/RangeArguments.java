package dev.galena.cli.command;

import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A cube and a half-open range of its time. */
final class RangeArguments {
    @Parameters(paramLabel = "CUBE", description = "The cube's name.")
    String cube;

    @Option(names = "--from", required = true, paramLabel = "A", description = "The start: an ISO date or date-time.")
    String from;

    @Option(names = "--to", required = true, paramLabel = "B", description = "The end, which is left out.")
    String to;
}
