package dev.galena.cli.command;

import dev.galena.cli.output.HumanUnits;
import dev.galena.cli.output.StandardStreams;
import dev.galena.cli.output.TextTable;
import dev.galena.lifecycle.SegmentListing;
import dev.galena.server.format.ReportJson;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "segments",
        description = "Lists a cube's segments, with stale, frozen and damaged periods, and gaps.",
        footer = "  galena segments sales_cube")
public final class SegmentsCommand extends Subcommand {
    private static final int PERIODS_SHOWN = 20;

    @Parameters(paramLabel = "CUBE", description = "The cube's name.")
    private String cube;

    @Override
    public int run(CommandContext context) {
        SegmentListing listing = context.withProject(galena -> galena.segments(cube));
        if (context.wantsJson()) {
            context.print(ReportJson.of(listing));
        } else {
            print(context.terminal(), listing);
        }
        return 0;
    }

    private static void print(StandardStreams standardStreams, SegmentListing listing) {
        if (listing.segments().isEmpty()) {
            standardStreams.println("No segments. `galena sync` builds them.");
        } else {
            new TextTable(standardStreams, TextTable.left("range", "state"), TextTable.right("source rows", "size"))
                    .print(listing.segments().stream()
                            .map(segment -> List.of(
                                    segment.range(),
                                    segment.state().word(),
                                    HumanUnits.count(segment.sourceRows()),
                                    HumanUnits.bytes(segment.bytes())))
                            .toList());
        }
        printSome(
                standardStreams,
                "Damaged: ",
                listing.segments().stream()
                        .flatMap(segment -> segment.damaged().stream())
                        .map(damage -> damage.range() + ", "
                                + (damage.repairable() ? "until the next sync" : "and its source is gone") + ": "
                                + damage.cause())
                        .toList());
        printSome(
                standardStreams,
                "Stale: ",
                listing.segments().stream()
                        .flatMap(segment -> segment.stale().stream())
                        .map(period -> period.range() + ", " + period.why()
                                + (period.cause().isEmpty() ? "" : ": " + period.cause()))
                        .toList());
        listing.segments().stream()
                .filter(segment -> segment.state() != SegmentListing.State.SEALED)
                .flatMap(segment -> segment.sealed().stream())
                .forEach(range -> standardStreams.println("Sealed: " + range));
        printSome(
                standardStreams,
                "Frozen: ",
                listing.segments().stream()
                        .flatMap(segment -> segment.frozen().stream())
                        .map(range -> range + ", of which the cube has the only whole copy")
                        .toList());
        listing.gaps().forEach(range -> standardStreams.println("Not built: " + range));
        listing.expired().forEach(range -> standardStreams.println("Past retention: " + range));
    }

    private static void printSome(StandardStreams standardStreams, String label, List<String> lines) {
        lines.stream().limit(PERIODS_SHOWN).forEach(line -> standardStreams.say(label + line));
        if (lines.size() > PERIODS_SHOWN) {
            standardStreams.println(label + (lines.size() - PERIODS_SHOWN) + " more; --format json lists all.");
        }
    }
}
